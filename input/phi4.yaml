# phi^4 where the correlation length is about L / 4. Half a minute on two cores.
# Try --set sampler.name=flow, or hmc, with another --set output.
model: {name: phi4, L: 32, m2: -4, lambda: 4.572}
train: {time: 20s}
sample: {time: 5s}
