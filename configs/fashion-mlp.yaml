# A 4 x 1024 ReLU network for Fashion-MNIST. It reads the IDX files as published.
mlp:
  hidden: [1024, 1024, 1024, 1024]
train:
  epochs: 10
  batch: 256
  optimizer: sgd
  lr: 0.05
  momentum: 0.9
  weight_decay: 0.0001
  schedule: cosine
  validation: 0
