/* A key's value from text, and back. */
#include "job/keys.h"

#include "base/base.h"
#include "job/partitions.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* A decimal number at the start of `text`; returns what follows it, or NULL if there is none.
 * Long double holds every 64-bit count exactly. */
static const char *scan_number(const char *text, long double *whole, double *real) {
  char digits[KEY_TEXT_BYTES] = "", *end = NULL;
  size_t length = 0;
  for (; *text && strchr("0123456789+-.eE_", *text) && length + 1 < sizeof digits; text++)
    if (*text != '_' || length == 0 || !isdigit((unsigned char)text[1]))
      digits[length++] = *text;
  *whole = strtold(digits, &end);
  *real = strtod(digits, &end) + 0.0;
  return length > 0 && *end == '\0' ? text : NULL;
}

static bool not_a(const char *what, const char *text, LanesError *error) {
  const char *comma = strchr(text, ','), *advice = "";
  if ((comma && (comma[1] == ' ' || memchr(text, '.', comma - text))) || strstr(text, "..") ||
      (strchr(text, ':') && !strchr(what, ':')))
    advice = SCAN_ADVICE;
  else if (comma)
    advice = "; write numbers without commas, as in 0.44 or 100_000";
  else if (strchr(text, ';'))
    advice = "; a comma parts values, and decimals take a point, as in [0.40, 0.44]";
  return BAD(error, "'%s' is not %s%s", text, what, advice);
}

static bool in_range(const JobKey *key, const char *text, double value, LanesError *error) {
  return (value >= key->min && value <= key->max) ||
         BAD(error, "%s is out of range; it must be from %.10g to %.10g%s", text, key->min,
             key->max, key->kind == KEY_DURATION ? " seconds" : "");
}

static bool parse_count(const JobKey *key, const char *text, int64_t *count, LanesError *error) {
  long double whole = 0;
  double real = 0;
  const char *rest = scan_number(text, &whole, &real);
  if (!rest || *rest || whole != floorl(whole))
    return not_a("a whole number", text, error);
  const char *dot = strchr(text, '.');
  if (dot && strcmp(dot, ".000") == 0)
    return BAD(error, "'%s' is ambiguous; write counts without points, as in 100_000", text);
  if (!in_range(key, text, real, error))
    return false;
  *count = (int64_t)whole;
  return true;
}

static bool parse_real(const JobKey *key, const char *text, double *value, LanesError *error) {
  long double whole = 0;
  const char *rest = scan_number(text, &whole, value);
  if (!rest || *rest)
    return not_a("a number", text, error);
  return in_range(key, text, *value, error);
}

/* SLURM's [days-]hours:minutes:seconds */
static bool scan_clock(const char *text, double *seconds) {
  char days[10] = "0", hours[10], minutes[3], rest[3];
  int end = 0;
  if (strchr(text, '-') && (sscanf(text, "%9[0-9]-%n", days, &end) != 1 || end == 0))
    return false;
  text += end;
  if (sscanf(text, "%9[0-9]:%2[0-9]:%2[0-9]%n", hours, minutes, rest, &end) != 3 || text[end])
    return false;
  const double m = strtod(minutes, NULL), s = strtod(rest, NULL);
  *seconds = 86400 * strtod(days, NULL) + 3600 * strtod(hours, NULL) + 60 * m + s;
  return m < 60 && s < 60;
}

static bool scan_with_unit(const char *text, double *seconds) {
  static const struct {
    const char *name;
    double seconds;
  } units[] = {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};
  long double whole = 0;
  const char *rest = scan_number(text, &whole, seconds);
  for (size_t k = 0; rest && k < COUNT_OF(units); k++) {
    if (strcasecmp(rest + strspn(rest, " "), units[k].name) == 0) {
      *seconds *= units[k].seconds;
      return true;
    }
  }
  return false;
}

static bool parse_duration(const JobKey *key, const char *text, double *value, LanesError *error) {
  const char *colon = strchr(text, ':');
  if (colon && colon == strrchr(text, ':'))
    return BAD(error, "'%s' is ambiguous: hours or minutes? Write 24h, 24m or 24:00:00", text);
  if (!(colon ? scan_clock(text, value) : scan_with_unit(text, value)))
    return not_a("a duration such as 90, 90s, 15m, 2h, 7d, 1:30:00 or 7-00:00:00", text, error);
  return in_range(key, text, *value, error);
}

