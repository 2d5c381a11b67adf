# Regret against RG√T: tight for random linear losses, and loose on data.
solver: descent
replicates: 400
grid:
  method: ogd
  loss: [linear, absolute]
  T: [75, 150, 300, 600]
  data: sample.csv
  target: y
report:
  - {kind: bounds}
  - {kind: rates}
