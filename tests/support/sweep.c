// Builds a sweep's program and its entry state.
#include "sweep.h"

#include "base/bits.h"
#include "isa/edges.h"
#include "isa/encode.h"
#include "lift/lift.h"
#include "spirv/segment.h"
#include "unit.h"

// Sources come from the first registers of each file, and results go to as many after them, so that
// the edge values last. Then come those that make addresses.
enum { SOURCE_SGPRS = 16, SOURCE_VGPRS = 8 };
enum {
    S_BUFFER = 40,
    S_BASE = 44,
    S_TARGET = 46,
    S_EXEC = 48,
    S_OFFSET = 50,
    S_LDS,
    S_RELATIVE,
    S_ZERO
};
enum { V_POINTER = 24, V_INDEX = 26, V_OFFSET, V_ZERO };

#define DATA UINT64_C(0x1FFFF8000) // it straddles a multiple of 4 GiB
enum { DATA_BYTES = 0x10000, LDS_BYTES = 1024, SCRATCH_BYTES = 1024, ATTEMPTS = 50 };

static void emit(Sweep *sweep, Inst inst)
{
    Error error;
    if (!isa_emit(sweep->target, inst, &sweep->code, &error))
        fail_msg("%s", error.message);
}

static void move(Sweep *sweep, Opcode opcode, unsigned to, unsigned from)
{
    emit(sweep, (Inst){opcode, .dst = sgpr(to), .src = {sgpr(from)}});
}

static void set_register(Operand *operand, unsigned reg)
{
    if (operand->kind != OPERAND_NONE)
        *operand = reg < S_BUFFER ? vgpr(reg) : sgpr(reg);
}

static void aim_at_memory(Inst *inst)
{
    __auto_type memory = &inst->memory;
    bool has_base = memory->base.kind != OPERAND_NONE;
    unsigned address = V_OFFSET, base = S_BASE;
    if (inst->encoding == ENC_MUBUF || inst->encoding == ENC_MTBUF) {
        address = memory->idxen ? V_INDEX : V_OFFSET;
        base = S_BUFFER;
    } else if (inst->encoding == ENC_SMEM) {
        base = opcode_has(inst->opcode, OPF_BUFFER) ? S_BUFFER : S_BASE;
    } else if (inst->encoding == ENC_SCRATCH) {
        base = S_OFFSET;
    } else if (inst->encoding != ENC_DS && !has_base) {
        address = V_POINTER;
    }
    set_register(&memory->address, address);
    set_register(&memory->base, base);
    set_register(&memory->soffset, S_OFFSET);
    if (inst->opcode != OP_ds_swizzle_b32)
        memory->offset &= opcode_has(inst->opcode, OPF_PAIR) ? 0x0303 : 0x3C;
}

static void move_result(Operand *result)
{
    unsigned sources = result->kind == OPERAND_VGPR ? SOURCE_VGPRS : SOURCE_SGPRS;
    if ((result->kind == OPERAND_VGPR || result->kind == OPERAND_SGPR) && result->reg < sources)
        result->reg += sources;
}

static bool generate(Sweep *sweep, InstForm form, Inst *inst)
{
    OperandPool pool = {.sgprs = SOURCE_SGPRS,
                        .vgprs = SOURCE_VGPRS,
                        .modifiers = random_below(&sweep->random, 2),
                        .specials = !random_below(&sweep->random, 4)};
    Error error;
    if (!isa_generate(sweep->target, form, &pool, &sweep->random, inst))
        return false;
    if (form.encoding == ENC_SMEM || form.encoding >= ENC_DS)
        aim_at_memory(inst);
    if (form.encoding == ENC_GLOBAL && !inst->memory.base.kind && !inst->memory.address.kind)
        return false; // it would have nothing to aim with
    if (opcode_has(form.opcode, OPF_BRANCH))
        inst->simm16 = 1;
    if (form.opcode == OP_s_cbranch_join) // with nothing to pop
        inst->src[0] = sgpr(S_ZERO);
    else if (opcode_has(form.opcode, OPF_JUMP))
        inst->src[form.opcode == OP_s_cbranch_g_fork] = sgpr(S_TARGET);
    if (!isa_encode(sweep->target, inst, &error))
        return false;
    // Where the result shares a field with a source, this fails and changes nothing.
    Inst moved = *inst;
    move_result(&moved.dst);
    move_result(&moved.sdst);
    if (opcode_has(form.opcode, OPF_TIED))
        moved.src[2].reg = moved.dst.reg;
    if (isa_encode(sweep->target, &moved, &error))
        *inst = moved;
    return true;
}

