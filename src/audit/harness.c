// The guest code around the trials. It keeps to a few opcodes, in their dullest spellings.
#include "base/bits.h"
#include "coder.h"
#include "load/program.h"

enum { V_RECORD = 1, V_OUTPUT, V_SPARE, S_SPARE = S_GROUP + 1, RECORD_BYTES = 4 * INPUT_COUNT };

unsigned log2_up(unsigned value)
{
    return value > 1 ? 32 - __builtin_clz(value - 1) : 0;
}

static void note_read(Coder *coder, const Operand *operand)
{
    for (unsigned reg = operand->reg; reg < operand->reg + operand->dwords; reg++) {
        if (operand->kind == OPERAND_VGPR && reg - V_INPUTS < INPUT_COUNT)
            coder->inputs |= 1U << (reg - V_INPUTS);
        if (operand->kind == OPERAND_SGPR && reg - S_INPUTS < INPUT_COUNT)
            coder->needs |= 1U << SERVICE_SCALARS;
    }
}

void put(Coder *coder, Inst inst)
{
    Error lacking;
    bool is_long = inst.opcode == coder->lengthened;
    inst.encoding = is_long ? ENC_VOP3 : inst.encoding;
    if (!opcode_exists(inst.opcode, coder->target.arch) ||
        !(inst.size || is_long ? isa_encode : isa_build)(coder->target, &inst, &lacking) ||
        !isa_is_well_formed(coder->target, &inst)) {
        coder->failed = true;
        return;
    }
    for (size_t i = 0; i < COUNT_OF(inst.src); i++)
        note_read(coder, &inst.src[i]);
    note_read(coder, &inst.memory.address);
    note_read(coder, &inst.memory.soffset);
    coder->exports |= inst.opcode == OP_exp;
    VEC_APPEND(&coder->code, inst.words, inst.size / 4);
}

void put_op(Coder *coder, Opcode opcode, Operand result, Operand a, Operand b)
{
    Inst inst = {opcode, .src = {a, b}};
    *(opcode_info(opcode)->encoding == ENC_VOPC ? &inst.sdst : &inst.dst) = result;
    put(coder, inst);
}

void put_subject(Coder *coder, Inst inst)
{
    coder->shown[0] = coder->code.count;
    put(coder, inst);
    coder->shown[1] = coder->code.count;
}

void put_wait(Coder *coder)
{
    put(coder, (Inst){OP_s_waitcnt});
}

Opcode mask_opcode(Target target, Opcode wide)
{
    const char *name = opcode_info(wide)->name;
    if (target.wave_size == 64 || !starts_with(name, "s_") || !ends_with(name, "_b64"))
        return wide;
    char *narrow = alloc_printf("%.*s32", (int)strlen(name) - 2, name);
    Opcode opcode = opcode_find(narrow);
    free(narrow);
    return opcode ?: wide;
}

void move_mask(Coder *coder, unsigned to, unsigned from)
{
    put_op(coder, mask_opcode(coder->target, OP_s_mov_b64), sgpr(to), sgpr(from), no_operand);
}

void make_mask(Coder *coder, unsigned reg, unsigned input)
{
    coder->needs |= 1U << SERVICE_MASKS;
    put_op(coder, OP_v_cmp_gt_i32, sgpr(reg), immediate(0), vgpr(V_INPUTS + input));
}

void make_scc(Coder *coder)
{
    coder->needs |= 1U << SERVICE_SCC;
    put_op(coder, OP_s_cmp_gt_i32, no_operand, immediate(0), sgpr(S_INPUTS + INPUT_PICK));
}

size_t put_branch(Coder *coder, Opcode opcode)
{
    put(coder, (Inst){opcode});
    return coder->code.count - 1;
}

void land_branch(Coder *coder, size_t branch, size_t target)
{
    coder->code.items[branch] |= (uint16_t)(target - branch - 1);
}

void open_mask(Coder *coder, const AuditTrial *trial)
{
    if (!trial->masked)
        return;
    coder->needs |= 1U << SERVICE_EXEC;
    make_mask(coder, REG_VCC, INPUT_ON);
    put_op(coder, mask_opcode(coder->target, OP_s_and_saveexec_b64), sgpr(S_SAVED), sgpr(REG_VCC),
           no_operand);
}

void close_mask(Coder *coder, const AuditTrial *trial)
{
    if (trial->masked)
        move_mask(coder, REG_EXEC, S_SAVED);
}

void copy_registers(Coder *coder, Operand to, Operand from, unsigned count)
{
    for (unsigned i = 0; i < count; i++, to.reg++, from.reg++)
        put_op(coder, to.kind == OPERAND_VGPR ? OP_v_mov_b32 : OP_s_mov_b32, to, from, no_operand);
}

static Inst buffer_access(Opcode opcode, unsigned address, unsigned buffer, unsigned offset)
{
    return (Inst){opcode, .memory = {vgpr(address), sgpr(buffer), immediate(0), (int32_t)offset,
                                     .offen = true}};
}

