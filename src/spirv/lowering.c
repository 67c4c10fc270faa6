// The lowerings' names, and which guests they apply to.
#include "spirv/lowering.h"

const char *const mask_lowering_names[] = {"wave", "subgroup", "bool", NULL};
const char *const float_lowering_names[] = {"exact", "host", NULL};

void lowering_write(Lowering lowering, Text *script)
{
    if (lowering.floats != FLOATS_EXACT)
        text_printf(script, "float %s\n", float_lowering_names[lowering.floats]);
    if (lowering.masks != MASKS_WAVE)
        text_printf(script, "masks %s\n", mask_lowering_names[lowering.masks]);
}

bool lowering_suits(Lowering lowering, Target target, Error *error)
{
    if (lowering.masks != MASKS_BOOL || target.wave_size == 64)
        return true;
    return fail(error, ERROR_INPUT,
                "the bool lowering is for wave64 only: it tells a mask from a number by its 64-bit "
                "opcode; use `--masks wave` or `--masks subgroup` for wave32");
}
