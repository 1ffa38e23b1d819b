#include "store/folder.h"

#include <errno.h>
#include <fcntl.h>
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

bool path_failure(const char *verb, const char *path, LanesError *error) {
  return LANES_FAIL(error, LANES_FAILED, "cannot %s %s: %s", verb, path, strerror(errno));
}

bool folder_create(const char *folder, LanesError *error) {
  Path path = path_of("%s/", folder);
  for (char *slash = strchr(path.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    if (!path_is_folder(path.text) && mkdir(path.text, 0777) != 0 &&
        (errno != EEXIST || !path_is_folder(path.text)))
      return path_failure("create the folder", path.text, error);
    *slash = '/';
  }
  return true;
}

bool path_sync(const char *path) {
  const int file = open(path, O_RDONLY);
  if (file < 0)
    return false;
  const bool ok = fsync(file) == 0 || errno == EINVAL; /* EINVAL: nothing there to sync */
  close(file);
  return ok;
}

bool folder_move(const char *from, const char *to, LanesError *error) {
  Path copy = path_of("%s", to);
  return (rename(from, to) == 0 && path_sync(dirname(copy.text))) ||
         path_failure("write", to, error);
}

bool folder_commit(const char *draft, const char *path, bool written, LanesError *error) {
  const bool ok = written && (path_sync(draft) || path_failure("write", path, error)) &&
                  folder_move(draft, path, error);
  if (!ok)
    unlink(draft);
  return ok;
}

bool folder_reserve_space(const char *path, LanesError *error) {
  const int file = open(path, O_RDWR);
  if (file < 0)
    return path_failure("write", path, error);
  const bool ok = fallocate(file, 0, 0, lseek(file, 0, SEEK_END)) == 0 || errno == EOPNOTSUPP ||
                  path_failure("write", path, error);
  close(file);
  return ok;
}

bool folder_commit_text(const char *draft, const char *path, const char *text, LanesError *error) {
  FILE *file = fopen(draft, "w");
  bool ok = file && fputs(text, file) >= 0;
  ok = (file && fclose(file) == 0) && ok;
  return folder_commit(draft, path, ok || path_failure("write", path, error), error);
}

bool folder_write_text(const char *path, const char *text, LanesError *error) {
  return folder_commit_text(path_of("%s.partial", path).text, path, text, error);
}

DiskSpace folder_disk_space(const char *path) {
  Path copy = path_of("%s", path);
  char *existing = copy.text;
  while (!path_exists(existing) && strcmp(existing, ".") != 0 && strcmp(existing, "/") != 0)
    existing = dirname(existing);
  struct statvfs disk;
  if (statvfs(existing, &disk) != 0 || disk.f_blocks == 0)
    return (DiskSpace){INFINITY, INFINITY};
  return (DiskSpace){(double)disk.f_bavail * (double)disk.f_frsize,
                     (double)disk.f_blocks * (double)disk.f_frsize};
}
