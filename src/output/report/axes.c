#include "output/report/axes.h"

#include <stdio.h>
#include <string.h>

KeyName axis_name(const JobKey *key, const Job *job) {
  const KeyName full = key_name(key, job);
  KeyName name = {""};
  append(name.text, sizeof name.text, "%s",
         key->symbol && strcmp(full.text, key->name) == 0 ? key->symbol
         : key_is_in(key, "model")                        ? full.text + strlen("model.")
                                                          : full.text);
  return name;
}

double axis_value(const JobKey *key, const Job *job) {
  if (!key_applies(key, job) || !key_is_number(key) || key->offset == offsetof(Job, seed))
    return NAN;
  char text[KEY_TEXT_BYTES], *end = NULL;
  key_format(key, job, text);
  const double value = strtod(text, &end);
  return end > text && (!*end || key->kind == KEY_DURATION) ? value : NAN;
}

Path axes_label(const Axes *axes, const Results *run, const JobKey *without) {
  Path label = {""};
  for (const JobKey *const *each = axes->keys; each < axes->keys + axes->count; each++) {
    const JobKey *key = *each;
    char text[KEY_TEXT_BYTES];
    if (key == without || !key_applies(key, &run->job))
      continue;
    key_format(key, &run->job, text);
    if (strcmp(text, "none") == 0)
      continue;
    if (key->kind == KEY_BETA || key->kind == KEY_REAL)
      snprintf(text, sizeof text, "%.6g", axis_value(key, &run->job));
    const bool speaks_for_itself = key->kind == KEY_MODEL || key->kind == KEY_SAMPLER;
    append(label.text, sizeof label.text, "%s%s%s%.60s", *label.text ? ", " : "",
           speaks_for_itself ? "" : axis_name(key, &run->job).text, speaks_for_itself ? "" : " = ",
           text);
  }
  return label;
}

static int compare_at(const JobKey *key, const Job *a, const Job *b) {
  if (!key_applies(key, a) || !key_applies(key, b))
    return key_applies(key, a) - key_applies(key, b);
  const double gap = axis_value(key, a) - axis_value(key, b);
  if (isfinite(gap))
    return (gap > 0) - (gap < 0);
  char first[KEY_TEXT_BYTES], second[KEY_TEXT_BYTES];
  key_format(key, a, first);
  key_format(key, b, second);
  return strverscmp(first, second);
}

int axes_compare(const Axes *axes, const Results *a, const Results *b, const JobKey *without) {
  int order = 0;
  for (int k = 0; order == 0 && k < axes->count; k++)
    order = axes->keys[k] == without ? 0 : compare_at(axes->keys[k], &a->job, &b->job);
  return order;
}

static int by_axes(const void *a, const void *b, void *axes) {
  const Results *first = *(const Results *const *)a, *second = *(const Results *const *)b;
  const int order = axes_compare(axes, first, second, NULL);
  return order ? order : (int)(first - second);
}

static int by_text(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static int count_labels(const Axes *axes, const Results *runs, int count) {
  char **labels = NEW(char *, count);
  for (int i = 0; i < count; i++)
    labels[i] = text_of("%s", axes_label(axes, &runs[i], NULL).text);
  qsort((void *)labels, count, sizeof *labels, by_text);
  int distinct = 1;
  for (int i = 1; i < count; i++)
    distinct += strcmp(labels[i - 1], labels[i]) != 0;
  for (int i = 0; i < count; i++)
    free(labels[i]);
  free((void *)labels);
  return distinct;
}

/* The table has the model's keys first and the seed last, so what follows from others is left out.
 */
Axes axes_of(const Results *runs, int count) {
  Axes axes = {0};
  int distinct = 1;
  for (const JobKey *key = job_keys; key < job_keys + job_key_count && distinct < count; key++) {
    if (key->change == CHANGE_FREELY || key->kind == KEY_PATH)
      continue;
    axes.keys[axes.count++] = key;
    const int now = count_labels(&axes, runs, count);
    axes.count -= now == distinct;
    distinct = now;
  }
  axes.runs = NEW(const Results *, count);
  for (int i = 0; i < count; i++)
    axes.runs[i] = &runs[i];
  qsort_r((void *)axes.runs, count, sizeof(const Results *), by_axes, &axes);
  return axes;
}

void axes_release(Axes *axes) {
  free((void *)axes->runs);
}
