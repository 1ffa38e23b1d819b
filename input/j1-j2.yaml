# Ferromagnetic nearest and antiferromagnetic diagonal bonds, close to where stripes set in.
# To see what a slightly different diagonal coupling would give:
#   lanes run input/j1-j2.yaml && analyze --coupling diagonal=-1.02:-0.98:5 runs/j1-j2
model:
  name: spins
  L: 16
  temperature: 2.082
  values: [-1, 1]
  terms: # E = -sum of J times the product of the spins, over each cluster at each site
    nearest: {J: 1, clusters: [[[0, 0], [1, 0]], [[0, 0], [0, 1]]]}
    diagonal: {J: -1, clusters: [[[0, 0], [1, 1]], [[0, 0], [1, -1]]]}
  order: [[0.5, 0], [0, 0.5]] # stripes along either axis
train: {time: 20s}
