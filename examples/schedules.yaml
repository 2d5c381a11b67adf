# Three schedules reach the same rate, and spend very different steps and passes on it.
replicates: 48
grid:
  r: 0.25
  nu: 0.5
  n: {from: 1e3, to: 1e5, count: 5, scale: log}
  schedule: [single, minibatch, multipass]
  d: 64
report:
  - {kind: rates}
  - {kind: grid, metric: T, rows: n, cols: schedule, lines: true}
  - {kind: grid, metric: passes, rows: n, cols: schedule, lines: true}
