/* Loading a job. */
#include "job/job.h"

#include "job/settings.h"
#include "sampler/masked/conditional.h"

#include <errno.h>
#include <string.h>

static bool read_file(JobSource *source, LanesError *error) {
  source->text = read_file_start(source->name, JOB_MAX_BYTES + 1, &source->length);
  return source->text ||
         LANES_FAIL(error, LANES_BAD_INPUT, "cannot read %s: %s", source->name, strerror(errno));
}

static bool read_settings(const JobSource *source, Settings *settings, LanesError *error) {
  if (source->length > JOB_MAX_BYTES)
    return LANES_FAIL(error, LANES_BAD_INPUT, "%s: a job file may be at most 1 MiB", source->name);
  bool ok = settings_read_yaml(settings, source->text, source->length, error);
  if (!ok && memmem(source->text, source->length, "\u00a0", strlen("\u00a0")))
    append(error->message, sizeof error->message,
           " (the file has no-break spaces, which YAML does not count as spaces)");
  for (int i = 0; ok && i < source->override_count; i++)
    ok = settings_override(settings, source->overrides[i], error);
  return ok;
}

Settings *settings_load(const JobSource *source, LanesError *error) {
  JobSource whole = *source;
  if (!source->text && !read_file(&whole, error))
    return NULL;
  Settings *settings = NEW(Settings, 1);
  settings->file = source->name;
  if (!read_settings(&whole, settings, error)) {
    settings_destroy(settings);
    settings = NULL;
  }
  if (!source->text)
    free((void *)whole.text);
  return settings;
}

bool job_load(const JobSource *source, Job *job, LanesError *error) {
  Settings *settings = settings_load(source, error);
  if (!settings)
    return false;
  const bool ok = settings->scan_count == 0
                      ? settings_resolve(settings, source, job, error)
                      : REFUSE(settings, settings->scan_line, error,
                               "this command takes no scan; add --set scan=none");
  settings_destroy(settings);
  return ok;
}

bool job_parse_resolved(const char *name, const char *text, const Graph *graph, Job *job,
                        LanesError *error) {
  return job_load(
      &(JobSource){
          .name = name, .text = text, .length = strlen(text), .is_stored = true, .graph = graph},
      job, error);
}

/* The inner sums gain nothing from a higher ESS, as they take eight samples in any case. */
TrainOptions job_conditional_training(const Job *job) {
  const bool has_weights = job->measure.partitions.count > 0 &&
                           conditional_has_weights(&job->model, &job->measure.partitions);
  return (TrainOptions){
      .steps = has_weights ? job->measure.train_steps : 0,
      .time = NO_LIMIT,
      .target_ess = 0.9,
      .batch = MAX(CEIL_DIV(job->train.batch, LANES_TILE), 4) * LANES_TILE,
      .learning_rate = 0.005,
      .tempering = 0.5,
      .warmup_steps = 50,
  };
}
