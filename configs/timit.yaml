# The paper's TIMIT network (section 5.2): 4 x 1024 sigmoid units on 21 frames, trained by Kaldi's
# recipe. Give it Kaldi's features and alignments, or ac-fbank's frames, and the development set as
# --validation. We have no TIMIT licence, so it has been run on other speech only.
fbank:
  key_folders: 1
input:
  context: 10
mlp:
  hidden: [1024, 1024, 1024, 1024]
  activation: sigmoid
diversity:
  tau: 0.75 # the paper's choice; the report says whether it binds
  solver: admm
train:
  epochs: 20
  batch: 256
  optimizer: sgd
  momentum: 0
  weight_decay: 0
  lr: 2.048 # Kaldi's 0.008 multiplies the sum over 256 frames, and ours the mean
  schedule: halving
decode:
  map: configs/timit-39.map
