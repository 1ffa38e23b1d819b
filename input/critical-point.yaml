# The Ising critical point from Binder crossings. Five minutes on two cores.
model: {name: ising}
train: {time: 10s}
sample: {time: 20s}
scan:
  model.L: [16, 32, 64]
  model.beta: [0.43, 0.436, 0.442]
