# Seeds are added in rounds, where they are needed, until each slope is known to within 0.02.
precision: 0.02
max_replicates: 1000
grid:
  r: [0, 0.25]
  nu: [0.5, 0.75]
  n: {from: 1e3, to: 1e5, count: 5, scale: log}
  schedule: minibatch
  d: 256
