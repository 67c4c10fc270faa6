// The table of measured rules, and the targets that each holds on.
#include "isa/measured.h"

#include <ctype.h>

#include "isa/target_rules.h"

static const MeasuredRuleInfo rules[RULE_COUNT] = {
    [RULE_NONE] = {0},
#define RULE(id, ...) {#id, __VA_ARGS__},
#include "isa/measured/all.def"
#undef RULE
};

const MeasuredRuleInfo *rule_info(MeasuredRule rule)
{
    return &rules[rule];
}

void rule_name(MeasuredRule rule, Text *name)
{
    for (const char *c = rules[rule].id; *c; c++)
        text_printf(name, "%c", *c == '_' ? '-' : tolower(*c));
}

bool rule_holds(Arch arch, MeasuredRule rule)
{
    return rules[rule].chips & target_rules(arch)->chips;
}
