# Planted atoms under each regularizer. A regularizer has four candidates, and so
# has the plain method, in seeds. `learner@ours` runs once.
DATASET := planted
REPEATS ?= $(shell seq $(call by_scale,30,5))
include scripts/experiments/common.mk

METHODS := learner@ours $(PLAIN) $(call cross,$(PLAIN),$(call vary,seed,101 102 103)) \
	$(call weighted,dcm,1e-4 3e-4 1e-3 3e-3) $(call weighted,cs,1e-5 3e-5 1e-4 3e-4) \
	$(call weighted,dpp,1e-4 3e-4 1e-3 3e-3) $(call weighted,ic,0.03 0.1 0.3 1) \
	$(call weighted,ma,0.03 0.1 0.3 1) $(call taus,0.7 0.6 0.5 0.4)
CANDIDATES := $(call cross,$(call vary,coding.method,omp lasso),$(METHODS))
TUNE_EACH_REPEAT := yes

include $(HERE)/compare.mk
