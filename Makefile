# make            the library and the tools, in build/
# make install    under PREFIX (/usr/local); also uninstall, dist and deb
# make python     the Python package in build/python, for PYTHONPATH; `make wheel` packs it
# make test       unit and command-line tests
# make test-real  checks on real data: DATA=folder with scene15/, sift/ and arctic/
# make test-gpu   the PyTorch cap on a GPU, or small with DEVICE=cpu
# make fuzz       each parser under libFuzzer, for FUZZ_SECONDS (600); it needs clang
# make bench      time each stage beside its peer, and rewrite docs/performance.md: DATA=folder
# make experiments  the paper's experiments, and then docs/results.md: DATA=folder SCALE=small
# make results    docs/results.md, from the result files in docs/results/
# make lint       formatting and static checks
# Options: BUILD=folder, WERROR=1, SANITIZE=address,undefined; OPENBLAS_CFLAGS and OPENBLAS_LIBS

BUILD ?= build
CFLAGS ?= -O3 -g
PKG_CONFIG ?= pkg-config
PYTHON ?= $(firstword $(wildcard build/venv/bin/python) python3)

PACKAGES := yaml-0.1 jansson zlib libzip libjpeg libpng libtiff-4 sndfile

# Fedora and RHEL have no openblas.pc, and keep its headers in a folder of their own.
ifeq ($(shell $(PKG_CONFIG) --exists openblas && echo found)$(OPENBLAS_LIBS),found)
PACKAGES += openblas
else
OPENBLAS_CFLAGS ?= $(addprefix -isystem ,$(wildcard /usr/include/openblas))
OPENBLAS_LIBS ?= -lopenblas
endif

# Where GNU libiconv's header hides glibc's, as under conda, its library is needed too.
ICONV_LIBS := $(shell $(CC) $(CPPFLAGS) $(CFLAGS) $(shell $(PKG_CONFIG) --cflags $(PACKAGES)) \
	-include iconv.h -dM -E - </dev/null 2>/dev/null | grep -q _LIBICONV_VERSION && echo -liconv)
system_headers = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(1)))

