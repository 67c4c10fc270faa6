// The guest code around a batch's trials. It keeps to a few opcodes, in their dullest spellings.
#include "base/bits.h"
#include "batch.h"
#include "isa/descriptor.h"

enum { S_RECORD = 9, S_SLICE, S_COUNT, S_ROWS = S_WINDOW - ROW_SGPRS };
enum { S_EXEC = S_MASK + 4, S_ENTRY_EXEC = S_MASK + 6 };
// These lie above the window, since a result that goes astray mostly lands in the first few VGPRs.
enum { V_THREAD, V_RECORD = V_WINDOW_END + 4, V_SPARE, V_ONE, V_LOCAL, V_GLOBAL, V_STAGE };
enum { TRIALS_PER_BLOCK = 8 }; // a wave skips whole blocks, so that it takes few branches

typedef struct {
    AuditBatch *batch;
    bool for_device;
    Words code;
} Writer;

static void emit(Writer *w, Opcode opcode, Operand result, Operand a, Operand b)
{
    put(w->batch->target, &w->code, (Inst){opcode, .dst = result, .src = {a, b}});
}

static const Operand none;

static void move_mask(Writer *w, unsigned to, unsigned from)
{
    emit(w, mask_opcode(w->batch->target, OP_s_mov_b64), sgpr(to), sgpr(from), none);
}

static void move_word(Writer *w, Opcode opcode, unsigned reg, unsigned buffer, unsigned address,
                      unsigned offset)
{
    Inst inst = {opcode, .memory = {vgpr(address), sgpr(buffer), immediate(0), (int32_t)offset,
                                    .offen = true}};
    *(opcode == OP_buffer_load_dword ? &inst.dst : &inst.src[0]) = vgpr(reg);
    put(w->batch->target, &w->code, inst);
}

static void await(Writer *w)
{
    emit(w, OP_s_waitcnt, none, none, none);
}

// Gives the place of the branch, for `land`.
static size_t skip_unless(Writer *w, Opcode compare, unsigned reg, unsigned value)
{
    emit(w, compare, none, sgpr(reg), immediate(value));
    emit(w, OP_s_cbranch_scc0, none, none, none);
    return w->code.count - 1;
}

static void land(Writer *w, size_t branch, size_t target)
{
    w->code.items[branch] |= (uint16_t)(target - branch - 1);
}

static void count_down(Writer *w, unsigned step)
{
    put(w->batch->target, &w->code,
        (Inst){OP_s_addk_i32, .dst = sgpr(S_COUNT), .src = {sgpr(S_COUNT)}, .simm16 = -(int)step});
}

// The slices of an LDS batch follow its groups, from the second.
static void copy_lds(Writer *w, bool inwards)
{
    Target target = w->batch->target;
    emit(w, OP_s_mov_b32, sgpr(REG_M0), immediate(UINT32_MAX), none);
    emit(w, OP_s_add_u32, sgpr(S_SLICE), sgpr(S_GROUP), immediate(1));
    emit(w, OP_s_lshl_b32, sgpr(S_SLICE), sgpr(S_SLICE), immediate(__builtin_ctz(SLICE_BYTES)));
    emit(w, OP_s_mov_b32, sgpr(S_COUNT), immediate(SLICE_BYTES), none);
    emit(w, OP_s_barrier, none, none, none);
    size_t top = w->code.count;
    count_down(w, 4 * w->batch->threads);
    emit(w, OP_v_lshlrev_b32, vgpr(V_LOCAL), immediate(2), vgpr(V_THREAD));
    emit(w, OP_v_or_b32, vgpr(V_LOCAL), sgpr(S_COUNT), vgpr(V_LOCAL));
    emit(w, OP_v_or_b32, vgpr(V_GLOBAL), sgpr(S_SLICE), vgpr(V_LOCAL));
    Inst local = {inwards ? OP_ds_write_b32 : OP_ds_read_b32, .memory.address = vgpr(V_LOCAL)};
    *(inwards ? &local.src[0] : &local.dst) = vgpr(V_SPARE);
    if (inwards)
        move_word(w, OP_buffer_load_dword, V_SPARE, S_DATA, V_GLOBAL, 0);
    else
        put(target, &w->code, local);
    await(w);
    if (inwards)
        put(target, &w->code, local);
    else
        move_word(w, OP_buffer_store_dword, V_SPARE, S_DATA, V_GLOBAL, 0);
    land(w, skip_unless(w, OP_s_cmp_eq_u32, S_COUNT, 0), top);
    await(w);
    emit(w, OP_s_barrier, none, none, none);
}

