#include "estimate/phases.h"

#include "model/energy_scales.h"
#include "stats/rare_events.h"

const char *const phases_names[PHASES_COUNT] = {
    "ordered_weight",    "disordered_weight", "ordered_energy",    "disordered_energy",
    "equal_weight_beta", "latent_heat",       "interface_tension",
};

/* The gaps between a lattice's lowest levels are no valley. In units of a bond's J. */
static const double NEAREST_PEAKS = 20, NEAREST_PEAKS_A_SITE = 0.1, CLEAREST_DIP = 4;

typedef struct {
  Bins bins;
  int low, valley, high; /* bins */
  int margin;            /* the fewest bins from a peak to the valley */
  double equal_height_beta, ordered_phases;
} Landmarks;

static int highest(const double *shares, int first, int end) {
  int best = first;
  for (int bin = first; bin < end; bin++)
    best = shares[bin] > shares[best] ? bin : best;
  return best;
}

static void find_peaks(const double *shares, Landmarks *marks) {
  marks->low = highest(shares, 0, marks->valley);
  marks->high = highest(shares, marks->valley + 1, marks->bins.count);
}

/* Of several empty bins, that nearest to the middle: the outer ones hold a peak's unseen tail. */
static int lowest_between_peaks(const double *shares, const Landmarks *marks) {
  const int middle = (marks->low + marks->high) / 2;
  int best = middle;
  for (int bin = marks->low + marks->margin; bin <= marks->high - marks->margin; bin++)
    if (shares[bin] < shares[best] ||
        (shares[bin] == shares[best] && abs(bin - middle) < abs(best - middle)))
      best = bin;
  return best;
}

/* The bin that lies most clearly below the highest on both sides, by at least CLEAREST_DIP errors.
 * Any bin may hold the share `unseen`, so a peak that is drawn on purpose must rise above that. */
static bool find_valley(const Levels *levels, const Estimate *share, double unseen,
                        Landmarks *marks) {
  const Model *model = &levels->model;
  const double unit =
      energy_site_range(model) / USUAL_SITE_RANGE * (model->sites == SITES_COLOURS ? 2 : 1);
  const double nearest = unit * fmax(NEAREST_PEAKS, NEAREST_PEAKS_A_SITE * model_sites(model));
  marks->margin = (int)fmax(ceil(nearest / 2 / marks->bins.width), 1);
  double shares[MAX_HISTOGRAM_BINS], clearest = CLEAREST_DIP;
  histogram_shares(levels, &marks->bins, BY_WEIGHT, levels->model.beta, shares);
  Landmarks trial = *marks;
  for (trial.valley = 1; trial.valley < trial.bins.count - 1; trial.valley++) {
    find_peaks(shares, &trial);
    const Estimate lower = share[shares[trial.low] < shares[trial.high] ? trial.low : trial.high];
    const Estimate valley = share[trial.valley];
    const double dip =
        (lower.value - valley.value) / hypot(lower.error, fmax(valley.error, unseen));
    const int distance = MIN(trial.valley - trial.low, trial.high - trial.valley);
    if (dip > clearest && distance >= trial.margin && valley.value < 0.8 * lower.value) {
      clearest = dip;
      *marks = trial;
    }
  }
  return clearest > CLEAREST_DIP;
}

/* Moves beta until the peaks are equally high; the valley is the lowest bin between them there. */
static void level_peaks(const Levels *levels, Landmarks *marks) {
  double shares[MAX_HISTOGRAM_BINS];
  marks->equal_height_beta = levels->model.beta;
  for (int round = 0; round < 8; round++) {
    histogram_shares(levels, &marks->bins, BY_WEIGHT, marks->equal_height_beta, shares);
    find_peaks(shares, marks);
    if (round > 0 && marks->high - marks->low >= 2 * marks->margin)
      marks->valley = lowest_between_peaks(shares, marks);
    marks->equal_height_beta += log(shares[marks->high] / shares[marks->low]) /
                                ((marks->high - marks->low) * marks->bins.width);
  }
}

Split phases_split(const Levels *levels, double cut, double beta) {
  Split split = {0};
  for (int i = 0; i < levels->count; i++) {
    const double w = levels->at[i].count[BY_WEIGHT] * exp(levels_log_factor(levels, beta, i));
    split.weight[levels->energy[i] > cut] += w;
    split.energy[levels->energy[i] > cut] += w * levels->energy[i];
  }
  for (int phase = 0; phase < 2; phase++)
    split.energy[phase] /= split.weight[phase];
  return split;
}

/* The least that cuts the lattice in two. A periodic axis needs two interfaces. */
static double interface_area(const Lattice *lattice) {
  double least = INFINITY;
  for (int axis = 0; axis < lattice->dimensions; axis++)
    least = fmin(least, (1.0 + lattice_wraps(lattice, axis)) * lattice_sites(lattice) /
                            lattice->side[axis]);
  return least;
}

static double ordered_phases(const Model *model, const Survey *survey) {
  if (model->sites == SITES_COLOURS)
    return model->values.count;
  return survey_is_first_order(survey) ? survey->transition.ordered_phases : 1 + model->has_flip;
}

static void quantities(const Levels *levels, const void *context, double *values) {
  const Landmarks *marks = context;
  const Model *model = &levels->model;
  const double cut = bins_centre(&marks->bins, marks->valley), sites = model_sites(model);
  double beta = model->beta;
  Split split = phases_split(levels, cut, beta);
  for (int phase = 0; phase < 2; phase++) {
    values[PHASES_ORDERED_WEIGHT + phase] =
        split.weight[phase] / (split.weight[0] + split.weight[1]);
    values[PHASES_ORDERED_ENERGY + phase] = split.energy[phase] / sites;
  }
  for (int round = 0; round < 5; round++) { /* Newton's method, on a nearly straight line */
    beta += log(marks->ordered_phases * split.weight[1] / split.weight[0]) /
            (split.energy[1] - split.energy[0]);
    split = phases_split(levels, cut, beta);
  }
  values[PHASES_EQUAL_WEIGHT_BETA] = beta;
  values[PHASES_LATENT_HEAT] = (split.energy[1] - split.energy[0]) / sites;

  /* Interpolating between the peaks allows for their not being quite level in a resampling. */
  double shares[MAX_HISTOGRAM_BINS];
  histogram_shares(levels, &marks->bins, BY_WEIGHT, marks->equal_height_beta, shares);
  const double along = (double)(marks->valley - marks->low) / (marks->high - marks->low);
  const double peak = (1 - along) * log(shares[marks->low]) + along * log(shares[marks->high]);
  values[PHASES_INTERFACE_TENSION] =
      (peak - log(shares[marks->valley])) / interface_area(&model->lattice);
}

Phases phases_of(const LevelSums *level_sums, const Levels *levels, const Histogram *histogram) {
  Landmarks marks = {.bins = histogram->bins,
                     .ordered_phases =
                         ordered_phases(&levels->model, level_sums_draws(level_sums).survey)};
  const double unseen = ALLOWED_EVENTS / level_sums_draws(level_sums).count;
  Phases phases = {.found = find_valley(levels, histogram->share[BY_WEIGHT], unseen, &marks)};
  if (phases.found) {
    level_peaks(levels, &marks);
    phases.cut = bins_centre(&marks.bins, marks.valley);
    level_sums_jackknife(level_sums, quantities, &marks, PHASES_COUNT, phases.of);
  }
  return phases;
}
