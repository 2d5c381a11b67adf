# A spectrum with a logarithm, for which no power is the rate.
solver: exact
grid:
  spectrum: 1 / (i * log(i + 1)^2)
  r: 0
  d: 1e15
  n: {from: 1e4, to: 1e14, count: 6, scale: log}
derive:
  gamma: 0.05 / sqrt(n)
report: {kind: rates, local: true}
