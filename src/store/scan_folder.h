/* A scan's folder, which holds one for each point. */
#ifndef LANES_STORE_SCAN_FOLDER_H
#define LANES_STORE_SCAN_FOLDER_H

#include <stdbool.h>

typedef struct {
  char **of;
  int count;
} PathList;

void path_list_add(PathList *list, const char *path);
void path_list_release(PathList *list);

/* By rising values; none if the folder is no scan's. */
PathList folder_list_points(const char *folder);
bool folder_holds_scan(const char *folder);

#endif
