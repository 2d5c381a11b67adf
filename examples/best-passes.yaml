# On a hard problem, the best number of passes grows with n.
solver: equivalent
grid:
  r: -0.35
  nu: 0.25
  d: 1e15
  n: {from: 1e4, to: 1e8, count: 5, scale: log}
  passes: {from: 16, to: 1073741824, step: 4, scale: log}
report: {kind: rates, best_over: passes, winner: passes, theory: 1 / (2*r + 1 + nu) - 1}
