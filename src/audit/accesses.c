// The trials of memory instructions: each way to make an address, and each kind of format.
#include "base/bits.h"
#include "isa/descriptor.h"
#include "isa/target_rules.h"
#include "trial.h"

enum { SMALL_OFFSET = 8 };

static void set_address(Operand *operand, Operand to)
{
    if (operand->kind)
        *operand = to;
}

static void put_scalar(const Plan *plan, AuditTrial *trial, Opcode opcode, unsigned word, Operand b)
{
    Inst inst = {opcode, .dst = sgpr(S_SHAPED + word), .src = {sgpr(S_DATA + word), b}};
    if (opcode == OP_s_mov_b32 && b.kind)
        inst = (Inst){opcode, .dst = inst.dst, .src = {b}};
    put(plan->target, &trial->code, inst);
}

typedef struct {
    bool strided;
    const char *format;    // NULL for the default
    DescriptorField field; // one more of word 3 to set, or 0
    unsigned value;
} Shape;

static uint32_t last_word(Arch arch, Shape shape)
{
    uint32_t words[4];
    Error lacking;
    descriptor_defaults(arch, DESCRIPTOR_BUFFER, words);
    if (shape.strided)
        field_write(arch, VSHARP_oob_select, words, 0, &lacking);
    if (shape.format)
        descriptor_set_format(arch, DESCRIPTOR_BUFFER, words, shape.format, &lacking);
    if (shape.field)
        field_write(arch, shape.field, words, shape.value, &lacking);
    return words[3];
}

// The trial makes its V# from the raw one, in a way that a translator can follow.
static void reshape(const Plan *plan, AuditTrial *trial, Shape shape)
{
    put_scalar(plan, trial, OP_s_mov_b32, 0, (Operand){0});
    put_scalar(plan, trial, OP_s_or_b32, 1, immediate(shape.strided ? LANE_SPAN << 16 : 0));
    put_scalar(plan, trial, OP_s_lshr_b32, 2,
               immediate(shape.strided ? __builtin_ctz(LANE_SPAN) : 0));
    put_scalar(plan, trial, OP_s_mov_b32, 3, immediate(last_word(plan->target.arch, shape)));
    trial->subject.memory.base = sgpr(S_SHAPED);
}

static void set_format(const Plan *plan, AuditTrial *trial, Shape shape)
{
    enum { FORMAT_SHIFT = 12 };
    uint32_t format = last_word(plan->target.arch, shape) >> FORMAT_SHIFT & 0x7F;
    bool is_integer = ends_with(shape.format, "INT");
    trial->values = is_integer ? VALUES_SMALL : VALUES_FRACTIONS;
    if (trial->subject.encoding == ENC_MTBUF)
        trial->subject.memory.format = has_unified_formats(target_rules(plan->target.arch))
                                           ? format
                                           : (format & 7) << 4 | format >> 3;
    else
        reshape(plan, trial, shape);
}

// The one with just the channels that the opcode moves.
static const char *plain_format(Opcode opcode)
{
    static const char *const formats[] = {NULL, "32_FLOAT", "32_32_FLOAT", "32_32_32_FLOAT",
                                          "32_32_32_32_FLOAT"};
    return formats[opcode_format_channels(opcode)];
}

static void add_formats(Plan *plan, int parent)
{
    static const char *const formats[] = {"8_8_8_8_UNORM",  "8_8_8_8_SNORM",    "8_8_8_8_UINT",
                                          "16_16_SINT",     "16_16_UNORM",      "16_16_16_16_FLOAT",
                                          "10_11_11_FLOAT", "2_10_10_10_UNORM", "32_UINT"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        AuditTrial trial = plan_child(plan, parent, formats[i]);
        set_format(plan, &trial, (Shape){.format = formats[i]});
        plan_offer(plan, trial);
    }
    if (opcode_has(plan->trials.items[parent].subject.opcode, OPF_LOAD)) {
        enum { SELECT_Z = 6 };
        AuditTrial trial = plan_child(plan, parent, "dst_sel");
        reshape(plan, &trial, (Shape){false, "32_32_32_32_FLOAT", VSHARP_dst_sel_x, SELECT_Z});
        plan_offer(plan, trial);
    }
}

static bool is_buffer(const Inst *inst)
{
    return inst->encoding == ENC_MUBUF || inst->encoding == ENC_MTBUF;
}

// Each of these gives false where it doesn't apply.
#define CHANGE(name) static bool name(AuditTrial *trial, Inst *inst)

