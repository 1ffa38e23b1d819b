#include "stats/verdict.h"

#include <stdarg.h>
#include <stdio.h>

static const double FEWEST_EFFECTIVE = 100, LARGEST_SHARE = 0.05;
/* In units of tau_int. A shorter chain underestimates it, and so its errors. */
static const double SHORTEST_CHAIN = 100;

__attribute__((format(printf, 2, 3))) static void object(Verdict *verdict, const char *format,
                                                         ...) {
  va_list arguments;
  va_start(arguments, format);
  if (verdict->count < VERDICT_MAX_REASONS)
    vsnprintf(verdict->reasons[verdict->count++], sizeof *verdict->reasons, format, arguments);
  va_end(arguments);
}

void verdict_on_weights(Verdict *verdict, const WeightSums *weights) {
  const double ess = weights_ess(weights), effective = ess * weights->count;
  const char *remedy = ess < 0.1 && weights->count >= FEWEST_EFFECTIVE
                           ? "train longer (raise the limit under train) or use a larger net"
                           : "raise sample.count";
  if (!(effective >= FEWEST_EFFECTIVE))
    object(verdict, "the weights amount to %.3g effective samples, and errors need %.0f; %s",
           effective, FEWEST_EFFECTIVE, remedy);
  else if (1 / weights->sum > LARGEST_SHARE)
    object(verdict, "one sample carries %.0f%% of the weight, so the errors are too small; %s",
           100 / weights->sum, remedy);
}

void verdict_on_chains(Verdict *verdict, const ChainEstimate estimates[OBSERVABLE_COUNT],
                       int64_t length) {
  double tau = 0.5;
  for (Observable k = 0; k < OBSERVABLE_COUNT; k++)
    tau = fmax(tau, estimates[k].tau_int);
  if ((double)length < SHORTEST_CHAIN * tau)
    object(verdict,
           "each chain has %.0f measurements, and errors need %.0f times tau_int = %.3g; raise "
           "sample.count, or lower sample.chains",
           (double)length, SHORTEST_CHAIN, tau);
}
