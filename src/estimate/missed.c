#include "estimate/missed.h"

#include "estimate/phases.h"

/* A run that misses more of the weight is unreliable as a whole. */
static const double SHARE_THAT_COUNTS = 0.01;
/* Away from the transition the rarer phase's energy moves towards the parting, so its odds fall
 * more slowly than the gap says. */
static const double NARROWEST_GAP = 0.8;
/* A share counts as one error, so a little more of it is covered anyway. */
static const double COVERED_SLACK = 0.5;
static const double ENOUGH_VISITS = 5;
/* A level with less of its expected weight than this is taken for empty. */
static const double ALL_BUT_EMPTY = 0.05;
/* Chains that spend so much of their time at their lowest energy are at the bottom of a valley. */
static const double AT_THE_BOTTOM = 0.1;

static double share_of(double log_odds) {
  return 1 / (1 + exp(-log_odds));
}

typedef struct {
  const Transition *transition;
  double beta, cut;
  bool is_ordered;  /* the phase that the run has seen less of */
  double gap;       /* between the phases' energies, which lie evenly about the parting */
  double own_share; /* its weight at the run's own beta */
} RarerPhase;

static RarerPhase rarer_phase(const LevelSums *level_sums, double beta) {
  const Levels *levels = level_sums_levels(level_sums);
  const Transition *transition = &level_sums_draws(level_sums).survey->transition;
  const double cut = model_sites(&levels->model) * transition_parting(transition);
  const Split own = phases_split(levels, cut, levels->model.beta);
  const int seen = own.weight[1] > own.weight[0];
  return (RarerPhase){transition,
                      beta,
                      cut,
                      seen,
                      2 * fabs(own.energy[seen] - cut),
                      own.weight[!seen] / (own.weight[0] + own.weight[1])};
}

/* Each phase's weight moves with its own energy. */
static double expected_log_odds(const RarerPhase *phase, double gap) {
  return (phase->is_ordered ? gap : -gap) * (phase->beta - phase->transition->beta);
}

static void found_share(const Levels *levels, const void *context, double *share) {
  const RarerPhase *phase = context;
  const Split split = phases_split(levels, phase->cut, phase->beta);
  *share = split.weight[!phase->is_ordered] / (split.weight[0] + split.weight[1]);
}

bool missed_a_phase(const LevelSums *level_sums, double beta, double energy_error) {
  const Levels *levels = level_sums_levels(level_sums);
  if (!survey_is_first_order(level_sums_draws(level_sums).survey))
    return false;
  const RarerPhase phase = rarer_phase(level_sums, beta);
  const double expected = share_of(expected_log_odds(&phase, phase.gap) - phase.transition->slack);
  double found = 0;
  found_share(levels, &phase, &found);
  return expected > SHARE_THAT_COUNTS && found < expected / 4 &&
         expected * phase.gap / model_sites(&levels->model) > energy_error;
}

/* The relative error of the share found tells how often the run has been there. But chains may have
 * made only brief visits, and none of the long ones that carry the weight. */
static RareClass other_phase(const LevelSums *level_sums, const Unseen *unseen,
                             const Draws *draws) {
  const Model *model = &unseen->basis.model;
  const RarerPhase phase = rarer_phase(level_sums, model->beta);
  const Measured *ordered = &phase.transition->ordered, *disordered = &phase.transition->disordered;
  const double sign = phase.is_ordered ? 1 : -1;
  RareClass class = {.change = {-sign * phase.gap,
                                (phase.is_ordered ? ordered : disordered)->magnetization -
                                    unseen->means.of[MOMENT_M],
                                {0}}};
  for (int k = 0; k < MAX_MEASURED; k++)
    class.change.columns[k] = sign * (ordered->columns[k] - disordered->columns[k]);
  Draws at_this_beta = *draws;
  at_this_beta.beta = model->beta;
  const double log_odds = fmax(expected_log_odds(&phase, phase.gap),
                               expected_log_odds(&phase, NARROWEST_GAP * phase.gap)) +
                          fmax(phase.transition->slack - COVERED_SLACK, 0) +
                          draws_move(&at_this_beta, model, &class.change);
  Estimate found;
  level_sums_jackknife(level_sums, found_share, &phase, 1, &found);
  double visits = found.value > 0 ? pow(found.value / found.error, 2) : 0;
  if (isnan(draws->log_z))
    visits = fmin(visits, phase.own_share * draws->count / draws->lifetime);
  class.share = share_of(log_odds) / (1 + pow(visits / ENOUGH_VISITS, 2));
  return class;
}

