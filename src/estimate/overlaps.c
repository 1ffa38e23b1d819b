#include "estimate/overlaps.h"

#include "estimate/overlap_planes.h"
#include "measure/correlator.h"
#include "stats/pair_means.h"

#include <string.h>

int overlap_side(const Model *model) {
  return model->has_flip && lattice_wraps(&model->lattice, 0) ? correlator_side(&model->lattice)
                                                              : 0;
}

void overlap_values(const Model *model, const double *moments, double *values) {
  const int side = overlap_side(model);
  const double square = moments[OVERLAP_SQUARED];
  memcpy(values, moments, OVERLAP_MOMENTS * sizeof *values);
  values[OVERLAP_BINDER] = 1 - moments[OVERLAP_FOURTH] / (3 * square * square);
  values[OVERLAP_LENGTH] =
      side ? sqrt(square / moments[OVERLAP_AT_MOMENTUM] - 1) / (2 * sin(M_PI / side)) : NAN;
}

static int bin_count(const Model *model) {
  return MIN(model_sites(model) + 1, OVERLAP_BINS);
}

/* Of the pairs that agree at so many sites. */
static int bin_of(const Model *model, int agreeing) {
  return (int)((agreeing + 0.5) * bin_count(model) / (model_sites(model) + 1));
}

static void derive(const void *context, const double *means, double *values) {
  overlap_values(context, means, values);
  memcpy(values + OVERLAP_VALUES, means + OVERLAP_MOMENTS, bin_count(context) * sizeof *values);
}

/* With the flip, each pair stands for -q too. */
static void add_pair(const Model *model, PairOverlap pair, double weight, double *sums) {
  const int sites = model_sites(model), agreeing = sites - pair.differing;
  const double square = pow((double)(agreeing - pair.differing) / sites, 2);
  double *moments = sums + 1, *bins = moments + OVERLAP_MOMENTS;
  sums[0] += weight;
  moments[OVERLAP_SQUARED] += weight * square;
  moments[OVERLAP_FOURTH] += weight * square * square;
  moments[OVERLAP_AT_MOMENTUM] += weight * pair.at_momentum;
  bins[bin_of(model, agreeing)] += weight / 2;
  bins[bin_of(model, model->has_flip ? pair.differing : agreeing)] += weight / 2;
}

/* Each representative meets a few of every other block. More would add little. */
static PairMeans pair_up(const Representatives *all, const Model *model) {
  const int strata = all->strata, meetings = MIN(CEIL_DIV(16, all->blocks), strata);
  OverlapPlanes planes = overlap_planes_create(model, overlap_side(model), all->blocks * strata);
  PairMeans pairs = pair_means_create(all->blocks, OVERLAP_MOMENTS + bin_count(model));
  double log_weights[MOST_OVERLAP_BLOCKS], top = -INFINITY;
  int *picked = NEW(int, strata);
  for (int block = 0; block < all->blocks; block++) {
    top = fmax(top, log_weights[block] = representatives_pick(all, block, picked));
    for (int k = 0; k < strata; k++)
      overlap_planes_put(&planes, block * strata + k, representative(all, block, picked[k]));
  }
#pragma omp parallel for schedule(dynamic)
  for (int later = 0; later < all->blocks; later++) {
    for (int earlier = 0; earlier < later; earlier++) {
      const double weight = exp(log_weights[later] + log_weights[earlier] - 2 * top);
      for (int k = 0; k < strata * meetings; k++) {
        const int shift = (later * earlier + k / strata * (strata / meetings)) % strata;
        add_pair(model,
                 SIMD(overlap_of_pair)(&planes, later * strata + k % strata,
                                       earlier * strata + (k + shift) % strata),
                 weight, pair_means_at(&pairs, later, earlier));
      }
    }
  }
  free(picked);
  overlap_planes_release(&planes);
  return pairs;
}

/* A pair with a state that was not seen may have any overlap: 0 stands for those, and for q(k) that
 * of two equal domains. */
static void add_doubts(const Unseen *unseen, Overlaps *overlaps) {
  const Model *model = &unseen->basis.model;
  const double shares[2] = {2 * unseen->unlisted_share, 2 * unseen->missed[MISSED_VALLEYS].share};
  double values[2][OVERLAP_VALUES];
  for (int kind = 0; kind < 2; kind++) {
    const double share = fmin(shares[kind], 0.5), square = overlaps->of[OVERLAP_SQUARED].value;
    double moments[OVERLAP_MOMENTS];
    for (int k = 0; k < OVERLAP_MOMENTS; k++)
      moments[k] = (1 - share) * overlaps->of[k].value;
    moments[OVERLAP_AT_MOMENTUM] += share * square / 4;
    overlap_values(model, moments, values[kind]);
  }
  for (int k = 0; k < OVERLAP_VALUES; k++) {
    const double value = overlaps->of[k].value;
    overlaps->doubts[k] = (Doubt){fabs(values[0][k] - value), values[1][k] - value};
    overlaps->of[k] = with_doubt(overlaps->of[k], overlaps->doubts[k]);
    if (!isfinite(value + overlaps->of[k].error))
      overlaps->of[k] = (Estimate){NAN, NAN};
  }
  for (int bin = 0; bin < overlaps->bins; bin++)
    overlaps->density[bin] = with_doubt(overlaps->density[bin], (Doubt){shares[0], shares[1]});
}

/* Bins hold whole levels of q, so their widths differ. */
static void make_density(const Model *model, Overlaps *overlaps) {
  const int sites = model_sites(model);
  int levels[OVERLAP_BINS] = {0};
  for (int agreeing = 0; agreeing <= sites; agreeing++) {
    levels[bin_of(model, agreeing)]++;
    overlaps->q[bin_of(model, agreeing)] += 2.0 * agreeing / sites - 1;
  }
  for (int bin = 0; bin < overlaps->bins; bin++) {
    const double width = 2.0 * levels[bin] / sites;
    overlaps->q[bin] /= levels[bin];
    overlaps->density[bin].value /= width;
    overlaps->density[bin].error /= width;
  }
}

Overlaps overlaps_of(const Representatives *all, const Unseen *unseen) {
  const Model *model = &unseen->basis.model;
  Overlaps overlaps = {0};
  for (int k = 0; k < OVERLAP_VALUES; k++)
    overlaps.of[k] = (Estimate){NAN, NAN};
  if (all->blocks < FEWEST_OVERLAP_BLOCKS)
    return overlaps;
  const PairMeans pairs = pair_up(all, model);
  Estimate estimates[OVERLAP_VALUES + OVERLAP_BINS];
  overlaps.bins = bin_count(model);
  pair_means_estimate(&pairs, &(Derived){derive, model, OVERLAP_VALUES + overlaps.bins}, estimates);
  free(pairs.sums);
  memcpy(overlaps.of, estimates, sizeof overlaps.of);
  memcpy(overlaps.density, estimates + OVERLAP_VALUES, overlaps.bins * sizeof *estimates);
  add_doubts(unseen, &overlaps);
  make_density(model, &overlaps);
  return overlaps;
}
