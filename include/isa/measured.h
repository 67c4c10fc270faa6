// The rules in isa/measured. A definition asks whether one holds, and otherwise does what the
// manual would suggest. Lifting an instruction again with a rule waived then shows whether a
// divergence comes from it.
#pragma once

#include "isa/target.h"

typedef enum {
    RULE_NONE,
#define RULE(id, ...) RULE_##id,
#include "isa/measured/all.def"
#undef RULE
    RULE_COUNT,
    RULE_EVERY = RULE_COUNT, // to waive them all
} MeasuredRule;

typedef struct {
    const char *id; // in upper case
    unsigned chips;
    const char *source, *words;
} MeasuredRuleInfo;

const MeasuredRuleInfo *rule_info(MeasuredRule rule);
void rule_name(MeasuredRule rule, Text *name); // as users see it: "flush-tiny"
bool rule_holds(Arch arch, MeasuredRule rule);

static inline bool rule_holds_unless(Arch arch, MeasuredRule rule, MeasuredRule waived)
{
    return waived != rule && waived != RULE_EVERY && rule_holds(arch, rule);
}
