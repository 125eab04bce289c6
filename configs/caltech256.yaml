# The paper's sparse-coding experiment (section 5.1) on Caltech-256. The paper gives no split or image
# size, so these are our choice. We have not run it on the real images.
split:
  train_per_class: 60
image:
  max_side: 300
  skip_bad: true # in case one is narrower than a patch
dictionary:
  atoms: 500
svm:
  c: [1, 10, 100]
