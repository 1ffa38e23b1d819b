#include "store/lock.h"

#include "base/base.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define WRITER_FOLDER ".writer"

/* A writer that has beaten so recently counts as running. */
enum { RECENT_SECONDS = 3 * HEARTBEAT_SECONDS };

/* A claim's name is one of these and a random number. */
static const char *const kind_names[] = {"owner-", "guest-"};

typedef struct {
  Path claim; /* empty if there is none */
  bool is_guest;
  Sighting sighting;
} Holder;

static bool is_dots(const char *name) {
  return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

/* A folder that was copied over, as rsync does, may have several claims. All are watched at once.
 */
static Holder find_holder(const char *folder) {
  Holder holder = {.sighting = {.silent_at_least = INFINITY, .silent_at_most = INFINITY}};
  DIR *listing = opendir(path_of("%s/" WRITER_FOLDER, folder).text);
  if (!listing)
    return holder;
  for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
    const char *name = entry->d_name;
    if (is_dots(name))
      continue;
    const Path claim = path_of("%s/" WRITER_FOLDER "/%s", folder, name);
    const Sighting sighting = heartbeat_look(claim.text, name);
    if (!isfinite(holder.sighting.silent_at_least))
      holder = (Holder){claim, strstr(name, kind_names[LOCK_GUEST]) == name, sighting};
  }
  closedir(listing);
  return holder;
}

/* With its files, and then the folder around it if that is empty. No other claim has its name, so
 * a process that is late with this does no harm. */
static bool remove_claim(const char *claim) {
  DIR *listing = opendir(claim);
  for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));)
    if (!is_dots(entry->d_name))
      unlinkat(dirfd(listing), entry->d_name, 0);
  if (listing)
    closedir(listing);
  const bool removed = remove(claim) == 0;
  if (removed)
    rmdir(path_of("%.*s", (int)(strrchr(claim, '/') - claim), claim).text);
  return removed;
}

/* Sets errno on failure. */
static bool place_claim(FolderLock *lock, const char *folder, LockKind kind) {
  uint64_t number = 0;
  if (getrandom(&number, sizeof number, 0) < 0)
    return false;
  const Path name = path_of("%s%016" PRIx64, kind_names[kind], number),
             writer = path_of("%s/" WRITER_FOLDER, folder),
             offer = path_of("%s-%s", writer.text, name.text),
             claim = path_of("%s/%s", offer.text, name.text);
  /* Not every file system renames onto an empty folder. An unreadable one may hide a claim. */
  if (rmdir(writer.text) != 0 && access(writer.text, R_OK | X_OK) != 0 && errno != ENOENT)
    return false;
  Heartbeat *heartbeat = mkdir(offer.text, 0777) == 0 && mkdir(claim.text, 0777) == 0
                             ? heartbeat_start(claim.text, name.text)
                             : NULL;
  if (heartbeat && rename(offer.text, writer.text) == 0) {
    *lock = (FolderLock){{path_of("%s/%s", writer.text, name.text), strlen(folder)}, heartbeat};
    return true;
  }
  const int cause = errno;
  if (heartbeat)
    heartbeat_stop(heartbeat);
  if (!remove_claim(claim.text))
    rmdir(offer.text);
  errno = cause;
  return false;
}

static LockResult take_vacant(FolderLock *lock, const char *folder, LockKind kind,
                              const Holder *ended, LanesError *error) {
  if ((!*ended->claim.text || remove_claim(ended->claim.text) || errno == ENOENT) &&
      place_claim(lock, folder, kind))
    return LOCK_TAKEN;
  if (errno == ENOTEMPTY || errno == EEXIST || errno == ESTALE) {
    lanes_set_error(error, LANES_FAILED, "waiting to see who has just started in %s", folder);
    return LOCK_DOUBT;
  }
  lanes_set_error(error, LANES_FAILED, "cannot write in %s: %s", folder, strerror(errno));
  return LOCK_FAILED;
}

LockResult lock_take(FolderLock *lock, const char *folder, LockKind kind, LanesError *error) {
  const Holder holder = find_holder(folder);
  const Sighting *seen = &holder.sighting;
  if (seen->silent_at_least >= LOCK_LEASE_SECONDS)
    return take_vacant(lock, folder, kind, &holder, error);
  if (seen->silent_at_most > RECENT_SECONDS) {
    lanes_set_error(error, LANES_FAILED,
                    "waiting up to %d s to see whether lanes on %s still runs in %s",
                    LOCK_LEASE_SECONDS, seen->host, folder);
    return LOCK_DOUBT;
  }
  if (kind == LOCK_GUEST || holder.is_guest) {
    lanes_set_error(error, LANES_FAILED, "waiting while %s is trained elsewhere", folder);
    return LOCK_WAIT;
  }
  if (seen->is_sibling) {
    lanes_set_error(error, LANES_FAILED,
                    "waiting while another task runs %s alone, because srun gave the tasks no MPI "
                    "plug-in; to use them all, add --mpi=pmix (see srun --mpi=list)",
                    folder);
    return LOCK_WAIT;
  }
  lanes_set_error(error, LANES_BAD_INPUT, "another lanes is running in %s, on %s", folder,
                  seen->host);
  return LOCK_FAILED;
}

void lock_release(FolderLock *lock) {
  if (lock->heartbeat) {
    heartbeat_stop(lock->heartbeat);
    remove_claim(lock->claim.own.text);
  }
  *lock = (FolderLock){0};
}

void lock_start_watching(const char *folder) {
  find_holder(folder);
}

bool lock_may_be_held(const char *folder) {
  return find_holder(folder).sighting.silent_at_least < LOCK_LEASE_SECONDS;
}

bool lock_is_held(const char *folder) {
  for (;; usleep(100000)) {
    const Sighting seen = find_holder(folder).sighting;
    if (seen.silent_at_least > RECENT_SECONDS)
      return false;
    if (isfinite(seen.silent_at_most))
      return true;
  }
}
