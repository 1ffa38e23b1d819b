/* How a function that can fail says why. */
#ifndef LANES_ERROR_H
#define LANES_ERROR_H

#include <stdbool.h>

/* The values are the commands' exit statuses. */
typedef enum {
  LANES_OK = 0,
  LANES_FAILED = 1,
  LANES_BAD_INPUT = 2,
  LANES_UNRELIABLE = 3,
  LANES_STOPPED = 75,
} LanesStatus;

typedef struct {
  LanesStatus status;
  char message[2048];
} LanesError;

/* Fills `error`. The arguments may include error->message, to add context to it. */
__attribute__((format(printf, 3, 4))) void lanes_set_error(LanesError *error, LanesStatus status,
                                                           const char *format, ...);

/* Fills `error` and is false: `return LANES_FAIL(error, LANES_BAD_INPUT, ...)`. */
#define LANES_FAIL(...) (lanes_set_error(__VA_ARGS__), false)

#endif
