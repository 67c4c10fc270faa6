// Writes a test case as a script.
#include "test_case.h"

#include <inttypes.h>

#include "base/bits.h"
#include "isa/listing.h"

enum {
    BUFFER_GAP = 256, // dwords nearer than this many bytes share a buffer
    MOST_EXPECTED_LANES = 4,
};

TestCase test_case_copy(const TestCase *test_case)
{
    TestCase copy = *test_case;
    copy.code = (Bytes){0};
    copy.facts = (Facts){0};
    VEC_APPEND(&copy.code, test_case->code.items, test_case->code.count);
    VEC_APPEND(&copy.facts, test_case->facts.items, test_case->facts.count);
    return copy;
}

void test_case_free(TestCase *test_case)
{
    VEC_FREE(&test_case->code);
    VEC_FREE(&test_case->facts);
}

// A dword of a buffer never does, since the buffer is there only for its facts.
static bool holds_at_entry(const TestCase *test_case, const Fact *fact)
{
    uint32_t value = 0;
    if (fact->kind == IN_SCALAR && fact->where == REG_MODE)
        value = MODE_DEFAULT;
    else if (fact->kind == IN_SCALAR && fact->where / 2 == REG_EXEC / 2)
        value = low_bits(test_case->threads) >> 32 * (fact->where - REG_EXEC);
    else if (fact->kind == IN_VECTOR && !fact->where && test_case->stage == STAGE_COMPUTE)
        value = fact->lane < test_case->threads ? fact->lane : 0;
    return fact->kind != IN_MEMORY && fact->value == value;
}

static int by_place(const void *a, const void *b)
{
    const Fact *first = a, *second = b;
    if (first->kind != second->kind)
        return first->kind - second->kind;
    if (first->where != second->where)
        return first->where > second->where ? 1 : -1;
    return first->lane - second->lane;
}

void test_case_tidy(TestCase *test_case)
{
    size_t count = 0;
    VEC_EACH (fact, &test_case->facts)
        if (!holds_at_entry(test_case, fact))
            test_case->facts.items[count++] = *fact;
    test_case->facts.count = count;
    if (count)
        qsort(test_case->facts.items, count, sizeof(Fact), by_place);
}

static void write_instruction(Target target, const Inst *inst, bool as_words, Text *script)
{
    if (as_words || isa_assembles(target, inst) != ASSEMBLES_ALWAYS) {
        text_add(script, "words");
        for (unsigned i = 0; i < inst->size / 4; i++)
            text_printf(script, " 0x%08X", inst->words[i]);
        text_add(script, "   # ");
    } else {
        text_add(script, "asm ");
    }
    isa_print(target, inst, script);
    text_add(script, "\n");
}

static void write_planted(const TestCase *test_case, const Inst *culprit, Text *script)
{
    Bytes code = {0};
    VEC_APPEND(&code, test_case->planted->items, test_case->planted->count);
    if (test_case->planted_follows)
        memcpy(code.items, culprit->words, sizeof(int16_t));
    Inst inst;
    text_printf(script, "mistranslate %" PRIu64 " ", test_case->culprit);
    if (isa_decode(test_case->target, code.items, code.count, &inst) && inst.size == code.count) {
        isa_print_exact(test_case->target, &inst, script);
    } else {
        for (size_t i = 0; i < code.count; i++)
            text_printf(script, "%s0x%02X", i ? ", " : ".byte ", code.items[i]);
    }
    text_add(script, "\n");
    VEC_FREE(&code);
}

static void write_code(const TestCase *test_case, bool as_words, Text *script)
{
    Listing listing =
        listing_make(test_case->target, test_case->code.items, test_case->code.count, 0);
    for (size_t i = 0; i < listing.entries.count; i++) {
        Inst inst = listing_inst(&listing, i);
        write_instruction(test_case->target, &inst, as_words, script);
    }
    if (test_case->planted) {
        Inst culprit = listing_inst(&listing, listing_find(&listing, test_case->culprit));
        write_planted(test_case, &culprit, script);
    }
    listing_free(&listing);
}

