#include "app/bench_cases.h"

#define ISING(L) "model: {name: ising, beta: 0.44, L: " #L "}\n"
#define CRITICAL(L) "model: {name: ising, beta: critical, L: " #L "}\n"
#define POTTS(L) "model: {name: potts, states: 12, beta: critical, L: " #L "}\n"
#define PHI4(L, lambda) "model: {name: phi4, m2: -4, lambda: " #lambda ", L: " #L "}\n"
#define CUBIC(L) "model: {name: ising, dimensions: 3, beta: critical, L: " #L "}\n"
#define STRIPES(L)                                                                                 \
  "model: {name: spins, temperature: 2.082, order: [[0.5, 0], [0, 0.5]], terms: {"                 \
  "nearest: {clusters: [[[0, 0], [1, 0]], [[0, 0], [0, 1]]]}, "                                    \
  "diagonal: {J: -1, clusters: [[[0, 0], [1, 1]], [[0, 0], [1, -1]]]}}, L: " #L "}\n"
#define BY(name) "sampler: {name: " name "}\n"
#define TIMES(train, sample) "train: {time: " train "}\nsample: {time: " sample "}\n"
/* The net, optimiser and batch of the authors' PyTorch codes */
#define AS_PUBLISHED(name, symmetry)                                                               \
  BY(name ", depth: 2, width: 1, activation: prelu, bias: yes, skip: no, neighbours: no, "         \
          "symmetry: " symmetry)                                                                   \
  "train: {optimizer: adam, batch: 1024, learning_rate: 1e-3}"
/* Those of NeuMC */
#define FLOW_AS_PUBLISHED(batch)                                                                   \
  BY("flow, layers: 16, depth: 4, width: 16, coupling: affine, spectral: no")                      \
  "train: {optimizer: adam, gradient: reparameterization, batch: " #batch "}"
#define WIDE BY("frontier, width: 32, inner_width: 16")

const BenchCase bench_speed_cases[] = {
    {"van-32-published", ISING(32) AS_PUBLISHED("van", "z2")},
    {"han-32-published", ISING(32) AS_PUBLISHED("han", "none")},
    {"han-64-published", ISING(64) AS_PUBLISHED("han", "none")},
    {"van-16", ISING(16) BY("van")},
    {"van-32", ISING(32) BY("van")},
    {"han-32", ISING(32) BY("han")},
    {"han-128", ISING(128) BY("han")},
    {"frontier-32", CRITICAL(32)},
    {"frontier-128", CRITICAL(128)},
    {"frontier-32-wide", CRITICAL(32) WIDE},
    {"frontier-128-wide", CRITICAL(128) WIDE},
    {"frontier-1024-wide", CRITICAL(1024) WIDE},
    {"cubic-16", CUBIC(16)},
    {"cubic-64", CUBIC(64)},
    {"j1-j2-64", STRIPES(64)},
    {"potts-frontier-32", POTTS(32)},
    {"potts-han-32", POTTS(32) BY("han") "train: {batch: 1024}"},
    {"flow-16-published", PHI4(16, 4.99) FLOW_AS_PUBLISHED(1024)},
    {"flow-32-published", PHI4(32, 4.572) FLOW_AS_PUBLISHED(256)},
    {"flow-16", PHI4(16, 4.99) BY("flow")},
    {"phi4-frontier-64", PHI4(64, 4.398)},
    {"hmc-64", PHI4(64, 4.398) BY("hmc")},
    {"wolff-128", CRITICAL(128) BY("wolff")},
    {"swendsen-wang-128", CRITICAL(128) BY("swendsen-wang")},
    {"metropolis-64", CRITICAL(64) BY("metropolis") "sample: {thermalization: 128, every: 16}"},
    {"annealing-32", CRITICAL(32) BY("annealing") "sample: {population: 256, sweeps: 64}"},
    {0},
};

const BenchCase bench_trained_cases[] = {
    {"van-16", ISING(16) BY("van") TIMES("1m", "5s")},
    {"van-32", ISING(32) BY("van") TIMES("3m", "20s")},
    {"han-32", ISING(32) BY("han") TIMES("1m", "5s")},
    {"han-128", ISING(128) BY("han") TIMES("3m", "15s")},
    {"frontier-32", CRITICAL(32) TIMES("1m", "10s")},
    {"frontier-64", CRITICAL(64) TIMES("90s", "10s")},
    {"frontier-128", CRITICAL(128) TIMES("4m", "20s")},
    {"frontier-256", CRITICAL(256) TIMES("9m", "20s")},
    {"wolff-128", CRITICAL(128) BY("wolff") "sample: {time: 20s}"},
    {"cubic-16", CUBIC(16) TIMES("5m", "5s")},
    {"cubic-wolff-16", CUBIC(16) BY("wolff") "sample: {time: 5s}"},
    {"j1-j2-32", STRIPES(32) TIMES("150s", "5s")},
    {"potts-frontier-32", POTTS(32) TIMES("3m", "10s")},
    {"potts-frontier-64", POTTS(64) TIMES("10m", "20s")},
    {"potts-han-32", POTTS(32) BY("han") TIMES("2m", "15s")},
    {"flow-8", PHI4(8, 6.008) BY("flow") TIMES("10s", "2s")},
    {"flow-16", PHI4(16, 4.99) BY("flow") TIMES("1m", "5s")},
    {"phi4-frontier-32", PHI4(32, 4.572) TIMES("30s", "5s")},
    {"phi4-frontier-64", PHI4(64, 4.398) TIMES("1m", "10s")},
    {"phi4-frontier-128", PHI4(128, 4.32) TIMES("210s", "10s")},
    {"hmc-64", PHI4(64, 4.398) BY("hmc") "sample: {time: 15s}"},
    {"plain-hmc-64", PHI4(64, 4.398) BY("hmc, clusters: no, trajectory: 4") "sample: {time: 15s}"},
    {"potts-wolff-32", POTTS(32) BY("wolff") "sample: {time: 1m}"},
    {"potts-swendsen-wang-32", POTTS(32) BY("swendsen-wang") "sample: {time: 1m}"},
    {"metropolis-32", CRITICAL(32) BY("metropolis") "sample: {time: 15s}"},
    {"annealing-32", CRITICAL(32) BY("annealing") "sample: {time: 15s}"},
    {0},
};
