# Atoms and amounts in counts: a published benchmark of mutational signatures beside scikit-learn's
# NMF and SciPy's NNLS, real tumours, word counts, and a large sparse table. docs/counts.md has the
# results. A run is named TASK+SET+METHOD+SEED, and counts/run.py explains the tasks.

SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.PHONY: all

OUT ?= build/experiments
RESULTS ?= docs/results
BIN ?= build/bin
PYTHON ?= build/venv/bin/python
REPEATS ?= 1 2 3 4 5
export OMP_NUM_THREADS := 1
export OPENBLAS_NUM_THREADS := 1
export PATH := $(shell realpath -m "$(BIN)"):$(PATH)

$(if $(shell test -d "$(DATA)" && echo yes),,$(error give DATA=folder; see docs/counts.md))
FOLDER := $(OUT)/counts-$(firstword $(shell realpath "$(DATA)" | cksum))

cross = $(foreach first,$(1),$(addprefix $(first)+,$(2)))
RUNS ?= \
	$(call cross,$(call cross,$(call cross,extract,extract-sbs extract-indel refit-dbs),ac nmf),$(REPEATS)) \
	$(call cross,$(call cross,refit,refit-sbs refit-dbs),ac+1 nnls+1) \
	$(call cross,tumours+pcawg+ac,1 2) \
	$(call cross,words+12 words+120,ac+1) \
	$(call cross,sparse+2000 sparse+20000,ac+1 nmf+1)

all: $(RUNS:%=$(FOLDER)/%/run.json)
	@mkdir -p $(RESULTS)
	@$(PYTHON) scripts/experiments/counts/collect.py $^ >$(RESULTS)/counts.jsonl.part
	@mv $(RESULTS)/counts.jsonl.part $(RESULTS)/counts.jsonl
	@echo "Wrote $(RESULTS)/counts.jsonl"

$(FOLDER)/%/run.json:
	@echo "counts: $*"
	@mkdir -p $(@D)
	@$(PYTHON) scripts/experiments/counts/run.py "$(DATA)" $(@D) $(subst +, ,$*) >$@.part
	@mv $@.part $@
