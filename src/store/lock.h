/* One writer in a folder. The system holds the lock, so it ends with its process, however that
 * ends. */
#ifndef LANES_STORE_LOCK_H
#define LANES_STORE_LOCK_H

#include "lanes/error.h"

#include <stdbool.h>

/* A point of a scan may train its parent, which makes it a guest there. Others wait for a guest. */
typedef enum { LOCK_OWNER, LOCK_GUEST } LockKind;

typedef enum { LOCK_TAKEN, LOCK_WAIT, LOCK_FAILED } LockResult;

/* All zeros holds nothing. */
typedef struct {
  int file;
  bool is_open;
  bool is_pretended; /* the file system has no locks */
} FolderLock;

/* An owner fails if another owner is there; a guest waits. Where the file system has no locks, an
 * owner goes on and a guest fails. */
LockResult lock_take(FolderLock *lock, const char *folder, LockKind kind, LanesError *error);
void lock_release(FolderLock *lock);
bool lock_is_held(const char *folder);

#endif
