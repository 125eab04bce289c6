# configs/scene15-best.yaml on the test images, beside the same without its constraint.
DATASET := scene15
CONFIG := configs/scene15-best.yaml
include scripts/experiments/common.mk

TAU := $(shell sed -n 's/^  tau: \([0-9.]*\).*/\1/p' $(CONFIG))
SCORED := $(call cross,$(call taus,$(TAU)) $(PLAIN),$(repeats))

# The search used the first split's training images, and some of them are test images in the other
# splits. This is the mean class error on the rest.
$(FOLDER)/%/unseen.json: $(FOLDER)/%/test.json $(call files,train,$(firstword $(SCORED)))
	@LC_ALL=C awk -F '\t' '{ sub(/.*\/images\//, "", $$1) } \
		NR == FNR { seen[$$1]; next } \
		FNR > 1 && !($$1 in seen) { count[$$2]++; wrong[$$2] += $$2 != $$3 } \
		END { for (class in count) { sum += wrong[class] / count[class]; classes++ } \
			printf "{\"unseen\": %.7f}\n", sum / classes }' \
		$(FOLDER)/$(firstword $(SCORED))/train.tsv $(@D)/predictions.tsv >$@

all: collect
collect: $(foreach stage,train test unseen,$(call files,$(stage),$(SCORED)))
	$(collect)
