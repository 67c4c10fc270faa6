# `make` builds, `make run` and `make test` also install what is missing. See README.md.

VERSION := 0.1.0
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
JOBS := $(shell nproc 2>/dev/null || echo 2)

# Each library by pkg-config's name, with its Debian package. msgpack-c 6 changed its name.
MSGPACK := $(if $(shell pkg-config --exists msgpack-c 2>/dev/null && echo y),msgpack-c,msgpack)
NEEDED := ncursesw:libncurses-dev libedit:libedit-dev vulkan:libvulkan-dev SPIRV-Tools:spirv-tools \
          SPIRV-Headers:spirv-headers spirv-cross-c-shared:libspirv-cross-c-shared-dev \
          libelf:libelf-dev libdw:libdw-dev $(MSGPACK):libmsgpack-dev jansson:libjansson-dev \
          zlib:zlib1g-dev libpng:libpng-dev
LIBRARIES := $(foreach pair,$(NEEDED),$(firstword $(subst :, ,$(pair))))
# Contraction would fuse the guest's separate multiplies and adds.
ALL_CFLAGS = -std=gnu11 -Wall -Wextra -ffp-contract=off -pthread -ffunction-sections \
             -D_GNU_SOURCE -DWAVESTEP_VERSION='"$(VERSION)"' -Iinclude \
             $(LIBRARY_CFLAGS) $(CPPFLAGS) $(CFLAGS)
LIBRARY_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I $(LIBRARIES) 2>/dev/null))
LIBRARY_LIBS := $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -Wl,--gc-sections,--as-needed -o $@ $^ \
       $(LIBRARY_LIBS) -lstdc++ -lm

