/* A run's folder. Every file in it is written under a temporary name, synced and then renamed, so
 * a reader or a restart sees it whole or not at all. */
#ifndef LANES_STORE_FOLDER_H
#define LANES_STORE_FOLDER_H

#include "lanes/error.h"

#include <limits.h>
#include <stdint.h>

#define JOB_FILE "job.yaml"
#define CHECKPOINT_FILE "checkpoint.h5"
#define PREVIOUS_CHECKPOINT_FILE "checkpoint.previous.h5"
#define SAMPLES_FILE "samples.h5"
#define SEGMENTS_FOLDER "segments"

typedef struct {
  char text[PATH_MAX];
} Path;

__attribute__((format(printf, 1, 2))) Path path_of(const char *format, ...);
bool path_exists(const char *path);
bool path_is_folder(const char *path);
bool folder_has(const char *folder, const char *name);

bool folder_has_checkpoint(const char *folder);

/* With its parents. */
bool folder_create(const char *folder, LanesError *error);
/* Where `path` is written before it is committed. */
Path path_while_written(const char *path);
/* If `written`, syncs that file and renames it to `path`; otherwise removes it and is false. */
bool folder_commit(const char *path, bool written, LanesError *error);
/* Renames a file that is on the disk already, and syncs its new folder. */
bool folder_move(const char *from, const char *to, LanesError *error);
/* Claims the disk blocks of a file that has holes. */
bool folder_claim_space(const char *path, LanesError *error);
bool folder_write_text(const char *path, const char *text, LanesError *error);

/* Moves the samples to a new folder under earlier/, which becomes a whole run of its own. */
bool folder_set_samples_aside(const char *folder, int64_t steps, Path *aside, LanesError *error);
/* Into the folder damaged/, under a name not yet taken. Nothing happens if there is no such file.
 */
bool folder_set_damaged_aside(const char *folder, const char *path, LanesError *error);
/* Those from sample `first` on. */
void folder_remove_segments(const char *folder, int64_t first);

/* Of the file system that holds `path`, or would. Both are infinite where it does not tell. */
typedef struct {
  double free, total;
} DiskSpace;
DiskSpace folder_disk_space(const char *path);

#endif
