# For the same number of gradient evaluations, stochastic descent gets much further than full descent.
solver: descent
replicates: 4
grid:
  gradients: {from: 6e3, to: 6e6, count: 4, scale: log}
  method: [sgd, gd]
  loss: absolute
  gradient_bound: mean   # full descent needs a bound on the mean gradient only, which allows a longer step
  data: sample.csv
  target: y
derive:
  T: 'method == "gd" ? gradients / 600 : gradients'   # the file has 600 rows
report:
  - {kind: grid, rows: gradients, cols: method, lines: true}
