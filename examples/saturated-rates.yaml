# The slopes at which uniform averaging saturates, beside those of tail averaging.
solver: exact
grid:
  r: [1, 1.5, 2]
  averaging: [uniform, tail]
  n: [1e15, 1e16, 1e17, 1e18]
  nu: 0.5
  schedule: minibatch
  d: 1e9
derive:
  tail: 'averaging == "uniform" ? 1 : 0.5'
