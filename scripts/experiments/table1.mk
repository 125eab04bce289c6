# Table 1: sparse codes of SIFT under each regularizer. DATASET: scene15, caltech256 or uiuc-sports.
# Every method has as many candidates. The plain one has no weight to vary, so it gets other seeds.
DATASET ?= scene15
include scripts/experiments/common.mk

ATOMS ?= $(call by_scale,50 100 200 300 400 500,500)
# The small grids raise the training objective about as much as those of tau do.
METHODS := $(PLAIN) $(call cross,$(PLAIN),$(call vary,seed,$(call by_scale,11 12 13 14 15 16 17,11 12 13))) \
	$(call weighted,dcm,$(call by_scale,3e-6 1e-5 2e-5 5e-5 1e-4 2e-4 1e-3 1e-2,1e-5 5e-5 2e-4 1e-3)) \
	$(call weighted,cs,$(call by_scale,1e-7 5e-7 2e-6 1e-5 5e-5 2e-4 1e-3 1e-2,1e-7 5e-7 2e-6 1e-5)) \
	$(call weighted,dpp,$(call by_scale,1e-6 3e-6 1e-5 3e-5 1e-4 3e-4 1e-3 1e-2,1e-5 3e-5 1e-4 3e-4)) \
	$(call weighted,ic,$(call by_scale,0.003 0.01 0.02 0.05 0.1 0.2 1 5,0.01 0.05 0.2 1)) \
	$(call weighted,ma,$(call by_scale,0.003 0.01 0.02 0.05 0.1 0.2 1 5,0.01 0.05 0.2 1)) \
	$(call taus,$(call by_scale,0.95 0.9 0.8 0.7 0.6 0.5 0.4 0.3,0.9 0.7 0.5 0.3))
CANDIDATES := $(call cross,$(call vary,dictionary.atoms,$(ATOMS)),$(METHODS))
TUNE_EACH_REPEAT := yes

include $(HERE)/compare.mk
