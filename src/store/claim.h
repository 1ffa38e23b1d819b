/* Changes to a run's folder. Each goes through the writer's claim, a folder of its own that the
 * next writer removes before it reads anything. So a writer that has lost its claim can change
 * nothing, at whatever moment it was suspended. Paths start with the run's folder, as the lock was
 * given it.
 */
#ifndef LANES_STORE_CLAIM_H
#define LANES_STORE_CLAIM_H

#include "store/folder.h"

#include <stddef.h>

/* Plain data, which any rank may have a copy of. */
typedef struct {
  Path own;             /* two levels below the run's folder */
  size_t folder_length; /* of that folder's path */
} Claim;

/* Fails if the claim has been removed. */
bool claim_check(const Claim *claim, LanesError *error);

/* Where `path` is written before folder_commit. */
Path claim_draft(const Claim *claim, const char *path);
/* Renames a file that is on the disk already, and syncs its new folder. */
bool claim_move(const Claim *claim, const char *from, const char *to, LanesError *error);
/* Its parent must exist. */
bool claim_create_folder(const Claim *claim, const char *path, LanesError *error);

/* Moves the samples to a new folder under earlier/, which becomes a whole run of its own. */
bool claim_set_samples_aside(const Claim *claim, int64_t steps, Path *aside, LanesError *error);
/* Into the folder damaged/, under a name not yet taken. Nothing happens if there is no such file.
 */
bool claim_set_damaged_aside(const Claim *claim, const char *path, LanesError *error);
/* Those from sample `first` on. */
void claim_remove_segments(const Claim *claim, int64_t first);
/* The saved state of the pilot, and of the populations that start before sample `end`. */
void claim_remove_populations(const Claim *claim, int64_t end);

#endif
