#include "analysis/verdict.h"

#include "base/base.h"

#include <stdarg.h>
#include <stdio.h>

static const double FEWEST_EFFECTIVE = 100, LARGEST_SHARE = 0.05, HEAVIEST_TAIL = 0.7;
static const double LOW_ESS = 0.25, FAR_ABOVE_MEAN = 10, NOTABLE_SHARE = 1e-3,
                    FINITE_VARIANCE = 0.5;
enum { FEWEST_LOST = 4 };
static const double WIDEST_BRACKET = 0.5; /* nats */
/* In units of tau_int. A shorter chain underestimates it, and so its errors. */
static const double SHORTEST_CHAIN = 100, WIDEST_GAP = 4.5;

__attribute__((format(printf, 2, 3))) static void object(Verdict *verdict, const char *format,
                                                         ...) {
  va_list arguments;
  va_start(arguments, format);
  if (verdict->count < VERDICT_MAX_REASONS)
    vsnprintf(verdict->reasons[verdict->count++], sizeof *verdict->reasons, format, arguments);
  va_end(arguments);
}

void verdict_on_weights(Verdict *verdict, const WeightSums *weights, double tail_index,
                        const Model *model, const TrainOptions *training) {
  const char *train_more =
      train_has_limit(training)
          ? "train longer (raise the limit under train) or use a larger net"
          : "training stopped as it gained little, so use a larger net (sampler.width) or another "
            "sampler, or train longer by setting train.steps";
  const double ess = weights_ess(weights), effective = ess * weights->count;
  const char *remedy =
      ess < 0.1 && weights->count >= FEWEST_EFFECTIVE ? train_more : "raise sample.count";
  /* Nearly equal weights can fit any index. A field's weights have no bound, and a flow at a high
   * ESS may still starve rare excitations. Then one weight stands out, however long the run. */
  const bool stands_out =
      weights->count / weights->sum > FAR_ABOVE_MEAN && 1 / weights->sum2 > NOTABLE_SHARE;
  const bool tail_shows = ess < LOW_ESS || (model_is_field(model) && stands_out);
  if (!(effective >= FEWEST_EFFECTIVE))
    object(verdict, "the weights amount to %.3g effective samples, and errors need %.0f; %s",
           effective, FEWEST_EFFECTIVE, remedy);
  else if (1 / weights->sum > LARGEST_SHARE)
    object(verdict, "one sample carries %.0f%% of the weight, so the errors are too small; %s",
           100 / weights->sum, remedy);
  else if (tail_shows ? tail_index > FINITE_VARIANCE
                      : tail_index > HEAVIEST_TAIL && 1 / weights->sum2 > LARGEST_SHARE)
    object(verdict,
           "the weights' tail has the Pareto index %.2f, and errors need it under %.1f; %s",
           tail_index, tail_shows ? FINITE_VARIANCE : HEAVIEST_TAIL, train_more);
}

/* Cold or hot starts also stick in phases that hardly count, which the net rightly omits. A mixed
 * start lets the phases compete, and ends in one only if it has a real share of the probability. On
 * a large lattice it may not have ended in either, so mixed ends alone prove nothing. */
void verdict_on_probes(Verdict *verdict, const OutOfReach *out) {
  const int *lost = out->of;
  if (lost[START_MIXED] > 0 && lost[START_COLD] + lost[START_HOT] >= FEWEST_LOST)
    object(verdict,
           "the net never draws some likely configurations: of %d ordinary chains each, %d from "
           "ordered starts, %d from disordered and %d from mixed ones ended beyond its reach; "
           "train at this beta, longer or from scratch",
           LANES_TILE, lost[START_COLD], lost[START_HOT], lost[START_MIXED]);
}

/* The correction is right only while the expansion in 1 / M holds. */
void verdict_on_information(Verdict *verdict, const char *partition,
                            const Information *information) {
  const double bracket = information->uncorrected.value - information->lower_bound.value;
  if (!(bracket <= WIDEST_BRACKET &&
        fabs(information->correction.value) <=
            information->statistical_error + 3 * information->correction.error))
    object(verdict,
           "the inner sums for %s are poor: they leave its mutual information open by %.2g nats; "
           "raise measure.train_steps, or measure.inner_samples above %.0f",
           partition, bracket, information->inner_samples);
}

void verdict_on_phases(Verdict *verdict, const Levels *levels, double energy_error) {
  if (phases_one_is_missing(levels, levels->model.beta, energy_error))
    object(verdict, "this close to the first-order transition both phases count, and the samples "
                    "have all but missed one; use frontier, trained at this beta");
}

void verdict_on_starts(Verdict *verdict, double gap) {
  if (gap > WIDEST_GAP)
    object(verdict,
           "chains from ordered and from disordered starts disagree by %.3g errors; raise "
           "sample.count, or use frontier",
           gap);
}

void verdict_on_chains(Verdict *verdict, const ChainEstimate estimates[OBSERVABLE_COUNT],
                       int64_t length) {
  double tau = 0.5;
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    tau = fmax(tau, estimates[k].tau_int);
  if ((double)length < SHORTEST_CHAIN * tau)
    object(verdict,
           "each chain has %.0f measurements, but errors need %.0f, which is %.0f times tau_int; "
           "raise sample.count",
           (double)length, ceil(SHORTEST_CHAIN * tau), SHORTEST_CHAIN);
}
