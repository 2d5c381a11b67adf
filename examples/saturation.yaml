# Saturation: a smoother target helps the tail mean, but past r = 1 it hurts the uniform mean.
solver: exact
grid:
  r: {from: 0, to: 3, step: 0.25}
  averaging: [uniform, tail]
  nu: 0.5
  n: 1e4
  d: 1000
derive:
  tail: 'averaging == "uniform" ? 1 : 0.5'
  gamma: 4 * n ^ (-(2*r + nu) / (2*r + 1 + nu))
report: {kind: grid, rows: r, cols: averaging, lines: true}
