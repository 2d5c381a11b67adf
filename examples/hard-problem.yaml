# On a hard problem, many passes over the data beat one.
grid:
  passes_made: [one, many]
  n: [200, 430, 930, 2000]
  r: -0.35
  nu: 0.25
  d: 512
derive:
  T: 'passes_made == "one" ? n : ceil(n ^ (1 / (2*r + 1 + nu)))'
replicates: 32
