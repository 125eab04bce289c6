# Does the constraint help an MLP that has few training samples? Each repeat draws its own.
DATASET := fashion
REPEATS ?= 1 2 3 4 5 6 7 8 9 10
include scripts/experiments/common.mk

CANDIDATES := $(call cross,$(call vary,split.train_per_class,$(call by_scale,10 20 50 200 1000,10 50 200)),\
	$(PLAIN) $(call taus,$(call by_scale,0.3 0.2 0.1 0.05 0.02,0.2 0.1 0.05 0.02)))

include $(HERE)/scan.mk
