# The free energy and the entropy of the cubic Ising model through its transition at beta = 0.2217.
# Each point starts from the net of a neighbouring one.
model: {name: ising, dimensions: 3, L: 8}
train: {steps: 600}
sample: {count: 20000}
scan:
  model.beta: "0.18:0.26:9"
