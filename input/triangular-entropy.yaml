# The entropy of the triangular antiferromagnet by a net. It falls from ln 2 towards 0.323, and not to 0.
model: {name: ising, lattice: triangular, L: 12, J: -1, order: [[1/3, 1/3]]}
train: {time: 4s}
sample: {count: 20000}
scan:
  model.beta: [0.25, 0.5, 0.75, 1, 1.25, 1.5, 2]
