# Ridge regression saturates, and gradient descent that is stopped early does not.
solver: [ridge, sgd]
grid:
  r: 2
  nu: 0.5
  n: [1e3, 1e4, 1e5, 1e6]
  d: 32
  schedule: multipass   # these three make sgd full gradient descent; ridge takes none of them
  c: 1.5
  L: 1
replicates: 8
