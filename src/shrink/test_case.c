// Writes a test case as a script.
#include "test_case.h"

#include <inttypes.h>

#include "base/bits.h"
#include "script/writer.h"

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

static void write_planted(const TestCase *test_case, Text *script)
{
    Bytes code = {0};
    VEC_APPEND(&code, test_case->planted->items, test_case->planted->count);
    if (test_case->planted_follows)
        memcpy(code.items, test_case->code.items + test_case->culprit, sizeof(int16_t));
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

static Location location_of(const Fact *fact)
{
    return (Location){fact->kind, fact->where, fact->kind <= IN_VECTOR ? 1 : 4};
}

// Declares the buffer that starts with `first`, and gives the fact after its last.
static const Fact *write_buffer(const Fact *first, const Fact *end, ScriptWriter *writer)
{
    const Fact *next = first + 1;
    while (next < end && next->kind == IN_MEMORY && next->where - next[-1].where < BUFFER_GAP)
        next++;
    char *name = alloc_printf("data%zu", writer->declared.buffers.count);
    script_buffer(writer, name, next[-1].where + 4 - first->where, first->where);
    free(name);
    return next;
}

void test_case_write(const TestCase *test_case, bool as_words, Text *script)
{
    ScriptWriter writer = {script, .target = test_case->target};
    script_target(&writer);
    if (test_case->stage != STAGE_COMPUTE)
        text_printf(script, "stage %s\n", stage_name(test_case->stage));
    if (test_case->threads != test_case->target.wave_size)
        text_printf(script, "threads %u\n", test_case->threads);
    lowering_write(test_case->lowering, script);
    script_code(&writer, test_case->code.items, test_case->code.count,
                as_words ? CODE_AS_WORDS : CODE_AS_EITHER);
    if (test_case->planted)
        write_planted(test_case, script);

    const Fact *undeclared = test_case->facts.items;
    VEC_EACH (fact, &test_case->facts) {
        if (fact->kind == IN_MEMORY && fact >= undeclared)
            undeclared = write_buffer(fact, &VEC_LAST(&test_case->facts) + 1, &writer);
        if (fact->kind != IN_MEMORY || fact->value)
            script_set(&writer, location_of(fact), fact->lane, fact->value);
    }
    script_writer_free(&writer);
}

void write_expectations(const Divergence *divergence, const Machine *machine, Text *script)
{
    if (divergence->cause >= CAUSE_REFUSED) // nothing ran, and it is enough that it should
        return;
    ScriptWriter writer = {script, machine->context.target, .declared = *machine->launch};
    Location at =
        divergence->at.in < IN_PC ? divergence->at : (Location){IN_SCALAR, MARKER_REGISTER, 1};
    Scope scope = scope_of(machine, 0, NO_LANE);
    unsigned count = 0;
    EACH_BIT (lane, divergence->per_lane ? divergence->lanes : 1) {
        if (location_is_memory(at) && divergence->per_lane)
            at.first = divergence->addresses[lane];
        Place place = {at, location_is_memory(at) ? VIEW_U32 : VIEW_NONE,
                       at.in == IN_VECTOR ? (int)lane : NO_LANE};
        uint64_t value;
        Error unreadable;
        if (count++ < MOST_EXPECTED_LANES && place_read(&place, &scope, &value, &unreadable))
            script_expect(&writer, at, place.lane, value, NULL);
    }
}
