/* The manual's definitions in plain loops, which share no arithmetic with the programs. */
#ifndef LANES_TESTS_PLAIN_H
#define LANES_TESTS_PLAIN_H

#include "model/model.h"

Offset plain_place(const Lattice *lattice, int site);
/* The site at `step` from another, or OUTSIDE. */
int plain_shifted(const Lattice *lattice, int site, Offset step);
/* The steps along a site's bonds. Returns their number. */
int plain_bonds(const Lattice *lattice, Offset steps[MAX_BONDS]);

/* A lane's sites, with discrete values as the job gives them. Release with free(). */
double *plain_values(const Model *model, const LanesRow *sites, int lane);
/* Without its J. */
double plain_term_sum(const Model *model, int term, const double *values);
double plain_energy(const Model *model, const double *values);

/* A configuration's number has its sites' places in the list of values as digits, site 0 last. */
int configuration_count(const Model *model);
/* Of the sites at `values`, which are `stride` floats apart. */
int configuration_number(const Model *model, const float *values, int stride);
/* Lane l gets the configuration first + l. */
void enumerate_sites(const Model *model, uint64_t first, LanesRow *sites);

/* The probability of each configuration. `log_z` may be NULL. Release with free(). */
double *boltzmann_distribution(const Model *model, double *log_z);

/* Of a field with lambda = 0. Returns ln Z. */
enum { MOST_FREE_SITES = 36 };
typedef double Covariance[MOST_FREE_SITES][MOST_FREE_SITES];
double free_covariance(const Model *model, Covariance m);

#endif
