# The Blume-Capel model, E = -sum s s' + Delta sum s^2 with s = -1, 0 or 1. As Delta rises, empty
# sites take over from the ferromagnet. The middle point is tricritical.
# The mean of the term `crystal` is the share of filled sites.
model:
  name: spins
  L: 16
  temperature: 0.608
  values: [-1, 0, 1]
  terms:
    exchange: {J: 1, clusters: [[[0, 0], [1, 0]], [[0, 0], [0, 1]]]}
    crystal: {clusters: [[[0, 0], [0, 0]]]} # an offset that repeats gives s^2
train: {time: 8s}
scan:
  model.terms.crystal.J: [-1.96, -1.966, -1.972] # -Delta
