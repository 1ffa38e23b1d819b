/* Heating brackets the steepest drop of the energy, and chains that start half ordered narrow it
 * down. Chains are then held there, to see whether their energies part into two peaks. The odds of
 * the two come from how often chains cross, and where they seldom do, from integrating ln Z along
 * each side. */
#include "survey/transition.h"

#include "survey/configuration.h"

/* The gap between the sides over the sum of their widths is 1.32 for one Gaussian, and 1.73 for a
 * flat distribution. */
static const double LEAST_CONTRAST = 1.73, HOPELESS_CONTRAST = 1.5;
/* beta times the gap. Below it, the peaks are just the lowest levels of a small lattice. */
static const double LEAST_ENTROPY = 12;
/* In steps of the grid, by which a phase may outlast the transition while it is heated. */
static const double OVERHEATING = 5;
static const double SLACK_ERRORS = 3;
enum { BISECTIONS = 8, SNAPSHOTS = 128, SAMPLES = SNAPSHOTS * LANES_TILE, ENOUGH_CROSSINGS = 64 };
enum { ORDERED, DISORDERED };

typedef struct {
  const Landscape *landscape;
  Population *chains;
  uint64_t run;
  double beta, cut;  /* the energy that parts the sides */
  Measured *samples; /* snapshot after snapshot */
} Search;

/* The log odds for order, and their error. */
typedef struct {
  double value, error;
} Odds;

typedef struct {
  Measured means[2];
  double gap, contrast;
  double log_shares; /* of the samples: ordered over disordered */
  int crossings[2];  /* into each side */
} Sides;

static double mean_energy(const Population *chains) {
  double sum = 0;
  for (int l = 0; l < LANES_TILE; l++)
    sum += chains->h[l];
  return sum / LANES_TILE;
}

static void start_cold(Search *search, double beta, double log_z) {
  population_start_from(search->chains, SURVEY_SEED, LANES_FOR_SURVEY, search->run++,
                        search->landscape->lowest, beta, log_z);
}

/* Sets the cut, and returns the step of the grid at which the specific heat is largest. Also gives
 * the warmest beta at which the lowest state is still frozen. */
static int heat(Search *search, double *frozen_beta) {
  const Landscape *landscape = search->landscape;
  double energies[GRID_STEPS + 1], steepest = 0;
  int found = 1;
  start_cold(search, *frozen_beta = landscape_beta(landscape, GRID_STEPS), 0);
  for (int step = GRID_STEPS; step >= 0; step--) {
    const double beta = search->chains->t = landscape_beta(landscape, step);
    population_advance(search->chains, beta, CEIL_DIV(landscape->sweeps, 8 * GRID_STEPS));
    energies[step] = mean_energy(search->chains);
    if (energies[step] <= landscape->measured.energy + landscape_resolution(landscape))
      *frozen_beta = landscape_beta(landscape, step + 3);
  }
  for (int step = 1; step < GRID_STEPS; step++) {
    const double drop = landscape_beta(landscape, step) * (energies[step - 1] - energies[step + 1]);
    found = drop > steepest ? step : found;
    steepest = fmax(drop, steepest);
  }
  search->cut = (energies[found - 1] + energies[found + 1]) / 2;
  return found;
}

/* A wall between the phases moves at once, though a droplet might never form. */
static void bisect(Search *search, double low, double high) {
  const Landscape *landscape = search->landscape;
  for (int round = 0; round < BISECTIONS; round++) {
    const double middle = (low + high) / 2, beta = landscape_beta(landscape, middle);
    start_cold(search, beta, 0);
    melt(search->chains, model_sites(landscape->model) / 2, 1);
    population_advance(search->chains, beta, landscape->sweeps * (round + 1) / 96);
    *(mean_energy(search->chains) > search->cut ? &low : &high) = middle;
  }
  search->beta = landscape_beta(landscape, (low + high) / 2);
}

/* Two-means: the cut moves to midway between the means of the sides. */
static Sides part(Search *search, const double *weights) {
  Sides sides = {0};
  for (int round = 0; round < 8; round++) {
    double sums[2][3] = {0}, means[2], widths = 0;
    for (int i = 0; i < SAMPLES; i++) {
      const double e = search->samples[i].energy - search->cut;
      double *sum = sums[e > 0];
      sum[0] += weights[i];
      sum[1] += weights[i] * e;
      sum[2] += weights[i] * e * e;
    }
    if (sums[ORDERED][0] == 0 || sums[DISORDERED][0] == 0)
      return (Sides){0};
    for (int side = 0; side < 2; side++) {
      means[side] = sums[side][1] / sums[side][0];
      widths += sqrt(fmax(sums[side][2] / sums[side][0] - means[side] * means[side], 0));
    }
    search->cut += (means[ORDERED] + means[DISORDERED]) / 2;
    sides.gap = means[DISORDERED] - means[ORDERED];
    sides.contrast = sides.gap / widths;
    sides.log_shares = log(sums[ORDERED][0] / sums[DISORDERED][0]);
  }
  return sides;
}

