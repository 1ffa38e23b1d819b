# Every key of a job, in its place. Only `model` is required; docs/jobs.md has the ranges and defaults.
# This job runs as it stands. Keys that belong to another model or sampler are commented out.
model:
  name: ising # or potts, phi4, spins
  L: 4
  dimensions: 3
  # shape: 64x16 # in place of L and dimensions
  lattice: square # or, in two dimensions, triangular
  boundary: periodic # or open, cylinder
  beta: 0.2 # or critical
  # temperature: 5 # in place of beta
  J: 1 # ising
  field: 0 # ising
  order: [[0, 0, 0]] # ising and spins: the wave vectors of the order parameter, in turns
  # couplings: gaussian # ising; or bimodal, or the path of a file with lines i j J
  # disorder: 1 # random couplings: the number of the instance
  # negative_share: 0.5 # bimodal couplings
  # sign: minus # a file: E = -sum J s s'; or plus
  # first_site: 0 # a file, if it leaves that open; or 1
  # repeated_bonds: add # a file that gives a bond twice; or once
  # states: 3 # potts
  # m2: -4 # phi4
  # kappa: 0.25 # phi4, in place of m2
  # lambda: 5 # phi4
  # values: [-1, 0, 1] # spins: what a site can hold
  # terms: # spins: E = -sum of J times the product of a cluster's sites
  #   along_x: {J: 1, clusters: [[[0, 0, 0], [1, 0, 0]]]}

sampler:
  name: van # or frontier, han, flow; annealing; metropolis, wolff, swendsen-wang, hmc
  depth: 2 # layers of weights
  width: 1 # units in a hidden layer; for van, for each site
  bias: auto # lets the net settle in one ordered phase
  symmetry: [z2] # what q is averaged over; also reflections, rotations and translations
  translation_step: 1 # only translations by its multiples are averaged over
  activation: tanh # van and han; or prelu
  skip: yes # van and han: the inputs also feed the outputs
  neighbours: yes # van and han: drawn neighbours enter each logit exactly
  # inner_width: 8 # frontier: units in each later hidden layer
  # inputs: 20 # frontier for a glass: the drawn sites that each site's net sees
  # layers: 6 # flow: coupling layers
  # coupling: spline # flow; or affine
  # bins: 6 # flow: of a spline
  # spectral: yes # flow: start with the spectral layer
  # trajectory: 1.2 # hmc: the mean length of one
  # clusters: yes # hmc: flip clusters of signs after each

train: # for nets. It ends at the first limit, or with none when more no longer pays.
  steps: 1000
  time: none
  target_ess: none
  batch: 256 # samples in a step
  optimizer: soap # or adam
  learning_rate: 0.003 # the highest of the schedule
  schedule: linear # how the rate falls; or cosine, constant
  warmup_steps: 50 # over which the rate rises
  anneal_steps: 0 # over which beta rises from 0
  tempering: 0 # up to 1: how hard training pushes up what is drawn too rarely
  anchor_every: auto # steps between those that also learn from short chains
  from: none # a run whose weights to start from
  inherit: yes # in a scan, points start from a parent's weights
  # parent: runs/scan/L=4 # a scan sets it
  # grow: yes # frontier and flow: train through smaller lattices first
  # largest_L: 256 # frontier: the side at which growth ends
  # gradient: path # flow; or reparameterization, reinforce

sample:
  count: 20_000
  time: none
  configurations: no # also store every configuration
  # chains: 8 # Markov chains: how many run side by side
  # thermalization: 1000 # Markov chains: sweeps before the first sample
  # every: 1 # Markov chains: sweeps from one sample to the next
  # population: auto # annealing and frontier: configurations that are resampled together
  # sweeps: auto # annealing: from beta = 0 to the end

measure:
  correlator: yes
  mutual_information: [strip] # nets; also square, diagonal, chessboard, or the path of a mask
  inner_samples: none # for each inner sum; none leaves that to the run
  train_steps: 400 # the most that the nets for those sums train

checkpoint:
  every: 5m
wall_time: none # after it the run stops, and the same command continues it
seed: 1
output: runs/every-key
# scan: {model.beta: "0.2:0.24:5", seed: 1..4} # a run for each point of the grid
