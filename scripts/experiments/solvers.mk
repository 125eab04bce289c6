# The held-out objective that each solver reaches on SIFT descriptors.
DATASET := sift
REPEATS ?= $(call by_scale,1 2 3 4 5,1 2 3)
include scripts/experiments/common.mk

CANDIDATES := $(call cross,$(call vary,diversity.solver,dual admm),$(PLAIN) $(call taus,0.7 0.5 0.3))

include $(HERE)/scan.mk
