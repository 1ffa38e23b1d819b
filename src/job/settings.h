/* What the user wrote, still as text: one slot for each key of the table. */
#ifndef LANES_JOB_SETTINGS_H
#define LANES_JOB_SETTINGS_H

#include "job/keys.h"

/* Values of Setting.line besides a line number. */
enum { NOT_GIVEN = 0, FROM_COMMAND_LINE = -1 };

typedef struct {
  int line;
  char text[KEY_TEXT_BYTES]; /* a list is written [a, b] */
} Setting;

typedef struct {
  const char *file;
  Setting keys[KEY_MAX_COUNT];
} Settings;

bool settings_read_yaml(Settings *settings, const char *text, size_t length, LanesError *error);
/* KEY=VALUE, which replaces what the file says. */
bool settings_override(Settings *settings, const char *assignment, LanesError *error);

/* Sets a LANES_BAD_INPUT error that starts with the place. */
__attribute__((format(printf, 4, 5))) void
settings_complain(const Settings *settings, int line, LanesError *error, const char *format, ...);
#define REFUSE(...) (settings_complain(__VA_ARGS__), false)

#endif
