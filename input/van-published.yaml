# A net and a training in the style of Wu, Wang and Zhang (arXiv:1809.10606), to vary in a methods
# paper.
model: {name: ising, L: 16, beta: 0.44}
sampler:
  name: van
  depth: 3
  width: 4
  activation: prelu
  bias: yes
  skip: no
  neighbours: no
  symmetry: [z2]
train:
  steps: 10_000
  batch: 1000
  optimizer: adam
  learning_rate: 0.001
  schedule: constant
  anneal_steps: 1000
