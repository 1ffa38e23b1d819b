# One instance of the two-dimensional spin glass, far into the cold. Half a minute on two cores.
model: {name: ising, L: 16, beta: 3, couplings: gaussian, disorder: 1}
train: {time: 20s}
