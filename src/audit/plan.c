// The list of trials: each form of each opcode, on the registers that the harness fills.
#include "base/bits.h"
#include "coder.h"
#include "isa/generate.h"
#include "lift/lift.h"
#include "load/program.h"

enum { VECTOR_ROUNDS = 4, SOME_LANE = 13 };

int plan_find(const Plan *plan, const char *name)
{
    VEC_EACH (trial, &plan->trials)
        if (!strcmp(trial->name, name))
            return (int)(trial - plan->trials.items);
    return NO_PARENT;
}

AuditTrial plan_root(const Plan *plan, char *name)
{
    unsigned threads = plan->target.wave_size;
    return (AuditTrial){name, SERVICE_STORES, .share = 1,
                        .setup = {.threads = threads, .rounds = VECTOR_ROUNDS, .span = LANE_SPAN}};
}

AuditTrial plan_child(const Plan *plan, int parent, const char *suffix, float share)
{
    AuditTrial child = plan->trials.items[parent];
    child.name = alloc_printf("%s.%s", child.name, suffix);
    child.parent = parent;
    child.share *= share;
    return child;
}

void setup_tweak(Setup *setup, DescriptorField field, uint32_t value)
{
    Tweak *tweak = setup->tweaks;
    while (tweak->field && tweak->field != field)
        tweak++;
    *tweak = (Tweak){field, value};
}

static bool interpreter_runs(Target target, const Inst *inst)
{
    UopList uops = {0};
    lift(&(LiftContext){.target = target, .has_lds = true, .has_scratch = true}, inst, 0,
         MODE_DEFAULT, &uops);
    bool runs = true;
    VEC_EACH (op, &uops.ops)
        runs &= op->kind != UOP_UNSUPPORTED;
    uop_list_free(&uops);
    return runs;
}

static bool repeats(const AuditTrial *a, const AuditTrial *b)
{
    return a->subject.size == b->subject.size &&
           !memcmp(a->subject.words, b->subject.words, a->subject.size) &&
           !memcmp(&a->setup, &b->setup, sizeof a->setup) && a->masked == b->masked &&
           a->on_masks == b->on_masks && a->hides_scc == b->hides_scc && a->m0 == b->m0;
}

static bool encode_subject(const Plan *plan, AuditTrial *trial)
{
    Inst *inst = &trial->subject;
    return !inst->opcode || trial->idiom ||
           (isa_encode(plan->target, inst, &(Error){0}) && isa_is_well_formed(plan->target, inst) &&
            !repeats(trial, &plan->trials.items[trial->parent]) &&
            interpreter_runs(plan->target, inst));
}

int plan_offer(Plan *plan, AuditTrial trial)
{
    Coder coder = {plan->target, &trial.setup, .failed = !encode_subject(plan, &trial)};
    if (!coder.failed)
        trial.write(&coder, &trial);
    VEC_FREE(&coder.code);
    if (coder.failed) {
        free(trial.name);
        return NO_PARENT;
    }
    trial.needs |= coder.needs | (trial.setup.stage == STAGE_PIXEL) << SERVICE_PIXEL;
    trial.is_self_test = plan->trials.count < SERVICE_COUNT;
    if (trial.is_self_test)
        trial.needs &= low_bits(plan->trials.count);
    VEC_PUSH(&plan->trials, trial);
    return (int)plan->trials.count - 1;
}

static const char *out_of_scope(Opcode opcode)
{
    Support support = lift_support(opcode);
    if (support == SUPPORT_NONE)
        return "it has no result that the interpreter can give";
    if (support == SUPPORT_FIXED_VALUE || support == SUPPORT_EVENT || opcode_has(opcode, OPF_GWS))
        return "it has no result but in the hardware around the wave";
    return opcode_has(opcode, OPF_END) ? "it has no result but the wave's end" : NULL;
}

static Operand plain_source(const Inst *inst, unsigned index)
{
    Opcode opcode = inst->opcode;
    const Operand *drawn = &inst->src[index];
    bool is_scalar = inst->encoding <= ENC_SMEM || (opcode_has(opcode, OPF_LANE_SELECT) &&
                                                    (index || opcode == OP_v_writelane_b32));
    if (drawn->type == T_MASK)
        return sgpr(inst->encoding == ENC_VOP3 && index < 3 ? S_MASK : REG_VCC);
    if (index < 3 && opcode_has(opcode, (uint64_t)OPF_LITERAL0 << index))
        return literal(drawn->type == T_F16 ? 0x4248 : 0x40490FDB);
    if ((index == 2 && opcode_has(opcode, OPF_TIED)) ||
        (inst->encoding == ENC_SOPK && inst->dst.kind))
        return inst->dst;
    if (opcode == OP_v_writelane_b32 && index == 1)
        return immediate(SOME_LANE); // since it may read only one SGPR
    if (opcode == OP_v_swap_b32 || opcode == OP_v_swaprel_b32)
        return vgpr(V_RESULT + 1);
    if (opcode_has(opcode, OPF_JUMP) && !index)
        return sgpr(S_TEMPORARY);
    return is_scalar ? sgpr(S_A + 2 * index) : vgpr(V_A + 2 * index);
}