static void prepare(Sweep *sweep, const Inst *inst)
{
    if (opcode_has(inst->opcode, OPF_RELATIVE))
        move(sweep, OP_s_mov_b32, REG_M0, S_RELATIVE);
    else if (inst->encoding == ENC_DS)
        move(sweep, OP_s_mov_b32, REG_M0, S_LDS);
    if (!opcode_has(inst->opcode, OPF_JUMP))
        return;
    emit(sweep, (Inst){OP_s_getpc_b64, .dst = sgpr(S_TARGET)});
    emit(sweep,
         (Inst){OP_s_add_u32, .dst = sgpr(S_TARGET), .src = {sgpr(S_TARGET), immediate(12)}});
}

static void clean_up(Sweep *sweep, const UopList *uops)
{
    enum { WHOLE_MODE = 31 << 11 | 1 }; // s_setreg's operand
    Location written[CHANGE_HASH_MAX_WRITES];
    bool exec = false, mode = false;
    for (size_t i = change_hash_registers(uops, written); i-- > 0;) {
        exec |= written[i].in == IN_SCALAR && written[i].first / 2 == REG_EXEC / 2;
        mode |= written[i].in == IN_SCALAR && written[i].first == REG_MODE;
    }
    if (uop_flow(uops))
        emit(sweep, (Inst){.opcode = OP_s_nop}); // to be skipped
    if (exec)
        move(sweep, OP_s_mov_b64, REG_EXEC, S_EXEC);
    if (mode)
        emit(sweep, (Inst){OP_s_setreg_imm32_b32, .simm16 = (int16_t)WHOLE_MODE,
                           .src = {literal(sweep->mode)}});
}

bool sweep_add(Sweep *sweep, InstForm form)
{
    LiftContext context = {.target = sweep->target, .has_lds = true, .has_scratch = true};
    UopList uops = {0};
    Inst inst;
    bool runs = false;
    for (unsigned attempt = 0; !runs && attempt < ATTEMPTS; attempt++) {
        if (!generate(sweep, form, &inst))
            continue;
        lift(&context, &inst, 0, sweep->mode, &uops);
        runs = !uop_flow(&uops) || uop_flow(&uops)->kind != UOP_UNSUPPORTED;
    }
    if (runs) {
        prepare(sweep, &inst);
        // Only the waves with no lanes on end here.
        if (uop_flow(&uops) && uop_flow(&uops)->kind == UOP_END)
            emit(sweep, (Inst){OP_s_cbranch_execnz, .simm16 = 1});
        VEC_APPEND(&sweep->code, inst.words, inst.size / 4);
        clean_up(sweep, &uops);
    }
    uop_list_free(&uops);
    return runs;
}

static void set_pair(uint32_t *low, uint32_t *high, uint64_t value)
{
    *low = value;
    *high = value >> 32;
}

// A V# of any stride, size, selects and format, over the middle of the data.
static void set_descriptor(Random *random, uint32_t *words)
{
    enum { ADD_TID = 1 << 23, TYPE = 3 << 30 };
    set_pair(&words[0], &words[1], DATA + DATA_BYTES / 2 - 64);
    words[1] |= random_below(random, 5) * 4 << 16 | (uint32_t)!random_below(random, 6) << 31;
    words[2] = 1 + random_below(random, 400);
    words[3] = random_next(random) & ~(uint32_t)TYPE & ~(random_below(random, 4) ? ADD_TID : 0);
}

