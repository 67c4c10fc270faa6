// Linked in place of lift(), this makes the opcode named by $WAVESTEP_OMIT do nothing. A case that
// still passes hasn't checked what that opcode produces. See .ci/evidence.
#include <stdlib.h>
#include <string.h>

#include "lift/lift.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
__typeof__(lift) __real_lift, __wrap_lift;

void __wrap_lift(const LiftContext *context, const Inst *inst, uint64_t address, uint32_t mode,
                 UopList *uops)
{
    const char *omitted = getenv("WAVESTEP_OMIT");
    Inst nothing = {.opcode = OP_s_nop, .encoding = ENC_SOPP, .size = inst->size};
    bool omits = omitted && strcmp(omitted, opcode_info(inst->opcode)->name) == 0;
    __real_lift(context, omits ? &nothing : inst, address, mode, uops);
}
// NOLINTEND(bugprone-reserved-identifier)
