# Our most accurate Scene-15 pipeline, chosen by cross-validation on the training images of one split
# (scripts/experiments/best-search.mk). Give it to every tool with -c.
split:
  train_per_class: 100
sift:
  root: true
  patch: [8, 16, 28, 48]
  step: 16
  mirror: true
dictionary:
  atoms: 2048
diversity:
  tau: 0.8 # it won by far less than the noise; docs/results.md compares it with 1
coding:
  lambda: 0.15
pool:
  levels: [1, 2, 4]
  method: both
  balance: true
svm:
  c: [1, 10, 100]
