/* Which differences between two jobs are allowed. */
#include "base/base.h"
#include "job/graph_source.h"
#include "job/keys.h"

#include <stdio.h>
#include <string.h>

typedef struct {
  char before[KEY_TEXT_BYTES], after[KEY_TEXT_BYTES];
} Difference;

/* A term differs also if it has another name, or is missing. */
static bool differs(const JobKey *key, const Job *before, const Job *after, Difference *found) {
  const bool is_term = key->taken_as == TAKES_TERMS && before->model.type == after->model.type &&
                       before->model.type->keys & TAKES_TERMS;
  const char *was = before->model.terms.names[key->term], *is = after->model.terms.names[key->term];
  if (is_term && strcasecmp(was, is) != 0) {
    snprintf(found->before, sizeof found->before, "%s%s", *was ? "of the term " : "absent", was);
    snprintf(found->after, sizeof found->after, "%s%s", *is ? "of the term " : "absent", is);
    return true;
  }
  if (!key_applies(key, before) || !key_applies(key, after))
    return false;
  key_format(key, before, found->before);
  key_format(key, after, found->after);
  return strcmp(found->before, found->after) != 0;
}

/* A missing limit counts as infinite. But training with no limit at all ends by itself: any limit
 * may follow that, and it follows none. */
static bool is_raised(const JobKey *key, const Job *before, const Job *after,
                      const Difference *found) {
  const bool of_training = key_is_in(key, "train");
  if (strcmp(found->before, "none") == 0)
    return of_training && !train_has_limit(&before->train);
  if (strcmp(found->after, "none") == 0)
    return !of_training || train_has_limit(&after->train);
  return strtod(found->after, NULL) > strtod(found->before, NULL);
}

bool job_continue(Job *job, const Job *earlier, LanesError *error) {
  char refused[sizeof error->message] = "";
  for (int k = 0; k < job_key_count; k++) {
    const JobKey *key = &job_keys[k];
    Difference found;
    if (key->change == CHANGE_FREELY || !differs(key, earlier, job, &found))
      continue;
    if (key->change == CHANGE_KEEP_FIRST && !job->given.has[k])
      key_parse(key, found.before, job, error);
    else if (key->change != CHANGE_UPWARDS || !is_raised(key, earlier, job, &found))
      append(refused, sizeof refused, "  %s was %s and is now %s%s\n",
             key_name(key, key_applies(key, job) ? job : earlier).text, found.before, found.after,
             key->change == CHANGE_UPWARDS ? " (a limit may only be raised)" : "");
  }
  job->train.ends_small = job_trains_small(job);
  if (!*refused && job->model.graph != earlier->model.graph)
    append(refused, sizeof refused, "  the couplings in %s have changed\n",
           job->model.disorder.path);
  return !*refused ||
         LANES_FAIL(error, LANES_BAD_INPUT,
                    "%s holds a run of a different job:\n%sUndo the change, or choose another "
                    "folder with --set output=FOLDER",
                    job->output, refused);
}

bool job_fits_scan(const Job *job, const KeySet *scanned, const Job *point, LanesError *error) {
  for (int k = 0; k < job_key_count; k++) {
    const JobKey *key = &job_keys[k];
    const bool is_fixed = key->change != CHANGE_FREELY && key->change != CHANGE_UPWARDS &&
                          key->offset != offsetof(Job, seed);
    Difference found;
    if (is_fixed && job->given.has[k] && !scanned->has[k] && differs(key, point, job, &found))
      return LANES_FAIL(error, LANES_BAD_INPUT,
                        "%s belongs to a scan of a different job: %s was %s and is now %s. Undo "
                        "the change, or choose another folder with --set output=FOLDER",
                        point->output, key_name(key, job).text, found.before, found.after);
  }
  return !graph_source_same(&job->model, &point->model) || job->model.graph == point->model.graph ||
         LANES_FAIL(error, LANES_BAD_INPUT,
                    "%s belongs to a scan of a different job: the couplings in %s have changed",
                    point->output, job->model.disorder.path);
}

bool job_limits_differ(const Job *job, const Job *earlier) {
  Difference found;
  for (const JobKey *key = job_keys; key < job_keys + job_key_count; key++)
    if (key->change == CHANGE_UPWARDS && differs(key, earlier, job, &found))
      return true;
  return false;
}

bool job_same_but_for_seed(const Job *a, const Job *b) {
  Difference found;
  for (const JobKey *key = job_keys; key < job_keys + job_key_count; key++)
    if (key->change != CHANGE_FREELY && key->offset != offsetof(Job, seed) &&
        key->kind != KEY_PATH && differs(key, a, b, &found))
      return false;
  return true;
}

bool job_matches_parent(const Job *job, const Job *parent, LanesError *error) {
  for (const JobKey *key = job_keys; key < job_keys + job_key_count; key++) {
    Difference found;
    const bool has_own_weights =
        key->offset == offsetof(Job, sampler.bias) && job->sampler.layers > 0; /* a flow's biases */
    if ((key->shapes_net || has_own_weights) && differs(key, parent, job, &found))
      return LANES_FAIL(error, LANES_BAD_INPUT, "%s is %s there and %s here; they must be the same",
                        key->name, found.before, found.after);
  }
  return true;
}
