/* One writer in a folder, without the file system's locks, which on clusters often fail or hold on
 * one node only. The writer is whoever has renamed a folder to .writer; the server of any file
 * system grants that to one. In it is the writer's claim, a folder with its heartbeat. */
#ifndef LANES_STORE_LOCK_H
#define LANES_STORE_LOCK_H

#include "store/claim.h"
#include "store/heartbeat.h"

/* A writer on another node that has been silent for so long loses its claim. */
enum { LOCK_LEASE_SECONDS = 20 };

/* A point of a scan may train its parent, which makes it a guest there. Others wait for a guest. */
typedef enum { LOCK_OWNER, LOCK_GUEST } LockKind;

typedef enum {
  LOCK_TAKEN,
  LOCK_WAIT,  /* for a writer that lives */
  LOCK_DOUBT, /* whether the writer lives; the lease settles it */
  LOCK_FAILED
} LockResult;

/* All zeros holds nothing. */
typedef struct {
  Claim claim;
  Heartbeat *heartbeat;
} FolderLock;

/* Does not wait: after LOCK_WAIT or LOCK_DOUBT, `error` says why, and the caller tries again within
 * a second. An owner fails if another owner is there. */
LockResult lock_take(FolderLock *lock, const char *folder, LockKind kind, LanesError *error);
void lock_release(FolderLock *lock);

/* A writer's silence counts from the first look, so this lets the waits for many folders overlap.
 */
void lock_start_watching(const char *folder);
/* Does not wait. */
bool lock_may_be_held(const char *folder);
/* Watches a writer on another node for a few beats. */
bool lock_is_held(const char *folder);

#endif
