/* Memory, text, time and small arithmetic that every folder uses. */
#ifndef LANES_BASE_BASE_H
#define LANES_BASE_BASE_H

#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/param.h> /* MIN, MAX */

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))

/* Zeroed and aligned to a cache line; release with free(). Jobs too large for the machine are
 * refused beforehand, so running out of memory here ends the process with status 1. */
__attribute__((returns_nonnull, malloc)) void *allocate(size_t count, size_t size);
#define NEW(type, count) ((type *)allocate((size_t)(count), sizeof(type)))

/* Like realloc: not zeroed, and aligned only as malloc aligns. */
__attribute__((returns_nonnull)) void *resize(void *memory, size_t count, size_t size);

/* A new string; release with free(). */
__attribute__((format(printf, 1, 2), returns_nonnull)) char *text_of(const char *format, ...);

/* Appends to the string in `buffer`, cutting off what does not fit. */
__attribute__((format(printf, 3, 4))) void append(char *buffer, size_t size, const char *format,
                                                  ...);

typedef struct {
  char text[32];
} ShortText;

/* As in "2.5 min" and "40 MB". */
ShortText duration_text(double seconds);
ShortText bytes_text(double bytes);

/* At most `most` bytes, and a zero after them; release with free(). NULL, with errno set, on
 * failure. */
char *read_file_start(const char *path, size_t most, size_t *length);

/* The signal that has asked this process to stop, or 0. Long loops may end early on it. */
extern volatile sig_atomic_t stop_signal;

/* Seconds on a clock that never goes back. */
double clock_seconds(void);

#endif
