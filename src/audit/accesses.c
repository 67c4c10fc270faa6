// The trials of buffer, flat and scalar memory: each way to make an address, and each format.
#include "base/bits.h"
#include "coder.h"
#include "isa/measured.h"
#include "isa/target_rules.h"

enum { SMALL_OFFSET = 8, V_AIMED = V_TEMPORARY };

static bool is_buffer(const Inst *inst)
{
    return inst->encoding == ENC_MUBUF || inst->encoding == ENC_MTBUF;
}

static bool writes_memory(const Inst *inst)
{
    return opcode_has(inst->opcode, OPF_STORE | OPF_ATOMIC);
}

// A trial that writes takes a slice of the data for itself.
static void aim_at_slice(Coder *coder, Inst *inst)
{
    const Setup *setup = coder->setup;
    unsigned slice = writes_memory(inst) ? coder->slices++ : 0;
    if (!slice)
        return;
    unsigned lanes = slice << log2_up(setup->rounds * setup->threads);
    put_op(coder, OP_v_or_b32, vgpr(V_AIMED),
           immediate(setup->addressing == ADDRESS_INDEX ? lanes : lanes * LANE_SPAN),
           vgpr(V_ADDRESS));
    copy_registers(coder, vgpr(V_AIMED + 1), vgpr(V_ADDRESS + 1), inst->memory.address.dwords - 1);
    inst->memory.address = vgpr(V_AIMED);
}

static void keep_lds(Coder *coder)
{
    put_op(coder, OP_v_lshlrev_b32, vgpr(V_AIMED), immediate(2), vgpr(V_THREAD));
    put_op(coder, OP_s_mov_b32, sgpr(REG_M0), immediate(UINT32_MAX), no_operand);
    put(coder, (Inst){OP_ds_read_b32, .dst = vgpr(V_RESULT), .memory.address = vgpr(V_AIMED)});
    put_wait(coder);
    keep_registers(coder, vgpr(V_RESULT), 1);
    coder->needs |= 1U << SERVICE_LDS;
}

static void write_access(Coder *coder, const AuditTrial *trial)
{
    Inst inst = trial->subject;
    bool is_scalar = inst.encoding == ENC_SMEM;
    Operand result = is_scalar ? sgpr(S_RESULT) : vgpr(V_RESULT);
    if (inst.dst.kind && inst.src[0].kind && inst.dst.reg == inst.src[0].reg)
        copy_registers(coder, result, is_scalar ? sgpr(S_A) : vgpr(V_A), inst.src[0].dwords);
    else if (trial->in_place)
        copy_registers(coder, result, vgpr(V_ADDRESS), inst.memory.address.dwords);
    else if (trial->masked || inst.memory.tfe || opcode_has(inst.opcode, OPF_D16))
        copy_registers(coder, result, vgpr(V_A), inst.dst.dwords);
    if (inst.memory.lds)
        put_op(coder, OP_s_mov_b32, sgpr(REG_M0), immediate(0), no_operand);
    aim_at_slice(coder, &inst);
    open_mask(coder, trial);
    put_subject(coder, inst);
    if (is_scalar && writes_memory(&inst))
        put(coder, (Inst){OP_s_dcache_wb});
    if (inst.dst.kind || inst.memory.lds)
        put_wait(coder);
    close_mask(coder, trial);
    keep_registers(coder, result, inst.dst.dwords);
    if (inst.memory.lds)
        keep_lds(coder);
}

static void set_format(const Plan *plan, AuditTrial *trial, const char *format)
{
    enum { FORMAT_SHIFT = 12 };
    setup_set_format(&trial->setup, format);
    if (opcode_has(trial->subject.opcode, OPF_D16))
        trial->setup.types[0] = trial->setup.types[1] = T_2F16;
    if (trial->subject.encoding != ENC_MTBUF)
        return;
    uint32_t words[4] = {0};
    descriptor_set_format(plan->target.arch, DESCRIPTOR_BUFFER, words, format, &(Error){0});
    uint32_t code = words[3] >> FORMAT_SHIFT & 0x7F;
    trial->subject.memory.format =
        has_unified_formats(target_rules(plan->target.arch)) ? code : (code & 7) << 4 | code >> 3;
    trial->setup.format = NULL;
}

