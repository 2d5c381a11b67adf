# Twelve simulated slopes of the excess risk, against the rate n^(-(2r+1)/(2r+1+nu)).
solver: sgd
replicates: 32
grid:
  r: [0, 0.25, 0.5]
  nu: [0.5, 0.75]
  schedule: [single, minibatch]
  n: {from: 1e3, to: 316228, count: 6, scale: log}
  d: 256