# Without errno and traps, sqrtf and comparisons vectorize; results stay IEEE. One set of objects
# serves both libraries, and the shared one exports too little for anything to be interposed.
AC_CFLAGS := -std=gnu11 -D_GNU_SOURCE -iquote lib $(call system_headers,$(PACKAGES)) $(OPENBLAS_CFLAGS) \
	-fopenmp -fno-math-errno -fno-trapping-math -fPIC -fno-semantic-interposition \
	-Wall -Wextra -Wshadow -Wstrict-prototypes $(if $(WERROR),-Werror) \
	$(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
AC_LIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES)) $(OPENBLAS_LIBS) $(ICONV_LIBS) -ldl -lm
LINK = $(CC) $(AC_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
LIBRARY_SOURCES := $(sort $(wildcard lib/*/*.c))
UNIT_SOURCES := $(sort $(wildcard tests/unit/*.c tests/unit/*/*.c))
PROGRAM_SOURCES := $(wildcard tools/*.c scripts/bench/*.c)
SOURCES := $(LIBRARY_SOURCES) $(PROGRAM_SOURCES) $(UNIT_SOURCES) tests/fuzz/parsers.c \
	tests/install/example.c

LIBRARY := $(BUILD)/libaclsm.a
SHARED_LIBRARY := $(BUILD)/libaclsm.so
SONAME := libaclsm.so.0
TOOLS := $(patsubst tools/%.c,$(BUILD)/bin/%,$(wildcard tools/*.c))
BENCHMARKS := $(patsubst scripts/%.c,$(BUILD)/%,$(wildcard scripts/bench/*.c))
WITH_TOOLS := PATH="$(abspath $(BUILD))/bin:$$PATH"
WITH_PACKAGE := PYTHONPATH="$(abspath $(BUILD))/python" $(WITH_TOOLS)

.PHONY: all benchmarks python test test-unit test-cli test-python test-torch test-gpu test-slurm test-real \
	bench experiments results fuzz test-fuzz fuzzer lint format clean FORCE
.DELETE_ON_ERROR:
.SECONDARY: $(call objects,$(SOURCES))

all: $(TOOLS) $(SHARED_LIBRARY)
benchmarks: $(BENCHMARKS)

# Rewritten only when the flags change, which then rebuilds everything.
FLAGS := $(CC) $(AC_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)
$(BUILD)/flags: FORCE
	@$(PKG_CONFIG) --print-errors --exists $(PACKAGES) || \
		{ echo "Libraries are missing: run scripts/bootstrap build" >&2; exit 1; }
	@mkdir -p $(@D)
	@echo '$(FLAGS)' | cmp -s - $@ || echo '$(FLAGS)' >$@

$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(CC) $(AC_CFLAGS) $(TEST_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/lib/report/page.o: $(wildcard lib/report/page/*)

$(LIBRARY): $(call objects,$(LIBRARY_SOURCES))
	$(RM) $@
	$(AR) qcs $@ $^

$(SHARED_LIBRARY): $(call objects,$(wildcard lib/api/*.c)) $(LIBRARY) lib/api/exports.map
	$(CC) $(AC_CFLAGS) $(CFLAGS) $(LDFLAGS) -shared -o $@ $(filter-out %.map,$^) \
		-Wl,-soname,$(SONAME),--version-script=lib/api/exports.map,--as-needed $(AC_LIBS)
	ln -sf $(@F) $(@D)/$(SONAME)

# Links, so that an edit of the package needs no build.
python: $(SHARED_LIBRARY)
	@mkdir -p $(BUILD)/python
	cp -rsf "$(CURDIR)/lib/python/aclsm" $(BUILD)/python
	ln -sf ../../libaclsm.so $(BUILD)/python/aclsm

$(BUILD)/bin/%: $(BUILD)/obj/tools/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $(AC_LIBS)

# VLFeat and LIBLINEAR are peers and oracles; the tools do not link them.
$(BUILD)/bench/vlfeat: PEER = -lvl
$(BUILD)/bench/liblinear: PEER = -llinear
$(BUILD)/bench/%: $(BUILD)/obj/scripts/bench/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $(PEER) $(AC_LIBS)

$(BUILD)/obj/tests/%.o: TEST_CFLAGS = -iquote tests/unit $(call system_headers,check)
$(BUILD)/unit-tests: $(call objects,$(UNIT_SOURCES)) $(LIBRARY)
	$(LINK) $(shell $(PKG_CONFIG) --libs check) -lvl -llinear $(AC_LIBS)

test: test-unit test-cli

test-unit: $(BUILD)/unit-tests
	$<

# A target for each file, so that they run in parallel.
test-cli: $(patsubst tests/cli/%.bats,test-cli-%,$(wildcard tests/cli/*.bats))

test-cli-%: $(TOOLS)
	$(WITH_TOOLS) bats --tap tests/cli/$*.bats

test-python: $(TOOLS) python
	$(WITH_PACKAGE) $(PYTHON) -m pytest -q tests/python

test-torch: PYTHON = $(firstword $(wildcard build/peers/bin/python) python3)
test-torch: $(TOOLS) python
	$(WITH_PACKAGE) $(PYTHON) -m pytest -q -s tests/torch

DEVICE ?= cuda
test-gpu: PYTHON = $(firstword $(wildcard build/peers/bin/python) python3)
test-gpu: python
	$(WITH_PACKAGE) $(PYTHON) tests/gpu/check.py --device $(DEVICE) $(if $(filter cpu,$(DEVICE)),--small)

test-slurm: $(TOOLS)
	$(WITH_TOOLS) tests/slurm/run

test-real: $(TOOLS) python
	@test -d "$(DATA)" || { echo "usage: make test-real DATA=folder" >&2; exit 2; }
	$(WITH_PACKAGE) DATA="$(abspath $(DATA))" $(PYTHON) -m pytest -q -s tests/real

bench:
	@test -d "$(DATA)" || { echo "usage: make bench DATA=folder [ONLY='stage...']" >&2; exit 2; }
	scripts/bootstrap bench
	$(MAKE) all benchmarks python
	$(WITH_PACKAGE):"$(abspath $(BUILD))/bench" build/peers/bin/python scripts/bench/run.py \
		"$(DATA)" $(BUILD)/measurements $(ONLY)

EXPERIMENTS := planted planted-rivals counts frames best-search best table1 table2 figure1 table3 table4 \
	regimes penalized few-samples solvers
EXPERIMENT = $(MAKE) --no-print-directory BIN=$(BUILD)/bin -f scripts/experiments
experiments: $(TOOLS)
	scripts/bootstrap experiments
	scripts/bootstrap torch
	+set -e; for name in $(EXPERIMENTS); do $(EXPERIMENT)/$$name.mk; done
	+set -e; for dataset in '' DATASET=cifar10 DATASET=cnn; do $(EXPERIMENT)/table5.mk $$dataset; done
	$(MAKE) results

results:
	$(PYTHON) scripts/experiments/report/main.py docs

FUZZ_TARGETS := $(notdir $(wildcard tests/fuzz/seeds/*))
FUZZ_SECONDS ?= 600
fuzz: FUZZ_OPTIONS = -max_total_time=$(FUZZ_SECONDS)
test-fuzz: FUZZ_OPTIONS = -seed=1 -runs=3000
fuzz test-fuzz: $(addprefix fuzz-,$(FUZZ_TARGETS))

fuzz-%: fuzzer
	tests/fuzz/run $(BUILD)/fuzz/parsers $* $(FUZZ_OPTIONS)

fuzzer:
	$(MAKE) CC=clang BUILD=$(BUILD)/fuzz SANITIZE=fuzzer-no-link,address,undefined \
		CFLAGS='-O1 -g -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION -Wno-pass-failed' $(BUILD)/fuzz/parsers

$(BUILD)/parsers: $(BUILD)/obj/tests/fuzz/parsers.o $(LIBRARY)
	$(LINK) -fsanitize=fuzzer $(AC_LIBS)

include scripts/install.mk

C_FILES := $(SOURCES) $(wildcard lib/*/*.h tests/unit/*.h tests/unit/*/*.h)
SHELL_FILES = $(shell grep -rlE '^.!/usr/bin/env (bash|bats)' .ci scripts tests) $(wildcard tests/cli/*.bash)

format:
	clang-format -i $(C_FILES)

# The analyzer's budget for a function. Its default, 225000, takes CI past 15 minutes on two slow cores.
TIDY_NODES ?= 75000
$(BUILD)/tidy/%.ok: %.c $(wildcard lib/*/*.h) .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(AC_CFLAGS) -iquote tests/unit -Ilib/api -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES)
	@touch $@

lint: $(LIBRARY) $(patsubst %.c,$(BUILD)/tidy/%.ok,$(SOURCES))
	@clang-format --dry-run --Werror $(C_FILES)
	shellcheck -x $(SHELL_FILES)
	scripts/check-layers $(BUILD)/obj/lib
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PYTHON) -m mypy lib/python/aclsm scripts/wheel_hook.py $(wildcard scripts/examples)
	$(PYTHON) -m mypy scripts/bench
	$(PYTHON) -m mypy scripts/experiments/report
	$(PYTHON) -m mypy scripts/experiments/synthetic
	$(PYTHON) -m mypy scripts/experiments/counts

clean:
	$(RM) -r $(BUILD)

-include $(patsubst %.o,%.d,$(call objects,$(SOURCES)))
