# With s = 1/2, the width n^(-1/2) balances bias and variance. The other two do not.
solver: smoother
replicates: 400
grid:
  s: 0.5
  shrink: [0.25, 0.5, 0.75]
  n: [1e2, 1e3, 1e4, 1e5]
derive:
  width: n^-shrink
