# The paper's WRN-28-10 on CIFAR-10 (section 5.2). It takes days or weeks on a small CPU, and we have
# not run it to the end.
cnn:
  depth: 28
  width: 10
  dropout: 0.3
  pad: 4
  flip: true
train:
  epochs: 200
  batch: 128
  optimizer: nesterov
  lr: 0.1
  momentum: 0.9
  weight_decay: 0.0005
  schedule: step
  milestones: [60, 120, 160]
  gamma: 0.2
  validation: 0
