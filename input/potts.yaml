# The 12-state Potts model at its first-order transition, where the energy has two peaks.
# To compare the histograms and errors of four samplers, in about twenty minutes on two cores:
#   for s in frontier han wolff swendsen-wang; do
#     lanes run input/potts.yaml --set sampler.name=$s --set output=runs/potts/$s
#   done
#   analyze --histogram --force runs/potts/*
model: {name: potts, states: 12, L: 32, beta: critical}
train: {time: 3m}
sample: {time: 4m} # what swendsen-wang needs for a sound error; wolff needs far more
