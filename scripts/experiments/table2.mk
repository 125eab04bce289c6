# Table 2: phone recognition under each regularizer. DATASET: timit or arctic.
DATASET ?= $(call by_scale,timit,arctic)
include scripts/experiments/common.mk

CANDIDATES := $(PLAIN) $(call rival,cs,1e-4 1e-3 1e-2) $(call rival,ic,1 1e1 1e2) \
	$(call rival,ma,1 1e1 1e2) $(call rival,dc,1e-5 1e-4 1e-3) \
	$(call taus,$(call by_scale,$(NETWORK_TAUS),0.2 0.1 0.05))

include $(HERE)/compare.mk