/* A chain has crossed once it is beyond the other side's mean, or nearly so. */
static void count_crossings(const Search *search, Sides *sides) {
  for (int l = 0; l < LANES_TILE; l++) {
    int side = search->samples[l].energy > search->cut;
    for (int i = l; i < SAMPLES; i += LANES_TILE) {
      const double e = search->samples[i].energy - search->cut;
      if (fabs(e) > 0.4 * sides->gap && (e > 0) != side)
        sides->crossings[side = e > 0]++;
    }
  }
}

/* Then moves beta towards equal weights, by at most 2 in the log odds, and reweights to there. */
static Sides hold(Search *search, int64_t sweeps) {
  const Model *model = search->landscape->model;
  double weights[SAMPLES];
  search->chains->t = search->beta;
  population_advance(search->chains, search->beta, sweeps / 4);
  for (int i = 0; i < SAMPLES; i += LANES_TILE) {
    Measurement measured;
    population_advance(search->chains, search->beta, CEIL_DIV(sweeps, SNAPSHOTS));
    model_measure(model, search->chains->sites, &measured);
    for (int l = 0; l < LANES_TILE; l++) {
      search->samples[i + l] = measured_unsigned(model, &measured, l);
      weights[i + l] = 1;
    }
  }
  const Sides plain = part(search, weights);
  if (plain.gap == 0)
    return plain;
  const double tilt = fmax(fmin(-plain.log_shares, 2), -2) / plain.gap;
  for (int i = 0; i < SAMPLES; i++)
    weights[i] = exp(-tilt * (search->samples[i].energy - search->cut));
  Sides sides = part(search, weights);
  search->beta += tilt;
  double totals[2] = {0};
  for (int i = 0; i < SAMPLES; i++)
    totals[search->samples[i].energy > search->cut] += weights[i];
  for (int i = 0; i < SAMPLES; i++) {
    const int side = search->samples[i].energy > search->cut;
    measured_add(&sides.means[side], weights[i] / totals[side], &search->samples[i]);
  }
  count_crossings(search, &sides);
  return sides;
}

/* From the rates of crossing, which do not depend on where the chains began. */
static Odds odds_by_crossings(const Sides *sides) {
  const double in = sides->crossings[ORDERED], out = sides->crossings[DISORDERED];
  if (in == 0 || out == 0)
    return (Odds){0, INFINITY};
  return (Odds){sides->log_shares + log(in / out), sqrt(1 / in + 1 / out)};
}

/* ln Z of one side, by annealed importance sampling from where the chains stand. Its steps shrink
 * towards the transition, where the energy fluctuates most. */
static Odds log_z_of_side(Search *search, int side) {
  enum { LEGS = 8 };
  Population *chains = search->chains;
  const double from = chains->t;
  for (int leg = LEGS - 1; leg >= 0; leg--)
    population_advance(chains, search->beta + (from - search->beta) * pow((double)leg / LEGS, 2),
                       search->landscape->sweeps / (2 * LEGS));
  double sum = 0, logs = 0, squares = 0, count = 0;
  for (int l = 0; l < LANES_TILE; l++) {
    if ((chains->h[l] > search->cut) != side)
      continue;
    sum += exp(chains->log_w[l]);
    logs += chains->log_w[l];
    squares += chains->log_w[l] * chains->log_w[l];
    count++;
  }
  if (count < LANES_TILE / 4.0)
    return (Odds){0, INFINITY};
  const double variance = (squares - logs * logs / count) / (count - 1);
  return (Odds){chains->log_z + log(sum / LANES_TILE),
                sqrt((variance * (1 + variance) + 1) / count - 1.0 / LANES_TILE)};
}

static Odds odds_by_integration(Search *search, double frozen_beta, double phases) {
  start_cold(search, frozen_beta, log(phases) - frozen_beta * search->landscape->measured.energy);
  const Odds ordered = log_z_of_side(search, ORDERED);
  population_start(search->chains, SURVEY_SEED, LANES_FOR_SURVEY, search->run++);
  const Odds disordered = log_z_of_side(search, DISORDERED);
  const double error = hypot(ordered.error, disordered.error);
  return (Odds){isfinite(error) ? ordered.value - disordered.value : 0, error};
}

/* The first has a finite error. */
static Odds combined(Odds a, Odds b) {
  const double trust = 1 / (1 + pow(b.error / a.error, 2));
  return (Odds){a.value + trust * (b.value - a.value), a.error * sqrt(1 - trust)};
}

static void start_on_both_sides(Search *search) {
  start_cold(search, search->beta, 0);
  melt(search->chains, model_sites(search->landscape->model), 2);
}

