#include "store/folder.h"

#include "base/base.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

Path path_of(const char *format, ...) {
  Path path;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(path.text, sizeof path.text, format, arguments);
  va_end(arguments);
  return path;
}

bool path_exists(const char *path) {
  return access(path, F_OK) == 0;
}

bool path_is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool folder_has(const char *folder, const char *name) {
  return path_exists(path_of("%s/%s", folder, name).text);
}

bool folder_has_checkpoint(const char *folder) {
  return folder_has(folder, CHECKPOINT_FILE) || folder_has(folder, PREVIOUS_CHECKPOINT_FILE);
}

static bool cannot(const char *verb, const char *path, LanesError *error) {
  return LANES_FAIL(error, LANES_FAILED, "cannot %s %s: %s", verb, path, strerror(errno));
}

bool folder_create(const char *folder, LanesError *error) {
  Path path = path_of("%s/", folder);
  for (char *slash = strchr(path.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    if (!path_is_folder(path.text) && mkdir(path.text, 0777) != 0 &&
        (errno != EEXIST || !path_is_folder(path.text)))
      return cannot("create the folder", path.text, error);
    *slash = '/';
  }
  return true;
}

Path path_while_written(const char *path) {
  return path_of("%s.partial", path);
}

static bool sync_path(const char *path) {
  const int file = open(path, O_RDONLY);
  if (file < 0)
    return false;
  const bool ok = fsync(file) == 0 || errno == EINVAL; /* EINVAL: nothing there to sync */
  close(file);
  return ok;
}

bool folder_move(const char *from, const char *to, LanesError *error) {
  Path copy = path_of("%s", to);
  return (rename(from, to) == 0 && sync_path(dirname(copy.text))) || cannot("write", to, error);
}

bool folder_commit(const char *path, bool written, LanesError *error) {
  const Path partial = path_while_written(path);
  const bool ok = written && (sync_path(partial.text) || cannot("write", path, error)) &&
                  folder_move(partial.text, path, error);
  if (!ok)
    unlink(partial.text);
  return ok;
}

bool folder_claim_space(const char *path, LanesError *error) {
  const int file = open(path, O_RDWR);
  if (file < 0)
    return cannot("write", path, error);
  const bool ok = fallocate(file, 0, 0, lseek(file, 0, SEEK_END)) == 0 || errno == EOPNOTSUPP ||
                  cannot("write", path, error);
  close(file);
  return ok;
}

bool folder_write_text(const char *path, const char *text, LanesError *error) {
  FILE *file = fopen(path_while_written(path).text, "w");
  bool ok = file && fputs(text, file) >= 0;
  ok = (file && fclose(file) == 0) && ok;
  return folder_commit(path, ok || cannot("write", path, error), error);
}

/* Segments move first, so a move that was cut short ends in the same place next time. */
static bool is_taken(const char *aside, const char *folder) {
  return folder_has(aside, SAMPLES_FILE) ||
         (folder_has(aside, SEGMENTS_FOLDER) && folder_has(folder, SEGMENTS_FOLDER));
}

bool folder_set_samples_aside(const char *folder, int64_t steps, Path *aside, LanesError *error) {
  *aside = path_of("%s/earlier/steps-%" PRId64, folder, steps);
  for (int copy = 2; is_taken(aside->text, folder); copy++)
    *aside = path_of("%s/earlier/steps-%" PRId64 "-%d", folder, steps, copy);
  if (!folder_create(aside->text, error))
    return false;
  /* The weights are a courtesy: samples stand alone, and not every file system has hard links. */
  const int linked = link(path_of("%s/" CHECKPOINT_FILE, folder).text,
                          path_of("%s/" CHECKPOINT_FILE, aside->text).text);
  (void)linked;
  const char *const names[] = {SEGMENTS_FOLDER, SAMPLES_FILE};
  for (size_t k = 0; k < COUNT_OF(names); k++) {
    const Path from = path_of("%s/%s", folder, names[k]);
    if (rename(from.text, path_of("%s/%s", aside->text, names[k]).text) != 0 && errno != ENOENT)
      return cannot("move", from.text, error);
  }
  return (sync_path(aside->text) && sync_path(folder)) || cannot("write in", folder, error);
}

bool folder_set_damaged_aside(const char *folder, const char *path, LanesError *error) {
  if (!path_exists(path))
    return true;
  Path aside = path_of("%s/damaged", folder);
  if (!folder_create(aside.text, error))
    return false;
  for (int copy = 1; path_exists(aside.text); copy++)
    aside = path_of("%s/damaged/%d-%s", folder, copy, strrchr(path, '/') + 1);
  return folder_move(path, aside.text, error);
}

void folder_remove_segments(const char *folder, int64_t first) {
  const Path segments = path_of("%s/" SEGMENTS_FOLDER, folder);
  DIR *listing = opendir(segments.text);
  if (!listing)
    return;
  for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
    if (strncmp(entry->d_name + strspn(entry->d_name, "0123456789"), ".h5", strlen(".h5")) == 0 &&
        strtoll(entry->d_name, NULL, 10) >= first)
      unlinkat(dirfd(listing), entry->d_name, 0);
  closedir(listing);
  rmdir(segments.text);
}

DiskSpace folder_disk_space(const char *path) {
  Path copy = path_of("%s", path);
  char *existing = copy.text;
  while (!path_exists(existing) && strlen(existing) > 1)
    existing = dirname(existing);
  struct statvfs disk;
  if (statvfs(existing, &disk) != 0 || disk.f_blocks == 0)
    return (DiskSpace){INFINITY, INFINITY};
  return (DiskSpace){(double)disk.f_bavail * (double)disk.f_frsize,
                     (double)disk.f_blocks * (double)disk.f_frsize};
}
