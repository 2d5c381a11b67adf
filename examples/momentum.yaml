# Constant momentum changes the constant of the rate, and keeps its exponent.
solver: exact
grid:
  momentum: [0, 0.5, 0.9]
  n: [1e9, 1e12, 1e15, 1e18]
  r: 0.5
  nu: 0.5
  schedule: single
  d: 1e9
