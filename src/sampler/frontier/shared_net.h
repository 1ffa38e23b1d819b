/* The small dense net that frontier runs at every site.
 *
 * A record holds one pass: the values of each layer in turn, inputs first. Every layer but the last
 * starts with a constant 1, which gives the next its biases. Weights lie in panels of 32
 * destination units, with one row for each source. */
#ifndef LANES_SAMPLER_FRONTIER_SHARED_NET_H
#define LANES_SAMPLER_FRONTIER_SHARED_NET_H

#include "kernel/simd.h"
#include "sampler/sampler.h"

enum { SHARED_MAX_DEPTH = 16 };

typedef struct {
  int sources, units;
  int from, to; /* where its sources and its units start in a record */
  int weights;  /* its first row */
} SharedLayer;

typedef struct {
  int depth;
  SharedLayer layers[SHARED_MAX_DEPTH];
  int weight_rows, record_rows, outputs_at;
  int matrix_count;
  double forward_fmas, backward_fmas;
} SharedNet;

/* `inputs` counts the constant. */
SharedNet shared_net_create(const SamplerOptions *options, int inputs, int outputs);
/* Lists the matrices of a copy of the weights that starts at row `first`. */
void shared_net_matrices(const SharedNet *net, size_t first, Matrix *matrices);
/* Sets `scale` for every weight. */
void shared_net_set_scales(const SharedNet *net, float scale, LanesRow *scales);
/* Random hidden layers, and outputs of zero. */
void shared_net_initialize(const SharedNet *net, uint64_t seed, LanesRow *weights);
/* Puts the constants into a record, where they stay. */
void shared_net_start_record(const SharedNet *net, LanesRow *record);

/* `slopes` is laid out as a record, and may be NULL if no backward pass follows. */
SIMD_DECLARE(void, shared_net_forward,
             (const SharedNet *net, const LanesRow *weights, LanesRow *record, LanesRow *slopes));
/* The outputs' rows of `record` hold the derivatives to pass back. Uses up `record`. */
SIMD_DECLARE(void, shared_net_backward,
             (const SharedNet *net, const LanesRow *weights, LanesRow *record,
              const LanesRow *slopes, LanesRow *gradient));

#endif
