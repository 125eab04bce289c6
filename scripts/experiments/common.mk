# What the experiments share; docs/experiments.md is the manual.
#
# A run is named by its settings, as KEY@VALUE joined by +, and has a folder of that name. The
# folders of one data set and config lie together, so experiments reuse each other's runs.
#
# An experiment sets DATASET and includes this file. It then lists the runs that it wants, and has
# its target `collect` write them to a result file.

SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all collect
.DEFAULT_GOAL := all

EXPERIMENT_FILE := $(firstword $(MAKEFILE_LIST))
HERE := scripts/experiments
SCALE ?= full
OUT ?= build/experiments
RESULTS ?= docs/results
BIN ?= build/bin
THREADS ?= 1
PYTHON ?= build/venv/bin/python
TORCH_PYTHON ?= build/peers/bin/python
RUNNER := $(HERE)/run
export THREADS PYTHON TORCH_PYTHON
export PATH := $(shell realpath -m "$(BIN)"):$(PATH)

$(if $(filter full small,$(SCALE)),,$(error SCALE is full or small, not $(SCALE)))
$(if $(shell PATH="$(PATH)"; command -v ac-eval),,$(error build the tools first, with make))

# by_scale FULL, SMALL. A value with commas has to come in a variable.
by_scale = $(if $(filter small,$(SCALE)),$(2),$(1))
# cross LIST, LIST: each of the first joined with each of the second
cross = $(foreach first,$(1),$(addprefix $(first)+,$(2)))
# vary KEY, VALUES
vary = $(addprefix $(1)@,$(2))
# weighted PENALTY, WEIGHTS
weighted = $(call vary,diversity.penalty@$(1)+diversity.weight,$(2))
taus = $(call vary,diversity.tau,$(1))
# The paper's weights for a network's penalty, and as many taus.
NETWORK_WEIGHTS := 1e-6 1e-5 1e-4 1e-3 1e-2 1e-1 1 1e1 1e2 1e3 1e4 1e5
NETWORK_TAUS := 0.9 0.85 0.8 0.75 0.7 0.6 0.5 0.4 0.3 0.2 0.15 0.1
# rival PENALTY, SMALL_WEIGHTS
rival = $(call weighted,$(1),$(call by_scale,$(NETWORK_WEIGHTS),$(2)))
REPEATS ?= 1 2 3 4 5
repeats = $(call vary,repeat,$(REPEATS))
PLAIN := diversity.tau@1
# files STAGE, RUNS
files = $(patsubst %,$(FOLDER)/%/$(1).json,$(2))

include $(HERE)/datasets.mk
$(if $(shell test -d "$(DATA)" && echo yes),,$(error give DATA=folder; see docs/experiments.md))

# Other data or settings get another folder, so no result is ever stale.
FIXED := $(strip $(SETTINGS) $(SET))
FOLDER := $(OUT)/$(DATASET)-$(firstword $(shell \
	{ realpath "$(DATA)"; echo '$(SCALE) $(FIXED)'; sed -e 's/ *\#.*//' -e '/^$$/d' $(CONFIG); } | cksum))
RESULT = $(RESULTS)/$(basename $(notdir $(EXPERIMENT_FILE)))-$(DATASET)-$(SCALE).jsonl

stage = $(RUNNER) $(1) $(MODEL) $(@D) $(CONFIG) $(FIXED) $(subst +, ,$(subst @,=,$*))

# Renamed into place, as .DELETE_ON_ERROR cannot clean up after SIGKILL.
define run_stage
@echo "$(DATASET): $(1) $*"
@mkdir -p $(@D)
@$(call stage,$(1)) >$@.part
@mv $@.part $@
endef

$(FOLDER)/%/train.json: $(FOLDER)/prepared
	$(call run_stage,train)

$(FOLDER)/%/test.json: $(FOLDER)/%/train.json
	$(call run_stage,test)

$(FOLDER)/%/time.json: $(FOLDER)/prepared
	$(call run_stage,time)

$(FOLDER)/prepared:
	@mkdir -p $(@D)
	$(HERE)/prepare $(DATASET) "$(DATA)" $(@D) $(CONFIG)
	@touch $@

# A rule's prerequisites, by way of a file, since one line of a recipe cannot hold thousands of them.
LIST = $(FOLDER)/$(notdir $(EXPERIMENT_FILE)).list
stage_files = $(shell mkdir -p $(FOLDER))$(file >$(LIST),$^)$$(<$(LIST))

# The stages' files are the prerequisites. Only those count, so a test score that another experiment
# took is not seen here.
define collect
@mkdir -p $(RESULTS)
@$(HERE)/collect $(DATASET) $(SCALE) $(notdir $(CONFIG)) '$(FIXED)' $(stage_files) >$(RESULT).part
@mv $(RESULT).part $(RESULT)
@echo "Wrote $(RESULT)"
endef
