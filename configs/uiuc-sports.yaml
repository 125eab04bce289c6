# The paper's sparse-coding experiment (section 5.1) on UIUC-Sports. The paper gives no split or image
# size, so these are our choice. We have not run it on the real images.
split:
  train_per_class: 70
  test_per_class: 60
image:
  max_side: 400
dictionary:
  atoms: 500
svm:
  c: [1, 10, 100]
