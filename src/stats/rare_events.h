/* An estimate that hangs on a few rare events has too small an error just when it has seen too few
 * of them. The fourth cumulant of its blocks shows how much one such event moves it. */
#ifndef LANES_STATS_RARE_EVENTS_H
#define LANES_STATS_RARE_EVENTS_H

#include <stdint.h>

/* A count of k events is given the variance k + 3.5^2. It then lies five errors below its mean with
 * a chance of under 1 in 100000, whatever that mean is. */
static const double ALLOWED_EVENTS = 3.5;

/* Sums over independent blocks of what each adds to an estimate's deviation from its mean. */
typedef struct {
  double count, squares, fourth_powers;
} Scatter;

static inline void scatter_add(Scatter *scatter, double shift) {
  scatter->count++;
  scatter->squares += shift * shift;
  scatter->fourth_powers += shift * shift * shift * shift;
}

/* The error, with the allowance for rare events. That vanishes if the blocks are Gaussian. */
double scatter_error(const Scatter *scatter);

/* The same for the mean of a correlated series, given its deviations and the mean's variance. */
double correlated_error(const double *deviations, int64_t count, double variance_of_mean);

#endif
