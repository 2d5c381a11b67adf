# The compute-optimal frontier: how a budget of model_size × n is best split.
solver: exact
grid:
  r: 0
  nu: 0.5
  d: 1e6
  n: {from: 1e3, to: 1e6, count: 7, scale: log}
  model_size: {from: 8, to: 512, step: 2, scale: log}
  schedule: minibatch
report: {kind: law, x: [model_size, n]}
