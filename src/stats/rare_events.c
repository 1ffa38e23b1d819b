#include "stats/rare_events.h"

#include "base/base.h"

#include <math.h>

/* Few enough that most events of a chain fit into one. */
enum { CORRELATED_BLOCKS = 128 };

/* For a Poisson count, the fourth cumulant over the second is the square of one event. */
static double event_size(const Scatter *scatter) {
  const double gaussian = 3 * scatter->squares / (scatter->count + 2);
  return scatter->squares > 0 ? sqrt(fmax(scatter->fourth_powers / scatter->squares - gaussian, 0))
                              : 0;
}

double scatter_error(const Scatter *scatter) {
  return hypot(sqrt(scatter->squares), ALLOWED_EVENTS * event_size(scatter));
}

/* An event that lasts several blocks raises the variance above that of the blocks by as much. */
double correlated_error(const double *deviations, int64_t count, double variance_of_mean) {
  const int64_t blocks = MIN(count, CORRELATED_BLOCKS);
  Scatter scatter = {0};
  for (int64_t block = 0; block < blocks; block++) {
    double sum = 0;
    for (int64_t i = count * block / blocks; i < count * (block + 1) / blocks; i++)
      sum += deviations[i];
    scatter_add(&scatter, sum / (double)count);
  }
  const double length = fmax(variance_of_mean / scatter.squares, 1), size = event_size(&scatter);
  return hypot(sqrt(variance_of_mean), size > 0 ? ALLOWED_EVENTS * size * length : 0);
}
