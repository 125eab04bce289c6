# The paper's sparse-coding experiment (section 5.1) on Scene-15. Give it to every tool with -c.
split:
  train_per_class: 100
sift:
  step: 8
  patch: 16
dictionary:
  atoms: 512
coding:
  lambda: 0.15
pool:
  levels: [1, 2, 4]
svm:
  c: [1, 10, 100]
