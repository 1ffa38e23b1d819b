# phi^4 where the correlation length is about L / 4, by three samplers. A minute on two cores.
model: {name: phi4, L: 16, m2: -4, lambda: 4.99}
train: {time: 20s}
sample: {time: 5s}
scan:
  sampler.name: [frontier, flow, hmc]
