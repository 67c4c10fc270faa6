// The trials of LDS, GDS and scratch. A trial fills the words that it uses, and reads them back.
#include "base/bits.h"
#include "idiom.h"
#include "isa/measured.h"
#include "isa/target_rules.h"

enum { MOST_WORDS = 4, FAR_OFFSET = 16, GDS_BASE = 0x100 };

static bool counts_lanes(const Inst *inst)
{
    return inst->opcode == OP_ds_append || inst->opcode == OP_ds_consume ||
           inst->opcode == OP_ds_ordered_count;
}

static bool only_moves_lanes(const Inst *inst)
{
    return inst->opcode == OP_ds_swizzle_b32 || inst->opcode == OP_ds_permute_b32 ||
           inst->opcode == OP_ds_bpermute_b32 || inst->opcode == OP_ds_nop;
}

static unsigned element_dwords(const Inst *inst)
{
    if (opcode_has(inst->opcode, OPF_SRC2))
        return ends_with(opcode_info(inst->opcode)->name, "64") ? 2 : 1;
    return MAX(inst->src[0].dwords, inst->dst.dwords >> opcode_has(inst->opcode, OPF_PAIR));
}

// Gives the count of the words that a lane uses, and their offsets from its address.
static unsigned list_words(const Inst *inst, int32_t offsets[MOST_WORDS])
{
    int32_t offset = inst->memory.offset, dwords = (int32_t)element_dwords(inst);
    int32_t starts[2] = {offset, offset};
    if (opcode_has(inst->opcode, OPF_PAIR)) {
        int32_t unit = 4 * dwords * (opcode_has(inst->opcode, OPF_STRIDE64) ? 64 : 1);
        starts[0] = (offset & 0xFF) * unit;
        starts[1] = (offset >> 8) * unit;
    } else if (opcode_has(inst->opcode, OPF_SRC2)) {
        starts[0] = 0;
        starts[1] = 4 * offset;
    }
    unsigned count = 0;
    for (int place = 0; place <= (starts[0] != starts[1]) && !only_moves_lanes(inst); place++)
        for (int32_t word = 0; word < dwords; word++)
            offsets[count++] = starts[place] + 4 * word;
    return count;
}

static void move_word(Coder *coder, const Inst *subject, bool stores, unsigned reg, int32_t offset)
{
    static const Opcode opcodes[2][2] = {{OP_ds_read_b32, OP_ds_write_b32},
                                         {OP_scratch_load_dword, OP_scratch_store_dword}};
    Inst inst = {opcodes[subject->encoding == ENC_SCRATCH][stores],
                 .memory = {vgpr(V_ADDRESS + 1), .offset = offset, .gds = subject->memory.gds}};
    *(stores ? &inst.src[0] : &inst.dst) = vgpr(reg);
    put(coder, inst);
}

// A compiler gives each lane a number of its own, and some translators count on that.
static void add_rank(Coder *coder, bool counts_up)
{
    static const Opcode opcodes[2][2] = {{OP_v_sub_i32, OP_v_add_i32},
                                         {OP_v_sub_nc_u32, OP_v_add_nc_u32}};
    bool is_wide = coder->target.wave_size == 64;
    if (is_wide)
        PUT_LINES(coder, {OP_v_mbcnt_hi_u32_b32, T, EXEC + 1, N(0)});
    PUT_LINES(coder, {OP_v_mbcnt_lo_u32_b32, T, EXEC, is_wide ? T : N(0)},
              {opcodes[opcode_exists(OP_v_add_nc_u32, coder->target.arch)][counts_up], R, R, T});
}

// A counter in GDS starts as 0, and is compared where it lies.
static void write_counter(Coder *coder, const AuditTrial *trial)
{
    put_op(coder, OP_s_mov_b32, sgpr(REG_M0), immediate(trial->m0), no_operand);
    copy_registers(coder, vgpr(V_RESULT), vgpr(V_OLD), 1);
    open_mask(coder, trial);
    put(coder, trial->subject);
    put_subject(coder, trial->subject);
    put_wait(coder);
    if (trial->subject.opcode != OP_ds_ordered_count)
        add_rank(coder, trial->subject.opcode == OP_ds_append);
    close_mask(coder, trial);
    keep_registers(coder, vgpr(V_RESULT), 1);
}

static void write_local(Coder *coder, const AuditTrial *trial)
{
    const Inst *inst = &trial->subject;
    int32_t offsets[MOST_WORDS];
    unsigned count = list_words(inst, offsets);
    if (inst->encoding == ENC_DS)
        put_op(coder, OP_s_mov_b32, sgpr(REG_M0), immediate(trial->m0), no_operand);
    if (inst->encoding == ENC_DS && count)
        coder->needs |= 1U << SERVICE_LDS;
    for (unsigned i = 0; i < count; i++)
        move_word(coder, inst, true, V_C + i, offsets[i]);
    if (trial->masked || opcode_has(inst->opcode, OPF_D16))
        copy_registers(coder, vgpr(V_RESULT), vgpr(V_A), inst->dst.dwords);
    open_mask(coder, trial);
    put_subject(coder, *inst);
    close_mask(coder, trial);
    count = opcode_has(inst->opcode, OPF_LOAD) ? 0 : count;
    for (unsigned i = 0; i < count; i++)
        move_word(coder, inst, false, V_RESULT + inst->dst.dwords + i, offsets[i]);
    put_wait(coder);
    keep_registers(coder, vgpr(V_RESULT), inst->dst.dwords + count);
}

