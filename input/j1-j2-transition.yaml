# The transition to stripes, for three strengths of the diagonal bonds. With weak ones it is weakly of
# first order, and with strong ones it is continuous.
model:
  name: spins
  L: 16
  terms:
    nearest: {J: 1, clusters: [[[0, 0], [1, 0]], [[0, 0], [0, 1]]]}
    diagonal: {clusters: [[[0, 0], [1, 1]], [[0, 0], [1, -1]]]}
  order: [[0.5, 0], [0, 0.5]]
train: {time: 20s, inherit: no}
scan:
  - {model.terms.diagonal.J: -0.55, model.temperature: 0.772}
  - {model.terms.diagonal.J: -0.7, model.temperature: 1.3}
  - {model.terms.diagonal.J: -1, model.temperature: 2.13}
