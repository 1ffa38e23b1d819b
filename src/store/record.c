#include "store/record.h"

#include "base/base.h"
#include "base/version.h"
#include "job/defaults.h"
#include "kernel/simd.h"
#include "store/folder.h"
#include "train/schedule.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char *const PROVENANCE[] = {"lanes_version", "lanes_commit", "compiler", "mpi",
                                         "hdf5",          "simd",         "host",     "date"};

static void write_provenance(StoreFile *file, const Team *team) {
  char host[HOST_NAME_MAX + 1] = "", date[32] = "";
  struct tm now;
  gethostname(host, sizeof host - 1);
  strftime(date, sizeof date, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &now));
  const char *const values[COUNT_OF(PROVENANCE)] = {lanes_version,
                                                    lanes_commit,
                                                    lanes_compiler,
                                                    team_library_version(),
                                                    file_library_version(),
                                                    simd_path_names[simd_path],
                                                    host,
                                                    date};
  for (size_t k = 0; k < COUNT_OF(PROVENANCE); k++)
    file_put_text(file, PROVENANCE[k], values[k]);
  file_number(file, "ranks", STORE_INT64, &(int64_t){team->ranks});
  file_number(file, "threads", STORE_INT64, &(int64_t){team->threads});
}

char *record_read_provenance(StoreFile *file) {
  char lines[4096] = "";
  for (size_t k = 0; k < COUNT_OF(PROVENANCE); k++) {
    char *value = file_get_text(file, PROVENANCE[k]);
    append(lines, sizeof lines, "%s: %.*s\n", PROVENANCE[k], (int)strcspn(value, "\n"), value);
    free(value);
  }
  int64_t ranks = 0, threads = 0;
  file_number(file, "ranks", STORE_INT64, &ranks);
  file_number(file, "threads", STORE_INT64, &threads);
  return text_of("%sranks: %" PRId64 "\nthreads: %" PRId64 "\n", lines, ranks, threads);
}

/* Writes or reads. These names and the order of the structs' members are the file format. */
static void transfer_training(StoreFile *file, const char *prefix, const Job *job, int64_t version,
                              TrainState *state) {
  const RowShape sums = {STORE_DOUBLE, .width = sizeof(WeightSums) / sizeof(double)};
  const RowShape history = {STORE_DOUBLE, .width = sizeof(HistoryRow) / sizeof(double)};
  file_number(file, path_of("%strain_steps", prefix).text, STORE_INT64, &state->step);
  file_number(file, path_of("%strain_seconds", prefix).text, STORE_DOUBLE, &state->seconds);
  file_number(file, path_of("%strain_core_seconds", prefix).text, STORE_DOUBLE,
              &state->core_seconds);
  file_number(file, path_of("%strain_halvings", prefix).text, STORE_INT64, &state->halvings);
  file_number(file, path_of("%strain_stage_step", prefix).text, STORE_INT64, &state->stage_step);
  file_number(file, path_of("%strain_stage_seconds", prefix).text, STORE_DOUBLE,
              &state->stage_seconds);
  file_number(file, path_of("%strain_decay_start", prefix).text, STORE_INT64, &state->decay_start);
  file_number(file, path_of("%strain_ess", prefix).text, STORE_DOUBLE, &state->ess);
  file_number(file, path_of("%strain_previous_ess", prefix).text, STORE_DOUBLE,
              &state->previous_ess);
  file_number(file, path_of("%strain_variance", prefix).text, STORE_DOUBLE, &state->variance);
  file_number(file, path_of("%strain_best_loss", prefix).text, STORE_DOUBLE, &state->best_loss);
  if (version >= 2)
    file_number(file, path_of("%strain_rare_phase_offset", prefix).text, STORE_DOUBLE,
                &state->rare_phase_offset);
  file_number(file, path_of("%shistory_stride", prefix).text, STORE_INT64, &state->stride);
  file_number(file, path_of("%shistory_rows", prefix).text, STORE_INT64, &state->rows);
  if (state->rows < 0 || state->rows > HISTORY_ROWS || state->stride < 1 || state->step < 0 ||
      state->halvings < 0 || state->halvings > MAX_HALVINGS ||
      state->rows != (job_has_net(job) ? CEIL_DIV(state->step, state->stride) : 0))
    file_fail(file, "its training history is damaged");
  file_array(file, path_of("%sstate/window", prefix).text, sums, 1, &state->window);
  file_array(file, path_of("%sstate/history", prefix).text, history, state->rows, state->history);
}

static const RowShape BOND_ROW = {STORE_DOUBLE, .width = 3};

static void write_graph(StoreFile *file, const Graph *graph) {
  double(*rows)[3] = allocate(graph->count, sizeof *rows);
  for (size_t k = 0; k < graph->count; k++) {
    rows[k][0] = graph->bonds[k].earlier;
    rows[k][1] = graph->bonds[k].later;
    rows[k][2] = graph->bonds[k].J;
  }
  file_number(file, "couplings_sites", STORE_INT64, &(int64_t){graph->sites});
  file_number(file, "couplings_count", STORE_INT64, &(int64_t){(int64_t)graph->count});
  file_array(file, "couplings", BOND_ROW, graph->count, rows);
  free(rows);
}