static unsigned channels_of(const char *format)
{
    unsigned count = 0;
    for (; *format; format++)
        count += *format == '_';
    return count;
}

// An opcode gets every format that has its channels, and two that have others.
static void add_formats(Plan *plan, int parent)
{
    Opcode opcode = plan->trials.items[parent].subject.opcode;

    const char *format;
    for (unsigned at = 0; (format = next_format(plan->target.arch, DESCRIPTOR_BUFFER, &at));) {
        bool gets_all =
            channels_of(format) == opcode_format_channels(opcode) && !opcode_has(opcode, OPF_D16);
        bool is_usual = !strcmp(format, "8_8_8_8_UNORM") || !strcmp(format, "16_16_SINT");
        if ((!gets_all && !is_usual) || (opcode_has(opcode, OPF_STORE) && strstr(format, "SCALED")))
            continue;
        AuditTrial trial = plan_child(plan, parent, format, is_usual && gets_all ? 0.2F : 0.02F);
        trial.format = format;
        set_format(plan, &trial, format);
        int added = plan_offer(plan, trial);
        if (added == NO_PARENT || !gets_all || !opcode_has(opcode, OPF_STORE) ||
            ends_with(format, "FLOAT"))
            continue;
        trial = plan_child(plan, added, "edges", 0.05F);
        trial.setup.draw = DRAW_EDGES;
        plan_offer(plan, trial);
    }
}

// Each of these gives false where it doesn't apply.
#define CHANGE(name) static bool name(AuditTrial *trial, Inst *inst)

CHANGE(add_offset)
{
    (void)trial;
    inst->memory.offset = SMALL_OFFSET;
    return true;
}

// It's the address in the VGPR that leaves room below.
CHANGE(subtract_offset)
{
    trial->setup.unit = LANE_SPAN;
    inst->memory.offset = -SMALL_OFFSET;
    return inst->encoding == ENC_GLOBAL && opcode_has(inst->opcode, OPF_LOAD) &&
           inst->memory.address.kind;
}

CHANGE(use_scalar_address)
{
    inst->memory.soffset = sgpr(S_ADDRESS);
    return inst->encoding == ENC_SMEM && !starts_with(trial->name, "s_scratch");
}

CHANGE(add_soffset)
{
    (void)trial;
    inst->memory.soffset = sgpr(S_ADDRESS + 1);
    return is_buffer(inst);
}

CHANGE(drop_address)
{
    (void)trial;
    inst->memory.offen = false;
    inst->memory.address = no_operand;
    inst->memory.soffset = sgpr(S_ADDRESS);
    return is_buffer(inst) && !writes_memory(inst);
}

CHANGE(use_index_and_offset)
{
    trial->setup.addressing = ADDRESS_INDEX;
    inst->memory.idxen = true;
    return is_buffer(inst);
}

CHANGE(use_index)
{
    inst->memory.offen = false;
    return use_index_and_offset(trial, inst);
}

// These show in the address alone, so a load and a store of each width will do.
static bool is_sample(AuditTrial *trial, const Inst *inst)
{
    trial->alone = writes_memory(inst);
    return inst->opcode == OP_buffer_load_dword || inst->opcode == OP_buffer_store_dword ||
           inst->opcode == OP_buffer_load_dwordx4 || inst->opcode == OP_buffer_store_dwordx4 ||
           inst->opcode == OP_buffer_load_ushort || inst->opcode == OP_buffer_load_format_xy;
}

CHANGE(use_thread_index)
{
    use_index(trial, inst);
    inst->memory.idxen = false;
    inst->memory.address = no_operand;
    trial->setup.rounds = 1;
    setup_tweak(&trial->setup, VSHARP_add_tid_enable, 1);
    return is_sample(trial, inst);
}

