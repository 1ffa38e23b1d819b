#include "source/source.h"

#include "source/annealing.h"
#include "source/chains.h"
#include "source/net.h"

const SourceOps *source_ops(const Job *job) {
  static const SourceOps *const all[SOURCE_COUNT] = {
      [SOURCE_NET] = &net_ops, [SOURCE_CHAINS] = &chains_ops, [SOURCE_ANNEALING] = &annealing_ops};
  return all[job->source];
}
