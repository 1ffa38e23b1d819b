#include "train/rare_phase.h"

#include "stats/weights.h"

#include <math.h>

/* Of the target. It costs as much of the ESS, and gives the rare phase some thousand samples. */
static const double SHARE = 0.03;
/* The offset moves by this at most in a step, which the net can follow. */
static const double RATE = 0.03;
/* A phase whose odds are below exp(-60) by the widest gap moves no observable. The second beta is
 * within 15%, which the nets' bounded logits can reach; farther out, a lattice is small enough for
 * the phases' moments to be alike. */
static const double LOWEST_LOG_ODDS = 60, FARTHEST = 0.15;
/* By the widest gap, the disordered phase is e^3 times the others at the lower second beta. */
static const double LOG_LEAD = 3;

double rare_phase_beta(const Model *model, double final_sites) {
  if (!lanes_is_first_order(model))
    return model->beta;
  /* The phases lie evenly about the parting, and no site is below -2. */
  const double widest_gap = 2 * (2 + model->type->parting_energy(model));
  const double ordered = model->type->critical_beta(model);
  const double lead = (log(model->type->colour_count(model)) + LOG_LEAD) / widest_gap;
  const double distance = fmax(model->beta - ordered, ordered - lead / final_sites - model->beta);
  if (distance <= 0 || distance * widest_gap * final_sites > LOWEST_LOG_ODDS)
    return model->beta;
  const double second = model->beta < ordered ? ordered : ordered - lead / model_sites(model);
  return fabs(second - model->beta) <= FARTHEST * model->beta ? second : model->beta;
}

double rare_phase_boost(const Model *model, double second_beta, double offset, double energy) {
  if (second_beta == model->beta)
    return 0;
  const double parting = model_sites(model) * model->type->parting_energy(model);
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
