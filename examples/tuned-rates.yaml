# The best step size is searched at each n, so the rate owes nothing to a schedule.
solver: exact
grid:
  r: 0.5
  nu: 0.5
  d: 1e6
  n: [1e8, 1e9, 1e10, 1e11, 1e12]
search:
  over:
    gamma: {from: 1e-9, to: 1, scale: log}
  trials: 25
report: [best, rates]
