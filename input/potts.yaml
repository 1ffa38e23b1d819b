# The 12-state Potts model at its first-order transition, where the energy has two peaks.
# To compare the histograms and errors of four samplers, in about ten minutes on two cores:
#   for s in frontier han wolff swendsen-wang; do
#     lanes run input/potts.yaml --set sampler.name=$s --set output=runs/potts/$s
#   done
#   analyze --histogram runs/potts/*
model: {name: potts, states: 12, L: 32, beta: critical}
train: {time: 3m}
sample: {time: 1m}
