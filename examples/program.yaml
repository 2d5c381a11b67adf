# Your own program in a sweep: a Python script gets a rate table like a built-in solver's.
solver: command
command: [python3, train.py]
replicates: 12
grid:
  r: [0, 0.25]
  nu: 0.5
  n: [200, 800, 3200, 12800]
