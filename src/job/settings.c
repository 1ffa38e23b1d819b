#include "job/settings.h"

#include "base/base.h"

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
  const char *dot = strrchr(name, '.');
  if (dot && isdigit((unsigned char)dot[1]))
    return REFUSE(settings, line, error,
                  "a comma splits a number before '%s'; write 0.44 or 100_000", dot + 1);
  const int first = key_find_section(name);
  if (first >= 0)
    return REFUSE(settings, line, error, "%s is a section; it takes keys such as %s", name,
                  job_keys[first].name);
  char nearest[KEY_TEXT_BYTES];
  key_nearest(name, section, nearest);
  return REFUSE(settings, line, error, "unknown key '%.80s'; the nearest valid key is '%s'", name,
                nearest);
}

int settings_find_key(const Settings *settings, int line, const char *name, bool section,
                      LanesError *error) {
  const int k = key_find(name);
  if (k < 0)
    unknown(settings, line, name, section, error);
  return k;
}

static bool check_text(const Settings *settings, int line, int k, const char *text,
                       LanesError *error) {
  if (!*text)
    return REFUSE(settings, line, error, "%s has no value", job_keys[k].name);
  return strlen(text) < KEY_TEXT_BYTES ||
         REFUSE(settings, line, error, "the value of %s is longer than %d bytes", job_keys[k].name,
                KEY_TEXT_BYTES - 1);
}

bool settings_store(Settings *settings, int line, const char *name, const char *text,
                    LanesError *error) {
  const int k = settings_find_key(settings, line, name, false, error);
  if (k < 0 || !check_text(settings, line, k, text, error))
    return false;

  Setting *setting = &settings->keys[k];
  if (line > 0 && setting->line > 0)
    return REFUSE(settings, line, error, "duplicate key %s; it is already set on line %d",
                  job_keys[k].name, setting->line);
  snprintf(setting->text, sizeof setting->text, "%s", text);
  setting->line = line;
  return true;
}

bool settings_add_to_scan(Settings *settings, int line, int point, const char *name,
                          const char *text, LanesError *error) {
  const int k = settings_find_key(settings, line, name, false, error);
  if (k < 0 || !check_text(settings, line, k, text, error))
    return false;
  if (job_keys[k].change == CHANGE_FREELY)
    return REFUSE(settings, line, error, "%s cannot be scanned, as it changes no result",
                  job_keys[k].name);
  if (settings->scan_count == SCAN_MAX_VALUES || point >= SCAN_MAX_POINTS)
    return REFUSE(settings, line, error, "a scan may have at most %d points, and %d values in all",
                  SCAN_MAX_POINTS, SCAN_MAX_VALUES);
  if ((settings->scan_count & (settings->scan_count - 1)) == 0)
    settings->scan = resize(settings->scan, 2 * settings->scan_count + 1, sizeof *settings->scan);
  settings->scan[settings->scan_count++] = (ScanValue){k, line, point, text_of("%s", text)};
  return true;
}

/* With a `key` of -1, all of them. */
static void drop_from_scan(Settings *settings, int key) {
  int kept = 0;
  for (int i = 0; i < settings->scan_count; i++) {
    if (key < 0 || settings->scan[i].key == key)
      free(settings->scan[i].text);
    else
      settings->scan[kept++] = settings->scan[i];
  }
  settings->scan_count = kept;
}

void settings_destroy(Settings *settings) {
  drop_from_scan(settings, -1);
  free(settings->scan);
  free(settings);
}

static bool override_grid(Settings *settings, const char *name, const char *text,
                          LanesError *error) {
  const int k = settings_find_key(settings, FROM_COMMAND_LINE, name, false, error);
  if (k < 0)
    return false;
  if (settings->scan_count > 0 && settings->scan[0].point != IN_GRID)
    return REFUSE(settings, FROM_COMMAND_LINE, error,
                  "scan.%s belongs to a grid, and the job's scan is a list", name);
  drop_from_scan(settings, k);
  char *items = text_of("%s", text), *rest = items;
  const int before = settings->scan_count;
  bool ok = true;
  for (const char *item = NULL; ok && (item = key_next_item(&rest));)
    ok = settings_add_to_scan(settings, FROM_COMMAND_LINE, IN_GRID, name, item, error);
  free(items);
  return ok &&
         (settings->scan_count > before || check_text(settings, FROM_COMMAND_LINE, k, "", error));
}

bool settings_override(Settings *settings, const char *assignment, LanesError *error) {
  const char *equals = strchr(assignment, '='), *text = equals ? equals + 1 : "";
  if (!equals)
    return REFUSE(settings, FROM_COMMAND_LINE, error, "'%s' is not KEY=VALUE", assignment);
  char name[KEY_NAME_BYTES];
  snprintf(name, sizeof name, "%.*s", (int)(equals - assignment), assignment);
  if (strcasecmp(assignment, "scan=none") == 0) {
    drop_from_scan(settings, -1);
    return true;
  }
  if (strncasecmp(name, "scan.", strlen("scan.")) == 0)
    return override_grid(settings, name + strlen("scan."), text, error);
  for (ScanValue *value = settings->scan; value && value < settings->scan + settings->scan_count;
       value++) {
    if (value->key == key_find(name)) {
      free(value->text);
      *value = (ScanValue){value->key, FROM_COMMAND_LINE, value->point, text_of("%s", text)};
    }
  }
  return settings_store(settings, FROM_COMMAND_LINE, name, text, error);
}