/* The share of the weight at about this total energy. */
static double share_at(const Levels *levels, double energy) {
  double total = 0, there = 0;
  for (int i = 0; i < levels->count; i++) {
    total += levels->at[i].count[BY_WEIGHT];
    there +=
        fabs(levels->energy[i] - energy) < levels->step / 2 ? levels->at[i].count[BY_WEIGHT] : 0;
  }
  return there / total;
}

/* Adds states of these odds at the draws' beta. The heaviest stand for all. */
static void add_valley(RareClass *all, double odds, Measured change, const Draws *draws,
                       const Model *model) {
  const double share = share_of(log(odds) + draws_move(draws, model, &change));
  if (share > all->share)
    all->change = change;
  all->share = fmin(all->share + share, 1);
}

/* The columns' means are not at hand, and the lowest state's stand for them. */
static Measured less_the_means(Measured state, const Unseen *unseen) {
  state.energy -= unseen->basis.origin + unseen->means.of[MOMENT_E];
  state.magnetization -= unseen->means.of[MOMENT_M];
  for (int k = 0; k < MAX_MEASURED; k++)
    state.columns[k] -= unseen->survey->lowest.columns[k];
  return state;
}

/* The probability of the survey's lowest state and its images. NaN for chains, which do not know Z.
 */
static double share_of_lowest(const Draws *draws) {
  const double log_share = -draws->beta * draws->survey->lowest.energy - draws->log_z;
  return draws->survey->lowest_count * exp(log_share > 300 ? 300 : log_share);
}

/* Its odds, if the samples never get down to it. */
static double odds_of_lowest(const Levels *levels, const Draws *draws) {
  if (levels->energy[0] < draws->survey->lowest.energy + levels->step / 2)
    return 0;
  return isnan(draws->log_z) ? share_at(levels, levels->energy[0]) > AT_THE_BOTTOM
                             : share_of_lowest(draws);
}

/* Each of the survey's states tells the least weight that its level must have. Chains cannot tell
 * the lowest state from others of its energy, so for them only a level without any weight counts.
 */
static void add_empty_levels(RareClass *all, const Levels *levels, const Unseen *unseen,
                             const Draws *draws) {
  const Survey *survey = draws->survey;
  const Model *model = &unseen->basis.model;
  const double fewest = ENOUGH_VISITS * draws->lifetime / draws->count;
  const double empty = isnan(draws->log_z) ? 0 : ALL_BUT_EMPTY;
  const double lowest = odds_of_lowest(levels, draws),
               bottom = fmin(share_at(levels, survey->lowest.energy), share_of_lowest(draws));
  if (lowest > fewest)
    add_valley(all, lowest, less_the_means(survey->lowest, unseen), draws, model);
  for (int k = 0; k < survey->excitation_count; k++) {
    const Excitation *excitation = &survey->excitations[k];
    const double odds = bottom * excitation->count * exp(-draws->beta * excitation->change.energy);
    if (odds > fewest && share_at(levels, survey->lowest.energy + excitation->change.energy) <=
                             empty * fmin(odds, 1))
      add_valley(all, odds, excitation->change, draws, model);
  }
}

Unseen unseen_in_run(const LevelSums *level_sums, const MomentBasis *basis, const Moments *means,
                     Draws draws) {
  Unseen unseen = unseen_of(basis, means, draws);
  RareClass *valleys = &unseen.missed[MISSED_VALLEYS];
  if (survey_is_first_order(draws.survey))
    unseen.missed[MISSED_PHASE] = other_phase(level_sums, &unseen, &draws);
  if (draws.lost.share > 0)
    add_valley(valleys, draws.lost.share / (1 - draws.lost.share),
               less_the_means(draws.lost.mean, &unseen), &draws, &basis->model);
  if (!model_is_field(&basis->model) && draws.survey->lowest_count > 0)
    add_empty_levels(valleys, level_sums_levels(level_sums), &unseen, &draws);
  return unseen;
}

bool missed_valleys(const Unseen *unseen) {
  return unseen->missed[MISSED_VALLEYS].share > SHARE_THAT_COUNTS;
}
