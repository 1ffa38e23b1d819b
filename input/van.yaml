# The variational autoregressive network. One minute on two cores.
model: {name: ising, L: 16, beta: 0.44}
sampler: {name: van}
train: {time: 1m}
sample: {count: 1_000_000}
