# How close each net's bound F_q comes to the free energy, over beta. Under three minutes on two cores.
model: {name: ising, L: 16}
train: {time: 4s}
scan:
  model.beta: [0.1, 0.2, 0.3, 0.35, 0.4, 0.44, 0.48, 0.55, 0.7, 1]
  sampler.name: [van, han, frontier]
