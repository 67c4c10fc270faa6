// What llvm-mc can't assemble, or assembles to other bytes, although the hardware takes it.
#include "base/bits.h"
#include "isa/encode.h"

static bool has_stray_bits(Target target, const Inst *inst)
{
    Inst again = *inst;
    Error error;
    return !isa_encode(target, &again, &error) ||
           memcmp(again.words, inst->words, sizeof again.words) != 0;
}

Assembles isa_assembles(Target target, const Inst *inst)
{
    if (!isa_is_well_formed(target, inst) || has_stray_bits(target, inst))
        return ASSEMBLES_NEVER;
    return ASSEMBLES_ALWAYS;
}
