#include "source/source.h"

extern const SourceOps net_ops, chains_ops, annealing_ops;

const SourceOps *source_ops(const Job *job) {
  static const SourceOps *const all[SOURCE_COUNT] = {
      [SOURCE_NET] = &net_ops, [SOURCE_CHAINS] = &chains_ops, [SOURCE_ANNEALING] = &annealing_ops};
  return all[job->source];
}