static bool has_two_peaks(const Search *search, const Sides *sides, double least_contrast) {
  return sides->contrast > least_contrast && search->beta * sides->gap > LEAST_ENTROPY;
}

static bool is_one_way(const Sides *sides) {
  const int in = sides->crossings[ORDERED], out = sides->crossings[DISORDERED];
  return in - out > 2.5 * sqrt(in + out);
}

/* Each ordered phase weighs as much as the disordered one at a beta that hardly depends on the size
 * (Borgs and Kotecky, J. Stat. Phys. 61, 79), unless open edges shift it. */
static Transition carried_over(const Model *model, const Model *small, Transition found) {
  const double sites = model_sites(small), ratio = model_sites(model) / sites;
  const double gap = found.disordered.energy - found.ordered.energy;
  double shift = 0.25;
  for (int axis = 0; axis < small->lattice.dimensions; axis++)
    if (!lattice_wraps(&small->lattice, axis))
      shift += found.beta * gap / small->lattice.side[axis];
  found.beta += log(found.ordered_phases) / gap * (1 - 1 / ratio);
  found.slack = found.slack * ratio + shift * (ratio - 1);
  found.ordered.energy /= sites;
  found.disordered.energy /= sites;
  if (!model_is_polarized(model))
    found.disordered.magnetization /= sqrt(ratio);
  return found;
}

/* Hot chains that freeze among domains make a second peak too. But it weighs next to nothing, or
 * chains only leave it, or it lies below the steepest drop. */
static Transition locate(Search *search) {
  const Landscape *landscape = search->landscape;
  const Transition none = {.beta = NAN};
  double frozen_beta;
  const int step = heat(search, &frozen_beta);
  const double steepest = search->cut;
  bisect(search, step - 1, step + OVERHEATING);
  start_on_both_sides(search);
  Sides sides;
  for (int round = 0; round < 2; round++) {
    sides = hold(search, landscape->sweeps / 4);
    if (!has_two_peaks(search, &sides, round * HOPELESS_CONTRAST))
      return none;
  }
  const double phases = configuration_images(landscape->model, landscape->lowest);
  const double first_beta = search->beta, first_gap = sides.gap;
  /* Until more is known, it is within a step of the grid. */
  const double widest =
      sides.gap * (landscape_beta(landscape, step + 1) - landscape_beta(landscape, step));
  Odds odds = {0, widest / SLACK_ERRORS};
  if (sides.crossings[ORDERED] + sides.crossings[DISORDERED] < ENOUGH_CROSSINGS &&
      !landscape->is_degenerate) {
    const Odds integrated = odds_by_integration(search, frozen_beta, phases);
    if (fabs(integrated.value) > widest + SLACK_ERRORS * integrated.error)
      return none;
    odds = integrated.error < odds.error ? integrated : odds;
    search->beta -= odds.value / sides.gap;
    start_on_both_sides(search);
  }
  sides = hold(search, landscape->sweeps);
  if (!has_two_peaks(search, &sides, LEAST_CONTRAST) || is_one_way(&sides) ||
      steepest - search->cut > sides.gap)
    return none;
  odds.value += (search->beta - first_beta) * (first_gap + sides.gap) / 2;
  odds = combined(odds, odds_by_crossings(&sides));
  return (Transition){search->beta - odds.value / sides.gap, SLACK_ERRORS * odds.error,
                      sides.means[ORDERED], sides.means[DISORDERED], phases};
}

static Transition search_for(const Landscape *landscape) {
  Search search = {landscape, population_create(landscape->model, LANES_TILE), RUN_TRANSITION,
                   .samples = NEW(Measured, SAMPLES)};
  const Transition found = locate(&search);
  free(search.samples);
  population_destroy(search.chains);
  return found;
}

/* The points of a scan in beta, and those of large sizes, all ask about one small model. A caller's
 * own model may have changed behind its pointer. */
static Transition remembered(const Landscape *landscape) {
  static _Thread_local Model latest;
  static _Thread_local Transition found;
  const Model *small = landscape->model;
  if (small->context || !latest.type || !lattice_same(&latest.lattice, &small->lattice) ||
      !model_same_family(&latest, small)) {
    found = search_for(landscape);
    latest = stop_signal ? (Model){0} : *small;
  }
  return found;
}

Transition transition_find(const Model *model, const Landscape *landscape) {
  const Model *small = landscape->model;
  /* Chains that have had no time to settle would show two peaks anywhere. */
  if (landscape->sweeps < MIN(2 * model_sites(small), SETTLING_SWEEPS / 2) ||
      !(landscape->spread > 0))
    return (Transition){.beta = NAN};
  const Transition found = remembered(landscape);
  return isnan(found.beta) ? found : carried_over(model, small, found);
}
