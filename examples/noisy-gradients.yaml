# The bound RG/√T survives noisy and coarsely quantised gradients, once G covers them.
solver: descent
replicates: 16
grid:
  gradient_noise: [0, 5]
  quantize: [0, 1]
  T: [100, 1000, 10000, 100000]
  loss: absolute
  data: sample.csv
  target: y
report: {kind: bounds}
