/* What the user wrote, still as text: one slot for each key of the table. */
#ifndef LANES_JOB_SETTINGS_H
#define LANES_JOB_SETTINGS_H

#include "job/keys.h"

/* Values of Setting.line besides a line number. */
enum { NOT_GIVEN = 0, FROM_COMMAND_LINE = -1 };

typedef struct {
  const JobKey *key; /* in the form that was written */
  int line;
  char *text; /* a list is written [a, b] */
} Setting;

enum { SCAN_MAX_POINTS = 4096, SCAN_MAX_VALUES = 8 * SCAN_MAX_POINTS, IN_GRID = -1 };

typedef struct {
  const JobKey *key;
  int line;
  int point; /* in a list of points, or IN_GRID */
  char *text;
} ScanValue;

/* Terms take the table's slots in the order in which they are first named. */
typedef struct {
  char name[TERM_NAME_BYTES];
  int line;
  JobKey keys[2]; /* those of the table, under their full names */
  KeyName key_names[2];
} NamedTerm;

#define TERMS_KEY "model.terms"

/* Start with zeros, and release with settings_destroy. */
typedef struct {
  const char *file;
  Setting keys[KEY_MAX_COUNT];
  ScanValue *scan; /* in the order written */
  int scan_count, scan_line;
  NamedTerm terms[MAX_TERMS];
  int term_count;
} Settings;

void settings_destroy(Settings *settings);

/* NULL after an error that says what may have been meant. */
const JobKey *settings_find_key(Settings *settings, int line, const char *name, bool section,
                                LanesError *error);
bool settings_store(Settings *settings, int line, const JobKey *key, const char *text,
                    LanesError *error);
bool settings_add_to_scan(Settings *settings, int line, int point, const JobKey *key,
                          const char *text, LanesError *error);

/* The file with its overrides. NULL on failure. */
Settings *settings_load(const JobSource *source, LanesError *error);
/* Fills in the defaults, and checks. It ignores the scan. */
bool settings_resolve(const Settings *settings, const JobSource *source, Job *job,
                      LanesError *error);

bool settings_read_yaml(Settings *settings, const char *text, size_t length, LanesError *error);
/* KEY=VALUE, which replaces what the file says, in its scan too. scan.KEY=A,B,... sets one of a
 * grid's keys, and scan=none drops the scan. */
bool settings_override(Settings *settings, const char *assignment, LanesError *error);

/* Sets a LANES_BAD_INPUT error that starts with the place. */
__attribute__((format(printf, 4, 5))) void
settings_complain(const Settings *settings, int line, LanesError *error, const char *format, ...);
#define REFUSE(...) (settings_complain(__VA_ARGS__), false)

#endif
