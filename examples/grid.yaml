# A full grid over r, nu, n, b, L and gamma, with the best b, L and gamma at each n.
replicates: 32
grid:
  r: [0, 0.5]
  nu: [0.5, 0.75]
  n: [1024, 4096, 16384, 65536]
  b: [1, 16, 256]
  fraction: [0.25, 0.5, 1]   # of the steps, to average over
  gamma: {from: 0.0005, to: 0.5, count: 7, scale: log}
  d: 128
derive:
  L: ceil(fraction * n / b)
report:
  - {kind: rates, best_over: [b, L, gamma]}
  - {kind: best, over: [b, L, gamma]}
