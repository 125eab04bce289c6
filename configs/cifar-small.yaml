# WRN-16-2 for ten epochs: minutes on two cores for one batch of CIFAR-10.
cnn:
  depth: 16
  width: 2
train:
  epochs: 10
  batch: 128
  optimizer: nesterov
  lr: 0.1
  weight_decay: 0.0005
  schedule: cosine
  validation: 0
