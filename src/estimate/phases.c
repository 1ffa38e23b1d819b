#include "estimate/phases.h"

#include "base/base.h"

const char *const phases_names[PHASES_COUNT] = {
    "ordered_weight",    "disordered_weight", "ordered_energy",    "disordered_energy",
    "equal_weight_beta", "latent_heat",       "interface_tension",
};

/* The gaps between a lattice's lowest levels are no valley. */
static const double NEAREST_PEAKS = 20, NEAREST_PEAKS_A_SITE = 0.1, CLEAREST_DIP = 4;

/* A run that misses a phase with more of the weight is unreliable as a whole. */
static const double SHARE_THAT_COUNTS = 0.01;
/* Away from the transition the rarer phase's energy moves towards the parting, so its odds fall
 * more slowly than the gap says. */
static const double NARROWEST_GAP = 0.8;
static const double ENOUGH_VISITS = 5;

typedef struct {
  Bins bins;
  int low, valley, high; /* bins */
  int margin;            /* the fewest bins from a peak to the valley */
  double equal_height_beta;
} Landmarks;

static int extreme(const double *shares, int first, int end, double sign) {
  int best = first;
  for (int bin = first; bin < end; bin++)
    best = sign * shares[bin] > sign * shares[best] ? bin : best;
  return best;
}

static void find_peaks(const double *shares, Landmarks *marks) {
  marks->low = extreme(shares, 0, marks->valley, 1);
  marks->high = extreme(shares, marks->valley + 1, marks->bins.count, 1);
}

/* The bin that lies most clearly below the highest on both sides, by at least CLEAREST_DIP errors.
 */
static bool find_valley(const Levels *levels, const Estimate *share, Landmarks *marks) {
  const double nearest = fmax(NEAREST_PEAKS, NEAREST_PEAKS_A_SITE * model_sites(&levels->model));
  marks->margin = (int)ceil(nearest / 2 / marks->bins.width);
  double shares[MAX_HISTOGRAM_BINS], clearest = CLEAREST_DIP;
  histogram_shares(levels, &marks->bins, BY_WEIGHT, levels->model.beta, shares);
  Landmarks trial = *marks;
  for (trial.valley = 1; trial.valley < trial.bins.count - 1; trial.valley++) {
    find_peaks(shares, &trial);
    const Estimate lower = share[shares[trial.low] < shares[trial.high] ? trial.low : trial.high];
    const Estimate valley = share[trial.valley];
    const double dip = (lower.value - valley.value) / hypot(lower.error, valley.error);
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
      marks->valley =
          extreme(shares, marks->low + marks->margin, marks->high - marks->margin + 1, -1);
    marks->equal_height_beta += log(shares[marks->high] / shares[marks->low]) /
                                ((marks->high - marks->low) * marks->bins.width);
  }
}

typedef struct {
  double weight[2], energy[2]; /* ordered, disordered */
} Split;