bool key_parse_number(const JobKey *key, const char *text, long double *value, LanesError *error) {
  int64_t count = 0;
  double real = 0;
  const bool ok = key_is_whole(key)           ? parse_count(key, text, &count, error)
                  : key->kind == KEY_DURATION ? parse_duration(key, text, &real, error)
                                              : parse_real(key, text, &real, error);
  *value = key_is_whole(key) ? (long double)count : real;
  return ok;
}

static bool parse_beta(const JobKey *key, const char *text, Model *model, LanesError *error) {
  if (strcasecmp(text, "critical") == 0) {
    model->beta = model->type->critical_beta(model);
    return true;
  }
  if (isalpha((unsigned char)*text))
    return not_a("a number or 'critical'", text, error);
  const bool ok = parse_real(key, text, &model->beta, error);
  if (ok && key->kind == KEY_TEMPERATURE)
    model->beta = 1 / model->beta;
  return ok;
}

static int net_count(void) {
  int count = 0;
  while (sampler_types[count])
    count++;
  return count;
}

/* NULL after the last. */
static const char *choice_name(const JobKey *key, int k) {
  static const char *const booleans[] = {"false", "true", "no", "yes", "off", "on", NULL};
  if (key->kind == KEY_MODEL)
    return model_types[k] ? model_types[k]->name : NULL;
  if (key->kind == KEY_SAMPLER && k < net_count())
    return sampler_types[k]->name;
  if (key->kind == KEY_SAMPLER)
    return update_types[k - net_count()] ? update_types[k - net_count()]->name : NULL;
  return key->kind == KEY_BOOL ? booleans[k] : key->choices[k];
}

static bool parse_choice(const JobKey *key, const char *text, int *index, LanesError *error) {
  char known[256] = "";
  for (*index = 0; choice_name(key, *index); ++*index) {
    if (strcasecmp(text, choice_name(key, *index)) == 0)
      return true;
    append(known, sizeof known, "%s%s", *index ? ", " : "", choice_name(key, *index));
  }
  return BAD(error, "'%s' is not one of %s", text, known);
}

char *key_next_item(char **rest) {
  if (*rest)
    *rest += strspn(*rest, "[], ");
  char *item = *rest && **rest ? strsep(rest, ",]") : NULL;
  for (size_t length = item ? strlen(item) : 0; length > 0 && item[length - 1] == ' '; length--)
    item[length - 1] = '\0';
  return item;
}

static bool parse_flags(const JobKey *key, const char *text, unsigned *flags, LanesError *error) {
  char words[KEY_TEXT_BYTES], *rest = NULL;
  snprintf(words, sizeof words, "%s", strcasecmp(text, "none") == 0 ? "" : text);
  *flags = 0;
  for (char *word = strtok_r(words, "[], ", &rest); word; word = strtok_r(NULL, "[], ", &rest)) {
    int index = 0;
    if (!parse_choice(key, word, &index, error))
      return false;
    *flags |= 1U << index;
  }
  return true;
}

static bool parse_path(const char *text, char path[JOB_PATH_BYTES], LanesError *error) {
  int length = snprintf(path, JOB_PATH_BYTES, "%s", text);
  if (length >= JOB_PATH_BYTES)
    return BAD(error, "the path is longer than %d bytes", JOB_PATH_BYTES - 1);
  while (length > 1 && path[length - 1] == '/')
    path[--length] = '\0';
  return true;
}

static bool is_optional(const JobKey *key) {
  return key->fallback && strcmp(key->fallback, "none") == 0;
}

