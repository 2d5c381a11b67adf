# Simulation beside the exact expectation, on one grid.
solver: [sgd, exact]
replicates: 256
grid:
  r: [0, 0.25]
  n: [100, 1000, 10000, 100000]
  nu: 0.5
  schedule: minibatch
  sampling: fresh
  d: 128
report:
  - {kind: grid, rows: n, cols: solver, lines: true}
  - {kind: rates}