static const unsigned mask_registers[] = {REG_VCC, S_MASK, S_EXEC}; // from ROW_MASKS

// The VGPR through which a row passes.
static unsigned staged(unsigned row)
{
    if (row < ROW_VGPRS)
        return V_STAGE + row;
    return row < ROW_MASKS ? V_WINDOW + row - ROW_VGPRS : V_STAGE + ROW_VGPRS + row - ROW_MASKS;
}

// Loads or stores the rows from `first` up. A driver takes far longer to compile an access than a
// move, so for a device there is one access, in a loop that shifts the registers past it.
static void move_rows(Writer *w, Opcode opcode, unsigned first)
{
    bool loads = opcode == OP_buffer_load_dword;
    unsigned offset = loads ? 0 : 4 * ROW_AFTER;
    if (!w->for_device) {
        for (unsigned row = first; row < ROW_END; row++)
            move_word(w, opcode, staged(row), S_STATE, V_RECORD, offset + 4 * row);
        return;
    }
    emit(w, OP_s_mov_b32, sgpr(S_COUNT), immediate(4 * ROW_END), none);
    size_t top = w->code.count;
    count_down(w, 4);
    emit(w, OP_v_or_b32, vgpr(V_GLOBAL), sgpr(S_COUNT), vgpr(V_RECORD));
    if (!loads)
        move_word(w, opcode, staged(ROW_END - 1), S_STATE, V_GLOBAL, offset);
    for (unsigned row = ROW_END - 1; row > first; row--)
        emit(w, OP_v_mov_b32, vgpr(staged(row)), vgpr(staged(row - 1)), none);
    if (loads)
        move_word(w, opcode, staged(first), S_STATE, V_GLOBAL, offset);
    await(w);
    land(w, skip_unless(w, OP_s_cmp_eq_u32, S_COUNT, 4 * first), top);
}

static void load_registers(Writer *w)
{
    Target target = w->batch->target;
    emit(w, OP_s_lshl_b32, sgpr(S_RECORD), sgpr(S_GROUP),
         immediate(__builtin_ctz(w->batch->threads * sizeof(Rows))));
    emit(w, OP_v_lshlrev_b32, vgpr(V_RECORD), immediate(__builtin_ctz(sizeof(Rows))),
         vgpr(V_THREAD));
    emit(w, OP_v_or_b32, vgpr(V_RECORD), sgpr(S_RECORD), vgpr(V_RECORD));
    put(target, &w->code,
        (Inst){OP_s_buffer_load_dwordx16, .dst = sgpr(S_ROWS),
               .memory = {.base = sgpr(S_STATE), .soffset = sgpr(S_RECORD)}});
    move_rows(w, OP_buffer_load_dword, ROW_VGPRS);
    for (unsigned row = ROW_END; w->batch->harness != HARNESS_BARE && row-- > ROW_MASKS;) {
        put(target, &w->code,
            (Inst){OP_v_cmp_ne_u32, .sdst = sgpr(REG_VCC),
                   .src = {immediate(0), vgpr(staged(row))}});
        if (row != ROW_VCC)
            move_mask(w, mask_registers[row - ROW_MASKS], REG_VCC);
    }
}

static void store_registers(Writer *w)
{
    for (unsigned row = 0; row < ROW_VGPRS; row++)
        emit(w, OP_v_mov_b32, vgpr(staged(row)),
             row == ROW_THREAD ? vgpr(V_THREAD) : sgpr(S_ROWS + row), none);
    emit(w, OP_v_mov_b32, vgpr(V_ONE), immediate(1), none);
    for (unsigned row = ROW_MASKS; w->batch->harness != HARNESS_BARE && row < ROW_END; row++) {
        if (row != ROW_VCC)
            move_mask(w, REG_VCC, mask_registers[row - ROW_MASKS]);
        put(w->batch->target, &w->code,
            (Inst){OP_v_cndmask_b32, .dst = vgpr(staged(row)),
                   .src = {immediate(0), vgpr(V_ONE), sgpr(REG_VCC)}});
    }
    move_rows(w, OP_buffer_store_dword, 0);
}

