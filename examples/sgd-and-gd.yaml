# For the same number of gradient evaluations, stochastic descent gets much further than full descent.
solver: descent
replicates: 4
grid:
  gradients: {from: 6e3, to: 6e6, count: 4, scale: log}
  method: [sgd, gd]
  loss: absolute
  data: sample.csv
  target: y
derive:
  T: 'method == "gd" ? gradients / 600 : gradients'   # the file has 600 rows
report:
  - {kind: grid, rows: gradients, cols: method, lines: true}
