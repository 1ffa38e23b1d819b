#include "estimate/unseen.h"

#include "model/columns.h"
#include "model/energy_scales.h"
#include "stats/rare_events.h"

/* A class that should have been seen this often is common, and its doubt fades. */
static const double COMMON = 50;
/* Stands for the shapes that are a little unlike an excitation's box, and weigh as much. */
static const double ROUGHNESS = 4;
/* Keeps every error above the rounding of its sums. */
static const double LEAST_SHARE = 1e-12;
/* An estimate is withheld if a bias makes this much of its error, and this much of its value. */
static const double MOST_OF_THE_ERROR = 0.95, LARGE_PART = 0.1;

static double rarity(double sightings) {
  return 1 / (1 + pow(sightings / COMMON, 2));
}

double draws_move(const Draws *draws, const Model *model, Measured *change) {
  const double before = draws->beta * change->energy;
  change->energy -= draws->more_coupling * model_sites(model) * change->columns[draws->column];
  return fmin(before - model->beta * change->energy, 300);
}

/* Weighed against the lowest state around it. A box of several sites need not be of one colour. */
static double odds_of(const Model *model, const Excitation *excitation, double beta) {
  const double colours = model->sites == SITES_COLOURS ? model->values.count : 2;
  const double variety =
      excitation_volume(excitation) > 1 ? ROUGHNESS * (1 + (colours - 2) * exp(-beta)) : 1;
  return variety * excitation->count * exp(fmin(-beta * excitation->change.energy, 300));
}

/* Of the states with one changed site: how much of p the net lacks, and how much of q it wastes. */
typedef struct {
  double starved, wasted;
} Mismatch;

/* Where a site's change is drawn often, the weights make up for any mismatch. */
static Mismatch mismatch_of(const Model *model, Draws draws) {
  const int sites = model_sites(model);
  const double *log_q = draws.probes->defect_log_q, *energy = draws.probes->defect_energy;
  const bool has_energies = energy[0] != 0 || energy[DEFECTS] != 0;
  Mismatch sum = {0};
  for (int l = 0; l < DEFECTS; l++) {
    const double states = (MAX(model->values.count, 2) - 1) *
                          (probes_defect_site(sites, l + 1) - probes_defect_site(sites, l));
    const double cost =
        has_energies ? energy[l] - energy[DEFECTS] : draws.survey->excitations[0].change.energy;
    const double p = states * exp(fmin(-draws.beta * cost, 0)),
                 q = states * exp(fmin(log_q[l] - log_q[DEFECTS], 0));
    *(p > q ? &sum.starved : &sum.wasted) += fabs(p - q) * exp(-draws.count * q / ALLOWED_EVENTS);
  }
  return sum;
}

/* A count of mean k scatters by sqrt(k), however few were seen. */
static void add_excitations(Unseen *unseen, Draws draws) {
  const Model *model = &unseen->basis.model;
  const double chances = draws.count / draws.lifetime;
  const bool is_probed = draws.probes && draws.probes->defect_log_q[DEFECTS] != 0;
  const Mismatch mismatch = is_probed ? mismatch_of(model, draws) : (Mismatch){0};
  unseen->uneven_share = mismatch.wasted;
  for (int k = 0; k < draws.survey->excitation_count; k++) {
    const Excitation *excitation = &draws.survey->excitations[k];
    RareClass *class = &unseen->excited[k];
    class->change = excitation->change;
    const double sightings = chances * odds_of(model, excitation, draws.beta);
    const double scatter = fmin(sqrt(sightings), ALLOWED_EVENTS) * rarity(sightings) / chances;
    class->share = exp(draws_move(&draws, model, &class->change)) *
                   hypot(scatter, k == 0 ? mismatch.starved : 0);
    class->share = fmin(fmax(class->share, k == 0 ? LEAST_SHARE : 0), 0.5);
    /* A frozen run has no scatter at all, and its net may waste q anywhere. */
    const double volume = excitation_volume(excitation);
    if (volume >= 1 && volume <= 2 && !(is_probed && model_is_field(model)))
      unseen->uneven_share =
          fmax(unseen->uneven_share, ALLOWED_EVENTS * rarity(sightings) / chances);
  }
}