static void use_plain_operands(Inst *inst)
{
    enum {
        REVERSE_QUADS = 0x1B,
        REVERSE_EIGHTS = 0x053977,
        MODE_BITS_4_TO_9 = 5 << 11 | 4 << 6 | 1
    };
    if (inst->dst.kind)
        inst->dst = inst->dst.kind == OPERAND_VGPR ? vgpr(V_RESULT) : sgpr(S_RESULT);
    if (inst->sdst.kind)
        inst->sdst = sgpr(inst->encoding == ENC_VOP3 ? S_MASK : REG_VCC);
    for (unsigned i = 0; i < COUNT_OF(inst->src); i++)
        if (inst->src[i].kind)
            inst->src[i] = plain_source(inst, i);
    if (inst->extension >= EXTENSION_DPP16)
        inst->dpp.control = inst->extension == EXTENSION_DPP8 ? REVERSE_EIGHTS : REVERSE_QUADS;
    inst->dpp.bound_ctrl = inst->extension == EXTENSION_DPP16;
    inst->simm16 = inst->encoding == ENC_SOPK ? 7 : 0;
    if (inst->opcode == OP_s_getreg_b32)
        inst->simm16 = MODE_BITS_4_TO_9;
    if (opcode_has(inst->opcode, OPF_BRANCH))
        inst->simm16 = 1;
}

static char *form_name(Arch arch, InstForm form)
{
    static const char *const suffixes[] = {"", "_sdwa", "_dpp", "_dpp8"};
    bool is_long = form.encoding != opcode_encoding(form.opcode, arch);
    return alloc_printf("%s%s", opcode_info(form.opcode)->name,
                        is_long ? "_e64" : suffixes[form.extension]);
}

// An opcode that means something only among others has an idiom of its name.
static bool has_idiom(const Plan *plan, size_t idioms, const char *name)
{
    for (size_t i = 0; i < idioms; i++)
        if (!strcmp(plan->trials.items[i].name, name))
            return true;
    return false;
}

static void add_form(Plan *plan, InstForm form, AuditTrial trial)
{
    Inst *inst = &trial.subject;
    OperandPool pool = {.sgprs = 32, .vgprs = 32};
    size_t count = plan->trials.count;
    const char *why = out_of_scope(form.opcode);
    if (!why && isa_generate(plan->target, form, &pool, &(Random){0}, inst)) {
        for (unsigned i = 0; i < 3; i++)
            trial.setup.types[i] = inst->src[i].type;
        trial.setup.types[3] = inst->dst.type;
        use_plain_operands(inst);
        isa_encode(plan->target, inst, &(Error){0});
        if (form.encoding == ENC_MIMG)
            plan_add_image(plan, trial);
        else if (form.encoding == ENC_DS || form.encoding == ENC_SCRATCH)
            plan_add_local(plan, trial);
        else if (form.encoding == ENC_SMEM || form.encoding > ENC_DS)
            plan_add_access(plan, trial);
        else
            plan_add_alu(plan, trial);
    } else {
        free(trial.name);
    }
    if (plan->trials.count == count)
        VEC_PUSH(&plan->trials,
                 (AuditTrial){form_name(plan->target.arch, form), SERVICE_STORES,
                              why ?: "it has no form with a result that the interpreter can give"});
}

Plan plan_make(Target target)
{
    Plan plan = {target};
    plan_add_self_tests(&plan);
    plan_add_idioms(&plan);
    plan_add_stages(&plan);
    size_t idioms = plan.trials.count;
    for (Opcode opcode = OP_INVALID + 1; opcode < OP_COUNT; opcode++) {
        InstForm forms[MAX_INST_FORMS];
        unsigned count = isa_forms(target.arch, opcode, forms);
        int shortest = (int)plan.trials.count;
        for (unsigned i = 0; i < count; i++) {
            AuditTrial trial = plan_root(&plan, form_name(target.arch, forms[i]));
            if (has_idiom(&plan, idioms, trial.name)) {
                free(trial.name);
                continue;
            }
            if (forms[i].extension)
                trial.parent = shortest;
            trial.share = !i ? 1 : forms[i].extension ? 0.05F : 0.3F;
            add_form(&plan, forms[i], trial);
        }
    }
    plan_add_programs(&plan);
    return plan;
}

void plan_free(Plan *plan)
{
    VEC_EACH (trial, &plan->trials)
        free(trial->name);
    VEC_FREE(&plan->trials);
}
