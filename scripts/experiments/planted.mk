# Which learners find the atoms that made the data? A regime changes the defaults of
# synthetic/problems.py, and each repeat plants other atoms.
DATASET := planted
# These seeds are kept for scoring. To choose a default, give other seeds in REPEATS.
REPEATS ?= $(shell seq 29401 $(call by_scale,29430,29410))
include scripts/experiments/common.mk

STANDARD := planted.skew@0
UNEVEN := planted.skew@1
COMMON := planted.atoms@20+planted.dimensions@96+$(UNEVEN)
TIED := planted.tied@32
REGIMES := $(STANDARD) planted.samples@1000 planted.nonzeros@10 $(UNEVEN) $(UNEVEN)+planted.weights@gaussian \
	$(UNEVEN)+planted.noise@0.5 $(COMMON) $(TIED)

OURS := $(call cross,$(call vary,dictionary.repair,false true),$(call taus,1 0.5))
CANDIDATES := $(call cross,$(REGIMES),learner@discover $(call cross,coding.method@lasso,$(OURS))) \
	$(call cross,$(STANDARD) $(UNEVEN),$(call cross,coding.method@omp,$(OURS)))

# The other programs are slow, so they get fewer regimes, and at the small scale fewer repeats.
PEER_REGIMES ?= $(STANDARD) $(UNEVEN) $(COMMON) $(TIED)
# peer LEARNER, SMALL_REPEATS
peer = $(call cross,$(PEER_REGIMES:%=%+learner@$(1)),$(call by_scale,$(repeats),$(wordlist 1,$(2),$(repeats))))

SCORED := $(call cross,$(CANDIDATES),$(repeats)) $(call peer,spams,3) $(call peer,autoencoder,3) \
	$(call peer,scikit-learn,1)

all: collect
collect: $(call files,train,$(SCORED)) $(call files,test,$(SCORED))
	$(collect)