static void start_lane(Random *random, unsigned flavour, Wave *wave, unsigned lane)
{
    for (unsigned reg = 0; reg < V_POINTER; reg++)
        wave->vector[reg][lane] = edge_bits(random, flavour);
    uint32_t offset = random_below(random, 256) & (flavour % 2 ? ~0U : ~7U);
    wave->vector[V_OFFSET][lane] = offset;
    wave->vector[V_INDEX][lane] = random_below(random, 16);
    set_pair(&wave->vector[V_POINTER][lane], &wave->vector[V_POINTER + 1][lane],
             DATA + DATA_BYTES / 2 - 128 + offset);
}

static void start_wave(void *context, Wave *wave)
{
    const Sweep *sweep = context;
    Random *random = &(Random){hash_mix(sweep->seed + wave->group[0])};
    unsigned flavour = wave->group[0] % FLAVOURS;
    uint32_t *s = wave->scalar;
    for (unsigned lane = 0; lane < sweep->target.wave_size; lane++)
        start_lane(random, flavour, wave, lane);
    for (unsigned reg = 0; reg < S_BUFFER; reg++)
        s[reg] = edge_bits(random, flavour);
    for (unsigned reg = REG_ATTRIBUTE; reg < SCALAR_COUNT; reg++)
        s[reg] = edge_bits(random, flavour);
    set_descriptor(random, &s[S_BUFFER]);
    set_pair(&s[S_BASE], &s[S_BASE + 1], DATA + DATA_BYTES / 2 - 128);
    s[S_OFFSET] = 4 * random_below(random, 16);
    s[S_LDS] = random_below(random, 4) ? 0xFFFF : 128;
    s[S_RELATIVE] = random_below(random, 4);

    uint64_t some = random_next(random),
             execs[] = {UINT64_MAX, some, UINT64_MAX, some, some >> 32, some << 31, 0};
    uint64_t exec = execs[wave->group[0] % COUNT_OF(execs)] & low_bits(sweep->target.wave_size);
    set_pair(&s[S_EXEC], &s[S_EXEC + 1], exec);
    set_pair(&s[REG_EXEC], &s[REG_EXEC + 1], exec);
    set_pair(&s[REG_VCC], &s[REG_VCC + 1], random_next(random));
    s[REG_SCC] = random_below(random, 2);
    s[REG_MODE] = sweep->mode;
}

static void fill(Random *random, uint8_t *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += 4)
        memcpy(bytes + at, &(uint32_t){edge_bits(random, OF_ANY)}, 4);
}

static void start_group(void *context, const uint32_t group[3], uint8_t *lds, size_t size)
{
    fill(&(Random){((const Sweep *)context)->seed ^ group[0]}, lds, size);
}

Program *sweep_launch(Sweep *sweep, unsigned groups, Launch *launch)
{
    emit(sweep, (Inst){.opcode = OP_s_endpgm});
    Program *program = program_from_code(sweep->target, sweep->code.items, 4 * sweep->code.count);
    VEC_FREE(&sweep->code);
    launch_init(launch);
    launch->groups[0] = groups;
    launch->lds_bytes = LDS_BYTES;
    launch->scratch_asked = SCRATCH_BYTES;
    launch->presets = (Presets){start_group, start_wave, sweep, .vector_count = V_ZERO};
    uint8_t contents[4096];
    fill(&sweep->random, contents, sizeof contents);
    Error error;
    if (!launch_add_buffer(launch, "data", DATA_BYTES, &(uint64_t){DATA}, 0x3F801234, &error))
        fail_msg("%s", error.message);
    launch_write(launch, DATA + (DATA_BYTES - sizeof contents) / 2, contents, sizeof contents);
    if (!launch_prepare(launch, program, &error))
        fail_msg("%s", error.message);
    return program;
}
