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
#define POPULATIONS_FOLDER "populations"

typedef struct {
  char text[PATH_MAX];
} Path;

__attribute__((format(printf, 1, 2))) Path path_of(const char *format, ...);
bool path_exists(const char *path);
bool path_is_folder(const char *path);
bool path_sync(const char *path);
/* Sets the error "cannot VERB PATH", with the cause that errno gives, and is false. */
bool path_failure(const char *verb, const char *path, LanesError *error);
bool folder_has(const char *folder, const char *name);

bool folder_has_checkpoint(const char *folder);

/* With its parents. */
bool folder_create(const char *folder, LanesError *error);
/* If `written`, syncs the draft and renames it to `path`; otherwise removes it and is false. */
bool folder_commit(const char *draft, const char *path, bool written, LanesError *error);
/* Renames a file that is on the disk already, and syncs its new folder. */
bool folder_move(const char *from, const char *to, LanesError *error);
/* Takes the disk blocks of a file that has holes. */
bool folder_reserve_space(const char *path, LanesError *error);
bool folder_commit_text(const char *draft, const char *path, const char *text, LanesError *error);
/* The same, with the draft beside it. */
bool folder_write_text(const char *path, const char *text, LanesError *error);

/* Of the file system that holds `path`, or would. Both are infinite where it does not tell. */
typedef struct {
  double free, total;
} DiskSpace;
DiskSpace folder_disk_space(const char *path);

#endif
