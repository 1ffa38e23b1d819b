#include "base/base.h"

#include "lanes/error.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

volatile sig_atomic_t stop_signal;

static _Noreturn void out_of_memory(void) {
  fputs("out of memory\n", stderr);
  _Exit(LANES_FAILED);
}

void *allocate(size_t count, size_t size) {
  size_t bytes = 0;
  void *memory = NULL;
  if (__builtin_mul_overflow(count, size, &bytes) ||
      posix_memalign(&memory, bytes < HUGE_PAGE ? CACHE_LINE : HUGE_PAGE, MAX(bytes, 1)) != 0)
    out_of_memory();
  if (bytes >= HUGE_PAGE) /* a step streams through more weights than small pages can map */
    madvise(memory, bytes, MADV_HUGEPAGE);
  return memset(memory, 0, bytes);
}

void *resize(void *memory, size_t count, size_t size) {
  memory = reallocarray(memory, MAX(count, 1), size);
  if (!memory)
    out_of_memory();
  return memory;
}

char *text_of(const char *format, ...) {
  char *text = NULL;
  va_list arguments;
  va_start(arguments, format);
  const int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0)
    out_of_memory();
  return text;
}

void append(char *buffer, size_t size, const char *format, ...) {
  const size_t used = strlen(buffer);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(buffer + used, size - used, format, arguments);
  va_end(arguments);
}

ShortText duration_text(double seconds) {
  ShortText result = {""};
  if (seconds < 120)
    append(result.text, sizeof result.text, "%.*f s", seconds < 10, fmax(seconds, 0));
  else if (seconds < 7200)
    append(result.text, sizeof result.text, "%.*f min", seconds < 600, seconds / 60);
  else
    append(result.text, sizeof result.text, "%.1f h", seconds / 3600);
  return result;
}

ShortText bytes_text(double bytes) {
  static const char *const units[] = {"kB", "MB", "GB", "TB", "PB"};
  size_t k = 0;
  for (bytes /= 1000; bytes >= 999.5 && k + 1 < COUNT_OF(units); k++)
    bytes /= 1000;
  ShortText result = {""};
  append(result.text, sizeof result.text, "%.3g %s", bytes, units[k]);
  return result;
}

char *read_file_start(const char *path, size_t most, size_t *length) {
  FILE *file = fopen(path, "rb");
  if (!file)
    return NULL;
  char *text = NEW(char, most + 1);
  *length = fread(text, 1, most, file);
  if (ferror(file)) {
    free(text);
    text = NULL;
  }
  fclose(file);
  return text;
}

double clock_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
