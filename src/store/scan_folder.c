#include "store/scan_folder.h"
#include "base/base.h"
#include "job/keys.h"
#include "store/folder.h"

#include <dirent.h>
#include <math.h>
#include <string.h>

void path_list_add(PathList *list, const char *path) {
  list->of = resize((void *)list->of, list->count + 1, sizeof *list->of);
  list->of[list->count++] = text_of("%s", path);
}

void path_list_release(PathList *list) {
  for (int k = 0; k < list->count; k++)
    free(list->of[k]);
  free((void *)list->of);
}

static int names_a_point(const struct dirent *entry) {
  const int length = (int)strcspn(entry->d_name, "=");
  return entry->d_name[length] &&
         (strncmp(entry->d_name, "terms.", strlen("terms.")) == 0 ||
          key_find(path_of("%.*s", length, entry->d_name).text) >= 0 ||
          key_find(path_of("model.%.*s", length, entry->d_name).text) >= 0);
}

/* What is no number, such as `critical`, comes last. */
static double value_at(const char *text) {
  char *end = NULL;
  const double value = strtod(text, &end);
  return end > text && !isnan(value) ? value : INFINITY;
}

static int by_values(const struct dirent **first, const struct dirent **second) {
  for (const char *a = (*first)->d_name, *b = (*second)->d_name;; a++, b++) {
    if (*a != *b || !*a)
      return *a - *b;
    if (*a == '=' && value_at(a + 1) != value_at(b + 1))
      return value_at(a + 1) < value_at(b + 1) ? -1 : 1;
  }
}

PathList folder_list_points(const char *folder) {
  struct dirent **entries = NULL;
  const bool is_run = folder_has_checkpoint(folder) || folder_has(folder, SAMPLES_FILE);
  const int found = is_run ? 0 : scandir(folder, &entries, names_a_point, by_values);
  PathList points = {0};
  for (int k = 0; k < found; k++) {
    const Path path =
        path_of("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", entries[k]->d_name);
    if (path_is_folder(path.text))
      path_list_add(&points, path.text);
    free(entries[k]);
  }
  free((void *)entries);
  return points;
}

bool folder_holds_scan(const char *folder) {
  PathList points = folder_list_points(folder);
  path_list_release(&points);
  return points.count > 0;
}
