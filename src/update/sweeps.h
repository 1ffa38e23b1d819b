/* The sweeps of one call, for updates that cannot tell beforehand how many blocks a sweep spends.
 */
#ifndef LANES_UPDATE_SWEEPS_H
#define LANES_UPDATE_SWEEPS_H

#include "update/update.h"

/* A stop cuts a call short, but never before its first sweep. */
static inline bool sweep_is_due(const UpdateCall *call, int64_t sweep) {
  return sweep == 0 || (sweep < call->sweeps && !stop_signal);
}

/* Each later sweep has a key of its own, and so all blocks. The odd factor keeps the keys distinct,
 * and far from the seeds of other runs. */
static inline LanesStream sweep_stream(const UpdateCall *call, int64_t sweep) {
  LanesStream stream = call->stream;
  stream.seed += (uint64_t)sweep * 0xD1342543DE82EF95U;
  return stream;
}

#endif
