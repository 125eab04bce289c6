# Table 5: the time of a training step of the paper's networks under each regularizer. DATASET: timit,
# arctic, cifar10 or cnn. The full scale times an epoch. Run it on an idle machine.
DATASET ?= $(call by_scale,timit,arctic)
REPEATS ?= 1 2 3
.NOTPARALLEL:

# The config, the steps at the small scale, a tau that binds from the start, and the penalties.
network.timit := timit 100 0.15 cs ic ma dc
network.arctic := $(network.timit)
network.cifar10 := cifar10 2 0.5 cs ic ma dc op
network.cnn := cnn-dailymail 4 0.3 cs ic ma dc
network = $(or $(network.$(DATASET)),$(error Table 5 has no DATASET=$(DATASET)))

CONFIG = configs/$(word 1,$(network)).yaml
SETTINGS = diversity.tau=1 diversity.solver=dual train.schedule=constant \
	$(call by_scale,train.epochs=1,train.max_steps=$(word 2,$(network)))
include scripts/experiments/common.mk

CANDIDATES := $(PLAIN) $(foreach name,$(wordlist 4,9,$(network)),$(call weighted,$(name),1e-6)) \
	$(call cross,$(call taus,$(word 3,$(network))),$(call vary,diversity.solver,dual admm))

# Repeat by repeat, so that a drift in the machine's speed touches all methods alike.
all: collect
collect: $(call files,time,$(call cross,$(repeats),$(CANDIDATES)))
	$(collect)
