# One instance of the two-dimensional spin glass. Half a minute on two cores.
model: {name: ising, L: 16, beta: 1.5, couplings: gaussian, disorder: 1}
train: {time: 20s}
