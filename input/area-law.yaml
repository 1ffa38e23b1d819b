# The area law of mutual information in the Ising model. About three minutes on two cores.
# `analyze runs/area-law` fits I = alpha x (bonds cut) + r for each partition and beta.
model: {name: ising}
train: {steps: 1500}
measure:
  mutual_information: [strip, square, diagonal, chessboard]
scan:
  model.beta: [0.2, 0.3, 0.35, critical, 0.55, 0.7]
  model.L: [8, 12, 16, 24, 32]
