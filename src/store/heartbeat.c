#include "store/heartbeat.h"

#include "base/base.h"
#include "store/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define HEARTBEAT_FILE "heartbeat"

/* The file's one line. It keeps its length, so that it can be overwritten on a full disk. */
typedef struct {
  long beats;
  char host[65];
  char kernel[80];         /* this boot, and the namespace of its sockets */
  char step[48], task[16]; /* SLURM's */
} Signature;

struct Heartbeat {
  Signature signature;
  int folder, token;
  pthread_t thread;
  pthread_mutex_t mutex;
  pthread_cond_t woken;
  bool is_stopping;
};

static atomic_bool was_removed;

static const char *variable(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : "-";
}

static Signature own_signature(void) {
  Signature own = {0};
  struct utsname system = {0};
  struct stat sockets = {0};
  size_t length = 0;
  uname(&system);
  stat("/proc/self/ns/net", &sockets);
  char *boot = read_file_start("/proc/sys/kernel/random/boot_id", 36, &length);
  append(own.host, sizeof own.host, "%s", *system.nodename ? system.nodename : "-");
  if (boot)
    append(own.kernel, sizeof own.kernel, "%s/%lu", boot, (unsigned long)sockets.st_ino);
  else
    strcpy(own.kernel, "-");
  free(boot);
  append(own.step, sizeof own.step, "%s.%s", variable("SLURM_JOB_ID"), variable("SLURM_STEP_ID"));
  append(own.task, sizeof own.task, "%s", variable("SLURM_PROCID"));
  return own;
}

/* The token is a name in the kernel's abstract namespace of sockets, which ends with its process
 * however that ends. Nothing is ever sent. The inode keeps a copy of the folder from looking alive.
 */
static struct sockaddr_un token_address(const char *name, const struct stat *file) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "lanes/%.64s/%lu", name,
           (unsigned long)file->st_ino);
  return address;
}

static bool is_absence(int cause) {
  return cause == ENOENT || cause == ESTALE;
}

/* NFS passes a change on when the file is closed, and looks for one when it is opened. */
static bool beat(Heartbeat *heartbeat, int flags) {
  Signature *own = &heartbeat->signature;
  const int file = openat(heartbeat->folder, HEARTBEAT_FILE, O_WRONLY | O_CLOEXEC | flags, 0666);
  if (file < 0)
    return false;
  const bool written = dprintf(file, "%012ld %s %s %s %s\n", own->beats++, own->host, own->kernel,
                               own->step, own->task) > 0;
  return close(file) == 0 && written;
}

static void *keep_beating(void *argument) {
  Heartbeat *heartbeat = argument;
  pthread_mutex_lock(&heartbeat->mutex);
  while (!heartbeat->is_stopping) {
    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    due.tv_sec += HEARTBEAT_SECONDS;
    if (pthread_cond_timedwait(&heartbeat->woken, &heartbeat->mutex, &due) == ETIMEDOUT &&
        !beat(heartbeat, 0) && is_absence(errno))
      was_removed = true;
  }
  pthread_mutex_unlock(&heartbeat->mutex);
  return NULL;
}

/* A thread of its own, because one step of a large job may take minutes. */
static bool start_thread(Heartbeat *heartbeat) {
  pthread_condattr_t steady;
  pthread_condattr_init(&steady);
  pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
  pthread_cond_init(&heartbeat->woken, &steady);
  pthread_mutex_init(&heartbeat->mutex, NULL);
  pthread_attr_t small; /* the default stack is ulimit -s, which may be all of ulimit -v */
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 1 << 20);
  const int cause = pthread_create(&heartbeat->thread, &small, keep_beating, heartbeat);
  pthread_attr_destroy(&small);
  errno = cause;
  return cause == 0;
}

static bool take_token(Heartbeat *heartbeat, const char *name) {
  struct stat file;
  if (fstatat(heartbeat->folder, HEARTBEAT_FILE, &file, 0) != 0)
    return false;
  const struct sockaddr_un address = token_address(name, &file);
  heartbeat->token = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  return heartbeat->token >= 0 &&
         bind(heartbeat->token, (const struct sockaddr *)&address, sizeof address) == 0;
}

