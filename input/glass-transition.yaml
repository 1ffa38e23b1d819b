# The transition of the three-dimensional spin glass, from averages over 250 instances of each size.
# Run it with one rank on each core.
model: {name: ising, dimensions: 3, couplings: bimodal}
sampler: {name: annealing}
sample: {count: 5120, population: 128}
scan:
  model.L: [4, 6, 8]
  model.beta: [0.7, 0.85, 1]
  model.disorder: 1..250
