# Phone recognition on CMU ARCTIC, which stands in for TIMIT. The network and the decoder were chosen
# on utterances 161 to 180, after training on 1 to 160.
input:
  context: 10
mlp:
  hidden: [1024, 1024, 1024, 1024]
  dropout: 0.2
train:
  epochs: 12
  batch: 256
  validation: 0
decode:
  min_frames: 3
  bigram_weight: 4
  prior_weight: 0.3
  insertion_penalty: -2
