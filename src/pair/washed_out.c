// Finds an output that agrees only because NaNs have washed out whatever went into it.
#include <inttypes.h>
#include <math.h>

#include "runs.h"

typedef struct {
    uint32_t pc;
    uint64_t nans, zeros_and_infinities, numbers;
} OutputTally;

typedef struct {
    VEC(OutputTally) items;
    Map numbers; // from 1, by instruction and channel
} OutputTallies;

static void tally(OutputTallies *tallies, uint32_t pc, unsigned channel, double value)
{
    uint64_t key = (uint64_t)pc << 2 | channel;
    uintptr_t number = (uintptr_t)map_get(&tallies->numbers, key);
    if (!number) {
        VEC_PUSH(&tallies->items, (OutputTally){.pc = pc});
        number = tallies->items.count;
        map_put(&tallies->numbers, key, (void *)number); // NOLINT
    }
    OutputTally *output = &tallies->items.items[number - 1];
    if (isnan(value))
        output->nans++;
    else if (value == 0 || isinf(value))
        output->zeros_and_infinities++;
    else
        output->numbers++;
}

// What no float instruction made, such as an integer's -1, is no NaN.
static double number_of(ValueStyle style, uint32_t bits, unsigned half)
{
    return style == VALUE_F32    ? f32_from_bits(bits)
           : style == VALUE_2F16 ? f16_from_bits(bits >> 16 * half)
                                 : 1;
}

static void tally_state(OutputTallies *tallies, const PairRuns *runs)
{
    VEC_EACH (store, &runs->guest.stores)
        tally(tallies, store->pc, 0,
              number_of(store->bytes == 4 ? store->show : VALUE_INTEGER, store->value, 0));
    const GuestValue *value = runs->guest.exports;
    VEC_EACH (rule, &runs->layout->outputs)
        for (uint32_t n = 0; value && n < runs->invocations; n++, value++)
            if (value->is_written)
                tally(tallies, value->pc, rule->channel,
                      number_of(value->show, value->value, rule->packing && rule->channel % 2));
}

bool check_outputs_tell(const Pair *pair, Error *error)
{
    OutputTallies tallies = {0};
    VEC_EACH (state, &pair->states)
        tally_state(&tallies, state->runs);
    bool ok = true;
    VEC_EACH (output, &tallies.items)
        if (ok && !output->numbers && output->nans > output->zeros_and_infinities)
            ok = fail(error, ERROR_UNCHECKED,
                      "an output at pc 0x%" PRIx32 " is a NaN in most lanes of the invented states "
                      "and an ordinary number in none, which would hide a fault; `set` a state",
                      output->pc);
    VEC_FREE(&tallies.items);
    map_free(&tallies.numbers, NULL);
    return ok;
}
