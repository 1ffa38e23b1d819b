#include "lanes/error.h"

#include <stdarg.h>
#include <stdio.h>

void lanes_set_error(LanesError *error, LanesStatus status, const char *format, ...) {
  LanesError filled = {.status = status};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(filled.message, sizeof filled.message, format, arguments);
  va_end(arguments);
  *error = filled;
}
