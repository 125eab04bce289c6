# A small network for a few hundred or thousand Fashion-MNIST images, which it fits completely.
mlp:
  hidden: [256, 256]
train:
  epochs: 30
  batch: 50
  optimizer: adam
