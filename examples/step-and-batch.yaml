# One pass: the risk is level along gamma/b up to a critical step, which caps the batch that each averaging bears.
solver: exact
grid:
  averaging: [uniform, tail]
  gamma_over_b: [0.0005, 0.001, 0.002, 0.004, 0.008, 0.016]
  b: [1, 4, 16, 64, 256, 512, 1024, 4096]
  r: 0.5
  nu: 0.5
  n: 16384
derive:
  gamma: gamma_over_b * b
  tail: 'averaging == "uniform" ? 1 : 0.5'
report:
  - {kind: grid, rows: gamma_over_b, cols: b}
  - {kind: best, over: gamma_over_b}
