/* A key's value from text, and back. */
#include "job/keys.h"

#include "base/base.h"
#include "job/model_values.h"
#include "job/partitions.h"
#include "job/sampler_choice.h"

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
    model->beta = model_critical_beta(model);
    return model->beta <= 100 || BAD(error, "the critical point of this model is not known, or "
                                            "lies beyond beta = 100; give a number");
  }
  if (isalpha((unsigned char)*text))
    return not_a("a number or 'critical'", text, error);
  const bool ok = parse_real(key, text, &model->beta, error);
  if (ok && key->kind == KEY_TEMPERATURE)
    model->beta = 1 / model->beta;
  return ok;
}

/* NULL after the last. */
static const char *choice_name(const JobKey *key, int k) {
  static const char *const booleans[] = {"false", "true", "no", "yes", "off", "on", NULL};
  if (key->kind == KEY_MODEL)
    return model_types[k] ? model_types[k]->name : NULL;
  if (key->kind == KEY_SAMPLER)
    return sampler_choice(k).name;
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

/* A file that is named as a kind must be given as ./gaussian. */
static bool parse_couplings(const char *text, Disorder *disorder, LanesError *error) {
  _Static_assert((int)COUPLINGS_PATH_BYTES == (int)JOB_PATH_BYTES, "");
  disorder->kind = 0;
  while (disorder->kind < DISORDER_FILE && strcasecmp(text, disorder_names[disorder->kind]) != 0)
    disorder->kind++;
  return parse_path(disorder->kind == DISORDER_FILE ? text : "", disorder->path, error);
}

static bool is_optional(const JobKey *key) {
  return key->fallback && strcmp(key->fallback, "none") == 0;
}

static bool parse_sampler(const JobKey *key, const char *text, Job *job, LanesError *error) {
  int index = 0;
  const bool ok = parse_choice(key, text, &index, error);
  const SamplerChoice choice = sampler_choice(index);
  job->source = choice.source;
  job->sampler.type = choice.net;
  job->update = choice.update;
  return ok;
}

/* -1 if the key is not set, or not yet chosen. A key that may be either has 0 for the second. */
static bool parse_whole(const JobKey *key, const char *text, bool is_left_open, Job *job,
                        LanesError *error) {
  void *field = (char *)job + key->offset;
  int64_t count = is_optional(key) && strcmp(text, "auto") == 0 ? 0 : NO_LIMIT;
  if (!is_left_open && !parse_count(key, text, &count, error))
    return false;
  if (key->kind == KEY_COUNT)
    *(int64_t *)field = count;
  else if (key->kind == KEY_INT)
    *(int *)field = (int)count;
  else if (key->kind == KEY_WHOLE_REAL)
    *(double *)field = is_left_open ? NAN : (double)count;
  for (int axis = 0; key->kind == KEY_SIDE && axis < MAX_DIMENSIONS; axis++)
    job->model.lattice.side[axis] = axis < job->model.lattice.dimensions ? (int)count : 1;
  return true;
}

bool key_parse(const JobKey *listed, const char *text, Job *job, LanesError *error) {
  const JobKey own = key_in_job(listed, job), *key = &own;
  void *field = (char *)job + key->offset;
  const bool unset = is_optional(key) && strcasecmp(text, "none") == 0;
  const bool is_auto = key->has_auto && strcmp(text, "auto") == 0;
  int index = 0;
  bool ok = true;
  switch (key->kind) {
  case KEY_MODEL:
    ok = parse_choice(key, text, &index, error);
    job->model.type = model_types[index];
    return ok;
  case KEY_SAMPLER:
    return parse_sampler(key, text, job, error);
  case KEY_INT:
  case KEY_COUNT:
  case KEY_SIDE:
  case KEY_WHOLE_REAL:
    return parse_whole(key, text, unset || is_auto, job, error);
  case KEY_BETA:
  case KEY_TEMPERATURE:
    return parse_beta(key, text, &job->model, error);
  case KEY_REAL:
  case KEY_DURATION:
    *(double *)field = key->is_coupling ? NAN : NO_LIMIT;
    return unset || (key->kind == KEY_REAL ? parse_real : parse_duration)(key, text, field, error);
  case KEY_BOOL:
    ok = is_auto || parse_choice(key, text, &index, error);
    *(bool *)field = index % 2;
    job->chooses_bias = key->has_auto ? is_auto : job->chooses_bias;
    return ok;
  case KEY_CHOICE:
    return parse_choice(key, text, field, error);
  case KEY_FLAGS:
    return parse_flags(key, text, field, error);
  case KEY_PATH:
    return parse_path(unset ? "" : text, field, error);
  case KEY_PARTITIONS:
    return partitions_parse(text, &job->model.lattice, field, error);
  case KEY_COUPLINGS:
    return parse_couplings(text, field, error);
  case KEY_SHAPE:
    return shape_parse(text, &job->model.lattice, error);
  case KEY_VALUES:
    return site_values_parse(text, field, error);
  case KEY_ORDER:
    return order_parse(text, &job->model, error);
  case KEY_CLUSTERS:
    return clusters_parse(text, key->term, &job->model, error);
  }
  return false;
}

RealText real_text(double value) {
  RealText result;
  snprintf(result.text, sizeof result.text, "%.15g", value);
  if (strtod(result.text, NULL) != value)
    snprintf(result.text, sizeof result.text, "%.17g", value);
  return result;
}

/* As it was typed, although 1 / (1 / T) may differ from T in the last bit. */
static void format_temperature(double beta, char *text) {
  snprintf(text, KEY_TEXT_BYTES, "%.15g", 1 / beta);
  if (1 / strtod(text, NULL) != beta)
    snprintf(text, KEY_TEXT_BYTES, "%s", real_text(1 / beta).text);
}

static void format_flags(const JobKey *key, unsigned flags, char *text) {
  snprintf(text, KEY_TEXT_BYTES, "[");
  for (int k = 0; key->choices[k]; k++)
    if (flags >> k & 1)
      append(text, KEY_TEXT_BYTES, "%s%s", text[1] ? ", " : "", key->choices[k]);
  append(text, KEY_TEXT_BYTES, "]");
}

static void format_number(const JobKey *key, const Job *job, char *text) {
  const void *field = (const char *)job + key->offset;
  const Lattice *lattice = &job->model.lattice;
  if (key->kind == KEY_SHAPE || (key->kind == KEY_SIDE && !lattice_has_equal_sides(lattice))) {
    snprintf(text, KEY_TEXT_BYTES, "%s", lattice_shape_text(lattice).text);
  } else if (key->kind == KEY_COUNT || key->kind == KEY_INT || key->kind == KEY_SIDE) {
    const int64_t count = key->kind == KEY_COUNT ? *(const int64_t *)field : *(const int *)field;
    if (count == NO_LIMIT || (count == 0 && key->has_auto && is_optional(key)))
      snprintf(text, KEY_TEXT_BYTES, "%s", is_optional(key) && count == NO_LIMIT ? "none" : "auto");
    else
      snprintf(text, KEY_TEXT_BYTES, "%" PRId64, count);
  } else if (is_optional(key) && !(*(const double *)field >= key->min)) {
    snprintf(text, KEY_TEXT_BYTES, "none");
  } else {
    snprintf(text, KEY_TEXT_BYTES, "%s%s", real_text(*(const double *)field).text,
             key->kind == KEY_DURATION ? "s" : "");
  }
}

void key_format(const JobKey *listed, const Job *job, char text[KEY_TEXT_BYTES]) {
  const JobKey own = key_in_job(listed, job), *key = &own;
  const void *field = (const char *)job + key->offset;
  const char *word = "none";
  switch (key->kind) {
  default:
    format_number(key, job, text);
    return;
  case KEY_VALUES:
    site_values_format(field, text, KEY_TEXT_BYTES);
    return;
  case KEY_ORDER:
    order_format(&job->model, text, KEY_TEXT_BYTES);
    return;
  case KEY_CLUSTERS:
    clusters_format(&job->model, key->term, text, KEY_TEXT_BYTES);
    return;
  case KEY_TEMPERATURE:
    format_temperature(job->model.beta, text);
    return;
  case KEY_FLAGS:
    format_flags(key, *(const unsigned *)field, text);
    return;
  case KEY_PARTITIONS:
    partitions_format(field, &job->model.lattice, text, KEY_TEXT_BYTES);
    return;
  case KEY_MODEL:
    word = job->model.type->name;
    break;
  case KEY_SAMPLER:
    word = job_sampler_name(job);
    break;
  case KEY_BOOL:
    word = key->has_auto && job->chooses_bias ? "auto" : choice_name(key, *(const bool *)field);
    break;
  case KEY_CHOICE:
    word = choice_name(key, *(const int *)field);
    break;
  case KEY_COUPLINGS:
    word = job->model.disorder.kind == DISORDER_FILE ? job->model.disorder.path
                                                     : disorder_names[job->model.disorder.kind];
    break;
  case KEY_PATH:
    word = *(const char *)field ? field : word;
    break;
  }
  snprintf(text, KEY_TEXT_BYTES, "%s", word);
}
