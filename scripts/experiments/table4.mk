# Table 4: the BiDAF reader under each regularizer. DATASET: cnn, dailymail or babi.
DATASET ?= $(call by_scale,cnn,babi)
include scripts/experiments/common.mk

CANDIDATES := $(PLAIN) $(call rival,cs,1e-5 1e-4 1e-3) $(call rival,ic,1e-2 1e-1 1) \
	$(call rival,ma,1e-2 1e-1 1) $(call rival,dc,1e-3 1e-2 1e-1) \
	$(call taus,$(call by_scale,$(NETWORK_TAUS),0.6 0.4 0.25))

include $(HERE)/compare.mk
