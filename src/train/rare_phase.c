#include "train/rare_phase.h"

#include "stats/weights.h"

#include <math.h>

/* Of the target. It costs as much of the ESS, and gives the rare phase some thousand samples. */
static const double SHARE = 0.03;
/* The offset moves by this at most in a step, which the net can follow. */
static const double RATE = 0.03;
/* A phase whose odds are below exp(-45) moves no observable. The second beta is within 15%, which
 * the nets' bounded logits can reach; farther out, a lattice is small enough for the phases'
 * moments to be alike. */
static const double LOWEST_LOG_ODDS = 45, FARTHEST = 0.15;
/* At the second beta, the log odds for the phase that is sought are at least this. */
static const double LOG_LEAD = 2;

double rare_phase_beta(const Model *model, const Survey *survey, double final_sites) {
  if (!survey_is_first_order(survey))
    return model->beta;
  const Transition *transition = &survey->transition;
  const double gap = transition->disordered.energy - transition->ordered.energy;
  const double log_phases = log(transition->ordered_phases),
               ordered_lead = fmax(log_phases, LOG_LEAD);
  const double log_odds = (model->beta - transition->beta) * gap * final_sites; /* for order */
  const double beyond = fmax(log_odds - ordered_lead, -LOG_LEAD - log_odds);
  if (beyond <= 0 || beyond - transition->slack > LOWEST_LOG_ODDS)
    return model->beta;
  /* On any lattice, each ordered phase weighs as much as the disordered one at the same beta. */
  const double bulk = transition->beta + log_phases / (gap * final_sites);
  const double lead = log_odds < 0 ? ordered_lead : -LOG_LEAD;
  const double second = bulk + (lead - log_phases) / (gap * model_sites(model)) +
                        copysign(transition->slack, lead) / (gap * final_sites);
  return fabs(second - model->beta) <= FARTHEST * model->beta ? second : model->beta;
}

double rare_phase_boost(const Model *model, const Survey *survey, double second_beta, double offset,
                        double energy) {
  if (second_beta == model->beta)
    return 0;
  const double parting = model_sites(model) * transition_parting(&survey->transition);
  const double log_ratio = (model->beta - second_beta) * (energy - parting) + offset;
  return fmax(log_ratio, 0) + log1p(exp(-fabs(log_ratio)));
}

double rare_phase_adjustment(const double *log_w, const double *boosts, int count) {
  const WeightSums batch = weights_of(log_w, count);
  double share = 0;
  for (int i = 0; i < count; i++)
    share -= exp(log_w[i] - batch.largest) / batch.sum * expm1(-boosts[i]);
  return RATE * fmax(1 - share / SHARE, -4);
}
