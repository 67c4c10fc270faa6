// What a shader exports, as the outputs of a GLSL stage.
#include "plan.h"

// The float that was packed into one half, or 0 if some path has another kind of number there.
static Ref unpacked(Decompiler *d, Ref dword, bool high, int *fuel)
{
    LaneTerm term = *term_at(d, dword);
    if (term.kind == TERM_HALVES || term_equals(d, dword, 0))
        return term.kind == TERM_HALVES ? term.args[high] : dword;
    if (term.kind != UOP_SELECT || --*fuel < 0)
        return 0;
    Ref a = unpacked(d, term.args[0], high, fuel), b = unpacked(d, term.args[1], high, fuel);
    return a && b ? term_select(d, term.when, a, b, term.action) : 0;
}

static void unpack(Decompiler *d, PlanOutput *output)
{
    enum { CHOICES_MAX = 64 };
    Ref halves[4] = {0};
    for (unsigned n = 0; n < 4; n++) {
        Ref dword = output->channels[n / 2];
        halves[n] = dword ? unpacked(d, dword, n % 2, &(int){CHOICES_MAX}) : 0;
        output->is_raw |= dword && !halves[n];
    }
    if (!output->is_raw)
        memcpy(output->channels, halves, sizeof halves);
}

static bool is_passed_on(const Decompiler *d, Ref ref, unsigned depth)
{
    const LaneTerm *term = term_at(d, ref);
    if (!ref || term->kind == TERM_VGPR || term->kind == UOP_CONST)
        return true;
    return depth < 8 && term->kind >= UOP_ADD && term->kind < UOP_SELECT &&
           is_passed_on(d, term->args[0], depth + 1) && is_passed_on(d, term->args[1], depth + 1);
}

void find_outputs(Placing *plan)
{
    Decompiler *d = plan->d;
    Logic alive = d->launch->stage == STAGE_PIXEL ? d->survivors : d->present;
    for (unsigned target = 0; target < EXPORT_TARGETS && alive; target++) {
        if (!d->exported[target])
            continue;
        PlanOutput output = {.target = target};
        Logic known = target == EXPORT_PRIM ? d->exported[target] : alive;
        for (unsigned n = 0; n < 4; n++) {
            unsigned reg = SCALAR_COUNT + REG_EXPORT + 4 * target + n;
            output.channels[n] = d->registers[reg] ? read_register(d, reg, known) : 0;
        }
        if (target == EXPORT_PRIM && !is_passed_on(d, output.channels[0], 0))
            refuse(d, "it makes or culls primitives");
        if (target == EXPORT_PRIM)
            continue;
        if (d->launch->stage == STAGE_COMPUTE || !IMPLIES(alive, d->exported[target]))
            refuse(d, "only some of its invocations export");
        if (d->packed[target])
            unpack(d, &output);
        for (unsigned n = 0; n < 4; n++)
            output.count = output.channels[n] ? n + 1 : output.count;
        if (output.count)
            VEC_PUSH(&plan->outputs, output);
    }
}
