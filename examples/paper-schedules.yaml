# The paper's own algorithm, which draws its n samples again and again, with each of its schedules.
solver: equivalent
grid:
  r: [0, 0.5]
  nu: 0.5
  d: 1e15
  schedule: [single, minibatch, multipass]
  n: {from: 1e9, to: 1e15, count: 7, scale: log}
