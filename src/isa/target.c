// The names of the guest processors and their registers.
#include "isa/target.h"

#include <strings.h>

#include "base/bits.h"
#include "isa/target_rules.h"

#define RULES(id, ...) [ARCH_##id] = {__VA_ARGS__},
const TargetRules all_target_rules[ARCH_COUNT] = {TARGETS(RULES)};

static const char channels[] = "xyzw";

const char *arch_name(Arch arch)
{
    return target_rules(arch)->name;
}

static void arch_list(Text *text)
{
    for (Arch arch = 0; arch < ARCH_COUNT; arch++) {
        text_printf(text, "%s%s",
                    !arch                   ? ""
                    : arch + 1 < ARCH_COUNT ? ", "
                                            : " or ",
                    arch_name(arch));
        if (target_rules(arch)->alias)
            text_printf(text, " (or %s)", target_rules(arch)->alias);
    }
}

bool arch_parse(const char *name, Arch *arch, Error *error)
{
    for (Arch each = 0; each < ARCH_COUNT; each++) {
        const char *alias = target_rules(each)->alias;
        if (strcasecmp(name, arch_name(each)) == 0 || (alias && strcasecmp(name, alias) == 0)) {
            *arch = each;
            return true;
        }
    }
    Text known = {0};
    arch_list(&known);
    fail(error, ERROR_INPUT, "unknown arch '%s'; use %s", name, known.chars);
    text_free(&known);
    return false;
}

Arch arch_base(Arch arch)
{
    Arch base = 0;
    while (strcmp(arch_name(base), target_rules(arch)->processor) != 0)
        base++;
    return base;
}

Arch arch_extended(Arch arch)
{
    for (Arch other = 0; other < ARCH_COUNT; other++)
        if (other != arch && arch_base(other) == arch)
            return other;
    return arch;
}

bool target_check(Target target, Error *error)
{
    return target.wave_size != 32 || target_rules(target.arch)->has_wave32 ||
           fail(error, ERROR_INPUT,
                "%s has only waves of 64; leave out --wave (`wave` in a script)",
                arch_name(target.arch));
}

unsigned wait_count_bits(Arch arch)
{
    const TargetRules *rules = target_rules(arch);
    return rules->most_vmcnt >> 4 << 14 | rules->most_lgkmcnt << 8 | 0x7F;
}

WaitCounts wait_counts(Arch arch, unsigned immediate)
{
    unsigned bits = immediate & wait_count_bits(arch);
    return (WaitCounts){bit_field(bits, 3, 0) | bit_field(bits, 15, 14) << 4, bit_field(bits, 6, 4),
                        bit_field(bits, 13, 8)};
}

void export_target_name(unsigned target, Text *name)
{
    if (target < EXPORT_MRTZ)
        text_printf(name, "mrt%u", target);
    else if (target == EXPORT_MRTZ)
        text_add(name, "mrtz");
    else if (target == EXPORT_NULL)
        text_add(name, "null");
    else if (target >= EXPORT_POS0 && target <= EXPORT_POS0 + 4)
        text_printf(name, "pos%u", target - EXPORT_POS0);
    else if (target == EXPORT_PRIM)
        text_add(name, "prim");
    else if (target >= EXPORT_PARAM0)
        text_printf(name, "param%u", target - EXPORT_PARAM0);
    else
        text_printf(name, "invalid_target_%u", target);
}

const char *scalar_pair_name(Arch arch, unsigned reg)
{
    const TargetRules *rules = target_rules(arch);
    if (reg == REG_FLAT_SCRATCH || reg == rules->flat_scratch)
        return "flat_scratch";
    switch (reg) {
    case REG_VCC: return "vcc";
    case REG_EXEC: return "exec";
    case REG_SURVIVORS: return "survivors";
    case REG_VCC + 2: return reg < rules->first_ttmp ? "tba" : NULL;
    case REG_VCC + 4: return reg < rules->first_ttmp ? "tma" : NULL;
    default: return NULL;
    }
}

static const char *single_name(unsigned reg)
{
    switch (reg) {
    case REG_M0: return "m0";
    case REG_M0 + 1: return "null";
    case REG_SCC: return "scc";
    case REG_MODE: return "mode";
    case REG_CLOCK: return "clock";
    case REG_TRAPSTS: return "trapsts";
    case REG_WAVE_INDEX: return "wave_index";
    default: return NULL;
    }
}

void scalar_name(Arch arch, unsigned reg, Text *name)
{
    static const char *const parameters[] = {"p0", "p10", "p20"};
    const char *pair = scalar_pair_name(arch, reg & ~1U);
    const char *half = reg % 2 ? "hi" : "lo";
    if (pair) {
        text_printf(name, "%s_%s", pair, half);
    } else if (single_name(reg)) {
        text_add(name, single_name(reg));
    } else if (reg < REG_VCC) {
        text_printf(name, "s%u", reg);
    } else if (reg < REG_M0) {
        text_printf(name, "ttmp%u", reg - target_rules(arch)->first_ttmp);
    } else if (reg < REG_COVERAGE) {
        text_printf(name, "state%u", reg);
    } else if (reg < REG_ATTRIBUTE) {
        export_target_name((reg - REG_COVERAGE) / 2, name);
        text_printf(name, ".lanes_%s", half);
    } else {
        unsigned index = reg - REG_ATTRIBUTE;
        text_printf(name, "attr%u.%c.%s", index / 12, channels[index / 3 % 4],
                    parameters[index % COUNT_OF(parameters)]);
    }
}

void vector_name(unsigned reg, Text *name)
{
    if (reg < REG_EXPORT) {
        text_printf(name, "v%u", reg);
        return;
    }
    export_target_name((reg - REG_EXPORT) / 4, name);
    text_printf(name, ".%c", channels[reg % 4]);
}
