# Learning the 128 atoms that scripts/experiments/synthetic/problems.py plants in five-sparse samples.
dictionary:
  atoms: 128
  repair: false
coding:
  k: 5
  lambda: 0.1
train:
  validation: 0