static void write_value(uint64_t value, Text *script)
{
    text_printf(script, value < 100 ? "%" PRIu64 : "0x%" PRIX64, value);
}

// Writes the buffer that starts with `first`, and gives the fact after its last.
static const Fact *write_buffer(const Fact *first, const Fact *end, unsigned number, Text *script)
{
    const Fact *next = first + 1;
    while (next < end && next->kind == IN_MEMORY && next->where - next[-1].where < BUFFER_GAP)
        next++;
    text_printf(script, "buffer data%u %" PRIu64 " at 0x%" PRIX64 "\n", number,
                next[-1].where + 4 - first->where, first->where);
    for (const Fact *fact = first; fact < next; fact++) {
        if (!fact->value)
            continue;
        text_printf(script, "set data%u.u32[%" PRIu64 "] = ", number,
                    (fact->where - first->where) / 4);
        write_value(fact->value, script);
        text_add(script, "\n");
    }
    return next;
}

static void write_fact(Arch arch, const Fact *fact, Text *script)
{
    text_add(script, "set ");
    if (fact->kind == IN_SCALAR) {
        scalar_name(arch, fact->where, script);
    } else if (fact->kind == IN_VECTOR) {
        vector_name(fact->where, script);
        text_printf(script, "[%u]", fact->lane);
    } else {
        text_printf(script, "%s.u32[%" PRIu64 "]", fact->kind == IN_LDS ? "lds" : "gds",
                    fact->where / 4);
    }
    text_add(script, " = ");
    write_value(fact->value, script);
    text_add(script, "\n");
}

void test_case_write(const TestCase *test_case, bool as_words, Text *script)
{
    Target target = test_case->target;
    text_printf(script, "arch %s\nwave %u\n", arch_name(target.arch), target.wave_size);
    if (test_case->stage != STAGE_COMPUTE)
        text_printf(script, "stage %s\n", stage_name(test_case->stage));
    if (test_case->threads != target.wave_size)
        text_printf(script, "threads %u\n", test_case->threads);
    if (test_case->lowering.floats != FLOATS_EXACT)
        text_printf(script, "float %s\n", float_lowering_names[test_case->lowering.floats]);
    if (test_case->lowering.masks != MASKS_WAVE)
        text_printf(script, "masks %s\n", mask_lowering_names[test_case->lowering.masks]);
    write_code(test_case, as_words, script);

    unsigned buffers = 0;
    for (size_t i = 0; i < test_case->facts.count;) {
        const Fact *facts = test_case->facts.items;
        if (facts[i].kind == IN_MEMORY)
            i = write_buffer(&facts[i], facts + test_case->facts.count, buffers++, script) - facts;
        else
            write_fact(target.arch, &facts[i++], script);
    }
}

static void write_expectation(Place place, const Machine *machine, Text *script)
{
    Scope scope = scope_of(machine, 0, NO_LANE);
    uint64_t value;
    Error unreadable;
    if (!place_read(&place, &scope, &value, &unreadable))
        return;
    text_add(script, "expect ");
    place_name(&place, machine->launch, script);
    text_add(script, " == ");
    write_value(value, script);
    text_add(script, "\n");
}

static Place place_of(const Divergence *divergence, unsigned lane)
{
    Location at = divergence->at;
    if (location_is_register(at))
        return (Place){at, VIEW_NONE, at.in == IN_VECTOR ? (int)lane : NO_LANE};
    at.first = divergence->per_lane ? divergence->addresses[lane] : at.first;
    return location_is_memory(at) ? (Place){at, VIEW_U32, NO_LANE}
                                  : (Place){{IN_SCALAR, MARKER_REGISTER, 1}, VIEW_NONE, NO_LANE};
}

void write_expectations(const Divergence *divergence, const Machine *machine, Text *script)
{
    if (divergence->cause >= CAUSE_REFUSED) // nothing ran, and it is enough that it should
        return;
    unsigned count = 0;
    EACH_BIT (lane, divergence->per_lane ? divergence->lanes : 1)
        if (count++ < MOST_EXPECTED_LANES)
            write_expectation(place_of(divergence, lane), machine, script);
}
