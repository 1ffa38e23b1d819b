# The critical point of the cubic Ising model from Binder crossings, by Wolff's algorithm. It lies at
# beta = 0.2216546 (arXiv:1806.03558). A few minutes on two cores:
#   lanes run input/cubic.yaml && analyze runs/cubic
model: {name: ising, dimensions: 3}
sampler: {name: wolff}
sample: {time: 20s, thermalization: 200}
scan:
  model.L: [12, 24, 48]
  model.beta: [0.2212, 0.2217, 0.2222]
