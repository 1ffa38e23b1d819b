/* How the weight of resampled samples is shared among their populations and families. A family is
 * the members of a population that descend from one first member. */
#ifndef LANES_ESTIMATE_FAMILIES_H
#define LANES_ESTIMATE_FAMILIES_H

#include "stats/weights.h"

typedef struct {
  WeightSums populations, families; /* each counts as one sample; complete after families_finish */
  int size, filled;
  WeightSums *open; /* the families of the latest population */
} Families;

/* For populations of that size. Release `open` with free(). */
Families families_create(int size);
/* Consecutive samples. False if a family's number is impossible. */
bool families_add(Families *sums, const double *log_w, const int64_t *family, int64_t count);
void families_finish(Families *sums);

#endif
