# Figure 1: phone error against tau, down to near-strict orthogonality. DATASET: timit or arctic.
DATASET ?= $(call by_scale,timit,arctic)
include scripts/experiments/common.mk

# A first layer of 1,024 units on 840 inputs cannot go below the Welch bound of 0.015.
CANDIDATES := $(PLAIN) $(call taus,$(call by_scale,$(NETWORK_TAUS) 0.05 0.03,0.3 0.2 0.1 0.05 0.02 0.005))

include $(HERE)/scan.mk
