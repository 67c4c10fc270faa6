// What each run of a trial starts from: operands that suit its types, addresses, masks and memory.
#include "base/bits.h"
#include "batch.h"
#include "isa/edges.h"
#include "isa/target_rules.h"

typedef struct {
    const AuditBatch *batch;
    const AuditTrial *trial;
    unsigned round;
    Random random;
} Drawing;

static bool one_in(Drawing *d, unsigned chances)
{
    return !random_below(&d->random, chances);
}

static uint32_t draw_integer(Drawing *d)
{
    uint32_t bits = edge_bits(&d->random, OF_INTEGERS);
    switch (random_below(&d->random, 8)) {
    case 0: return 1U << random_below(&d->random, 10);                              // a float class
    case 1: return (bits & 0x7F) << 16 | (edge_bits(&d->random, OF_INTEGERS) & 63); // a bit field
    case 2: return random_below(&d->random, d->batch->threads);
    default: return bits;
    }
}

// Half of the rounds have ordinary floats, since Vulkan promises little for most edge values.
static uint32_t draw_word(Drawing *d, OperandType type, bool is_high)
{
    uint32_t bits = random_next(&d->random);
    bool ordinary = d->round % 2 == 0;
    if (d->trial->values == VALUES_SMALL)
        return bits & (opcode_has(d->trial->subject.opcode, OPF_D16) ? 0x7F007F : 0x7F);
    if (d->trial->values == VALUES_FRACTIONS) {
        float fraction = (float)(bits % 16 | 1) / 16;
        return opcode_has(d->trial->subject.opcode, OPF_D16) ? f16_bits(fraction) * 0x10001U
                                                             : f32_bits(fraction);
    }
    switch (type) {
    case T_F32: return edge_bits(&d->random, ordinary ? OF_NEAR_SINGLES : OF_SINGLES);
    case T_F16:
    case T_2F16:
        return ordinary ? (bits & 0x8FFF8FFF) + 0x34003400 : edge_bits(&d->random, OF_HALVES);
    case T_F64:
        if (ordinary)
            return is_high ? (bits & 0x803FFFFF) + 0x3FE00000 : bits;
        return edge_bits(&d->random, OF_DOUBLES);
    case T_2U16:
    case T_2I16: bits = draw_integer(d) << 16; return bits | (draw_integer(d) & 0xFFFF);
    default:
        // Atomics compare with memory, so they need values that often meet.
        return ordinary && opcode_has(d->trial->subject.opcode, OPF_ATOMIC) ? bits % 2
                                                                            : draw_integer(d);
    }
}

// Each file has a pair of registers for each source, and then the result, which some opcodes read.
static void draw_file(Drawing *d, uint32_t *registers, unsigned count)
{
    const Inst *inst = &d->trial->subject;
    for (unsigned i = 0; i < count; i++)
        registers[i] = draw_word(d, i < 6 ? inst->src[i / 2].type : inst->dst.type, i % 2);
    if (one_in(d, 6))
        memcpy(&registers[2], &registers[0], 2 * sizeof *registers);
}

static uint32_t lane_offset(const Inst *inst, unsigned lane)
{
    if (opcode_has(inst->opcode, OPF_STRIDE64))
        return lane * 4 * MAX(inst->src[0].dwords, inst->dst.dwords / 2);
    if (inst->opcode == OP_ds_permute_b32 || inst->opcode == OP_ds_bpermute_b32)
        return 4 * (lane ^ 3);
    unsigned skew = opcode_has(inst->opcode, OPF_BYTE)    ? lane % 4
                    : opcode_has(inst->opcode, OPF_SHORT) ? lane % 2 * 2
                                                          : 0;
    return (inst->encoding == ENC_SCRATCH ? 0 : lane * LANE_SPAN) + skew;
}

static void set_address(Drawing *d, const Run *run, unsigned lane, uint32_t *rows)
{
    enum { FAR = 1 << 24 };
    const AuditTrial *trial = d->trial;
    uint32_t *address = &rows[ROW_VGPRS + V_ADDRESS - V_WINDOW], slice = run->slice * SLICE_BYTES;
    uint32_t offset = lane_offset(&trial->subject, lane) + (trial->out_of_range && lane % 2) * FAR;
    rows[ROW_SGPRS + S_OFFSET - S_WINDOW] =
        d->round % 2 * 8 + (trial->addressing == ADDRESS_UNIFORM ? slice : 0);
    // What lies before the slice is another run's.
    offset -= MIN(trial->subject.memory.offset, 0);
    address[1] = 0;
    switch (trial->addressing) {
    case ADDRESS_INDEX:
        address[0] = (slice + offset) / LANE_SPAN;
        address[1] = 8 + offset % LANE_SPAN;
        break;
    case ADDRESS_POINTER: address[0] = DATA_ADDRESS + slice + offset; break;
    case ADDRESS_LOCAL: address[0] = offset; break;
    default: address[0] = slice + offset;
    }
}