/* NULL if it has none. */
static const Graph *read_graph(StoreFile *file) {
  int64_t sites = 0, count = 0;
  if (!file_has_attribute(file, "couplings_sites"))
    return NULL;
  file_number(file, "couplings_sites", STORE_INT64, &sites);
  file_number(file, "couplings_count", STORE_INT64, &count);
  bool ok = sites > 0 && sites <= MAX_SITES && count >= 0 && count <= MAX_GRAPH_BONDS + sites;
  double(*rows)[3] = allocate(ok ? count : 0, sizeof *rows);
  Bond *bonds = NEW(Bond, ok ? count : 0);
  if (ok)
    file_array(file, "couplings", BOND_ROW, count, rows);
  for (int64_t k = 0; ok && k < count; k++) {
    ok = rows[k][0] >= 0 && rows[k][0] <= rows[k][1] && rows[k][1] < (double)sites;
    bonds[k] = ok ? (Bond){(int32_t)rows[k][0], (int32_t)rows[k][1], rows[k][2]} : bonds[k];
    ok = ok && (k == 0 || bond_order(&bonds[k - 1], &bonds[k]) < 0);
  }
  free(rows);
  if (ok && file_ok(file))
    return graph_create((int)sites, bonds, count);
  file_fail(file, "its couplings are damaged");
  free(bonds);
  return NULL;
}

static void transfer_resampled(StoreFile *file, int64_t version, Job *job) {
  const ResamplingChoice *resampled = &job->resampled;
  const size_t bytes = version >= 5 ? sizeof *resampled : offsetof(ResamplingChoice, floors);
  if (version < 5)
    job->resampled = (ResamplingChoice){.floors = 1, .phase_reach = NAN};
  file_array(file, "resampling/pilot", (RowShape){.type = STORE_DOUBLE}, bytes / sizeof(double),
             &job->resampled);
  if (!(resampled->population >= 0 && resampled->population <= 1 << 20 && resampled->stops >= 0 &&
        resampled->stops <= MAX_STOPS && resampled->floors >= 0 && resampled->floors <= MAX_FLOORS))
    file_fail(file, "its plan of resampling is damaged");
}

static void transfer_states(StoreFile *file, int64_t version, RunRecord *record) {
  if (version >= 3)
    file_array(file, "survey", (RowShape){.type = STORE_DOUBLE}, sizeof(Survey) / sizeof(double),
               &record->survey);
  if (version >= 4)
    transfer_resampled(file, version, &record->job);
  transfer_training(file, "", &record->job, version, &record->training);
  if (record->job.measure.partitions.count > 0)
    transfer_training(file, "conditional_", &record->job, version, &record->conditional);
}

/* Times are kept apart, as they alone differ when a run is repeated. */
static void write_curves(StoreFile *file, const Job *job, const TrainState *state) {
  const Model trained = job_trained_model(job);
  const Stages stages = stages_of(&trained);
  for (int k = 0; k < HISTORY_CURVES; k++) {
    double values[HISTORY_ROWS];
    for (int64_t i = 0; i < state->rows; i++)
      values[i] = history_curve(&state->history[i], &job->model, &stages, k);
    file_array(
        file,
        path_of("%s/%s", k == CURVE_SECONDS ? "timing" : "history", history_curve_names[k]).text,
        (RowShape){.type = STORE_DOUBLE}, state->rows, values);
  }
}

void record_write(StoreFile *file, const char *format, const RunRecord *record, const Team *team) {
  const Job *job = &record->job;
  char *text = job_to_stored(job);
  file_put_text(file, "format", format);
  file_number(file, "format_version", STORE_INT64, &(int64_t){FORMAT_VERSION});
  file_put_text(file, "job", text);
  free(text);
  if (job->model.graph)
    write_graph(file, job->model.graph);
  write_provenance(file, team);
  transfer_states(file, FORMAT_VERSION, (RunRecord *)record);
  if (job_has_net(job))
    write_curves(file, job, &record->training);
}

/* Returns the version. */
static int64_t check_format(StoreFile *file, const char *format) {
  char *found = file_has_attribute(file, "format") ? file_get_text(file, "format") : NULL;
  if (!found || strcmp(found, format) != 0)
    file_fail(file, "it is not a %s file", format);
  free(found);
  int64_t version = 0;
  file_number(file, "format_version", STORE_INT64, &version);
  file->is_sound |= version > FORMAT_VERSION;
  if (version > FORMAT_VERSION)
    file_fail(file, "it has format version %" PRId64 ", and LANES %s reads up to %d; upgrade LANES",
              version, lanes_version, FORMAT_VERSION);
  return version;
}

void record_read(StoreFile *file, const char *format, RunRecord *record) {
  record->version = check_format(file, format);
  record->has_survey = record->version >= 3;
  file_verify_arrays(file);
  LanesError error;
  char *text = file_get_text(file, "job");
  const Graph *graph = read_graph(file);
  if (file_ok(file) && !job_parse_resolved("its job", text, graph, &record->job, &error)) {
    file->is_sound = true; /* it has passed its checksum */
    file_fail(file, "%s", error.message);
  }
  free(text);
  train_state_start(&record->training);
  train_state_start(&record->conditional);
  if (file_ok(file))
    transfer_states(file, record->version, record);
}

void record_complete_survey(RunRecord *record) {
  if (record->has_survey)
    return;
  record->survey = survey_of(&record->job.model);
  record->has_survey = !stop_signal;
}

void record_settle_defaults(RunRecord *record) {
  record_complete_survey(record);
  if (record->has_survey)
    defaults_follow_survey(&record->survey, &record->job);
}

/* Without a net, decay_start marks an end that the source chose for itself. */
bool record_is_prepared(const RunRecord *record, const Job *job) {
  return schedule_finished(&job->train, &record->training) ||
         (!job_has_net(job) && record->training.decay_start > 0);
}

void record_mark_prepared(RunRecord *record) {
  if (!job_has_net(&record->job))
    record->training.decay_start = record->training.step;
}