bool key_parse(const JobKey *key, const char *text, Job *job, LanesError *error) {
  void *field = (char *)job + key->offset;
  const bool unset = is_optional(key) && strcasecmp(text, "none") == 0;
  int index = 0;
  int64_t count = NO_LIMIT;
  bool ok = true;
  switch (key->kind) {
  case KEY_MODEL:
    ok = parse_choice(key, text, &index, error);
    job->model.type = model_types[index];
    return ok;
  case KEY_SAMPLER:
    ok = parse_choice(key, text, &index, error);
    job->sampler.type = index < net_count() ? sampler_types[index] : NULL;
    job->chain = index < net_count() ? NULL : update_types[index - net_count()];
    return ok;
  case KEY_INT:
    ok = parse_count(key, text, &count, error);
    *(int *)field = (int)count;
    return ok;
  case KEY_COUNT:
    *(int64_t *)field = NO_LIMIT;
    return unset || parse_count(key, text, field, error);
  case KEY_BETA:
  case KEY_TEMPERATURE:
    return parse_beta(key, text, &job->model, error);
  case KEY_REAL:
  case KEY_DURATION:
    *(double *)field = key->min < 0 ? NAN : NO_LIMIT;
    return unset || (key->kind == KEY_REAL ? parse_real : parse_duration)(key, text, field, error);
  case KEY_BOOL:
    ok = parse_choice(key, text, &index, error);
    *(bool *)field = index % 2;
    return ok;
  case KEY_CHOICE:
    return parse_choice(key, text, field, error);
  case KEY_FLAGS:
    return parse_flags(key, text, field, error);
  case KEY_PATH:
    return parse_path(unset ? "" : text, field, error);
  case KEY_PARTITIONS:
    return partitions_parse(text, lattice_side(&job->model.lattice), field, error);
  }
  return false;
}

/* The shorter of two forms that reads back exactly. */
static void format_real(double value, const char *unit, char *text) {
  snprintf(text, KEY_TEXT_BYTES, "%.15g%s", value, unit);
  if (strtod(text, NULL) != value)
    snprintf(text, KEY_TEXT_BYTES, "%.17g%s", value, unit);
}

/* As it was typed, although 1 / (1 / T) may differ from T in the last bit. */
static void format_temperature(double beta, char *text) {
  snprintf(text, KEY_TEXT_BYTES, "%.15g", 1 / beta);
  if (1 / strtod(text, NULL) != beta)
    format_real(1 / beta, "", text);
}

static void format_flags(const JobKey *key, unsigned flags, char *text) {
  snprintf(text, KEY_TEXT_BYTES, "[");
  for (int k = 0; key->choices[k]; k++)
    if (flags >> k & 1)
      append(text, KEY_TEXT_BYTES, "%s%s", text[1] ? ", " : "", key->choices[k]);
  append(text, KEY_TEXT_BYTES, "]");
}

void key_format(const JobKey *key, const Job *job, char text[KEY_TEXT_BYTES]) {
  const void *field = (const char *)job + key->offset;
  const char *word = "none";
  switch (key->kind) {
  case KEY_INT:
    snprintf(text, KEY_TEXT_BYTES, "%d", *(const int *)field);
    return;
  case KEY_COUNT:
    if (*(const int64_t *)field == NO_LIMIT)
      break;
    snprintf(text, KEY_TEXT_BYTES, "%" PRId64, *(const int64_t *)field);
    return;
  case KEY_BETA:
  case KEY_REAL:
  case KEY_DURATION:
    if (is_optional(key) && !(*(const double *)field >= key->min))
      break;
    format_real(*(const double *)field, key->kind == KEY_DURATION ? "s" : "", text);
    return;
  case KEY_TEMPERATURE:
    format_temperature(job->model.beta, text);
    return;
  case KEY_FLAGS:
    format_flags(key, *(const unsigned *)field, text);
    return;
  case KEY_PARTITIONS:
    partitions_format(field, lattice_side(&job->model.lattice), text, KEY_TEXT_BYTES);
    return;
  case KEY_MODEL:
    word = job->model.type->name;
    break;
  case KEY_SAMPLER:
    word = job_sampler_name(job);
    break;
  case KEY_BOOL:
    word = choice_name(key, *(const bool *)field);
    break;
  case KEY_CHOICE:
    word = choice_name(key, *(const int *)field);
    break;
  case KEY_PATH:
    word = *(const char *)field ? field : word;
    break;
  }
  snprintf(text, KEY_TEXT_BYTES, "%s", word);
}
