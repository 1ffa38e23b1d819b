#include "store/lock.h"
#include "store/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define LOCK_FILE ".lock"

/* Bytes of that file. Everyone locks the first; a guest locks the second along with it. */
enum { WRITER_BYTE, GUEST_BYTE };

/* How many bytes the present holder has; 0 if there is none. */
static off_t held_bytes(int file) {
  struct flock holder = {.l_type = F_RDLCK, .l_start = WRITER_BYTE, .l_len = 1};
  return fcntl(file, F_OFD_GETLK, &holder) == 0 && holder.l_type != F_UNLCK ? holder.l_len : 0;
}

LockResult lock_take(FolderLock *lock, const char *folder, LockKind kind, LanesError *error) {
  const int file = open(path_of("%s/" LOCK_FILE, folder).text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) {
    lanes_set_error(error, LANES_FAILED, "cannot write in %s: %s", folder, strerror(errno));
    return LOCK_FAILED;
  }
  struct flock wanted = {.l_type = F_WRLCK,
                         .l_start = WRITER_BYTE,
                         .l_len = 1 + (kind == LOCK_GUEST ? GUEST_BYTE : WRITER_BYTE)};
  const bool taken = fcntl(file, F_OFD_SETLK, &wanted) == 0,
             unsupported = !taken && errno != EAGAIN && errno != EACCES;
  if (taken || (unsupported && kind == LOCK_OWNER)) {
    *lock = (FolderLock){file, true, unsupported};
    return LOCK_TAKEN;
  }
  if (unsupported) {
    close(file);
    lanes_set_error(error, LANES_FAILED,
                    "%s must be trained first, and its file system has no locks. Run that point, "
                    "or set train.inherit: no",
                    folder);
    return LOCK_FAILED;
  }
  const bool has_owner = held_bytes(file) == 1;
  close(file);
  if (kind == LOCK_GUEST || !has_owner)
    return LOCK_WAIT;
  lanes_set_error(error, LANES_BAD_INPUT, "another lanes is running in %s", folder);
  return LOCK_FAILED;
}

void lock_release(FolderLock *lock) {
  if (lock->is_open)
    close(lock->file);
  *lock = (FolderLock){0};
}

bool lock_is_held(const char *folder) {
  const int file = open(path_of("%s/" LOCK_FILE, folder).text, O_RDONLY);
  if (file < 0)
    return false;
  const bool held = held_bytes(file) > 0;
  close(file);
  return held;
}
