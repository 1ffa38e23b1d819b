#include "job/settings.h"

#include "base/base.h"
#include "job/grid.h"
#include "job/suggest.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void settings_complain(const Settings *settings, int line, LanesError *error, const char *format,
                       ...) {
  char cause[sizeof error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  if (line > 0)
    lanes_set_error(error, LANES_BAD_INPUT, "%s:%d: %s", settings->file, line, cause);
  else
    lanes_set_error(error, LANES_BAD_INPUT, "%s: %s",
                    line == FROM_COMMAND_LINE ? "--set" : settings->file, cause);
}

static bool unknown(const Settings *settings, int line, const char *name, bool section,
                    LanesError *error) {
  const char *dot = strchr(name, '.'),
             *leaf = dot && isalpha((unsigned char)*name) ? dot + 1 : name;
  if (isdigit((unsigned char)leaf[strspn(leaf, "+-.")])) /* in braces, a key follows each comma */
    return REFUSE(settings, line, error,
                  "a comma stands before '%.80s'. Write one number without commas, as in 0.44 or "
                  "100_000, and several in brackets, as in scan: {model.beta: [0.3, 0.4]}",
                  leaf);
  const int first = key_find_section(name);
  if (first >= 0)
    return REFUSE(settings, line, error, "%s is a section; it takes keys such as %s", name,
                  job_keys[first].name);
  char advice[sizeof error->message];
  suggest_instead_of(name, section, advice, sizeof advice);
  return REFUSE(settings, line, error, "unknown key '%.80s'; %s", name, advice);
}

static bool add_term(Settings *settings, int line, const char *name, int length,
                     LanesError *error) {
  static const char *const leaves[] = {"J", "clusters"};
  bool is_plain = length < TERM_NAME_BYTES && isalpha((unsigned char)*name);
  for (int k = 0; k < length; k++)
    is_plain &= isalnum((unsigned char)name[k]) || strchr("_-", name[k]);
  if (!is_plain)
    return REFUSE(settings, line, error,
                  "'%.*s' cannot name a term: start with a letter, and use at most %d letters, "
                  "digits, _ and -",
                  MIN(length, 80), name, TERM_NAME_BYTES - 1);
  if (settings->term_count == MAX_TERMS)
    return REFUSE(settings, line, error, "a model may have at most %d terms", MAX_TERMS);
  NamedTerm *term = &settings->terms[settings->term_count];
  append(term->name, sizeof term->name, "%.*s", length, name);
  term->line = line;
  for (size_t k = 0; k < COUNT_OF(leaves); k++) {
    append(term->key_names[k].text, KEY_NAME_BYTES, TERMS_KEY ".%s.%s", term->name, leaves[k]);
    term->keys[k] = *key_of_term(settings->term_count, leaves[k]);
    term->keys[k].name = term->key_names[k].text;
  }
  settings->term_count++;
  return true;
}

/* `rest` follows TERMS_KEY. */
static const JobKey *find_term_key(Settings *settings, int line, const char *rest,
                                   LanesError *error) {
  const char *dot = strrchr(rest, '.'), *name = rest + 1;
  const JobKey *first = dot > rest ? key_of_term(0, dot + 1) : NULL;
  if (!first) {
    settings_complain(settings, line, error,
                      TERMS_KEY
                      "%.80s: each term has a name, and under it the keys J and clusters, as in "
                      "terms: {nearest: {J: 1, clusters: [[[0, 0], [1, 0]]]}}",
                      rest);
    return NULL;
  }
  const int length = (int)(dot - name);
  NamedTerm *term = settings->terms, *end = term + settings->term_count;
  while (term < end && (strncasecmp(term->name, name, length) != 0 || term->name[length]))
    term++;
  return term < end || add_term(settings, line, name, length, error)
             ? &term->keys[first->kind == KEY_CLUSTERS]
             : NULL;
}

const JobKey *settings_find_key(Settings *settings, int line, const char *name, bool section,
                                LanesError *error) {
  const size_t length = strlen(TERMS_KEY);
  if (strncasecmp(name, TERMS_KEY, length) == 0 && (!name[length] || name[length] == '.'))
    return find_term_key(settings, line, name + length, error);
  const JobKey *key = key_named(name);
  if (!key)
    unknown(settings, line, name, section, error);
  return key;
}

static bool check_text(const Settings *settings, int line, const JobKey *key, const char *text,
                       LanesError *error) {
  if (!*text)
    return REFUSE(settings, line, error, "%s has no value", key->name);
  return strlen(text) < KEY_TEXT_BYTES ||
         REFUSE(settings, line, error, "the value of %s is longer than %d bytes", key->name,
                KEY_TEXT_BYTES - 1);
}

bool settings_store(Settings *settings, int line, const JobKey *key, const char *text,
                    LanesError *error) {
  if (!check_text(settings, line, key, text, error))
    return false;
  Setting *setting = &settings->keys[key->slot];
  if (line > 0 && setting->line > 0)
    return setting->key == key
               ? REFUSE(settings, line, error, "duplicate key %s; it is already set on line %d",
                        key->name, setting->line)
               : REFUSE(settings, line, error, "give either %s or %s, which is on line %d",
                        key->name, setting->key->name, setting->line);
  free(setting->text);
  setting->text = text_of("%s", text);
  setting->key = key;
  setting->line = line;
  return true;
}

bool settings_add_to_scan(Settings *settings, int line, int point, const JobKey *key,
                          const char *text, LanesError *error) {
  if (!check_text(settings, line, key, text, error))
    return false;
  if (key->change == CHANGE_FREELY)
    return REFUSE(settings, line, error, "%s cannot be scanned, as it changes no result",
                  key->name);
  if (settings->scan_count == SCAN_MAX_VALUES || point >= SCAN_MAX_POINTS)
    return REFUSE(settings, line, error, "a scan may have at most %d points, and %d values in all",
                  SCAN_MAX_POINTS, SCAN_MAX_VALUES);
  if ((settings->scan_count & (settings->scan_count - 1)) == 0)
    settings->scan = resize(settings->scan, 2 * settings->scan_count + 1, sizeof *settings->scan);
  settings->scan[settings->scan_count++] = (ScanValue){key, line, point, text_of("%s", text)};
  return true;
}

/* With no `key`, all of them. */
static void drop_from_scan(Settings *settings, const JobKey *key) {
  int kept = 0;
  for (int i = 0; i < settings->scan_count; i++) {
    if (!key || settings->scan[i].key->slot == key->slot)
      free(settings->scan[i].text);
    else
      settings->scan[kept++] = settings->scan[i];
  }
  settings->scan_count = kept;
}

void settings_destroy(Settings *settings) {
  drop_from_scan(settings, NULL);
  for (int k = 0; k < job_key_count; k++)
    free(settings->keys[k].text);
  free(settings->scan);
  free(settings);
}

static bool override_grid(Settings *settings, const char *name, const char *text,
                          LanesError *error) {
  const JobKey *key = settings_find_key(settings, FROM_COMMAND_LINE, name, false, error);
  if (!key)
    return false;
  if (settings->scan_count > 0 && settings->scan[0].point != IN_GRID)
    return REFUSE(settings, FROM_COMMAND_LINE, error,
                  "scan.%s belongs to a grid, and the job's scan is a list", name);
  drop_from_scan(settings, key);
  return grid_add_text(settings, FROM_COMMAND_LINE, key, text, error);
}

bool settings_override(Settings *settings, const char *assignment, LanesError *error) {
  const char *equals = strchr(assignment, '='), *text = equals ? equals + 1 : "";
  if (!equals)
    return REFUSE(settings, FROM_COMMAND_LINE, error, "'%s' is not KEY=VALUE", assignment);
  char name[KEY_NAME_BYTES];
  snprintf(name, sizeof name, "%.*s", (int)(equals - assignment), assignment);
  if (strcasecmp(assignment, "scan=none") == 0) {
    drop_from_scan(settings, NULL);
    return true;
  }
  if (strncasecmp(name, "scan.", strlen("scan.")) == 0)
    return override_grid(settings, name + strlen("scan."), text, error);
  const JobKey *key = settings_find_key(settings, FROM_COMMAND_LINE, name, false, error);
  if (!key)
    return false;
  for (ScanValue *value = settings->scan; value && value < settings->scan + settings->scan_count;
       value++) {
    if (value->key->slot == key->slot) {
      free(value->text);
      *value = (ScanValue){key, FROM_COMMAND_LINE, value->point, text_of("%s", text)};
    }
  }
  return settings_store(settings, FROM_COMMAND_LINE, key, text, error);
}
