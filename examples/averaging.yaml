# Why to average: learning curves of the last iterate, the uniform mean and the tail mean.
replicates: 32
grid:
  gamma: [0.003, 0.1]
  averaging: [last, uniform, tail]
  r: 1
  nu: 0.5
  n: 1e5
  d: 256
  sampling: fresh
  checkpoints: 16
derive:
  L: 'averaging == "last" ? 1 : (averaging == "uniform" ? n : n / 2)'
report: {kind: curves}
