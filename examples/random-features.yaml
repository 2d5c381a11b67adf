# The three phases of random features, for the last iterate with no noise.
solver: equivalent
grid:
  r: [-0.15, 0.1, 0.45]
  nu: 0.5
  d: 1e15
  noise: 0
  budget: {from: 1e12, to: 1e16, count: 5, scale: log}
  sketch: {from: 1024, to: 1073741824, step: 2, scale: log}
  sampling: fresh
  L: 1
derive:
  n: ceil(budget / sketch)
report: {kind: frontier, budget: sketch * n, over: sketch}