void keep_registers(Coder *coder, Operand first, unsigned count)
{
    for (unsigned i = 0; i < count; i++, coder->outputs++) {
        Operand reg = (first.kind == OPERAND_VGPR ? vgpr : sgpr)(first.reg + i);
        if (coder->setup->stage != STAGE_COMPUTE) {
            copy_registers(coder, vgpr(V_EXPORTS + coder->outputs), reg, 1);
            continue;
        }
        Inst store = buffer_access(OP_buffer_store_dword, V_OUTPUT, S_OUT, 4 * coder->outputs);
        store.src[0] = reg.kind == OPERAND_VGPR ? reg : vgpr(V_SPARE);
        copy_registers(coder, store.src[0], reg, reg.kind != OPERAND_VGPR);
        put(coder, store);
    }
}

void keep_mask(Coder *coder, unsigned reg)
{
    coder->needs |= 1U << SERVICE_MASKS;
    put(coder, (Inst){OP_v_cndmask_b32, .dst = vgpr(V_SPARE),
                      .src = {immediate(0), immediate(1), sgpr(reg)}});
    keep_registers(coder, vgpr(V_SPARE), 1);
}

void keep_scc(Coder *coder)
{
    coder->needs |= 1U << SERVICE_SCC;
    put_op(coder, OP_s_cselect_b32, sgpr(S_SPARE), immediate(1), immediate(0));
    keep_registers(coder, sgpr(S_SPARE), 1);
}

void keep_witnesses(Coder *coder)
{
    keep_registers(coder, vgpr(V_THREAD), 1);
    EACH_BIT (input, coder->inputs)
        keep_registers(coder, vgpr(V_INPUTS + input), 1);
}

// The waves' records come first, and then the lanes'.
static void load_inputs(Coder *head, const Coder *body, const Shape *shape)
{
    Operand number = vgpr(V_THREAD);
    if (shape->groups > 1) {
        number = vgpr(V_OUTPUT);
        put_op(head, OP_v_mov_b32, number, sgpr(S_GROUP), no_operand);
        put_op(head, OP_v_lshlrev_b32, number, immediate(log2_up(shape->lanes)), number);
        put_op(head, OP_v_or_b32, number, vgpr(V_THREAD), number);
    }
    if (body->inputs)
        put_op(head, OP_v_lshlrev_b32, vgpr(V_RECORD), immediate(log2_up(RECORD_BYTES)), number);
    put_op(head, OP_v_lshlrev_b32, vgpr(V_OUTPUT), immediate(log2_up(shape->output_bytes)), number);
    if (body->needs >> SERVICE_SCALARS & 1) {
        put_op(head, OP_s_lshl_b32, sgpr(S_SPARE), sgpr(S_GROUP), immediate(log2_up(RECORD_BYTES)));
        put(head, (Inst){OP_s_buffer_load_dwordx16, .dst = sgpr(S_INPUTS),
                         .memory = {.base = sgpr(S_IN), .soffset = sgpr(S_SPARE)}});
    }
    EACH_BIT (input, body->inputs) {
        Inst load = buffer_access(OP_buffer_load_dword, V_RECORD, S_IN,
                                  shape->groups * RECORD_BYTES + 4 * input);
        load.dst = vgpr(V_INPUTS + input);
        put(head, load);
    }
    put_wait(head);
}

static void interpolate_inputs(Coder *head, const Coder *body)
{
    put_op(head, OP_s_mov_b32, sgpr(REG_M0), sgpr(S_GROUP), no_operand);
    // An idiom with exports of its own has the registers as the stage leaves them.
    EACH_BIT (input, body->exports ? 0 : body->inputs)
        for (unsigned half = 0; half < 2; half++)
            put(head, (Inst){half ? OP_v_interp_p2_f32 : OP_v_interp_p1_f32,
                             .dst = vgpr(V_INPUTS + input), .src = {vgpr(half)},
                             .interp = {input / 4, input % 4}});
}

static void export_outputs(Coder *coder)
{
    while (coder->outputs % 4)
        put_op(coder, OP_v_mov_b32, vgpr(V_EXPORTS + coder->outputs++), immediate(0), no_operand);
    for (unsigned first = 0; first < coder->outputs; first += 4) {
        bool is_last = first + 4 == coder->outputs;
        Inst inst = {OP_exp, .export = {EXPORT_MRT0 + first / 4, 0xF, false, is_last, is_last}};
        for (unsigned i = 0; i < 4; i++)
            inst.src[i] = vgpr(V_EXPORTS + first + i);
        put(coder, inst);
    }
}

Words coder_finish(Coder *coder, Shape *shape, size_t *start)
{
    Coder head = {coder->target, coder->setup};
    shape->output_bytes = 4U << log2_up(coder->outputs);
    if (coder->setup->stage == STAGE_COMPUTE) {
        load_inputs(&head, coder, shape);
    } else if (coder->setup->stage == STAGE_PIXEL) {
        interpolate_inputs(&head, coder);
        export_outputs(coder);
    }
    put(coder, (Inst){OP_s_endpgm});
    *start = head.code.count;
    VEC_APPEND(&head.code, coder->code.items, coder->code.count);
    VEC_FREE(&coder->code);
    return head.code;
}
