// With the code settled, finds the fewest lanes and the plainest values that show the fault.
#include "base/bits.h"
#include "shrinker.h"

enum { MOST_VALUES_SIMPLIFIED = 64 };

#define ONE_AS_F32 UINT32_C(0x3F800000)

// `keep` picks from the lanes or the facts of `whole`.
typedef struct {
    Shrinker *shrinker;
    TestCase whole;
} Choice;

static bool is_exec(const Fact *fact)
{
    return fact->kind == IN_SCALAR && fact->where / 2 == REG_EXEC / 2;
}

static uint64_t exec_of(const TestCase *test_case)
{
    uint64_t exec = low_bits(test_case->threads);
    VEC_EACH (fact, &test_case->facts)
        if (is_exec(fact)) {
            unsigned shift = 32 * (fact->where - REG_EXEC);
            exec = (exec & ~(low_bits(32) << shift)) | (uint64_t)fact->value << shift;
        }
    return exec;
}

// Only `lanes` keep their values and their bits of EXEC, and they move down by `shift`.
static TestCase with_lanes(const TestCase *whole, uint64_t lanes, unsigned shift)
{
    TestCase test_case = test_case_copy(whole);
    test_case.facts.count = 0;
    VEC_EACH (fact, &whole->facts) {
        bool is_vector = fact->kind == IN_VECTOR;
        if (is_vector ? !(lanes >> fact->lane & 1) : is_exec(fact))
            continue;
        VEC_PUSH(&test_case.facts, *fact);
        VEC_LAST(&test_case.facts).lane -= is_vector ? shift : 0;
    }
    uint64_t exec = (exec_of(whole) & lanes) >> shift;
    for (unsigned half = 0; half < whole->target.wave_size / 32; half++)
        VEC_PUSH(&test_case.facts, (Fact){REG_EXEC + half, exec >> 32 * half, .kind = IN_SCALAR});
    return test_case;
}

static uint64_t mask_of(const bool *keep)
{
    uint64_t lanes = 0;
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        lanes |= (uint64_t)keep[lane] << lane;
    return lanes;
}

static bool try_lanes(void *context, const bool *keep)
{
    Choice *choice = context;
    return try_test_case(choice->shrinker, with_lanes(&choice->whole, mask_of(keep), 0));
}

static bool try_threads(Shrinker *shrinker, uint64_t lanes, unsigned shift)
{
    TestCase test_case = with_lanes(&shrinker->best, lanes, shift);
    test_case.threads = MAX_LANES - __builtin_clzll(lanes >> shift | 1);
    return try_test_case(shrinker, test_case);
}

// One lane that diverges is usually enough, and may as well be lane 0.
static void shrink_lanes(Shrinker *shrinker)
{
    Choice choice = {shrinker, test_case_copy(&shrinker->best)};
    bool keep[MAX_LANES] = {0};
    keep[shrinker->lanes ? __builtin_ctzll(shrinker->lanes) : 0] = true;
    if (!try_lanes(&choice, keep)) {
        memset(keep, true, choice.whole.target.wave_size);
        minimise(shrinker, keep, MAX_LANES, try_lanes, &choice);
    }
    test_case_free(&choice.whole);
    uint64_t lanes = mask_of(keep);
    unsigned lowest = lanes ? __builtin_ctzll(lanes) : 0;
    if (!try_threads(shrinker, lanes, lowest) && lowest)
        try_threads(shrinker, lanes, 0);
}

// Without its fact EXEC would have more lanes, and not fewer.
static bool try_facts(void *context, const bool *keep)
{
    Choice *choice = context;
    TestCase test_case = test_case_copy(&choice->whole);
    test_case.facts.count = 0;
    for (size_t i = 0; i < choice->whole.facts.count; i++)
        if (keep[i] || is_exec(&choice->whole.facts.items[i]))
            VEC_PUSH(&test_case.facts, choice->whole.facts.items[i]);
    return try_test_case(choice->shrinker, test_case);
}

static void drop_facts(Shrinker *shrinker)
{
    Choice choice = {shrinker, test_case_copy(&shrinker->best)};
    size_t count = choice.whole.facts.count;
    bool *keep = alloc_zeroed(count + 1, sizeof *keep);
    for (size_t i = 0; i < count; i++)
        keep[i] = !is_exec(&choice.whole.facts.items[i]);
    minimise(shrinker, keep, count, try_facts, &choice);
    free(keep);
    test_case_free(&choice.whole);
}

// From the last, since a value that becomes the entry state's own leaves the list.
static void simplify_values(Shrinker *shrinker)
{
    static const uint32_t plain[] = {0, 1, 2, ONE_AS_F32, UINT32_MAX};
    for (size_t i = MIN(shrinker->best.facts.count, MOST_VALUES_SIMPLIFIED); i-- > 0;) {
        Fact fact = shrinker->best.facts.items[i];
        if (fact.kind == IN_SCALAR && fact.where >= REG_EXEC)
            continue;
        for (size_t n = 0; n < COUNT_OF(plain) && fact.value != plain[n]; n++) {
            TestCase test_case = test_case_copy(&shrinker->best);
            test_case.facts.items[i].value = plain[n];
            if (try_test_case(shrinker, test_case))
                break;
        }
    }
}

static void drop_settings(Shrinker *shrinker)
{
    const TestCase *best = &shrinker->best;
    if (best->lowering.floats != FLOATS_EXACT) {
        TestCase test_case = test_case_copy(best);
        test_case.lowering.floats = FLOATS_EXACT;
        try_test_case(shrinker, test_case);
    }
    if (best->lowering.masks != MASKS_WAVE) {
        TestCase test_case = test_case_copy(best);
        test_case.lowering.masks = MASKS_WAVE;
        try_test_case(shrinker, test_case);
    }
    if (best->stage != STAGE_COMPUTE) {
        TestCase test_case = test_case_copy(best);
        test_case.stage = STAGE_COMPUTE;
        try_test_case(shrinker, test_case);
    }
}

void shrink_state(Shrinker *shrinker)
{
    drop_settings(shrinker);
    shrink_lanes(shrinker);
    drop_facts(shrinker);
    simplify_values(shrinker);
}
