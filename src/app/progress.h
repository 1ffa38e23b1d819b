/* Progress on standard error: one updating line on a terminal, periodic lines in a log. Only rank 0
 * prints. LANES_PROGRESS (line, log or none) overrides the choice, as mpirun hides the terminal. */
#ifndef LANES_APP_PROGRESS_H
#define LANES_APP_PROGRESS_H

#include "parallel/team.h"

typedef enum { PROGRESS_NONE, PROGRESS_LOG, PROGRESS_LINE } ProgressStyle;

typedef struct {
  ProgressStyle style;
  double next; /* when an update is due, on the caller's clock */
  bool line_open;
} Progress;

Progress progress_start(const Team *team);
bool progress_due(Progress *progress, double now);
__attribute__((format(printf, 2, 3))) void progress_update(Progress *progress, const char *format,
                                                           ...);
/* A line that stays. */
__attribute__((format(printf, 2, 3))) void progress_note(Progress *progress, const char *format,
                                                         ...);
void progress_clear(Progress *progress);

#endif
