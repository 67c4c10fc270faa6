# `make` builds, `make run` and `make test` also install what is missing. See README.md.

VERSION := 0.1.0
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
JOBS := $(shell nproc 2>/dev/null || echo 2)

LIBRARIES := ncursesw libedit vulkan SPIRV-Tools spirv-cross-c-shared libelf libdw msgpack jansson \
             zlib libpng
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

.PHONY: all manual run test test-programs setup clean print-cflags
.DELETE_ON_ERROR:

all: $(BUILD)/wavestep

$(BUILD)/wavestep: $(MAIN_OBJECTS) $(BUILD)/libwavestep.a
	$(LINK)

$(BUILD)/libwavestep.a: $(CORE_OBJECTS)
$(BUILD)/libsupport.a: $(SUPPORT_OBJECTS)
$(BUILD)/libwavestep.a $(BUILD)/libsupport.a:
	@rm -f $@
	@$(AR) qcsT $@ $^

$(UNIT_TESTS): %: %.o $(BUILD)/libsupport.a $(BUILD)/libwavestep.a
	$(LINK) -lcmocka

$(SUPPORT_OBJECTS) $(UNIT_OBJECTS): ALL_CFLAGS += -Itests
# Tracking the variables of so much inlined code would double the time that it takes to compile.
$(call objects,src/cpu/simd_*.c): ALL_CFLAGS += -g1

$(BUILD)/%.o: %.c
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

test-programs: all $(UNIT_TESTS)

print-cflags:
	@echo $(subst ",\",$(ALL_CFLAGS)) -Itests

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(MAIN_OBJECTS) $(CORE_OBJECTS) $(SUPPORT_OBJECTS) $(UNIT_OBJECTS))
