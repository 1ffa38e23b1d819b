# VAN against HAN over the lattice's size: the error of F_q, and the cost of a sample.
# Under three minutes on two cores. Most of van's estimates at the larger sizes are unreliable; F_q is not.
model: {name: ising, beta: 0.44}
train: {time: 10s, inherit: no}
sample: {time: 2s}
scan:
  sampler.name: [van, han]
  model.L: [4, 8, 16, 32, 64]
