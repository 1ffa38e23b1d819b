/* The standard jobs of `lanes bench`. */
#ifndef LANES_APP_BENCH_CASES_H
#define LANES_APP_BENCH_CASES_H

typedef struct {
  const char *name, *job;
} BenchCase;

/* Each ends with an empty case. The first are timed untrained; the second are run in full. */
extern const BenchCase bench_speed_cases[], bench_trained_cases[];

#endif
