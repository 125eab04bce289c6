# scripts/demo: sparse codes of small patches of Fashion-MNIST, pooled and classified.
patches:
  size: 7
  step: 3
input:
  normalize: l2
dictionary:
  atoms: 128
  steps: 300
coding:
  lambda: 0.15
pool:
  levels: [1, 2, 4]
svm:
  c: 3
