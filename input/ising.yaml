# The critical Ising model, in under a minute on two cores. docs/jobs.md lists every key.
model:
  name: ising
  L: 32
  beta: critical
train:
  time: 15s
sample:
  count: 500_000