CHANGE(use_swizzle)
{
    setup_tweak(&trial->setup, VSHARP_swizzle_enable, 1);
    setup_tweak(&trial->setup, VSHARP_index_stride, 1);
    setup_tweak(&trial->setup, VSHARP_element_size, 1);
    return use_index_and_offset(trial, inst) && is_sample(trial, inst) &&
           MAX(inst->dst.dwords, inst->src[0].dwords) == 1;
}

CHANGE(end_within_lane)
{
    setup_tweak(&trial->setup, VSHARP_num_records, 21 * LANE_SPAN + SMALL_OFFSET);
    return is_sample(trial, inst);
}

CHANGE(end_within_dword)
{
    setup_tweak(&trial->setup, VSHARP_num_records, 21 * LANE_SPAN + 2);
    return is_sample(trial, inst);
}

CHANGE(end_at_index)
{
    setup_tweak(&trial->setup, VSHARP_num_records, 21);
    return use_index(trial, inst) && is_sample(trial, inst);
}

CHANGE(use_no_records)
{
    setup_tweak(&trial->setup, VSHARP_num_records, 0);
    return is_sample(trial, inst) || inst->opcode == OP_s_buffer_load_dword;
}

CHANGE(misalign)
{
    trial->setup.stray = STRAY_MISALIGNED;
    return is_sample(trial, inst) ||
           (inst->opcode == OP_s_buffer_load_dword && use_scalar_address(trial, inst));
}

CHANGE(use_wide_address)
{
    (void)trial;
    inst->memory.offen = false;
    inst->memory.addr64 = true;
    return is_buffer(inst);
}

CHANGE(use_pointer)
{
    trial->setup.addressing = ADDRESS_POINTER;
    inst->memory.base = no_operand;
    return inst->encoding == ENC_GLOBAL && inst->memory.address.kind;
}

CHANGE(leave_range)
{
    trial->setup.stray = STRAY_FAR;
    return is_buffer(inst) || (opcode_has(inst->opcode, OPF_BUFFER) && !writes_memory(inst) &&
                               use_scalar_address(trial, inst));
}

CHANGE(return_old_value)
{
    (void)trial;
    inst->memory.glc = true;
    inst->dst = inst->encoding == ENC_SMEM ? sgpr(S_RESULT) : vgpr(V_RESULT);
    if (inst->encoding == ENC_SMEM || is_buffer(inst))
        inst->src[0] = inst->dst;
    return opcode_has(inst->opcode, OPF_ATOMIC);
}

CHANGE(overwrite_address)
{
    trial->in_place = true;
    inst->memory.address.reg = V_RESULT;
    return !writes_memory(inst) && inst->dst.kind == OPERAND_VGPR && inst->dst.dwords > 1;
}

CHANGE(turn_lanes_off)
{
    trial->masked = true;
    return inst->encoding != ENC_SMEM;
}

CHANGE(select_channels)
{
    enum { SELECTS_ONE = 1, SELECTS_Z = 6 };
    setup_set_format(&trial->setup, "32_32_32_32_FLOAT");
    setup_tweak(&trial->setup, VSHARP_dst_sel_x, SELECTS_Z);
    setup_tweak(&trial->setup, VSHARP_dst_sel_w, SELECTS_ONE);
    return inst->encoding == ENC_MUBUF && opcode_has(inst->opcode, OPF_FORMAT) &&
           !writes_memory(inst);
}

CHANGE(use_edges)
{
    trial->setup.draw = DRAW_EDGES;
    return opcode_has(inst->opcode, OPF_ATOMIC) && type_is_float(trial->setup.types[0]);
}

CHANGE(ask_for_status)
{
    (void)trial;
    inst->memory.tfe = true;
    return inst->opcode == OP_buffer_load_dword;
}

CHANGE(load_to_lds)
{
    inst->memory.lds = trial->alone = true;
    inst->dst = no_operand;
    return inst->opcode == OP_buffer_load_dword;
}

