/* From a scan's values to its points, each with its folder and seed. */
#include "job/scan.h"
#include "base/base.h"
#include "job/settings.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The values of one point, by key; NULL for a key that it does not set. */
typedef struct {
  const ScanValue *of[KEY_MAX_COUNT];
} Choice;

/* A grid's axis: values with the same key lie together. */
static int run_length(const Settings *settings, int end) {
  int first = end - 1;
  while (first > 0 && settings->scan[first - 1].key == settings->scan[end - 1].key)
    first--;
  return end - first;
}

static double point_count(const Settings *settings) {
  if (settings->scan_count > 0 && settings->scan[0].point != IN_GRID)
    return settings->scan[settings->scan_count - 1].point + 1;
  double count = 1;
  for (int end = settings->scan_count; end > 0; end -= run_length(settings, end))
    count *= run_length(settings, end);
  return count;
}

/* In a grid the last key changes fastest. */
static Choice choice_of(const Settings *settings, int point) {
  Choice choice = {0};
  for (int i = 0; i < settings->scan_count; i++)
    if (settings->scan[i].point == point)
      choice.of[settings->scan[i].key->slot] = &settings->scan[i];
  for (int end = settings->scan_count, length = 0; end > 0 && settings->scan[0].point == IN_GRID;
       end -= length, point /= length) {
    length = run_length(settings, end);
    choice.of[settings->scan[end - 1].key->slot] = &settings->scan[end - length + point % length];
  }
  return choice;
}

/* FNV-1a. Stored scans depend on it. */
static uint64_t hash_of(const char *text, uint64_t hash) {
  for (; *text; text++)
    hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
  return hash;
}

static const uint64_t HASH_START = UINT64_C(0xcbf29ce484222325);

/* KEY=VALUE in one spelling, with only what is safe in a folder's name and in a shell. Returns its
 * hash. */
static uint64_t append_value(const JobKey *key, const Job *job, char *name, size_t size) {
  char text[KEY_TEXT_BYTES];
  key_format(key, job, text);
  if (key_is_beta(key) && job->model.beta == model_critical_beta(&job->model))
    snprintf(text, sizeof text, "critical");
  append(name, size, "%s%s=", *name ? "," : "",
         key->name + (key_is_in(key, "model") ? strlen("model.") : 0));
  for (const char *c = text; *c; c++) {
    if (isalnum((unsigned char)*c) || strchr(".-+_", *c))
      append(name, size, "%c", *c);
    else if (key_takes_nested_list(key) && *c == ']' && c[1] == ',')
      append(name, size, "_");
    else if (!key_takes_list(key) || !strchr("[] ", *c))
      append(name, size, *c == ',' ? "+" : "%%%02X", (unsigned char)*c);
  }
  return hash_of(text, hash_of(key->name, HASH_START));
}

/* Points draw independent numbers, unless only `seed` is scanned: then it is used as it is. */
static bool place_point(const Choice *choice, const char *output, ScanPoint *point,
                        LanesError *error) {
  enum { LONGEST = POINT_NAME_BYTES - 18 };
  Job *job = &point->job;
  uint64_t hash = 0;
  point->given_seed = job->seed;
  for (int k = 0; k < job_key_count; k++) {
    if (choice->of[k] && key_applies(&job_keys[k], job)) {
      const uint64_t own = append_value(choice->of[k]->key, job, point->name, sizeof point->name);
      hash ^= job_keys[k].offset == offsetof(Job, seed) ? 0 : own;
    }
  }
  if (hash) {
    char text[64];
    snprintf(text, sizeof text, "%" PRIx64 " %" PRId64, hash, job->seed);
    job->seed = (int64_t)(hash_of(text, HASH_START) % UINT64_C(9000000000000000000));
  }
  if (strlen(point->name) > LONGEST)
    snprintf(point->name + LONGEST, POINT_NAME_BYTES - LONGEST, "~%016" PRIx64,
             (uint64_t)job->seed);
  if (!*point->name) /* it scans only keys that its sampler ignores */
    snprintf(point->name, sizeof point->name, "sampler.name=%s", job_sampler_name(job));
  return snprintf(job->output, sizeof job->output, "%s/%s", output, point->name) < JOB_PATH_BYTES ||
         LANES_FAIL(error, LANES_BAD_INPUT, "the path of a point's folder is longer than %d bytes",
                    JOB_PATH_BYTES - 1);
}

/* `own` is `settings` but for the scanned keys. */
static bool resolve_point(const Settings *settings, Settings *own, const JobSource *source,
                          int number, Scan *scan, LanesError *error) {
  const Choice choice = choice_of(settings, number);
  ScanPoint *point = &scan->points[scan->count];
  *point = (ScanPoint){.parent = NO_PARENT};
  for (int k = 0; k < job_key_count; k++) {
    const ScanValue *value = choice.of[k];
    own->keys[k] = value ? (Setting){value->key, value->line, value->text} : settings->keys[k];
  }
  if (!settings_resolve(own, source, &point->job, error)) {
    for (int k = 0, listed = 0; k < job_key_count; k++)
      if (choice.of[k])
        append(error->message, sizeof error->message, "%s%s=%.80s",
               listed++ ? ", " : "; in the scan at ", choice.of[k]->key->name, choice.of[k]->text);
    return false;
  }
  memcpy(scan->output, point->job.output, sizeof scan->output);
  if (scan->is_scan && !place_point(&choice, scan->output, point, error))
    return false;
  const ScanPoint *same = scan->points;
  while (strcmp(same->name, point->name) != 0)
    same++;
  scan->count += same == point; /* a point that is written twice is one run */
  return true;
}

static bool expand(const Settings *settings, JobSource source, Scan *scan, LanesError *error) {
  const double count = point_count(settings);
  if (count > SCAN_MAX_POINTS)
    return REFUSE(settings, settings->scan_line, error,
                  "this scan has %.4g points, and the limit is %d", count, SCAN_MAX_POINTS);
  scan->is_scan = settings->scan_count > 0;
  scan->points = NEW(ScanPoint, count);
  for (int i = 0; i < settings->scan_count; i++)
    scan->scanned.has[settings->scan[i].key->slot] = true;
  if (scan->is_scan) /* so that a point does not depend on how many others share the cores */
    source.cores = 1;
  Settings *own = NEW(Settings, 1);
  *own = *settings; /* and borrows its texts */
  bool ok = true;
  for (int number = 0; ok && number < (int)count; number++)
    ok = resolve_point(settings, own, &source, number, scan, error);
  free(own);
  return ok;
}

bool scan_load(const JobSource *source, Scan *scan, LanesError *error) {
  *scan = (Scan){0};
  Settings *settings = settings_load(source, error);
  if (!settings)
    return false;
  const bool ok = expand(settings, *source, scan, error);
  settings_destroy(settings);
  if (ok && scan->is_scan)
    scan_choose_parents(scan);
  return ok;
}
