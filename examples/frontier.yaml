# The compute-optimal frontier: how a budget of model_size × n is best split.
solver: exact
grid:
  r: 0
  nu: 0.5
  d: 1e12
  budget: {from: 1e8, to: 1e14, count: 7, scale: log}
  model_size: {from: 16, to: 16384, step: 2, scale: log}
  schedule: minibatch
derive:
  n: ceil(budget / model_size)
report: {kind: frontier, budget: model_size * n, over: model_size}