static const struct {
    const char *name;
    bool (*change)(AuditTrial *trial, Inst *inst);
    float share;
    MeasuredRule rule; // without which the right result isn't known
} variants[] = {
    {"offset", add_offset, 0.5F},
    {"negative-offset", subtract_offset, 0.05F},
    {"register", use_scalar_address, 0.05F},
    {"soffset", add_soffset, 0.1F},
    {"off", drop_address, 0.05F},
    {"idxen", use_index, 0.8F},
    {"idxen-offen", use_index_and_offset, 0.2F},
    {"add_tid", use_thread_index, 0.02F},
    {"swizzled", use_swizzle, 0.02F},
    {"addr64", use_wide_address, 0.005F},
    {"pointer", use_pointer, 0.3F},
    {"out-of-range", leave_range, 0.03F},
    {"range-end", end_within_lane, 0.02F},
    {"range-in-dword", end_within_dword, 0.002F, RULE_RANGE_BY_END},
    {"last-index", end_at_index, 0.03F},
    {"no-records", use_no_records, 0.02F},
    {"misaligned", misalign, 0.002F, RULE_TYPED_ALIGNMENT},
    {"glc", return_old_value, 0.5F},
    {"in-place", overwrite_address, 0.3F},
    {"masked", turn_lanes_off, 0.5F},
    {"dst_sel", select_channels, 0.1F},
    {"edges", use_edges, 0.02F, RULE_ATOMIC_NANS},
    {"tfe", ask_for_status, 0.001F},
    {"lds", load_to_lds, 0.002F},
};

static void aim(AuditTrial *trial)
{
    enum { SCALAR_THREADS = 4, SCALAR_ROUNDS = 8 };
    Inst *inst = &trial->subject;
    __auto_type memory = &inst->memory;
    bool accesses = opcode_has(inst->opcode, OPF_LOAD | OPF_STORE | OPF_ATOMIC);
    trial->setup.addressing = inst->encoding == ENC_FLAT ? ADDRESS_POINTER : ADDRESS_OFFSET;
    memory->offset = 0;
    if (memory->base.kind || inst->encoding == ENC_GLOBAL)
        memory->base =
            sgpr(is_buffer(inst) || opcode_has(inst->opcode, OPF_BUFFER) ? S_DATA : S_POINTER);
    if (inst->encoding == ENC_SMEM) {
        // Each round writes to a place of its own. The offset of s_scratch counts in 64s.
        bool is_scaled = starts_with(trial->name, "s_scratch");
        memory->soffset = writes_memory(inst) ? sgpr(S_ADDRESS + is_scaled) : no_operand;
        trial->setup.threads = SCALAR_THREADS;
        trial->setup.rounds = is_scaled ? 2 : SCALAR_ROUNDS;
    } else if (is_buffer(inst) && accesses) {
        memory->soffset = immediate(0);
        memory->offen = true;
    }
    if (memory->address.kind || memory->offen)
        memory->address = vgpr(V_ADDRESS);
    else if (inst->encoding == ENC_GLOBAL)
        trial->setup.rounds = 1;
    trial->alone = writes_memory(inst) && !memory->address.kind;
    if (is_buffer(inst) && inst->dst.kind && inst->src[0].kind)
        inst->src[0] = inst->dst;
}

void plan_add_access(Plan *plan, AuditTrial trial)
{
    static const char *const formats[] = {NULL, "32_FLOAT", "32_32_FLOAT", "32_32_32_FLOAT",
                                          "32_32_32_32_FLOAT"};
    Opcode opcode = trial.subject.opcode;
    trial.write = write_access;
    access_choose_values(&trial);
    aim(&trial);
    if (opcode_has(opcode, OPF_FORMAT))
        set_format(plan, &trial, formats[opcode_format_channels(opcode)]);
    int plain = plan_offer(plan, trial);
    if (plain == NO_PARENT || !opcode_has(opcode, OPF_LOAD | OPF_STORE | OPF_ATOMIC))
        return;
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        trial = plan_child(plan, plain, variants[i].name, variants[i].share);
        if ((!variants[i].rule || rule_holds(plan->target.arch, variants[i].rule)) &&
            variants[i].change(&trial, &trial.subject))
            plan_offer(plan, trial);
        else
            free(trial.name);
    }
    if (opcode_has(opcode, OPF_FORMAT))
        add_formats(plan, plain);
}
