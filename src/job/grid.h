/* The values that a scan's grid gives one key: lists and ranges. */
#ifndef LANES_JOB_GRID_H
#define LANES_JOB_GRID_H

#include "job/settings.h"

/* How an item is parted from the one before: not on one line, as in 1,2 or as in 1, 2. */
typedef enum { COMMA_NONE, COMMA_TIGHT, COMMA_SPACED } Comma;

typedef struct {
  char *text; /* a value or a range */
  int line;
  Comma comma;
} GridItem;

/* These refuse a comma that may be part of a number. */
bool grid_add_items(Settings *settings, int line, const JobKey *key, const GridItem *items,
                    int count, LanesError *error);
/* For a list that is still one text, from the command line or with no brackets. */
bool grid_add_text(Settings *settings, int line, const JobKey *key, const char *text,
                   LanesError *error);

#endif
