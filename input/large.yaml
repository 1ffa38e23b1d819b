# The free energy of a quarter of a million spins. The net is trained on a smaller lattice, and its
# populations are resampled between rows.
model: {name: ising, L: 512, beta: critical}
train: {time: 1m, largest_L: 128}
sample: {count: 5000}
