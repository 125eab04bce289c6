# The search behind configs/scene15-best.yaml. It cross-validates on the training images of the first
# split, and scores no test image.
DATASET := scene15
include scripts/experiments/common.mk

root := sift.root@true
sizes := $(root)+sift.patch@8,16,28,48
mirror := $(sizes)+sift.mirror@true
pooling := $(mirror)+pool.method@both+pool.balance@true
# More atoms on a coarser grid, so that each takes about the same time.
larger := $(pooling)+dictionary.atoms@1024+sift.step@12
largest := $(pooling)+dictionary.atoms@2048+sift.step@16
maxima := $(mirror)+pool.method@max+pool.balance@true+dictionary.atoms@2048+sift.step@16

CANDIDATES := sift.root@false $(root) $(sizes) $(mirror) $(pooling) $(larger) $(largest) \
	$(maxima) $(largest)+$(call taus,0.8)

all: collect
collect: $(call files,train,$(call cross,$(CANDIDATES),repeat@1))
	$(collect)