static uint32_t draw_m0(Drawing *d)
{
    if (d->batch->harness == HARNESS_LDS || d->batch->harness == HARNESS_MEMORY)
        return target_rules(d->batch->target.arch)->m0_bounds_lds ? 0xFFFF : 0;
    return random_below(&d->random, 2) *
           (opcode_has(d->trial->subject.opcode, OPF_RELATIVE) ? 2 : 9);
}

static void fill_run(Drawing *d, const Run *run, Rows *rows)
{
    rows[0][ROW_TRIAL] = run->trial + 1;
    rows[0][ROW_SCC] = one_in(d, 2);
    rows[0][ROW_M0] = draw_m0(d);
    draw_file(d, &rows[0][ROW_SGPRS], S_WINDOW_END - S_WINDOW);
    bool all_on = d->round % 4 < 2 || d->batch->harness == HARNESS_BARE, none_on = d->round == 7;
    bool vcc_off = one_in(d, 4);
    for (unsigned lane = 0; lane < d->batch->threads; lane++) {
        memcpy(rows[lane], rows[0], lane ? ROW_VGPRS * sizeof **rows : 0);
        draw_file(d, &rows[lane][ROW_VGPRS], V_WINDOW_END - V_WINDOW);
        if (d->trial->addressing)
            set_address(d, run, lane, rows[lane]);
        rows[lane][ROW_THREAD] = lane;
        rows[lane][ROW_VCC] = one_in(d, 2) && !vcc_off;
        rows[lane][ROW_MASK] = one_in(d, 2);
        rows[lane][ROW_EXEC] = all_on || (!none_on && one_in(d, 2));
    }
}

static void fill_slice(Drawing *d, uint32_t *words)
{
    AuditTrial reader = *d->trial;
    Drawing memory = {d->batch, &reader, d->round, d->random};
    if (opcode_has(reader.subject.opcode, OPF_LOAD))
        reader.values = VALUES_EDGES;
    for (unsigned i = 0; i < SLICE_WORDS; i++)
        words[i] = draw_word(&memory, T_NONE, false);
}

// A scalar instruction gets one set of operands in a run, where a vector one gets one for each
// lane.
static unsigned rounds_for(const AuditTrial *trial)
{
    if (trial->harness != HARNESS_PLAIN || !trial->code.count)
        return 8;
    return trial->subject.encoding <= ENC_SOPP || opcode_has(trial->subject.opcode, OPF_LANE_SELECT)
               ? 64
               : 16;
}

static Bytes zeros(size_t size)
{
    return (Bytes){alloc_zeroed(size, 1), size, size};
}

Memories batch_fill(AuditBatch *batch, uint64_t seed)
{
    bool has_slices = batch->harness == HARNESS_MEMORY || batch->harness == HARNESS_LDS;
    for (size_t index = 0; index < batch->trials.count; index++)
        for (unsigned round = rounds_for(batch->trials.items[index]); round > 0; round--)
            VEC_PUSH(&batch->runs, (Run){index, has_slices ? batch->runs.count + 1 : 0});

    // A translator that has only a pointer may probe for its size in powers of two.
    size_t slices = 4;
    while (slices < VEC_LAST(&batch->runs).slice + 2)
        slices *= 2;
    Memories memories = {zeros(batch->runs.count * batch->threads * sizeof(Rows)),
                         zeros(slices * SLICE_BYTES)};
    Drawing d = {batch, VEC_LAST(&batch->trials), 1, {seed}};
    fill_slice(&d, slice_of(&memories, 0));
    VEC_EACH (run, &batch->runs) {
        const AuditTrial *trial = batch->trials.items[run->trial];
        if (run == batch->runs.items || run[-1].trial != run->trial)
            d = (Drawing){batch, trial, 0, {hash_string(seed, trial->name)}};
        fill_run(&d, run, rows_of(batch, &memories, run));
        if (has_slices)
            fill_slice(&d, slice_of(&memories, run->slice));
        d.round++;
    }
    return memories;
}

void memories_free(Memories *memories)
{
    VEC_FREE(&memories->state);
    VEC_FREE(&memories->data);
}
