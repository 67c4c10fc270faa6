// The table of evidence, which .ci/evidence makes and checks.
#include "lift/evidence.h"

#include "base/bits.h"

enum {
    HARDWARE = EVIDENCE_HARDWARE,
    PSEUDOCODE = EVIDENCE_PSEUDOCODE,
    PROGRAMS = EVIDENCE_PROGRAMS,
    WORKED = EVIDENCE_WORKED
};

unsigned lift_evidence(Opcode opcode)
{
    static const uint8_t table[OP_COUNT] = {
#define CHECKED(name, evidence) [OP_##name] = (evidence),
#include "evidence.def"
#undef CHECKED
    };
    return table[opcode];
}

void evidence_print(unsigned evidence, Text *text)
{
    static const char *const names[] = {"hardware", "pseudocode", "programs", "worked"};
    if (!evidence)
        text_add(text, "none");
    EACH_BIT (bit, evidence)
        text_printf(text, "%s%s", evidence & low_bits(bit) ? ", " : "", names[bit]);
}