static void add_trial(Writer *w, size_t index)
{
    const Words *body = &w->batch->trials.items[index]->code;
    bool has_masks = w->batch->harness != HARNESS_BARE;
    size_t branch = skip_unless(w, OP_s_cmp_eq_u32, S_ROWS + ROW_TRIAL, index + 1);
    if (has_masks)
        emit(w, mask_opcode(w->batch->target, OP_s_and_saveexec_b64), sgpr(S_ENTRY_EXEC),
             sgpr(S_EXEC), none);
    emit(w, OP_s_cmp_eq_u32, none, sgpr(S_ROWS + ROW_SCC), immediate(1));
    w->batch->spans.items[index] = (PcRange){4 * w->code.count, 4 * (w->code.count + body->count)};
    VEC_APPEND(&w->code, body->items, body->count);
    emit(w, OP_s_cselect_b32, sgpr(S_ROWS + ROW_SCC), immediate(1), immediate(0));
    if (has_masks) {
        move_mask(w, S_EXEC, REG_EXEC);
        move_mask(w, REG_EXEC, S_ENTRY_EXEC);
    }
    land(w, branch, w->code.count);
}

static void add_trials(Writer *w, const bool *wanted)
{
    size_t count = w->batch->trials.count;
    emit(w, OP_s_mov_b32, sgpr(REG_M0), sgpr(S_ROWS + ROW_M0), none);
    for (size_t first = 0; first < count; first += TRIALS_PER_BLOCK) {
        size_t end = MIN(first + TRIALS_PER_BLOCK, count),
               branch = skip_unless(w, OP_s_cmp_le_u32, S_ROWS + ROW_TRIAL, end);
        for (size_t index = first; index < end; index++)
            if (!wanted || wanted[index])
                add_trial(w, index);
        land(w, branch, w->code.count);
    }
    emit(w, OP_s_mov_b32, sgpr(S_ROWS + ROW_M0), sgpr(REG_M0), none);
}

static Words harness_code(AuditBatch *batch, const bool *wanted, bool for_device)
{
    Writer w = {batch, for_device};
    for (batch->spans.count = 0; batch->spans.count < batch->trials.count;)
        VEC_PUSH(&batch->spans, (PcRange){0});
    if (batch->harness == HARNESS_LDS)
        copy_lds(&w, true);
    load_registers(&w);
    add_trials(&w, wanted);
    await(&w);
    store_registers(&w);
    if (batch->harness == HARNESS_LDS)
        copy_lds(&w, false);
    emit(&w, OP_s_endpgm, none, none, none);
    return w.code;
}

static void describe_buffer(Arch arch, uint32_t address, const Bytes *bytes, uint32_t words[4])
{
    descriptor_defaults(arch, DESCRIPTOR_BUFFER, words);
    words[0] = address;
    words[2] = bytes->count;
}

static bool batch_uses_scratch(const AuditBatch *batch)
{
    VEC_EACH (trial, &batch->trials)
        if ((*trial)->subject.encoding == ENC_SCRATCH)
            return true;
    return false;
}

ForeignJob batch_job(AuditBatch *batch, const bool *wanted, bool for_device, const Memories *before)
{
    ForeignJob job = foreign_job(batch->target);
    Words code = harness_code(batch, wanted, for_device);
    VEC_APPEND(&job.code, code.items, 4 * code.count);
    VEC_FREE(&code);

    uint32_t sgprs[S_GROUP];
    describe_buffer(batch->target.arch, STATE_ADDRESS, &before->state, &sgprs[S_STATE]);
    describe_buffer(batch->target.arch, DATA_ADDRESS, &before->data, &sgprs[S_DATA]);
    VEC_APPEND(&job.user_sgprs, sgprs, COUNT_OF(sgprs));
    job.group_ids[0] = true;
    job.threads[0] = batch->threads;
    job.groups[0] = batch->runs.count;
    job.mode = MODE_DEFAULT;
    job.vgprs = staged(ROW_END);
    job.lds_bytes = batch->harness == HARNESS_LDS ? SLICE_BYTES : 0;
    job.scratch_bytes = batch_uses_scratch(batch) ? SCRATCH_BYTES : 0;
    foreign_job_add_memory(&job, STATE_ADDRESS, before->state.count);
    memcpy(foreign_job_add_memory(&job, DATA_ADDRESS, before->data.count), before->data.items,
           batch->harness == HARNESS_MEMORY ? SLICE_BYTES : 0);
    return job;
}

void job_fill(ForeignJob *job, const Memories *before)
{
    memcpy(job->memory.items[0].bytes.items, before->state.items, before->state.count);
    memcpy(job->memory.items[1].bytes.items, before->data.items, before->data.count);
}