static void add_swizzles(Plan *plan, int parent)
{
    static const struct {
        const char *name;
        int32_t offset;
    } swizzles[] = {{"quads", 0x801B}, {"broadcast", 0x00B8}, {"rotate", 0xC020}, {"fft", 0xE000}};
    size_t count = target_rules(plan->target.arch)->has_rotating_swizzles ? COUNT_OF(swizzles) : 2;
    for (size_t i = 0; i < count; i++) {
        AuditTrial trial = plan_child(plan, parent, swizzles[i].name, i < 2 ? 0.5F : 0.002F);
        trial.subject.memory.offset = swizzles[i].offset;
        plan_offer(plan, trial);
    }
}

static void use_gds(AuditTrial *trial)
{
    trial->subject.memory.gds = true;
    trial->m0 = LOCAL_BYTES;
    trial->setup.rounds = 1;
}

static void add_gds_base(Plan *plan, int parent)
{
    AuditTrial trial = plan_child(plan, parent, "base", 0.3F);
    trial.m0 |= GDS_BASE << 16;
    plan_offer(plan, trial);
}

static void add_stray(Plan *plan, int parent, const char *name, Stray stray, float share)
{
    AuditTrial trial = plan_child(plan, parent, name, share);
    trial.setup.stray = stray;
    trial.alone = true;
    plan_offer(plan, trial);
}

static void add_places(Plan *plan, int parent)
{
    enum { FAR_PAIR = 0x0301, SAME_PAIR = 0x0101 };
    Inst plain = plan->trials.items[parent].subject;
    Opcode opcode = plain.opcode;
    bool is_pair = opcode_has(opcode, OPF_PAIR);
    AuditTrial trial = plan_child(plan, parent, "offset", 0.5F);
    if (!opcode_has(opcode, OPF_SRC2))
        trial.subject.memory.offset = is_pair ? FAR_PAIR : FAR_OFFSET;
    plan_offer(plan, trial);
    if (is_pair) {
        trial = plan_child(plan, parent, "equal-offsets", 0.002F);
        trial.subject.memory.offset = SAME_PAIR;
        plan_offer(plan, trial);
    }
    if (type_is_float(trial.setup.types[0]) && rule_holds(plan->target.arch, RULE_ATOMIC_NANS)) {
        trial = plan_child(plan, parent, "edges", 0.02F);
        trial.setup.draw = DRAW_EDGES;
        plan_offer(plan, trial);
    }
    if (opcode == OP_ds_read_b32 || opcode == OP_ds_write_b32)
        add_stray(plan, parent, "out-of-range", STRAY_FAR, 0.02F);
    if (opcode == OP_ds_read_u8 || opcode == OP_ds_read_u16)
        add_stray(plan, parent, "misaligned", STRAY_MISALIGNED, 0.002F);
    if (plain.encoding != ENC_DS || !plain.memory.address.kind)
        return;
    trial = plan_child(plan, parent, "gds", 0.02F);
    use_gds(&trial);
    int added = plan_offer(plan, trial);
    if (added != NO_PARENT && opcode == OP_ds_add_rtn_u32)
        add_gds_base(plan, added);
}

static void aim(const Plan *plan, AuditTrial *trial)
{
    enum { SWAP_NEIGHBOURS = 0x041F, NEXT_PAIR = 0x0100, NEXT_ELEMENT = 2 };
    Inst *inst = &trial->subject;
    Setup *setup = &trial->setup;
    Opcode opcode = inst->opcode;
    setup->addressing = only_moves_lanes(inst) ? ADDRESS_LANE : ADDRESS_LOCAL;
    trial->m0 = target_rules(plan->target.arch)->m0_bounds_lds ? UINT32_MAX : 0;
    inst->memory.base = no_operand;
    inst->memory.offset = opcode_has(opcode, OPF_PAIR)   ? NEXT_PAIR
                          : opcode_has(opcode, OPF_SRC2) ? NEXT_ELEMENT
                                                         : 0;
    if (inst->memory.address.kind || inst->encoding == ENC_SCRATCH)
        inst->memory.address = vgpr(V_ADDRESS);
    else
        setup->span = 4;
    if (inst->encoding == ENC_SCRATCH)
        setup->span = 0;
    if (opcode_has(opcode, OPF_STRIDE64))
        setup->span = 4 * element_dwords(inst);
    if (opcode == OP_ds_swizzle_b32) {
        inst->memory.address = vgpr(V_A);
        inst->memory.offset = SWAP_NEIGHBOURS;
    }
}

void plan_add_local(Plan *plan, AuditTrial trial)
{
    const Inst *inst = &trial.subject;
    trial.write = counts_lanes(inst) ? write_counter : write_local;
    access_choose_values(&trial);
    aim(plan, &trial);
    if (counts_lanes(inst)) {
        use_gds(&trial);
        trial.alone = true;
    }
    int plain = plan_offer(plan, trial);
    if (plain == NO_PARENT || inst->opcode == OP_ds_nop)
        return;
    AuditTrial masked = plan_child(plan, plain, "masked", 0.3F);
    masked.masked = true;
    plan_offer(plan, masked);
    if (inst->opcode == OP_ds_swizzle_b32)
        add_swizzles(plan, plain);
    else if (counts_lanes(inst))
        add_gds_base(plan, plain);
    else if (!only_moves_lanes(inst))
        add_places(plan, plain);
}