static Split split_at(const Levels *levels, double cut, double beta) {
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

static void quantities(const Levels *levels, const void *context, double *values) {
  const Landmarks *marks = context;
  const Model *model = &levels->model;
  const double cut = bins_centre(&marks->bins, marks->valley), sites = model_sites(model);
  double beta = model->beta;
  Split split = split_at(levels, cut, beta);
  for (int phase = 0; phase < 2; phase++) {
    values[PHASES_ORDERED_WEIGHT + phase] =
        split.weight[phase] / (split.weight[0] + split.weight[1]);
    values[PHASES_ORDERED_ENERGY + phase] = split.energy[phase] / sites;
  }
  for (int round = 0; round < 5; round++) { /* Newton's method, on a nearly straight line */
    beta += log(model->type->colour_count(model) * split.weight[1] / split.weight[0]) /
            (split.energy[1] - split.energy[0]);
    split = split_at(levels, cut, beta);
  }
  values[PHASES_EQUAL_WEIGHT_BETA] = beta;
  values[PHASES_LATENT_HEAT] = (split.energy[1] - split.energy[0]) / sites;

  /* Interpolating between the peaks allows for their not being quite level in a resampling. */
  double shares[MAX_HISTOGRAM_BINS];
  histogram_shares(levels, &marks->bins, BY_WEIGHT, marks->equal_height_beta, shares);
  const double along = (double)(marks->valley - marks->low) / (marks->high - marks->low);
  const double peak = (1 - along) * log(shares[marks->low]) + along * log(shares[marks->high]);
  values[PHASES_INTERFACE_TENSION] =
      (peak - log(shares[marks->valley])) / (2 * lattice_side(&model->lattice));
}

Phases phases_of(const LevelSums *level_sums, const Levels *levels, const Histogram *histogram) {
  Landmarks marks = {.bins = histogram->bins};
  Phases phases = {.found = find_valley(levels, histogram->share[BY_WEIGHT], &marks)};
  if (phases.found) {
    level_peaks(levels, &marks);
    phases.cut = bins_centre(&marks.bins, marks.valley);
    level_sums_jackknife(level_sums, quantities, &marks, PHASES_COUNT, phases.of);
  }
  return phases;
}

typedef struct {
  double beta, cut;
  bool is_ordered; /* the phase that the run has seen less of */
  double gap;      /* between the phases' energies, which lie evenly about the parting */
} RarerPhase;

static RarerPhase rarer_phase(const Levels *levels, double beta) {
  const Model *model = &levels->model;
  const double cut = model_sites(model) * model->type->parting_energy(model);
  const Split own = split_at(levels, cut, model->beta);
  const int seen = own.weight[1] > own.weight[0];
  return (RarerPhase){beta, cut, seen, 2 * fabs(own.energy[seen] - cut)};
}

/* Each phase's weight moves with its own energy. */
static double expected_share(const Model *model, const RarerPhase *phase, double gap) {
  const double log_odds = log(model->type->colour_count(model)) +
                          (phase->beta - model->type->critical_beta(model)) * gap;
  return 1 / (1 + exp(phase->is_ordered ? -log_odds : log_odds));
}

static void found_share(const Levels *levels, const void *context, double *share) {
  const RarerPhase *phase = context;
  const Split split = split_at(levels, phase->cut, phase->beta);
  *share = split.weight[!phase->is_ordered] / (split.weight[0] + split.weight[1]);
}

bool phases_one_is_missing(const Levels *levels, double beta, double energy_error) {
  const Model *model = &levels->model;
  if (!lanes_is_first_order(model))
    return false;
  const RarerPhase phase = rarer_phase(levels, beta);
  const double expected = expected_share(model, &phase, phase.gap);
  double found = 0;
  found_share(levels, &phase, &found);
  return expected > SHARE_THAT_COUNTS && found < expected / 4 &&
         expected * phase.gap / model_sites(model) > energy_error;
}

/* The relative error of the share found tells how often the run has been there. */
void phases_add_doubt(const LevelSums *level_sums, Unseen *unseen) {
  const Model *model = &unseen->basis.model;
  if (!lanes_is_first_order(model))
    return;
  const RarerPhase phase = rarer_phase(level_sums_levels(level_sums), model->beta);
  Estimate found;
  level_sums_jackknife(level_sums, found_share, &phase, 1, &found);
  const double visits = found.value > 0 ? pow(found.value / found.error, 2) : 0;
  const double expected = fmax(expected_share(model, &phase, phase.gap),
                               expected_share(model, &phase, NARROWEST_GAP * phase.gap));
  unseen->other_phase = (RareClass){
      .share = expected / (1 + pow(visits / ENOUGH_VISITS, 2)),
      .energy = phase.is_ordered ? -phase.gap : phase.gap,
      .magnetization = phase.is_ordered - unseen->means.of[MOMENT_M],
  };
}
