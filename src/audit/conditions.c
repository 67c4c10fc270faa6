// The conditions that an ALU instruction is tried under: edge values, float modes and masks.
#include <fnmatch.h>

#include "base/bits.h"
#include "isa/target_rules.h"
#include "trial.h"

static bool has_floats(const Inst *inst)
{
    return type_is_float(inst->src[0].type) || type_is_float(inst->dst.type);
}

static void add_modes(Plan *plan, int parent)
{
    static const struct {
        const char *name;
        uint32_t flips;
        ValueMix draw;
    } modes[] = {
        {"round-up", 0x5 << MODE_ROUND_SHIFT, DRAW_ORDINARY},
        {"round-down", 0xA << MODE_ROUND_SHIFT, DRAW_ORDINARY},
        {"round-to-zero", 0xF << MODE_ROUND_SHIFT, DRAW_ORDINARY},
        {"denormal-mode", 0xF << MODE_DENORM_SHIFT, DRAW_EDGES},
        {"ieee-mode", MODE_IEEE, DRAW_EDGES},
    };
    int edges = (int)plan->trials.count - 1;
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        // Vulkan lets a multiply-add be fused or not, which hides its rounding.
        if (modes[i].draw == DRAW_ORDINARY && plan->trials.items[parent].subject.src[2].kind)
            continue;
        AuditTrial trial = plan_child(plan, parent, modes[i].name, 0.002F);
        trial.parent = modes[i].draw == DRAW_EDGES ? edges : parent;
        trial.setup.mode_flips = modes[i].flips;
        trial.setup.draw = modes[i].draw;
        plan_offer(plan, trial);
    }
}

static int add_edges(Plan *plan, int parent)
{
    AuditTrial trial = plan_child(plan, parent, "edges", 0.05F);
    trial.setup.draw = DRAW_EDGES;
    trial.setup.rounds = MAX(trial.setup.rounds, 512 / plan->target.wave_size);
    return plan_offer(plan, trial);
}

// What a NaN becomes under clamp, and an overflow of f16, have a bit of MODE each.
static void add_limits(Plan *plan, int parent, const char *name, uint32_t flips)
{
    AuditTrial trial = plan_child(plan, parent, name, 0.02F);
    trial.setup.mode_flips = flips;
    plan_offer(plan, trial);
}

static void add_vector_variants(Plan *plan, int parent)
{
    Inst plain = plan->trials.items[parent].subject;
    bool is_shortest =
        !plain.extension && plain.encoding == opcode_encoding(plain.opcode, plan->target.arch);
    if (is_shortest || (plain.opcode == OP_v_mov_b32 && plain.extension >= EXTENSION_DPP16)) {
        AuditTrial trial = plan_child(plan, parent, "masked", 0.1F);
        trial.masked = true;
        plan_offer(plan, trial);
    }
    if (plan->trials.items[parent].setup.clears_half) {
        AuditTrial trial = plan_child(plan, parent, "high-half", 0.3F);
        trial.setup.clears_half = false;
        plan_offer(plan, trial);
    }
    if (!is_shortest || !(has_floats(&plain) || opcode_has(plain.opcode, OPF_LANE_SELECT)))
        return;
    int edges = add_edges(plan, parent);
    if (has_floats(&plain) && plain.dst.kind)
        add_modes(plan, parent);
    if (plain.dst.type == T_F16 && target_rules(plan->target.arch)->has_fp16_overflow)
        add_limits(plan, edges, "fp16-overflow", MODE_FP16_OVERFLOW);
}

