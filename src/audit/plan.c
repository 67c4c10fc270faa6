// The list of trials: each form of each opcode, on the registers that the harness watches.
#include "base/bits.h"
#include "isa/generate.h"
#include "lift/lift.h"
#include "trial.h"

void put(Target target, Words *code, Inst inst)
{
    Error error;
    if (!isa_emit(target, inst, code, &error))
        abort();
}

Opcode mask_opcode(Target target, Opcode wide)
{
    const char *name = opcode_info(wide)->name;
    if (target.wave_size == 64 || !ends_with(name, "_b64"))
        return wide;
    char *narrow = alloc_printf("%.*s32", (int)strlen(name) - 2, name);
    Opcode opcode = opcode_find(narrow);
    free(narrow);
    return opcode;
}

int plan_add(Plan *plan, AuditTrial trial)
{
    VEC_PUSH(&plan->trials, trial);
    return (int)plan->trials.count - 1;
}

static void trial_free(AuditTrial *trial)
{
    free(trial->name);
    VEC_FREE(&trial->code);
}

AuditTrial plan_child(const Plan *plan, int parent, const char *suffix)
{
    AuditTrial child = plan->trials.items[parent];
    child.name = alloc_printf("%s.%s", child.name, suffix);
    child.parent = parent;
    child.code = (Words){0};
    return child;
}

// Why the harness can't show what an instruction does; NULL if it can.
static const char *obstacle(Target target, const Inst *inst)
{
    UopList uops = {0};
    lift(&(LiftContext){.target = target, .has_lds = true, .has_scratch = true}, inst, 0,
         MODE_DEFAULT, &uops);
    const char *why = NULL;
    VEC_EACH (op, &uops.ops) {
        if (op->kind == UOP_UNSUPPORTED)
            why = "the interpreter can't run it";
        else if (op->kind == UOP_SET_SCALAR && op->imm > REG_SCC)
            why = "it changes state that no register shows";
    }
    uop_list_free(&uops);
    return why;
}

static bool repeats(const AuditTrial *trial, const AuditTrial *parent)
{
    return trial->code.count == parent->code.count && trial->out_of_range == parent->out_of_range &&
           trial->harness == parent->harness &&
           !memcmp(trial->code.items, parent->code.items, 4 * trial->code.count);
}

int plan_offer(Plan *plan, AuditTrial trial)
{
    Error refused;
    Inst *inst = &trial.subject;
    if (isa_encode(plan->target, inst, &refused) && isa_is_well_formed(plan->target, inst) &&
        !obstacle(plan->target, inst)) {
        VEC_APPEND(&trial.code, inst->words, inst->size / 4);
        if (!repeats(&trial, &plan->trials.items[trial.parent]))
            return plan_add(plan, trial);
    }
    trial_free(&trial);
    return NO_PARENT;
}

static const char *out_of_scope(const Inst *inst)
{
    Opcode opcode = inst->opcode;
    Support support = lift_support(opcode);
    bool is_plain_jump =
        opcode == OP_s_setpc_b64 || opcode == OP_s_swappc_b64 || opcode == OP_s_call_b64;
    if (inst->encoding == ENC_MIMG || inst->encoding == ENC_EXP ||
        opcode_has(opcode, OPF_INTERPOLATES))
        return "the protocol has only compute shaders and buffers";
    if (support == SUPPORT_FIXED_VALUE || support == SUPPORT_EVENT || inst->memory.gds)
        return "its effect depends on the hardware around the wave";
    if (opcode_has(opcode, OPF_END))
        return "it ends the wave before anything is stored";
    if (opcode_has(opcode, OPF_JUMP | OPF_BRANCH) && inst->encoding != ENC_SOPP && !is_plain_jump)
        return "it has a meaning only within a larger pattern";
    if (starts_with(opcode_info(opcode)->name, "s_scratch"))
        return "it needs a pointer to the translator's own scratch";
    return NULL;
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
    return is_scalar ? sgpr(S_A + 2 * index) : vgpr(V_A + 2 * index);
}

