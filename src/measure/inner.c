#include "measure/inner.h"
#include "base/base.h"
#include "sampler/masked/cascade.h"

#include <math.h>
#include <string.h>

enum { PILOT_DRAWS = 8, FEWEST_DRAWS = 8, MOST_DRAWS = 1024 };
/* The width of the bracket that M aims for, in nats. */
static const double BRACKET = 0.05;

InnerWork inner_work_create(const Sampler *sampler) {
  return (InnerWork){{.sites = NEW(LanesRow, model_sites(&sampler->model))},
                     sampler_work(sampler, false)};
}

void inner_work_destroy(InnerWork *work) {
  free(work->tile.sites);
  free(work->work);
}

static void start_region(const InnerSums *inner, int region, const LanesRow *sites,
                         InnerWork *work) {
  memcpy(work->tile.sites, sites, model_sites(&inner->sampler->model) * sizeof *sites);
  ((CascadeWork *)work->work)->region = region;
}

/* Draws the region anew, or with no stream scores it. Returns the whole lattice's energies too. */
static Measurement weigh(const InnerSums *inner, const LanesStream *stream, InnerWork *work,
                         double *log_w) {
  const Model *model = &inner->sampler->model;
  Measurement measured;
  inner->sampler->ops->draw_rest(inner->sampler, inner->weights, stream, NULL, &work->tile,
                                 work->work);
  model_measure(model, work->tile.sites, &measured);
  for (int l = 0; l < LANES_TILE; l++)
    log_w[l] = -model->beta * measured.energy[l] - work->tile.log_q[l];
  return measured;
}

/* 1/ESS - 1, if the weights are log-normal. */
static double relative_variance(const InnerSums *inner, int region, const LanesRow *pilot,
                                InnerWork *work) {
  double before[LANES_TILE], now[LANES_TILE], variance = 0;
  start_region(inner, region, pilot, work);
  for (int m = 0; m <= PILOT_DRAWS; m++) {
    weigh(inner, &(LanesStream){inner->seed, LANES_FOR_PILOT, (uint64_t)(m + 1) * LANES_TILE}, work,
          now);
    for (int l = 0; m > 0 && l < LANES_TILE; l++)
      variance += (now[l] - before[l]) * (now[l] - before[l]) / (2 * PILOT_DRAWS * LANES_TILE);
    memcpy(before, now, sizeof now);
  }
  return expm1(variance);
}

InnerSums inner_sums_of(const Partitions *partitions, int64_t inner_samples, uint64_t seed,
                        const Sampler *sampler, const LanesRow *weights, const LanesRow *pilot) {
  const Cascade *cascade = (const Cascade *)sampler;
  InnerSums inner = {sampler, weights, seed, .partition_count = partitions->count};
  InnerWork work = inner_work_create(sampler);
  for (int k = 0; k < inner.partition_count; k++) {
    if (!cascade_region_has_weights(cascade, 2 * k) &&
        !cascade_region_has_weights(cascade, 2 * k + 1))
      continue;
    inner.draws[k] = (int)inner_samples;
    if (inner_samples < 0) {
      const double variance = relative_variance(&inner, 2 * k, pilot, &work) +
                              relative_variance(&inner, 2 * k + 1, pilot, &work);
      inner.draws[k] = 2 * (int)ceil(fmax(fmin(variance / BRACKET, MOST_DRAWS), FEWEST_DRAWS) / 2);
    }
  }
  inner_work_destroy(&work);
  return inner;
}

/* From the sum of M weights, in units of the sample's own. */
static double low_of(double sum, int M) {
  return log(sum / M);
}

static double high_of(double sum, int M) {
  return log1p(sum) - log(M + 1);
}

static double middle_of(double sum, int M) {
  return (M * low_of(sum, M) + (M + 1) * high_of(sum, M)) / (2 * M + 1);
}

/* The middle's bias falls as 1 / M(M + 1), so the two halves of the draws show what is left of it.
 */
static void add_draws(const double *halves, int M, InformationTerms *terms) {
  const double sum = halves[0] + halves[1], middle = middle_of(sum, M);
  const double coarse = (middle_of(halves[0], M / 2) + middle_of(halves[1], M / 2)) / 2;
  const double correction = (middle - coarse) / (4.0 * (M + 1) / (M + 2) - 1);
  terms->of[TERM_BEST] += middle + correction;
  terms->of[TERM_CORRECTION] += correction;
  terms->of[TERM_LOW] += low_of(sum, M);
  terms->of[TERM_HIGH] += high_of(sum, M);
}

static void add_region(const InnerSums *inner, int region, uint64_t first, int count,
                       InnerWork *work, InformationTerms *terms) {
  const int M = inner->draws[region / 2];
  double own[LANES_TILE], log_w[LANES_TILE], halves[LANES_TILE][2] = {0};
  const Measurement measured = weigh(inner, NULL, work, own);
  for (int m = 0; m < M; m++) {
    weigh(
        inner,
        &(LanesStream){inner->seed, LANES_FOR_INNER_SUMS + m * CASCADE_MAX_REGIONS + region, first},
        work, log_w);
    for (int l = 0; l < count; l++)
      halves[l][m % 2] += exp(fmax(fmin(log_w[l] - own[l], 600), -600));
  }
  for (int l = 0; l < count; l++, terms += inner->partition_count) {
    for (int k = TERM_BEST; k <= TERM_HIGH; k++)
      terms->of[k] += own[l] + inner->sampler->model.beta * measured.energy[l] / 2;
    terms->of[TERM_DRAWS] = M;
    if (M > 0)
      add_draws(halves[l], M, terms);
  }
}

void inner_sums_measure(const InnerSums *inner, const LanesRow *sites, uint64_t first, int count,
                        InnerWork *work, InformationTerms *terms) {
  memset(terms, 0, sizeof *terms * count * inner->partition_count);
  for (int region = 0; region < 2 * inner->partition_count; region++) {
    start_region(inner, region, sites, work);
    add_region(inner, region, first, count, work, terms + region / 2);
  }
}