static bool takes_masks(const Plan *plan, const Inst *inst)
{
    static const char *const patterns[] = {"s_*and*_b??", "s_*or*_b??", "s_not_b??",    "s_mov_b??",
                                           "s_cmov_b??",  "s_wqm_b??",  "s_cselect_b??"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        found |= !fnmatch(patterns[i], opcode_info(inst->opcode)->name, 0);
    return found && inst->dst.dwords == plan->target.wave_size / 32;
}

// Where there's another result, code seldom reads SCC.
static int offer_with_scc(Plan *plan, AuditTrial trial)
{
    trial.hides_scc = trial.subject.dst.kind;
    int added = plan_offer(plan, trial);
    if (added == NO_PARENT)
        return added;
    trial = plan_child(plan, added, "scc", 0.02F);
    trial.hides_scc = false;
    plan_offer(plan, trial);
    return added;
}

// Some translators keep masks apart from numbers, and give each lane an SCC of its own.
static int add_on_masks(Plan *plan, AuditTrial trial)
{
    trial.on_masks = true;
    trial.masked = opcode_has(trial.subject.opcode, OPF_WRITES_EXEC);
    trial.setup = plan_root(plan, NULL).setup;
    trial.setup.rounds *= 2;
    for (unsigned i = 0; i < 2 && trial.subject.src[i].kind; i++)
        trial.subject.src[i] = sgpr(S_MASK + 2 * i);
    return offer_with_scc(plan, trial);
}

// A scalar instruction gets one set of operands in a round, where a vector one gets one for each
// lane.
static void add_scalar(Plan *plan, AuditTrial trial)
{
    enum { SCALAR_ROUNDS = 48, SCALAR_THREADS = 2 };
    const Inst *inst = &trial.subject;
    bool writes_exec = opcode_has(inst->opcode, OPF_WRITES_EXEC), masks = takes_masks(plan, inst);
    if (masks && (writes_exec || plan->target.wave_size == 64)) {
        int added = add_on_masks(plan, trial);
        trial.name = plan_child(plan, added, "numbers", 1).name;
        trial.parent = added;
        trial.share *= 0.02F;
        masks = false;
    }
    trial.alone = writes_exec;
    if (!writes_exec) {
        trial.setup.threads = SCALAR_THREADS;
        trial.setup.rounds = SCALAR_ROUNDS;
    }
    int added = offer_with_scc(plan, trial);
    if (added != NO_PARENT && !writes_exec)
        plan_add_modifiers(plan, added);
    if (masks)
        add_on_masks(plan, plan_child(plan, added, "masks", 0.5F));
}

void plan_add_alu(Plan *plan, AuditTrial trial)
{
    const Inst *inst = &trial.subject;
    trial.write = write_alu;
    if (opcode_has(inst->opcode, OPF_BRANCH | OPF_JUMP) || inst->opcode == OP_s_getpc_b64) {
        trial.masked = strstr(trial.name, "exec");
        trial.alone = inst->encoding != ENC_SOPP;
        trial.setup.rounds *= 2;
        trial.share = trial.masked ? 0.05F : 1;
        int added = plan_offer(plan, trial);
        if (starts_with(opcode_info(inst->opcode)->name, "s_cbranch_vcc")) {
            trial = plan_child(plan, added, "divergent", 0.05F);
            trial.on_masks = true;
            plan_offer(plan, trial);
        }
        return;
    }
    if (inst->encoding <= ENC_SOPP)
        return add_scalar(plan, trial);
    if (opcode_has(inst->opcode, OPF_LANE_SELECT) && !inst->src[2].kind)
        trial.setup.draw = DRAW_SMALL;
    trial.setup.clears_half =
        inst->dst.kind && inst->dst.type <= T_F16 && inst->extension != EXTENSION_SDWA;
    int added = plan_offer(plan, trial);
    if (added == NO_PARENT)
        return;
    add_vector_variants(plan, added);
    plan_add_modifiers(plan, added);
    if (inst->opcode != OP_v_mul_f32 || inst->encoding != ENC_VOP3)
        return;
    for (int i = added, end = (int)plan->trials.count; i < end; i++) {
        if (plan->trials.items[i].subject.clamp)
            add_limits(plan, add_edges(plan, i), "no-dx10-clamp", MODE_DX10_CLAMP);
        else if (plan->trials.items[i].subject.omod)
            add_edges(plan, i);
    }
}