static void release(Heartbeat *heartbeat) {
  const int cause = errno;
  if (heartbeat->token >= 0)
    close(heartbeat->token);
  if (heartbeat->folder >= 0)
    close(heartbeat->folder);
  free(heartbeat);
  errno = cause;
}

Heartbeat *heartbeat_start(const char *folder, const char *name) {
  Heartbeat *heartbeat = NEW(Heartbeat, 1);
  heartbeat->signature = own_signature();
  heartbeat->token = -1;
  heartbeat->folder = open(folder, O_PATH | O_CLOEXEC);
  if (heartbeat->folder >= 0 && beat(heartbeat, O_CREAT) && take_token(heartbeat, name) &&
      start_thread(heartbeat))
    return heartbeat;
  release(heartbeat);
  return NULL;
}

void heartbeat_stop(Heartbeat *heartbeat) {
  pthread_mutex_lock(&heartbeat->mutex);
  heartbeat->is_stopping = true;
  pthread_cond_signal(&heartbeat->woken);
  pthread_mutex_unlock(&heartbeat->mutex);
  pthread_join(heartbeat->thread, NULL);
  release(heartbeat);
}

bool heartbeat_was_removed(void) {
  return was_removed;
}

/* False if there is no such file. What cannot be read is left as it was. */
static bool read_signature(const char *folder, Signature *found, struct stat *status) {
  FILE *file = fopen(path_of("%s/" HEARTBEAT_FILE, folder).text, "re");
  if (!file)
    return !is_absence(errno);
  if (fstat(fileno(file), status) != 0 ||
      fscanf(file, "%12ld %64s %79s %47s %15s", &found->beats, found->host, found->kernel,
             found->step, found->task) != 5)
    *found->kernel = '\0';
  fclose(file);
  return true;
}

bool heartbeat_exists(const char *folder) {
  return read_signature(folder, &(Signature){0}, &(struct stat){0});
}

static bool token_is_free(const char *name, const struct stat *file) {
  const struct sockaddr_un address = token_address(name, file);
  const int probe = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (probe < 0)
    return false;
  const bool is_free = connect(probe, (const struct sockaddr *)&address, sizeof address) != 0 &&
                       errno == ECONNREFUSED;
  close(probe);
  return is_free;
}

/* What earlier looks at a heartbeat have shown. Its last beat came between `after` and `before`. */
typedef struct {
  char *folder;
  long beats;
  double looked, after, before;
} Memory;

static Memory *memory_of(const char *folder) {
  static Memory *memories;
  static size_t count;
  for (size_t k = 0; k < count; k++)
    if (strcmp(memories[k].folder, folder) == 0)
      return &memories[k];
  memories = resize(memories, count + 1, sizeof *memories);
  memories[count] = (Memory){text_of("%s", folder), -1, -INFINITY, -INFINITY, clock_seconds()};
  return &memories[count++];
}

Sighting heartbeat_look(const char *folder, const char *name) {
  const Signature own = own_signature();
  Signature found = {.beats = -1, .host = "another node"};
  struct stat file = {0};
  Sighting sighting = {.silent_at_least = INFINITY, .silent_at_most = INFINITY};
  const double start = clock_seconds();
  if (!read_signature(folder, &found, &file))
    return sighting;
  const double now = clock_seconds();
  append(sighting.host, sizeof sighting.host, "%s", found.host);
  sighting.is_sibling = strcmp(found.step, own.step) == 0 && strcmp(found.task, own.task) != 0 &&
                        !strchr(own.step, '-');
  if (strcmp(found.host, own.host) == 0 && strcmp(found.kernel, own.kernel) == 0 &&
      strcmp(own.kernel, "-") != 0) {
    if (!token_is_free(name, &file))
      sighting.silent_at_least = sighting.silent_at_most = 0;
    return sighting;
  }
  Memory *memory = memory_of(folder);
  if (found.beats != memory->beats)
    memory->after = memory->looked;
  /* A file system that has stalled this look may have stalled the beats too. */
  if (found.beats != memory->beats || now - start > HEARTBEAT_SECONDS)
    memory->before = now;
  memory->beats = found.beats;
  memory->looked = start;
  sighting.silent_at_least = now - memory->before;
  sighting.silent_at_most = now - memory->after;
  return sighting;
}
