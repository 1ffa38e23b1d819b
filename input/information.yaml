# Mutual information at the critical point, to half a percent. Twenty seconds on two cores.
model: {name: ising, L: 32, beta: critical}
train: {time: 10s}
measure:
  mutual_information: [strip, square, diagonal, chessboard]
