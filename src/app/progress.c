#include "app/progress.h"

#include "base/base.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

Progress progress_start(const Team *team) {
  static const char *const names[] = {"none", "log", "line"};
  const char *wanted = getenv("LANES_PROGRESS");
  ProgressStyle style = isatty(STDERR_FILENO) ? PROGRESS_LINE : PROGRESS_LOG;
  for (size_t k = 0; wanted && k < COUNT_OF(names); k++)
    if (strcasecmp(wanted, names[k]) == 0)
      style = k;
  return (Progress){team->rank == 0 ? style : PROGRESS_NONE, style == PROGRESS_LOG ? 2 : 0, false};
}

/* A log gets a line every 5 s at first, and one a minute in a long run. */
bool progress_due(Progress *progress, double now) {
  if (progress->style == PROGRESS_NONE || now < progress->next)
    return false;
  progress->next = now + (progress->style == PROGRESS_LINE ? 0.2 : fmin(fmax(now / 10, 5), 60));
  return true;
}

static void print(Progress *progress, bool stays, const char *format, va_list arguments) {
  char text[2048];
  vsnprintf(text, sizeof text, format, arguments);
  if (progress->style == PROGRESS_LINE && !stays) /* with wrapping off, for a narrow terminal */
    fprintf(stderr, "\r\033[?7l%s\033[K\033[?7h", text);
  else if (progress->style != PROGRESS_NONE)
    fprintf(stderr, "%s%s\n", progress->line_open ? "\r\033[K" : "", text);
  progress->line_open = progress->style == PROGRESS_LINE && !stays;
}

void progress_update(Progress *progress, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print(progress, false, format, arguments);
  va_end(arguments);
}

void progress_note(Progress *progress, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print(progress, true, format, arguments);
  va_end(arguments);
}

void progress_clear(Progress *progress) {
  if (progress->line_open)
    fputs("\r\033[K", stderr);
  progress->line_open = false;
}