CHANGE(add_offset)
{
    enum { FAR_PAIR = 0x0301 };
    (void)trial;
    inst->memory.offset = opcode_has(inst->opcode, OPF_PAIR) ? FAR_PAIR : SMALL_OFFSET;
    return !opcode_has(inst->opcode, OPF_STRIDE64);
}

// It's the address in the VGPR that leaves room below; without one, lane 0 would miss its slice.
CHANGE(subtract_offset)
{
    (void)trial;
    inst->memory.offset = -SMALL_OFFSET;
    return inst->encoding == ENC_GLOBAL && opcode_has(inst->opcode, OPF_LOAD) &&
           inst->memory.address.kind;
}

CHANGE(use_only_offset)
{
    (void)trial;
    inst->memory.soffset = (Operand){0};
    inst->memory.offset = SMALL_OFFSET;
    return inst->encoding == ENC_SMEM && opcode_has(inst->opcode, OPF_LOAD);
}

CHANGE(add_soffset)
{
    (void)trial;
    inst->memory.soffset = sgpr(S_OFFSET);
    return is_buffer(inst);
}

CHANGE(drop_address)
{
    trial->addressing = ADDRESS_UNIFORM;
    inst->memory.offen = false;
    inst->memory.address = (Operand){0};
    return add_soffset(trial, inst) && opcode_has(inst->opcode, OPF_LOAD);
}

CHANGE(use_index_and_offset)
{
    trial->addressing = ADDRESS_INDEX;
    inst->memory.idxen = true;
    return is_buffer(inst);
}

CHANGE(use_index)
{
    inst->memory.offen = false;
    return use_index_and_offset(trial, inst);
}

// The V# adds the lane's number to the index.
CHANGE(use_thread_index)
{
    drop_address(trial, inst);
    return inst->opcode == OP_buffer_load_dword || inst->opcode == OP_buffer_store_dword;
}

CHANGE(use_pointer)
{
    trial->addressing = ADDRESS_POINTER;
    inst->memory.base = (Operand){0};
    return inst->encoding == ENC_GLOBAL && inst->memory.address.kind;
}

CHANGE(leave_range)
{
    trial->out_of_range = true;
    return is_buffer(inst) || inst->opcode == OP_ds_read_b32 || inst->opcode == OP_ds_write_b32;
}

CHANGE(return_old_value)
{
    (void)trial;
    inst->memory.glc = true;
    if (inst->encoding == ENC_SMEM || is_buffer(inst))
        inst->dst = inst->src[0];
    else
        inst->dst = vgpr(V_RESULT);
    return opcode_has(inst->opcode, OPF_ATOMIC) && inst->encoding != ENC_DS;
}

CHANGE(overwrite_address)
{
    (void)trial;
    inst->dst.reg = V_ADDRESS;
    return opcode_has(inst->opcode, OPF_LOAD) && inst->dst.kind == OPERAND_VGPR &&
           inst->dst.dwords > 1;
}

static const struct {
    const char *name;
    bool (*change)(AuditTrial *trial, Inst *inst);
    Shape shape;
} variants[] = {
    {"offset", add_offset},
    {"negative-offset", subtract_offset},
    {"immediate", use_only_offset},
    {"soffset", add_soffset},
    {"off", drop_address},
    {"idxen", use_index, {.strided = true}},
    {"idxen-offen", use_index_and_offset, {.strided = true}},
    {"add_tid", use_thread_index, {true, NULL, VSHARP_add_tid_enable, 1}},
    {"pointer", use_pointer},
    {"out-of-range", leave_range},
    {"glc", return_old_value},
    {"in-place", overwrite_address},
};

// Scratch is the translator's own, so the trial itself fills it and reads it back.
static void move_scratch(Target target, Words *code, Opcode opcode)
{
    Inst inst = {opcode, .memory.address = vgpr(V_ADDRESS)};
    *(opcode_has(opcode, OPF_LOAD) ? &inst.dst : &inst.src[0]) = vgpr(V_RESULT);
    put(target, code, inst);
}

static void add_scratch(Plan *plan, AuditTrial trial)
{
    bool stores = opcode_has(trial.subject.opcode, OPF_STORE);
    Inst fill = {OP_scratch_store_dwordx4, .src = {vgpr(V_A)}, .memory.address = vgpr(V_ADDRESS)};
    if (stores)
        move_scratch(plan->target, &trial.code, OP_scratch_store_dwordx4);
    else
        put(plan->target, &trial.code, fill);
    int added = plan_offer(plan, trial);
    if (stores && added != NO_PARENT)
        move_scratch(plan->target, &plan->trials.items[added].code, OP_scratch_load_dwordx4);
}

