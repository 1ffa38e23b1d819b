/* Linear least squares with many features, some of which may be constant or depend on others. */
#ifndef LANES_STATS_REGRESSION_H
#define LANES_STATS_REGRESSION_H

/* Fits y to a constant and to `features`, as [feature][sample], which it uses up. Gives a slope for
 * each, and returns how many vary. The threads do not change the result. */
int regression_fit(double *features, int feature_count, const double *y, int count, int threads,
                   double *slopes);

#endif
