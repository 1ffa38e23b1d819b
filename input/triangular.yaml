# The antiferromagnet on the triangular lattice. No triangle can satisfy all three of its bonds, so
# an entropy of 0.323 a site is left at T = 0. Annealing gives the curves from beta = 0 on.
model:
  name: ising
  lattice: triangular
  L: 24
  J: -1
  beta: 4
  order: [[1/3, 1/3]] # three sublattices, so L is a multiple of 3
sampler: {name: annealing}
sample: {count: 20000}
