#include "store/claim.h"

#include "base/base.h"
#include "store/heartbeat.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Path run_folder(const Claim *claim) {
  return path_of("%.*s", (int)claim->folder_length, claim->own.text);
}

bool claim_check(const Claim *claim, LanesError *error) {
  return heartbeat_exists(claim->own.text) ||
         LANES_FAIL(error, LANES_FAILED,
                    "%s was removed, or another lanes took it over while this one was suspended; "
                    "this one has written nothing there since",
                    run_folder(claim).text);
}

/* Another way to `path`, which leads nowhere once the claim is gone. NFS would follow it from its
 * cache, so the server is asked first. */
static Path through(const Claim *claim, const char *path) {
  if (!heartbeat_exists(claim->own.text))
    return (Path){""};
  return path_of("%s/../..%s", claim->own.text, path + claim->folder_length);
}

Path claim_draft(const Claim *claim, const char *path) {
  return path_of("%s%s.partial", claim->own.text, strrchr(path, '/'));
}

bool claim_move(const Claim *claim, const char *from, const char *to, LanesError *error) {
  return folder_move(through(claim, from).text, to, error);
}

bool claim_create_folder(const Claim *claim, const char *path, LanesError *error) {
  return path_is_folder(path) || mkdir(through(claim, path).text, 0777) == 0 ||
         path_failure("create the folder", path, error);
}

/* Segments move first, so a move that was cut short ends in the same place next time. */
static bool is_taken(const char *aside, const char *folder) {
  return folder_has(aside, SAMPLES_FILE) ||
         (folder_has(aside, SEGMENTS_FOLDER) && folder_has(folder, SEGMENTS_FOLDER));
}

bool claim_set_samples_aside(const Claim *claim, int64_t steps, Path *aside, LanesError *error) {
  const Path folder = run_folder(claim), earlier = path_of("%s/earlier", folder.text);
  *aside = path_of("%s/steps-%" PRId64, earlier.text, steps);
  for (int copy = 2; is_taken(aside->text, folder.text); copy++)
    *aside = path_of("%s/steps-%" PRId64 "-%d", earlier.text, steps, copy);
  if (!claim_create_folder(claim, earlier.text, error) ||
      !claim_create_folder(claim, aside->text, error))
    return false;
  /* The weights are a courtesy: samples stand alone, and not every file system has hard links. */
  const int linked = link(through(claim, path_of("%s/" CHECKPOINT_FILE, folder.text).text).text,
                          path_of("%s/" CHECKPOINT_FILE, aside->text).text);
  (void)linked;
  const char *const names[] = {SEGMENTS_FOLDER, SAMPLES_FILE};
  for (size_t k = 0; k < COUNT_OF(names); k++) {
    const Path from = path_of("%s/%s", folder.text, names[k]);
    if (path_exists(from.text) &&
        !claim_move(claim, from.text, path_of("%s/%s", aside->text, names[k]).text, error))
      return false;
  }
  return path_sync(folder.text) || path_failure("write in", folder.text, error);
}

bool claim_set_damaged_aside(const Claim *claim, const char *path, LanesError *error) {
  if (!path_exists(path))
    return true;
  const Path damaged = path_of("%s/damaged", run_folder(claim).text);
  if (!claim_create_folder(claim, damaged.text, error))
    return false;
  Path aside = damaged;
  for (int copy = 1; path_exists(aside.text); copy++)
    aside = path_of("%s/%d-%s", damaged.text, copy, strrchr(path, '/') + 1);
  return claim_move(claim, path, aside.text, error);
}

/* The files whose names end in a number from `first` up to `end`, and the folder if it is empty. A
 * name that does not start with its number counts as 0. */
static void remove_numbered(const Claim *claim, const char *name, int64_t first, int64_t end) {
  const Path folder = path_of("%s/%s", run_folder(claim).text, name);
  DIR *listing = opendir(folder.text);
  if (!listing)
    return;
  for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
    const char *digits = entry->d_name;
    const bool is_of_pilot = strstr(digits, "pilot-") == digits;
    const int64_t number = strtoll(entry->d_name, NULL, 10);
    if ((is_of_pilot ||
         strncmp(digits + strspn(digits, "0123456789"), ".h5", strlen(".h5")) == 0) &&
        number >= first && number < end)
      unlink(through(claim, path_of("%s/%s", folder.text, entry->d_name).text).text);
  }
  closedir(listing);
  rmdir(through(claim, folder.text).text);
}

void claim_remove_segments(const Claim *claim, int64_t first) {
  remove_numbered(claim, SEGMENTS_FOLDER, first, INT64_MAX);
}

void claim_remove_populations(const Claim *claim, int64_t end) {
  remove_numbered(claim, POPULATIONS_FOLDER, 0, end);
}
