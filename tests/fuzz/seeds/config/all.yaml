x-base: &b {atoms: 8}
seed: 010
dictionary:
  <<: *b
  init: "a b"
diversity: {tau: 1e-1, layer_tau: {"a*": 0.5}}
sweep:
  tau: auto
  grid: {mlp.hidden: [[1, 2], 3]}
svm.c: [1, 10]
sift: {root: no}
