#include "analysis/verdict.h"

#include "job/sampler_choice.h"

#include <stdarg.h>
#include <stdio.h>

static const double FEWEST_EFFECTIVE = 100, LARGEST_SHARE = 0.05, HEAVIEST_TAIL = 0.7;
static const double LOW_ESS = 0.25, FAR_ABOVE_MEAN = 10, NOTABLE_SHARE = 1e-3,
                    FINITE_VARIANCE = 0.5;
enum { FEWEST_LOST = 4 };
static const double WIDEST_BRACKET = 0.5; /* nats */
/* In units of tau_int. A shorter chain underestimates it, and so its errors, unless many chains
 * show by their differences what each has not forgotten. */
static const double SHORTEST_CHAIN = 100, SHORTEST_OF_MANY = 20, WIDEST_GAP = 4.5;
enum { MANY_CHAINS = 32 };
/* The errors of fewer effective ones are themselves too uncertain. */
static const double FEWEST_POPULATIONS = 25, FEWEST_FAMILIES = 50;

__attribute__((format(printf, 2, 3))) static void object(Verdict *verdict, const char *format,
                                                         ...) {
  va_list arguments;
  va_start(arguments, format);
  if (verdict->count < VERDICT_MAX_REASONS)
    vsnprintf(verdict->reasons[verdict->count++], sizeof *verdict->reasons, format, arguments);
  va_end(arguments);
}

static const char *how_to_even_weights(const Job *job) {
  if (!job_has_net(job))
    return "raise sample.sweeps, or leave sample.population to the run";
  return train_has_limit(&job->train)
             ? "train longer (raise the limit under train) or use a larger net"
             : "training stopped as it gained little, so use a larger net (sampler.width) or "
               "another "
               "sampler, or train longer by setting train.steps";
}

void verdict_on_weights(Verdict *verdict, const WeightSums *weights, double tail_index,
                        const Job *job) {
  const char *train_more = how_to_even_weights(job);
  const double ess = weights_ess(weights), effective = ess * weights->count;
  const char *remedy =
      ess < 0.1 && weights->count >= FEWEST_EFFECTIVE ? train_more : "raise sample.count";
  /* Nearly equal weights can fit any index. A field's weights have no bound, and a flow at a high
   * ESS may still starve rare excitations. Then one weight stands out, however long the run. */
  const bool stands_out =
      weights->count / weights->sum > FAR_ABOVE_MEAN && 1 / weights->sum2 > NOTABLE_SHARE;
  const bool tail_shows = ess < LOW_ESS || (model_is_field(&job->model) && stands_out);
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

void verdict_on_populations(Verdict *verdict, const WeightSums *populations, const Job *job) {
  const double ess = weights_ess(populations), effective = weights_effective_count(populations);
  const char *remedy = job_has_net(job)
                           ? "train longer, or raise sample.population and sample.count"
                           : "raise sample.sweeps";
  if (!(effective >= FEWEST_POPULATIONS))
    object(verdict, "the populations amount to %.3g effective ones, and errors need %.0f; %s",
           effective, FEWEST_POPULATIONS, ess < 0.5 ? remedy : "raise sample.count");
  else if (ess < LOW_ESS)
    object(verdict, "the populations disagree too much on Z, and only %.0f%% of them count; %s",
           100 * ess, remedy);
}

void verdict_on_families(Verdict *verdict, const WeightSums *populations,
                         const WeightSums *families, const Job *job) {
  verdict_on_populations(verdict, populations, job);
  if (!(weights_effective_count(families) >= FEWEST_FAMILIES))
    object(verdict,
           "too few families have survived resampling: they amount to %.3g effective ones, and "
           "errors need %.0f; raise sample.count, or train longer",
           weights_effective_count(families), FEWEST_FAMILIES);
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

/* What chains should give way to, if they cannot get from one valley to another. */
static const char *other_sampler(const Job *job) {
  const SamplerChoice usual = sampler_choice_default(&job->model, false);
  return usual.source == SOURCE_NET ? usual.name : "annealing";
}

void verdict_on_missed(Verdict *verdict, const LevelSums *level_sums, const Unseen *unseen,
                       double energy_error, const Job *job) {
  static const char *const remedies[SOURCE_COUNT] = {
      [SOURCE_NET] = "train at this beta, longer or from scratch, or use annealing",
      [SOURCE_CHAINS] = "use ",
      [SOURCE_ANNEALING] = "raise sample.sweeps"};
  const char *remedy = remedies[job->source],
             *sampler = job->source == SOURCE_CHAINS ? other_sampler(job) : "";
  if (missed_a_phase(level_sums, job->model.beta, energy_error))
    object(verdict,
           "this close to the first-order transition both phases count, and the samples "
           "have all but missed one; %s%s",
           remedy, sampler);
  else if (missed_valleys(unseen))
    object(verdict,
           "short chains found states that hold about %.0f%% of the probability, and the samples "
           "never reach them; %s%s",
           100 * unseen->missed[MISSED_VALLEYS].share, remedy, sampler);
}

void verdict_on_starts(Verdict *verdict, double gap, const Job *job) {
  if (gap > WIDEST_GAP)
    object(verdict,
           "chains from ordered and from disordered starts disagree by %.3g errors; raise "
           "sample.count, or use %s",
           gap, other_sampler(job));
}

void verdict_on_chains(Verdict *verdict, double tau_int, int64_t samples, int chains,
                       const Job *job) {
  const double length = floor((double)samples / chains),
               shortest = chains >= MANY_CHAINS ? SHORTEST_OF_MANY : SHORTEST_CHAIN;
  /* Chains that never meet give a tau_int of half their length, however long they are. */
  const bool is_stuck = tau_int > length / 4;
  if (length < shortest * tau_int)
    object(verdict,
           "each chain has %.0f measurements, but errors need %.0f, which is %.0f times tau_int; "
           "raise sample.count%s%s",
           length, ceil(shortest * tau_int), shortest, is_stuck ? ", or use " : "",
           is_stuck ? other_sampler(job) : "");
}
