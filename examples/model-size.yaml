# Risk against model size, for three budgets of model size times steps.
solver: exact
grid:
  budget: [1e4, 1e5, 1e6]
  model_size: {from: 2, to: 128, step: 2, scale: log}
  r: 0
  nu: 0.5
  noise: 0
  gamma: 0.1
  d: 2e5
derive:
  n: round(budget / params.model_size)
report: {kind: grid, rows: model_size, cols: budget, lines: true}
