# Wolff's cluster algorithm. To compare its errors with a net's:
#   lanes run input/ising.yaml && lanes run input/wolff.yaml && analyze runs/ising runs/wolff
model: {name: ising, L: 32, beta: critical}
sampler: {name: wolff}
sample: {time: 10s}
