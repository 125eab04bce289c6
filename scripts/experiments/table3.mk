# Table 3: a wide residual network on CIFAR-10 under each regularizer.
DATASET := cifar10
include scripts/experiments/common.mk

CANDIDATES := $(PLAIN) $(call rival,cs,1e-3 1e-2 1e-1) $(call rival,ic,1e-1 1 1e1) \
	$(call rival,ma,1e-1 1 1e1) $(call rival,dc,1e-3 1e-2 1e-1) $(call rival,op,1e-2 1e-1 1) \
	$(call taus,$(call by_scale,$(NETWORK_TAUS),0.6 0.45 0.3))

include $(HERE)/compare.mk
