# The rate over 24 pairs of r and nu, with no sampling noise and n up to 1e18.
solver: exact
grid:
  r: [0, 0.25, 0.5, 1, 1.5, 2]
  nu: [0.25, 0.5, 0.75, 1]
  decade: [-3, -2, -1, 0]
  schedule: minibatch
  d: 1e9
derive:
  # The schedule takes n^(1/(2r+1+nu)) steps, so this ends at a million steps or at n = 1e18.
  n: round(10 ^ (min(18, 6 * (2*r + 1 + nu)) + decade))
report: {kind: rates, along: decade}
