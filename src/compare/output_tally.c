// Finds an output that NaNs have washed out.
#include "compare/output_tally.h"

#include <inttypes.h>
#include <math.h>

#include "cause.h"

static OutputTally *tally_of(OutputTallies *tallies, uint32_t pc, uint32_t channel)
{
    uint64_t key = (uint64_t)channel << 32 | pc;
    uintptr_t number = (uintptr_t)map_get(&tallies->numbers, key);
    if (!number) {
        VEC_PUSH(&tallies->outputs, (OutputTally){.pc = pc, .channel = channel});
        number = tallies->outputs.count;
        map_put(&tallies->numbers, key, (void *)number); // NOLINT
    }
    return &tallies->outputs.items[number - 1];
}

void output_tallies_count(OutputTallies *tallies, uint32_t pc, uint32_t channel, ValueStyle show,
                          uint32_t bits)
{
    // What no float instruction made, such as an integer's -1, is no NaN.
    double value = show == VALUE_F32 || show == VALUE_2F16 ? show_number(show, bits) : 1;
    OutputTally *output = tally_of(tallies, pc, channel);
    if (isnan(value))
        output->nans++;
    else if (value == 0 || isinf(value))
        output->zeros_and_infinities++;
    else
        output->numbers++;
}

void output_tallies_add(OutputTallies *tallies, const OutputTallies *more)
{
    VEC_EACH (other, &more->outputs) {
        OutputTally *output = tally_of(tallies, other->pc, other->channel);
        output->nans += other->nans;
        output->zeros_and_infinities += other->zeros_and_infinities;
        output->numbers += other->numbers;
    }
}

void output_tallies_free(OutputTallies *tallies)
{
    VEC_FREE(&tallies->outputs);
    map_free(&tallies->numbers, NULL);
}

bool output_tallies_check(const OutputTallies *tallies, Error *error)
{
    VEC_EACH (output, &tallies->outputs)
        if (!output->numbers && output->nans > output->zeros_and_infinities)
            return fail(error, ERROR_UNCHECKED,
                        "an output at pc 0x%" PRIx32 " is a NaN in most lanes of the invented "
                        "states and an ordinary number in none, which would hide a fault; `set` "
                        "a state",
                        output->pc);
    return true;
}
