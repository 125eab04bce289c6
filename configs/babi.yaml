# A small reader, for bAbI or for a first try on other questions.
qa:
  hidden: 32
  embedding_size: 24
  char_filters: 16
  dropout: 0.1
train:
  epochs: 10
  batch: 32
  optimizer: adam
  lr: 0.004
  weight_decay: 0
  clip: 5
