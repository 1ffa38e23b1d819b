# The 12-state Potts model at its first-order transition, where the energy has two peaks, by four
# samplers. About twenty minutes on two cores. Then: analyze --histogram --force runs/potts
model: {name: potts, states: 12, L: 32, beta: critical}
train: {time: 3m}
sample: {time: 4m} # what swendsen-wang needs for a sound error; wolff needs far more
scan:
  sampler.name: [frontier, han, wolff, swendsen-wang]
