# Annealing the step rescues the last iterate.
solver: exact
grid:
  anneal: [none, halving, linear, cosine, wsd]
  n: [1e9, 1e12, 1e15, 1e18]
  r: 0.5
  nu: 0.5
  schedule: minibatch
  L: 1
  d: 1e9
