// The names of the guest processors and their registers.
#include "isa/target.h"

#include <strings.h>

#include "base/bits.h"

static const struct {
    const char *name, *alias;
} arches[ARCH_COUNT] = {{"gfx700", "ps4"}, {"gfx1013", "ps5"}, {"gfx1030", NULL}};

static const char channels[] = "xyzw";

const char *arch_name(Arch arch)
{
    return arches[arch].name;
}

bool arch_parse(const char *name, Arch *arch, Error *error)
{
    for (Arch each = 0; each < ARCH_COUNT; each++) {
        const char *alias = arches[each].alias;
        if (strcasecmp(name, arches[each].name) == 0 || (alias && strcasecmp(name, alias) == 0)) {
            *arch = each;
            return true;
        }
    }
    return fail(error, ERROR_INPUT,
                "unknown arch '%s'; use gfx700 (or ps4), gfx1013 (or ps5) or gfx1030", name);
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

unsigned first_ttmp(Arch arch)
{
    return arch_is_rdna(arch) ? 108 : 112;
}

const char *scalar_pair_name(Arch arch, unsigned reg)
{
    switch (reg) {
    case REG_VCC: return "vcc";
    case REG_EXEC: return "exec";
    case REG_FLAT_SCRATCH: return "flat_scratch";
    case REG_GCN_FLAT_SCRATCH: return arch_is_rdna(arch) ? NULL : "flat_scratch";
    case REG_VCC + 2: return arch_is_rdna(arch) ? NULL : "tba";
    case REG_VCC + 4: return arch_is_rdna(arch) ? NULL : "tma";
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
        text_printf(name, "ttmp%u", reg - first_ttmp(arch));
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