static void add_swizzles(Plan *plan, AuditTrial trial)
{
    enum { SWAP_NEIGHBOURS = 0x041F, REVERSE_QUADS = 0x801B };
    trial.subject.memory.address = vgpr(V_A);
    trial.subject.memory.offset = SWAP_NEIGHBOURS;
    trial = plan_child(plan, plan_offer(plan, trial), "quads");
    trial.subject.memory.offset = REVERSE_QUADS;
    plan_offer(plan, trial);
}

// With no VGPR in the address, it's the base that must lead to the run's own slice.
static void aim_base(const Plan *plan, AuditTrial *trial)
{
    if (trial->subject.encoding != ENC_GLOBAL || trial->subject.memory.address.kind)
        return;
    put_scalar(plan, trial, OP_s_add_u32, 0, sgpr(S_OFFSET));
    put_scalar(plan, trial, OP_s_mov_b32, 1, (Operand){0});
    trial->addressing = ADDRESS_UNIFORM;
    trial->subject.memory.base = sgpr(S_SHAPED);
}

static void aim(AuditTrial *trial)
{
    Inst *inst = &trial->subject;
    __auto_type memory = &inst->memory;
    bool accesses = opcode_has(inst->opcode, OPF_LOAD | OPF_STORE | OPF_ATOMIC);
    trial->parent = trial->harness = inst->encoding == ENC_DS ? HARNESS_LDS : HARNESS_MEMORY;
    trial->addressing = ADDRESS_OFFSET;
    memory->offset = opcode_has(inst->opcode, OPF_PAIR) ? 0x0100 : 0;
    set_address(&memory->base, sgpr(S_DATA));
    set_address(&memory->soffset, immediate(0));
    if (inst->encoding == ENC_SMEM) {
        trial->addressing = ADDRESS_UNIFORM;
        memory->soffset = memory->base.kind ? sgpr(S_OFFSET) : (Operand){0};
    } else if (inst->encoding == ENC_DS || inst->encoding == ENC_SCRATCH) {
        trial->addressing = ADDRESS_LOCAL;
        memory->base = (Operand){0};
    } else if (inst->encoding == ENC_FLAT) {
        trial->addressing = ADDRESS_POINTER;
    } else if (inst->encoding == ENC_GLOBAL) {
        memory->base = sgpr(S_DATA);
    } else {
        memory->offen = accesses;
    }
    if (memory->address.kind || memory->offen || inst->encoding == ENC_SCRATCH)
        memory->address = vgpr(V_ADDRESS);
    if (opcode_has(inst->opcode, OPF_ATOMIC) && strstr(trial->name, "_f"))
        trial->values = VALUES_FRACTIONS;
    if (is_buffer(inst) && inst->dst.kind && inst->src[0].kind)
        inst->dst = inst->src[0];
}

static void add_variants(Plan *plan, int parent)
{
    bool has_format = opcode_has(plan->trials.items[parent].subject.opcode, OPF_FORMAT);
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        AuditTrial trial = plan_child(plan, parent, variants[i].name);
        if (!variants[i].change(&trial, &trial.subject)) {
            free(trial.name);
            continue;
        }
        Shape shape = variants[i].shape;
        shape.format = plain_format(trial.subject.opcode);
        if (shape.strided || (has_format && trial.subject.encoding == ENC_MUBUF))
            reshape(plan, &trial, shape);
        aim_base(plan, &trial);
        plan_offer(plan, trial);
    }
    if (has_format)
        add_formats(plan, parent);
}

void plan_add_accesses(Plan *plan, AuditTrial trial)
{
    Opcode opcode = trial.subject.opcode;
    if (opcode == OP_ds_swizzle_b32)
        return add_swizzles(plan, trial);
    aim(&trial);
    aim_base(plan, &trial);
    if (trial.subject.encoding == ENC_SCRATCH)
        return add_scratch(plan, trial);
    if (opcode_has(opcode, OPF_FORMAT))
        set_format(plan, &trial, (Shape){.format = plain_format(opcode)});
    int plain = plan_offer(plan, trial);
    if (plain != NO_PARENT && opcode_has(opcode, OPF_LOAD | OPF_STORE | OPF_ATOMIC))
        add_variants(plan, plain);
}
