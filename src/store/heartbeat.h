/* A process's sign of life, as a file that others watch. On its own node they can tell at once
 * whether it lives. From elsewhere they see a counter that it keeps raising, and time the silences
 * by their own clocks. */
#ifndef LANES_STORE_HEARTBEAT_H
#define LANES_STORE_HEARTBEAT_H

#include <stdbool.h>

enum { HEARTBEAT_SECONDS = 2 };

typedef struct Heartbeat Heartbeat;

/* Beats in `folder`, also once that is renamed. No two may have the same `name`, anywhere. NULL,
 * with errno set, on failure. */
Heartbeat *heartbeat_start(const char *folder, const char *name);
void heartbeat_stop(Heartbeat *heartbeat);
/* Whether the file is still there. */
bool heartbeat_exists(const char *folder);
/* Whether one of this process's has found its file removed. */
bool heartbeat_was_removed(void);

typedef struct {
  /* Bounds on the seconds since the last beat, from all looks that this process has taken. Both are
   * 0 for a process that is known to live, and infinite for one that is known to have ended. */
  double silent_at_least, silent_at_most;
  char host[65];
  bool is_sibling; /* another task of the same srun command */
} Sighting;

/* Takes one look, and does not wait. */
Sighting heartbeat_look(const char *folder, const char *name);

#endif