/* At least half way there from beta = 0. A field's action does not tell, but its order does. */
bool unseen_is_near_lowest(const Unseen *unseen) {
  const Survey *survey = unseen->survey;
  if (model_is_field(&unseen->basis.model))
    return survey->lowest.magnetization > 0 &&
           unseen->means.of[MOMENT_M] > survey->lowest.magnetization / 2;
  return unseen->basis.origin + unseen->means.of[MOMENT_E] <
         (survey->lowest.energy + survey->hot_energy) / 2;
}

Unseen unseen_of(const MomentBasis *basis, const Moments *means, Draws draws) {
  Unseen unseen = {*basis, *means, .survey = draws.survey,
                   .unlisted_share = ALLOWED_EVENTS * draws.lifetime / draws.count};
  if (unseen_is_near_lowest(&unseen))
    add_excitations(&unseen, draws);
  return unseen;
}

/* How far a class moves the estimate numbered `which`. */
typedef double Shift(const Unseen *unseen, const RareClass *class, int which);

static double shift_of_observable(const Unseen *unseen, const RareClass *class, int which) {
  const MomentBasis *basis = &unseen->basis;
  const Moments *means = &unseen->means;
  const Moments member =
      moments_of(basis, basis->origin + means->of[MOMENT_E] + class->change.energy,
                 means->of[MOMENT_M] + class->change.magnetization);
  Moments moved = *means;
  moments_add(&moved, -class->share, means);
  moments_add(&moved, class->share, &member);
  return observable_value(which, basis, &moved, NULL) - observable_value(which, basis, means, NULL);
}

static double shift_of_column(const Unseen *unseen, const RareClass *class, int which) {
  (void)unseen;
  return class->share * class->change.columns[which];
}

static Doubt doubt_by(Shift *shift, const Unseen *unseen, int which) {
  Doubt doubt = {0};
  for (int k = 0; k < MAX_EXCITATIONS; k++)
    if (unseen->excited[k].share > 0)
      doubt.random = hypot(doubt.random, shift(unseen, &unseen->excited[k], which));
  for (int k = 0; k < MISSED_COUNT; k++) {
    const double bias = unseen->missed[k].share > 0 ? shift(unseen, &unseen->missed[k], which) : 0;
    doubt.bias = fabs(bias) > fabs(doubt.bias) ? bias : doubt.bias;
  }
  return doubt;
}

/* Whether m is so near 0 in the usual states that rare ones, or rounding, may make most of m^2. */
static bool order_is_unresolved(const Unseen *unseen) {
  double unresolved =
      LEAST_SHARE * unseen->survey->excitations[0].step_squared / model_sites(&unseen->basis.model);
  for (const RareClass *class = unseen->excited; class < unseen->excited + MAX_EXCITATIONS;
       class ++)
    unresolved += class->share * pow(class->change.magnetization, 2);
  return unresolved > unseen->means.of[MOMENT_M2] / 2;
}

Doubt unseen_doubt(const Unseen *unseen, Observable which) {
  if (which == OBSERVABLE_BINDER && order_is_unresolved(unseen))
    return (Doubt){INFINITY, 0};
  return doubt_by(shift_of_observable, unseen, (int)which);
}

/* The survey lists the cheapest excitations, and a term may hang on dearer ones alone. */
Doubt unseen_doubt_of_column(const Unseen *unseen, int column) {
  const Model *model = &unseen->basis.model;
  const int term = model_columns(model).of[column].term;
  Doubt doubt = doubt_by(shift_of_column, unseen, column);
  if (term != NO_TERM)
    doubt.random = fmax(doubt.random,
                        unseen->unlisted_share * term_site_range(model, term) / model_sites(model));
  return doubt;
}

Doubt unseen_doubt_of_log_z(const Unseen *unseen) {
  Doubt doubt = {unseen->uneven_share, 0};
  for (int k = 0; k < MAX_EXCITATIONS; k++)
    doubt.random = fmax(doubt.random, unseen->excited[k].share);
  for (int k = 0; k < MISSED_COUNT; k++)
    doubt.bias = fmax(doubt.bias, unseen->missed[k].share);
  return doubt;
}

/* The Binder cumulant passes through zero, and is measured against its ordered value. */
Estimate unless_biased(Observable which, Estimate e, double bias) {
  const double size = which == OBSERVABLE_BINDER ? 2.0 / 3 : fabs(e.value);
  const bool is_biased = fabs(bias) > fmax(MOST_OF_THE_ERROR * e.error, LARGE_PART * size);
  return is_biased ? (Estimate){NAN, NAN} : e;
}
