# The hierarchical autoregressive network. One minute on two cores.
# To go on to a larger lattice from these weights:
#   lanes run input/han.yaml --set model.L=64 --set train.from=runs/han --set output=runs/han-64
model: {name: ising, L: 32, beta: 0.44}
sampler: {name: han}
train: {time: 1m}
sample: {count: 1_000_000}
