/* What the unit tests share. */
#ifndef LANES_TESTS_SUPPORT_H
#define LANES_TESTS_SUPPORT_H

#include "base/base.h"
#include "job/job.h"
#include "plain.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

/* Fails for NaN too. */
#define assert_near(value, expected, tolerance)                                                    \
  check_near(value, expected, tolerance, #value, __FILE__, __LINE__)
void check_near(double value, double expected, double tolerance, const char *what, const char *file,
                int line);
/* By chi-square: `seen` counts `draws` outcomes, whose probabilities are `p`. */
void assert_counts_follow(const double *seen, const double *p, int outcomes, double draws);
void assert_contains(const char *text, const char *part);

/* Seeds the test's random numbers and chooses the kernels; exits as skipped if the CPU lacks them.
 */
void start_tests(void);
double uniform(void);
double gaussian(void);
/* From `low` to `high`, both included. */
int integer_in(int low, int high);
LanesRow *gaussian_rows(size_t count);

__attribute__((format(printf, 1, 2))) Job job_of(const char *format, ...);

Lattice random_lattice(int most_sites);
/* As a job states it. The text lasts until the next call. */
const char *lattice_keys(const Lattice *lattice);

/* The model section of a job: any model with terms on any lattice, with at most so many sites and
 * configurations. The text lasts until the next call. */
const char *random_discrete_model(int most_sites, double most_configurations);

/* A tile of independent sites. Release with free(). */
LanesRow *random_sites(const Model *model);

#endif
