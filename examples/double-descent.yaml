# Double descent: without a penalty, the risk peaks where there are as many random features as samples.
solver: equivalent
grid:
  method: ridge
  r: 0
  nu: 0.8
  d: 1e6
  noise: 0.3
  lambda: [1e-12, 1e-4, 3e-3]
  n: 2000
  sketch: [50, 100, 200, 400, 800, 1200, 1600, 1800, 1900, 2100, 2200, 2500, 3200, 5000, 10000, 30000]
report: {kind: means}