static void use_plain_operands(Inst *inst)
{
    enum {
        REVERSE_QUADS = 0x1B,
        REVERSE_EIGHTS = 0x053977,
        MODE_BITS_4_TO_9 = 5 << 11 | 4 << 6 | 1
    };
    if (inst->dst.kind == OPERAND_VGPR)
        inst->dst = vgpr(V_RESULT);
    else if (inst->dst.kind)
        inst->dst = sgpr(inst->dst.dwords <= 4 ? S_RESULT : inst->dst.dwords == 8 ? S_C : S_WINDOW);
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

// A branch or jump skips a move, and an address is made relative, so that the code can lie
// anywhere.
static void add_flow(Plan *plan, AuditTrial trial)
{
    Target target = plan->target;
    Opcode opcode = trial.subject.opcode;
    Words *code = &trial.code;
    trial.alone = trial.subject.encoding != ENC_SOPP;
    if (opcode_has(opcode, OPF_JUMP)) {
        put(target, code, (Inst){OP_s_getpc_b64, .dst = sgpr(S_A)});
        put(target, code,
            (Inst){OP_s_add_u32, .dst = sgpr(S_A), .src = {sgpr(S_A), immediate(12)}});
    }
    code = &plan->trials.items[plan_offer(plan, trial)].code;
    put(target, code, (Inst){OP_s_mov_b32, .dst = sgpr(S_SPARE), .src = {immediate(1)}});
    if (!trial.alone)
        return;
    put(target, code, (Inst){OP_s_getpc_b64, .dst = sgpr(S_A)});
    if (trial.subject.dst.kind)
        put(target, code,
            (Inst){OP_s_sub_u32, .dst = sgpr(S_RESULT), .src = {sgpr(S_A), sgpr(S_RESULT)}});
    put(target, code, (Inst){OP_s_mov_b32, .dst = sgpr(S_A), .src = {immediate(0)}});
}

static char *form_name(Arch arch, InstForm form)
{
    static const char *const suffixes[] = {"", "_sdwa", "_dpp", "_dpp8"};
    bool is_long = form.encoding != opcode_encoding(form.opcode, arch);
    return alloc_printf("%s%s", opcode_info(form.opcode)->name,
                        is_long ? "_e64" : suffixes[form.extension]);
}

static void add_form(Plan *plan, InstForm form, int parent)
{
    Target target = plan->target;
    AuditTrial trial = {form_name(target.arch, form), parent};
    Inst *inst = &trial.subject;
    OperandPool pool = {.sgprs = 32, .vgprs = 32};
    Error refused;
    if (!isa_generate(target, form, &pool, &(Random){0}, inst))
        trial.untried = "it has no well-formed encoding";
    else if (!(trial.untried = out_of_scope(inst))) {
        use_plain_operands(inst);
        trial.untried = isa_encode(target, inst, &refused) ? obstacle(target, inst)
                                                           : "it has no plain encoding";
    }

    if (trial.untried)
        plan_add(plan, trial);
    else if (opcode_has(form.opcode, OPF_BRANCH | OPF_JUMP) || form.opcode == OP_s_getpc_b64)
        add_flow(plan, trial);
    else if (form.encoding == ENC_SMEM || form.encoding >= ENC_DS)
        plan_add_accesses(plan, trial);
    else
        plan_add_variants(plan, plan_offer(plan, trial));
}

Plan plan_make(Target target)
{
    static const char *const self_tests[] = {"self-test", "self-test.memory", "self-test.lds",
                                             "self-test.bare"};
    Plan plan = {target};
    for (HarnessKind kind = 0; kind < HARNESS_KINDS; kind++)
        plan_add(&plan,
                 (AuditTrial){alloc_string(self_tests[kind]), kind ? HARNESS_PLAIN : NO_PARENT,
                              .harness = kind, .alone = true});
    for (Opcode opcode = OP_INVALID + 1; opcode < OP_COUNT; opcode++) {
        InstForm forms[MAX_INST_FORMS];
        unsigned count = isa_forms(target.arch, opcode, forms);
        int shortest = (int)plan.trials.count;
        for (unsigned i = 0; i < count; i++)
            add_form(&plan, forms[i], forms[i].extension ? shortest : HARNESS_PLAIN);
    }
    plan_add_idioms(&plan);
    return plan;
}

void plan_free(Plan *plan)
{
    VEC_EACH (trial, &plan->trials)
        trial_free(trial);
    VEC_FREE(&plan->trials);
}
