# A scan: each of the CANDIDATES is repeated and scored on the test data. Nothing is chosen.

SCORED := $(call cross,$(CANDIDATES),$(repeats))

all: collect
collect: $(call files,train,$(SCORED)) $(call files,test,$(SCORED))
	$(collect)
