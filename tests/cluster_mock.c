/* For LD_PRELOAD: makes a process behave as on a node of a cluster. The environment says how.
 *   MOCK_LOCKS=local|none   every lock succeeds, as if each process had a node; or every lock fails
 *   MOCK_HOST=NAME          the node's name
 *   MOCK_CLOCK_RATE=R       clocks run R times as fast, and so show another time too
 *   MOCK_SUSPEND_AT=N       the process is suspended just before its N-th change to a folder */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved

static int mock_lock(const char *locks) {
  errno = ENOLCK;
  return strcmp(locks, "local") == 0 ? 0 : -1;
}

int fcntl(int file, int command, ...) {
  va_list arguments;
  va_start(arguments, command);
  void *argument = va_arg(arguments, void *);
  va_end(arguments);
  const char *locks = getenv("MOCK_LOCKS");
  const int asks = command == F_GETLK || command == F_OFD_GETLK;
  if (!locks || !(asks || command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK ||
                  command == F_OFD_SETLKW))
    return REAL(fcntl)(file, command, argument);
  if (asks)
    ((struct flock *)argument)->l_type = F_UNLCK;
  return mock_lock(locks);
}

int fcntl64(int file, int command, ...) __attribute__((alias("fcntl")));

int flock(int file, int operation) {
  const char *locks = getenv("MOCK_LOCKS");
  return locks ? mock_lock(locks) : REAL(flock)(file, operation);
}

int uname(struct utsname *system) {
  const int result = REAL(uname)(system);
  const char *host = getenv("MOCK_HOST");
  if (host)
    snprintf(system->nodename, sizeof system->nodename, "%s", host);
  return result;
}

int clock_gettime(clockid_t clock, struct timespec *time) {
  const int result = REAL(clock_gettime)(clock, time);
  const char *text = getenv("MOCK_CLOCK_RATE");
  const long rate = text ? strtol(text, NULL, 10) : 1, billion = 1000000000;
  time->tv_sec = time->tv_sec * rate + time->tv_nsec * rate / billion;
  time->tv_nsec = time->tv_nsec * rate % billion;
  return result;
}

static void count_change(void) {
  static long changes;
  const char *at = getenv("MOCK_SUSPEND_AT");
  if (at && ++changes == strtol(at, NULL, 10))
    raise(SIGSTOP);
}

#define CHANGE(name, parameters, arguments)                                                        \
  int name parameters {                                                                            \
    count_change();                                                                                \
    return REAL(name) arguments; /* NOLINT(bugprone-macro-parentheses) */                          \
  }

CHANGE(rename, (const char *from, const char *to), (from, to))
CHANGE(link, (const char *from, const char *to), (from, to))
CHANGE(unlink, (const char *path), (path))
CHANGE(mkdir, (const char *path, mode_t mode), (path, mode))
CHANGE(rmdir, (const char *path), (path))

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
