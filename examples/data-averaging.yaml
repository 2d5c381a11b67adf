# Tail against uniform averaging on a data file, on its columns and in a kernel space.
replicates: 16
grid:
  features: [0, 128]
  passes: [1, 4, 16, 64, 256]
  averaging: [uniform, tail]
  data: sample.csv
  target: y
derive:
  tail: 'averaging == "uniform" ? 1 : 0.5'
report: {kind: grid, rows: passes, cols: averaging, lines: true}