objects = $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard $(1))))
MAIN_OBJECTS := $(call objects,src/main/*.c ui/*.c)
CORE_OBJECTS := $(filter-out $(MAIN_OBJECTS),$(call objects,src/*/*.c))
SUPPORT_OBJECTS := $(call objects,tests/support/*.c)
UNIT_OBJECTS := $(call objects,tests/unit/*.c)
UNIT_TESTS := $(UNIT_OBJECTS:.o=)
FUZZ_OBJECTS := $(call objects,tests/fuzz/*.c)
FUZZ_PROGRAMS := $(patsubst %.o,%,$(filter %_fuzz.o,$(FUZZ_OBJECTS)))
REPLAYS := $(FUZZ_PROGRAMS:_fuzz=_replay)

.PHONY: libraries install uninstall dist deb
.PHONY: all manual run test test-programs fuzz fuzzers setup clean print-cflags
.DELETE_ON_ERROR:

all: $(BUILD)/wavestep

# Not from the archive, which would silently choose between two functions of one name.
$(BUILD)/wavestep: $(MAIN_OBJECTS) $(CORE_OBJECTS)
	$(LINK)

$(BUILD)/libwavestep.a: $(CORE_OBJECTS)
$(BUILD)/libsupport.a: $(SUPPORT_OBJECTS)
$(BUILD)/libwavestep.a $(BUILD)/libsupport.a:
	@rm -f $@
	@$(AR) qcsT $@ $^

$(UNIT_TESTS): %: %.o $(BUILD)/libsupport.a $(BUILD)/libwavestep.a
	$(LINK) -lcmocka

# The program with one opcode left out, which shows .ci/evidence what a case checks.
OMIT := $(BUILD)/tests/evidence/omit
$(OMIT): %: %.o $(MAIN_OBJECTS) $(BUILD)/libwavestep.a
	$(LINK) -Wl,--wrap=lift

# A fuzzer is linked with libFuzzer to search, or with replay.c to try given inputs.
CONFINED := file_read file_read_text file_create file_write path_make_temporary_folder posix_spawn \
            posix_spawnp launch_add_buffer program_assemble clock_gettime
FUZZ_PARTS := $(call objects,tests/fuzz/confine.c tests/fuzz/drive.c ui/*.c src/main/corpus.c \
                             src/main/unpaired.c src/main/skip.c) \
              $(BUILD)/libsupport.a $(BUILD)/libwavestep.a
$(FUZZ_PROGRAMS): %: %.o $(FUZZ_PARTS)
	$(LINK) -lcmocka $(CONFINED:%=-Wl,--wrap=%) -fsanitize=fuzzer
$(REPLAYS): %_replay: %_fuzz.o $(BUILD)/tests/fuzz/replay.o $(FUZZ_PARTS)
	$(LINK) -lcmocka $(CONFINED:%=-Wl,--wrap=%)

$(SUPPORT_OBJECTS) $(UNIT_OBJECTS) $(FUZZ_OBJECTS): ALL_CFLAGS += -Itests
# Tracking the variables of so much inlined code would double the time that it takes to compile.
$(call objects,src/cpu/simd_*.c): ALL_CFLAGS += -g1

# Showing libFuzzer each comparison of the guest's arithmetic would take most of a fuzzer's time.
$(call objects,src/uop/*.c src/cpu/*.c): ALL_CFLAGS += $(FUZZ_QUIETLY)

libraries:
	@command -v pkg-config >/dev/null || \
	    { echo "pkg-config is missing. On Debian, \`make setup\` installs all that is needed." >&2; exit 1; }
	@[ -n "$(LIBRARY_LIBS)" ] || { for pair in $(NEEDED); do pkg-config --exists $${pair%:*} || \
	    echo "The library $${pair%:*} is missing; Debian has it in $${pair#*:}." >&2; done; \
	    echo "On Debian, \`make setup\` installs all that is needed." >&2; exit 1; }

$(BUILD)/%.o: %.c | libraries
	@mkdir -p $(@D)
	@echo CC $<
	@$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# The lists of commands and options in the manual come from the program's own tables.
manual: $(BUILD)/wavestep
	for page in man/wavestep.1 man/wavestep-commands.7; do \
	    $< help --manual $$page > $(BUILD)/page && cp $(BUILD)/page $$page || exit; done

setup:
	@.ci/install

# These call make again, because the flags above are only right once the libraries are installed.
run: setup
	@$(MAKE) -j$(JOBS) --no-print-directory all
	$(BUILD)/wavestep samples/tour.ws

test: setup
	@$(MAKE) -j$(JOBS) --no-print-directory test-programs
	tests/run $(BUILD)

bench: all
	tests/bench/run $(BUILD)/wavestep $(PARTS)

test-programs: all $(UNIT_TESTS) $(REPLAYS) $(OMIT)

# Needs clang and libclang-rt-dev. FUZZERS names some; FUZZ_SECONDS is the CPU time of each.
FUZZ_SECONDS ?= 300
fuzz: all
	@$(MAKE) -j$(JOBS) --no-print-directory BUILD=$(BUILD)-fuzz CC=clang fuzzers \
	    CFLAGS="-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all" \
	    FUZZ_QUIETLY=-fno-sanitize-coverage=trace-cmp
	tests/fuzz/run $(BUILD)-fuzz $(BUILD)/wavestep $(FUZZ_SECONDS) $(FUZZERS)

fuzzers: $(FUZZ_PROGRAMS)

# The program looks for its samples in ../share/wavestep, so the tree may be moved as a whole.
ROOT = $(DESTDIR)$(PREFIX)
SAMPLES = $(shell find samples -type f)
PAGES = $(notdir $(wildcard man/*.[1-9]))
COMPLETION_bash := share/bash-completion/completions/wavestep
COMPLETION_zsh := share/zsh/site-functions/_wavestep

$(BUILD)/completion.%: $(BUILD)/wavestep
	$< help --completion $* > $@

install: $(BUILD)/wavestep $(BUILD)/completion.bash $(BUILD)/completion.zsh
	install -D -m 755 $(BUILD)/wavestep "$(ROOT)/bin/wavestep"
	install -D -m 644 $(BUILD)/completion.bash "$(ROOT)/$(COMPLETION_bash)"
	install -D -m 644 $(BUILD)/completion.zsh "$(ROOT)/$(COMPLETION_zsh)"
	@for page in $(PAGES); do \
	    install -D -m 644 man/$$page "$(ROOT)/share/man/man$${page##*.}/$$page" || exit; done
	@for file in $(SAMPLES); do install -D -m 644 $$file "$(ROOT)/share/wavestep/$$file" || exit; done

# Files that someone has added among the samples stay.
uninstall:
	rm -f "$(ROOT)/bin/wavestep" "$(ROOT)/$(COMPLETION_bash)" "$(ROOT)/$(COMPLETION_zsh)"
	@for page in $(PAGES); do rm -f "$(ROOT)/share/man/man$${page##*.}/$$page" || exit; done
	@for file in $(SAMPLES); do rm -f "$(ROOT)/share/wavestep/$$file" || exit; done
	@[ ! -d "$(ROOT)/share/wavestep" ] || find "$(ROOT)/share/wavestep" -type d -empty -delete

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/wavestep-$(VERSION).tar.gz --transform 's,^,wavestep-$(VERSION)/,S' \
	    --sort=name --owner=0 --group=0 --numeric-owner --exclude=__pycache__ \
	    $(wildcard Makefile README.md .ci .clang-* .gitignore) include man samples src tests ui

deb: $(BUILD)/wavestep
	rm -rf $(BUILD)/deb
	$(MAKE) --no-print-directory install DESTDIR=$(BUILD)/deb/debian/wavestep PREFIX=/usr \
	    COMPLETION_zsh=share/zsh/vendor-completions/_wavestep
	.ci/deb $(BUILD)/deb $(VERSION)

print-cflags:
	@echo $(ALL_CFLAGS) -Itests

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(MAIN_OBJECTS) $(CORE_OBJECTS) $(SUPPORT_OBJECTS) $(UNIT_OBJECTS) \
                              $(FUZZ_OBJECTS) $(OMIT).o)
