# Installation and packages; the top Makefile includes this.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*AC_VERSION "\(.*\)"/\1/p' lib/base/version.h)
TOOL_NAMES := $(notdir $(TOOLS))
MAN_PAGES := $(TOOL_NAMES:%=$(BUILD)/man/%.1)
COMPLETIONS := $(TOOL_NAMES:%=$(BUILD)/completions/%)

.PHONY: install uninstall dist deb wheel version test-install

$(BUILD)/man/%.1: $(BUILD)/bin/%
	@mkdir -p $(@D)
	$< --describe man >$@

$(BUILD)/completions/%: $(BUILD)/bin/%
	@mkdir -p $(@D)
	$< --describe bash >$@

# aclsm.pc links statically, so that a program runs wherever the prefix is.
$(BUILD)/aclsm.pc: FORCE
	@mkdir -p $(@D)
	printf '%s\n' 'prefix=$(PREFIX)' 'Name: aclsm' 'Version: $(VERSION)' \
		'Description: Angle-constrained dictionaries and exact sparse codes' \
		'Requires: $(PACKAGES)' 'Cflags: -I$${prefix}/include' \
		'Libs: -L$${prefix}/lib -l:libaclsm.a $(OPENBLAS_LIBS) $(ICONV_LIBS) -lgomp -ldl -lm' >$@

$(BUILD)/aclsm-shared.pc: $(BUILD)/aclsm.pc
	sed '/^Requires:/d; s/-l:libaclsm.a.*/-laclsm/' $< >$@

# Calls $(1) with each folder under the prefix, its files and their mode.
define each_installed
$(call $(1),bin,$(TOOLS),755)
$(call $(1),lib,$(LIBRARY),644)
$(call $(1),lib,$(BUILD)/$(SONAME),755)
$(call $(1),lib/pkgconfig,$(BUILD)/aclsm.pc $(BUILD)/aclsm-shared.pc,644)
$(call $(1),include,lib/api/aclsm.h,644)
$(call $(1),share/man/man1,$(MAN_PAGES),644)
$(call $(1),share/bash-completion/completions,$(COMPLETIONS),644)
$(call $(1),share/aclsm/configs,$(wildcard configs/*),644)
$(call $(1),share/doc/aclsm,README.md,644)
$(call $(1),share/doc/aclsm/docs,$(wildcard docs/*.*),644)
endef
put_files = install -D -m $(3) -t "$(DESTDIR)$(PREFIX)/$(1)" $(2)
remove_files = $(RM) $(foreach file,$(notdir $(2)),"$(DESTDIR)$(PREFIX)/$(1)/$(file)")

install: all $(MAN_PAGES) $(COMPLETIONS) $(BUILD)/aclsm-shared.pc
	$(call each_installed,put_files)
	ln -sf $(SONAME) "$(DESTDIR)$(PREFIX)/lib/libaclsm.so"

uninstall:
	$(call each_installed,remove_files)
	$(RM) "$(DESTDIR)$(PREFIX)/lib/libaclsm.so"
	@for folder in aclsm/configs aclsm doc/aclsm/docs doc/aclsm; do \
		rmdir "$(DESTDIR)$(PREFIX)/share/$$folder" 2>/dev/null || true; done

version:
	@echo $(VERSION)

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=aclsm-$(VERSION)/ -o $(BUILD)/aclsm-$(VERSION).tar.gz HEAD

deb:
	$(RM) -r $(BUILD)/stage
	$(MAKE) install PREFIX=/usr DESTDIR="$(abspath $(BUILD))/stage"
	scripts/make-deb $(BUILD)/stage $(VERSION) $(BUILD)

# auditwheel copies in the libraries that libaclsm.so needs, under names of their own.
wheel: $(SHARED_LIBRARY)
	@$(PYTHON) -c 'import auditwheel' || { echo "run scripts/bootstrap wheel first" >&2; exit 1; }
	$(RM) -r $(BUILD)/wheel $(BUILD)/aclsm-*.whl
	BUILD=$(BUILD) $(PYTHON) -m pip wheel -q --no-deps --wheel-dir $(BUILD)/wheel .
	PATH="$(abspath $(dir $(PYTHON))):$$PATH" \
		$(PYTHON) -m auditwheel repair --wheel-dir $(BUILD) $(BUILD)/wheel/*.whl

test-install: all
	bats tests/install
