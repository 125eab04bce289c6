# The paper's BiDAF on CNN or DailyMail (section 5.2). We have not run it to the end. For GloVe's
# vectors, add -s qa.embeddings=glove.6B.100d.txt.
qa:
  hidden: 100
  char_filters: 100
  dropout: 0.2
train:
  epochs: 8
  batch: 48
  optimizer: adadelta
  lr: 0.5
  momentum: 0.95
  weight_decay: 0
  schedule: constant
