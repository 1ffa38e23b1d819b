# The 12-state Potts model at its first-order transition, where the energy has two peaks, by four
# samplers. Four minutes on two cores. The cluster algorithms need ten times that for a sound error.
model: {name: potts, states: 12, L: 32, beta: critical}
train: {time: 1m}
sample: {time: 30s}
scan:
  sampler.name: [frontier, han, wolff, swendsen-wang]
