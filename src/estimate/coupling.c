#include "estimate/coupling.h"

#include "estimate/missed.h"
#include "estimate/reweight.h"
#include "model/columns.h"
#include "model/energy_scales.h"

/* Few, as there may be thousands of couplings. */
enum { BINS = 256 };
/* A sample's vector is its moments at the new coupling, then 1 / w, whose weighted mean is 1 / <w>,
 * and then the columns. */
enum { INVERSE_WEIGHT = MOMENT_COUNT, VECTOR_COLUMNS };
enum { LOG_Z = OBSERVABLE_COUNT, DERIVED_COLUMNS, MOST_DERIVED = DERIVED_COLUMNS + MAX_MEASURED };

typedef struct {
  MomentBasis basis; /* with the new coupling */
  Binned binned;
} Target;

struct CouplingSums {
  int term, column, count;
  double J, origin, log_unit; /* the origin is that of the term's column */
  LevelSums *levels;          /* by minus the term's sum, which beta J multiplies */
  Target *targets;
};

CouplingSums *coupling_sums_create(const MomentBasis *basis, int term, const double *couplings,
                                   int count, Layout layout) {
  const Model *model = &basis->model;
  const ModelColumns columns = model_columns(model);
  CouplingSums *sums = NEW(CouplingSums, 1);
  *sums = (CouplingSums){term,
                         0,
                         count,
                         model->terms.J[term],
                         NAN,
                         0,
                         level_sums_create_for(model, term_site_range(model, term), layout),
                         NEW(Target, count)};
  while (columns.of[sums->column].term != term)
    sums->column++;
  for (int k = 0; k < count; k++) {
    sums->targets[k] =
        (Target){*basis, binned_create(VECTOR_COLUMNS + columns.count, layout, BINS)};
    sums->targets[k].basis.model.terms.J[term] = couplings[k];
  }
  return sums;
}

void coupling_sums_destroy(CouplingSums *sums) {
  if (!sums)
    return;
  for (int k = 0; k < sums->count; k++)
    free(sums->targets[k].binned.sums);
  level_sums_destroy(sums->levels);
  free(sums->targets);
  free(sums);
}

static double more_coupling(const CouplingSums *sums, const Target *target) {
  return target->basis.model.terms.J[sums->term] - sums->J;
}

/* Energies and weights are counted from those of a sample whose column is at the origin. */
static void add_to_target(const CouplingSums *sums, Target *target, const SampleView *samples,
                          const ColumnView *columns, const ScaledWeights *weights) {
  const Model *model = &target->basis.model;
  const double scale = more_coupling(sums, target) * model_sites(model);
  double *vectors = resize(NULL, samples->count * (VECTOR_COLUMNS + 1), sizeof *vectors),
         *w = vectors + samples->count * VECTOR_COLUMNS;
  for (int64_t i = 0; i < samples->count; i++) {
    const double gain = scale * (columns->of[sums->column][i] - sums->origin);
    const Moments moments =
        moments_of(&target->basis, samples->energy[i] - gain, samples->magnetization[i]);
    w[i] = fmax((weights ? weights->of[i] : 1) * exp(fmin(model->beta * gain, 300)), 1e-300);
    for (int k = 0; k < MOMENT_COUNT; k++)
      vectors[i * VECTOR_COLUMNS + k] = moments.of[k];
    vectors[i * VECTOR_COLUMNS + INVERSE_WEIGHT] = 1 / w[i];
  }
  Components parts[1 + MAX_MEASURED] = {{vectors, NULL, VECTOR_COLUMNS}};
  for (int k = 0; k < columns->count; k++)
    parts[1 + k] = (Components){columns->of[k], NULL, 1};
  binned_add(&target->binned, &(BinnedSamples){parts, 1 + columns->count, samples->count, w, NULL});
  free(vectors);
}

void coupling_sums_add(CouplingSums *sums, const SampleView *samples, const ColumnView *columns,
                       const ScaledWeights *weights) {
  const double *column = columns->of[sums->column],
               sites = model_sites(&sums->targets->basis.model);
  sums->origin = isnan(sums->origin) ? column[0] : sums->origin;
  sums->log_unit = weights ? weights->log_unit : 0;
  double *energy = resize(NULL, samples->count, sizeof *energy);
  for (int64_t i = 0; i < samples->count; i++)
    energy[i] = -sites * column[i];
  level_sums_add(sums->levels,
                 &(SampleView){NULL, energy, samples->magnetization, NULL, samples->count}, weights,
                 NULL);
  free(energy);
  for (int k = 0; k < sums->count; k++)
    add_to_target(sums, &sums->targets[k], samples, columns, weights);
}

static Moments moments_in(const double *means) {
  return (Moments){
      {means[MOMENT_E], means[MOMENT_E2], means[MOMENT_M], means[MOMENT_M2], means[MOMENT_M4]}};
}

static void derive(const void *context, const double *means, double *values) {
  const MomentBasis *basis = context;
  const Moments moments = moments_in(means);
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    values[k] = observable_value(k, basis, &moments, NULL);
  values[LOG_Z] = -log(means[INVERSE_WEIGHT]);
  for (int k = 0; k < model_column_count(&basis->model); k++)
    values[DERIVED_COLUMNS + k] = means[VECTOR_COLUMNS + k];
}

static void estimate(const CouplingSums *sums, const Target *target, const LevelSums *run,
                     ReweightedCoupling *result) {
  Draws draws = level_sums_draws(run);
  draws.column = sums->column;
  draws.more_coupling = more_coupling(sums, target);
  double *means = binned_means(&target->binned);
  const Moments moments = moments_in(means);
  free(means);
  MomentBasis basis = target->basis;
  const double gain = draws.more_coupling * model_sites(&basis.model) * sums->origin;
  basis.origin -= gain;
  const Unseen unseen = unseen_in_run(run, &basis, &moments, draws);

  const int columns = target->binned.width - VECTOR_COLUMNS;
  Estimate all[MOST_DERIVED];
  binned_estimate(&target->binned, &(Derived){derive, &basis, DERIVED_COLUMNS + columns},
                  target->binned.replicas > 1 ? 0 : INDEPENDENT, all, NULL);
  all[LOG_Z].value += sums->log_unit + basis.model.beta * gain;
  result->log_z = with_doubt(all[LOG_Z], unseen_doubt_of_log_z(&unseen));
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    result->observables[k] = with_doubt(all[k], unseen_doubt(&unseen, k));
  for (int k = 0; k < columns; k++)
    result->columns[k] = with_doubt(all[DERIVED_COLUMNS + k], unseen_doubt_of_column(&unseen, k));
  result->supported = !missed_valleys(&unseen);
}

void coupling_results(CouplingSums *sums, const LevelSums *run, double tau_int,
                      ReweightedCoupling *results) {
  const Levels *levels = level_sums_finish(sums->levels);
  const Model *model = &levels->model;
  for (int k = 0; k < sums->count; k++) {
    const Target *target = &sums->targets[k];
    const double shift = model->beta * more_coupling(sums, target);
    const Support support = reweight_support(levels, model->beta + shift, tau_int,
                                             fabs(shift) * term_site_range(model, sums->term));
    results[k] = (ReweightedCoupling){sums->term, target->basis.model.terms.J[sums->term],
                                      .ess = support.ess};
    if (support.weight > 0)
      estimate(sums, target, run, &results[k]);
  }
}
