// Planting faults in guest code, on its way into the adapter.
#include <strings.h>

#include "base/bits.h"
#include "foreign/adapter.h"
#include "isa/encode.h"
#include "isa/rewrite.h"
#include "isa/target_rules.h"

enum { STRAY_VALUE = 0xBAD };
enum { LOW_BITS = 0x15 }; // an address drops its lowest two, and a mask's first lane may be off
enum { TOP_OF_F16 = 1 << 9, TOP_OF_F32 = 1 << 22, TOP_OF_F64 = 1 << 19 }; // of their fractions

static const char *const kinds[] = {"result", "flag", "stray", "store", "branch", "refuse"};

static Opcode opposite_branch(Opcode opcode)
{
    static const Opcode pairs[][2] = {
        {OP_s_cbranch_scc0, OP_s_cbranch_scc1},
        {OP_s_cbranch_vccz, OP_s_cbranch_vccnz},
        {OP_s_cbranch_execz, OP_s_cbranch_execnz},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] == opcode || pairs[i][1] == opcode)
            return pairs[i][pairs[i][0] == opcode];
    return opcode == OP_s_branch ? OP_s_nop : OP_INVALID;
}

static bool suits(const Plant *plant)
{
    switch (plant->kind) {
    case PLANT_RESULT:
        return opcode_info(plant->opcode)->dst != T_NONE || plant->opcode == OP_exp ||
               (opcode_info(plant->opcode)->encoding == ENC_MIMG &&
                !opcode_has(plant->opcode, OPF_STORE)) ||
               opcode_has(plant->opcode, OPF_MASK_OUT | OPF_LOAD | OPF_ATOMIC);
    case PLANT_STORE:
        return opcode_has(plant->opcode, OPF_STORE | OPF_ATOMIC) || plant->opcode == OP_exp;
    case PLANT_BRANCH: return opposite_branch(plant->opcode) != OP_INVALID;
    default: return true;
    }
}

bool plant_parse(const char *text, Plant *plant, Error *error)
{
    size_t length = strcspn(text, ":"), kind = 0;
    while (kind < COUNT_OF(kinds) &&
           (strlen(kinds[kind]) != length || strncasecmp(kinds[kind], text, length) != 0))
        kind++;
    if (kind == COUNT_OF(kinds) || !text[length])
        return fail(error, ERROR_INPUT,
                    "'%s' is no fault; give result, flag, stray, store, branch or refuse, then a "
                    "colon and an opcode, as in result:v_add_f32",
                    text);
    Suggestion name = {.typed = text + length + 1};
    *plant = (Plant){kind, opcode_find(name.typed)};
    if (plant->opcode != OP_INVALID)
        return suits(plant) ||
               fail(error, ERROR_INPUT, "%s has no %s to get wrong", name.typed, kinds[kind]);
    for (Opcode opcode = OP_INVALID + 1; opcode < OP_COUNT; opcode++)
        suggestion_offer(&name, opcode_info(opcode)->name);
    if (name.best)
        return fail(error, ERROR_INPUT, "there is no opcode '%s'; did you mean %s?", name.typed,
                    name.best);
    return fail(error, ERROR_INPUT, "there is no opcode '%s'; `wavestep opcodes` lists them",
                name.typed);
}

typedef struct {
    Target target;
    Words before, after;
    bool drops; // the instruction
    Error *error;
} Planter;

static bool flip_vector(Planter *p, unsigned reg, uint32_t bits, Words *code)
{
    Inst flip = {OP_v_xor_b32, .dst = vgpr(reg), .src = {immediate(bits), vgpr(reg)}};
    return isa_emit(p->target, flip, code, p->error);
}

// Runs `change` with SCC kept in a trap register, and then tests that with `restore`.
static bool around_scc(Planter *p, Inst change, Opcode restore)
{
    Operand kept = sgpr(target_rules(p->target.arch)->first_ttmp);
    Inst save = {OP_s_cselect_b32, .dst = kept, .src = {immediate(1), immediate(0)}};
    return isa_emit(p->target, save, &p->after, p->error) &&
           isa_emit(p->target, change, &p->after, p->error) &&
           isa_emit(p->target, (Inst){restore, .src = {kept, immediate(0)}}, &p->after, p->error);
}

static bool flip_scalar(Planter *p, Opcode flip, unsigned reg, Operand bits)
{
    return around_scc(p, (Inst){flip, .dst = sgpr(reg), .src = {sgpr(reg), bits}}, OP_s_cmp_lg_u32);
}

// The lanes that were active, since the instruction may turn them off.
static bool flip_flag(Planter *p, const Inst *inst)
{
    bool is_mask = inst->sdst.kind == OPERAND_SGPR, is_wide = p->target.wave_size == 64;
    if (!is_mask && inst->encoding != ENC_VOPC && !opcode_has(inst->opcode, OPF_MASK_OUT))
        return around_scc(p, (Inst){.opcode = OP_s_nop}, OP_s_cmp_eq_u32);
    Operand lanes = sgpr(REG_EXEC);
    if (opcode_has(inst->opcode, OPF_WRITES_EXEC)) {
        lanes = sgpr(target_rules(p->target.arch)->first_ttmp + 2);
        Inst keep = {is_wide ? OP_s_mov_b64 : OP_s_mov_b32, .dst = lanes, .src = {sgpr(REG_EXEC)}};
        if (!isa_emit(p->target, keep, &p->before, p->error))
            return false;
    }
    Opcode flip = is_wide ? OP_s_xor_b64 : OP_s_xor_b32;
    return (!is_mask || flip_scalar(p, flip, inst->sdst.reg, lanes)) &&
           (lanes.reg == REG_EXEC || inst->sdst.reg == REG_EXEC ||
            flip_scalar(p, flip, REG_EXEC, lanes));
}

// A texel or an export may be a float, an integer or two halves.
static uint32_t bits_of_any_format(const Inst *inst)
{
    bool is_formatted = inst->encoding == ENC_EXP || opcode_has(inst->opcode, OPF_FORMAT) ||
                        (inst->encoding == ENC_MIMG && !opcode_has(inst->opcode, OPF_ATOMIC));
    bool has_halves =
        inst->image.d16 || inst->export.compressed || opcode_has(inst->opcode, OPF_D16);
    uint32_t bits = !is_formatted ? 1 : 1 | (has_halves ? TOP_OF_F16 : TOP_OF_F32);
    return opcode_has(inst->opcode, OPF_HIGH) && opcode_has(inst->opcode, OPF_STORE) ? bits << 16
                                                                                     : bits;
}

// A float's lowest bit would be within tolerance, so it loses the highest of its fraction.
static bool flip_result(Planter *p, const Inst *inst)
{
    OperandType type = inst->dst.type;
    uint32_t bits = type == T_F64         ? TOP_OF_F64
                    : type == T_F32       ? TOP_OF_F32
                    : type_is_float(type) ? TOP_OF_F16
                                          : bits_of_any_format(inst);
    if (bits == 1)
        bits = inst->opcode == OP_v_mov_b32 || inst->opcode == OP_v_cndmask_b32
                   ? LOW_BITS | TOP_OF_F32
                   : LOW_BITS;
    if (inst->dst.kind == OPERAND_VGPR)
        return flip_vector(p, inst->dst.reg + (type == T_F64), bits, &p->after);
    if (inst->dst.kind == OPERAND_SGPR)
        return flip_scalar(p, OP_s_xor_b32, inst->dst.reg, immediate(LOW_BITS));
    return !opcode_has(inst->opcode, OPF_MASK_OUT) || flip_flag(p, inst);
}

static bool write_astray(Planter *p, const Inst *inst)
{
    unsigned victim = inst->dst.kind == OPERAND_VGPR && !inst->dst.reg ? inst->dst.dwords : 0;
    Inst write = {OP_v_mov_b32, .dst = vgpr(victim), .src = {immediate(STRAY_VALUE)}};
    return isa_emit(p->target, write, &p->after, p->error);
}

// The register is mended afterwards, unless an atomic has put its result there.
static bool flip_data(Planter *p, const Inst *inst)
{
    const Operand *data = inst->src;
    while (inst->opcode == OP_exp && data->kind != OPERAND_VGPR && data < inst->src + 3)
        data++;
    unsigned reg = data->reg;
    uint32_t bits = bits_of_any_format(inst);
    bool replaced = inst->dst.kind == OPERAND_VGPR && reg - inst->dst.reg < inst->dst.dwords;
    return data->kind != OPERAND_VGPR || (flip_vector(p, reg, bits, &p->before) &&
                                          (replaced || flip_vector(p, reg, bits, &p->after)));
}

// A branch is changed where it lies, so that the rewrite still moves its target.
static bool turn_branch(Planter *p, Inst inst, uint8_t *bytes)
{
    inst.opcode = opposite_branch(inst.opcode);
    if (inst.opcode == OP_s_nop)
        return p->drops = true;
    if (!isa_encode(p->target, &inst, p->error))
        return false;
    memcpy(bytes, inst.words, inst.size);
    return true;
}

// Its data then stands for one.
static bool has_no_result(const Inst *inst)
{
    return inst->opcode == OP_exp ||
           (opcode_has(inst->opcode, OPF_ATOMIC) && inst->dst.kind == OPERAND_NONE);
}

static bool plant_at(Planter *p, const Plant *plant, const Inst *inst, uint8_t *bytes)
{
    switch (plant->kind) {
    case PLANT_RESULT: return has_no_result(inst) ? flip_data(p, inst) : flip_result(p, inst);
    case PLANT_FLAG: return flip_flag(p, inst);
    case PLANT_STRAY: return write_astray(p, inst);
    case PLANT_STORE: return flip_data(p, inst);
    case PLANT_BRANCH: return turn_branch(p, *inst, bytes);
    default: return true;
    }
}

// The code has grown, so it moves if it would now reach into memory.
static void move_code(Rewrite *rewrite, const Listing *listing, ForeignJob *job)
{
    uint64_t end = job->code_address + job->code.count, clear = end;
    bool is_hemmed = false;
    VEC_EACH (region, &job->memory) {
        is_hemmed |= region->address - end < LIMIT_CODE_BYTES;
        clear = MAX(clear, region->address + region->bytes.count);
    }
    job->code_address = is_hemmed ? round_up(clear, MIB) + MIB : listing->start;
    rewrite_move(rewrite, job->code_address);
}

// To a fetch shader, or a main part.
static void move_pointers(const Rewrite *rewrite, const Listing *listing, Words *sgprs)
{
    for (size_t reg = 0; reg + 1 < sgprs->count; reg += 2) {
        uint64_t address;
        memcpy(&address, sgprs->items + reg, sizeof address);
        size_t index = listing_find(listing, address);
        if (index == LISTING_NONE)
            continue;
        address = rewrite_new_pc(rewrite, index);
        memcpy(sgprs->items + reg, &address, sizeof address);
    }
}

bool plants_apply(const Plant *plants, size_t count, ForeignJob *job, int64_t *refused,
                  Error *error)
{
    Listing listing =
        listing_make(job->target, job->code.items, job->code.count, job->code_address);
    Rewrite *rewrite = rewrite_start(&listing);
    Planter p = {.target = job->target, .error = error};
    bool ok = true;
    *refused = -1;
    for (size_t i = 0; ok && i < listing.entries.count; i++) {
        const ListingEntry *entry = &listing.entries.items[i];
        Inst inst = listing_inst(&listing, i);
        p.before.count = p.after.count = p.drops = 0;
        for (const Plant *plant = plants; ok && plant < plants + count; plant++) {
            if (plant->opcode != entry->opcode)
                continue;
            if (plant->kind == PLANT_REFUSE && *refused < 0)
                *refused = (int64_t)(entry->pc - listing.start);
            ok = plant_at(&p, plant, &inst, job->code.items + (entry->pc - listing.start));
        }
        if (p.drops)
            rewrite_replace(rewrite, i, NULL, 0);
        rewrite_insert_before(rewrite, i, p.before.items, p.before.count);
        rewrite_insert_after(rewrite, i, p.after.items, p.after.count);
    }
    Bytes code = {0};
    move_code(rewrite, &listing, job);
    ok = ok && rewrite_lay_out(rewrite, &code, error);
    if (ok)
        move_pointers(rewrite, &listing, &job->user_sgprs);
    rewrite_free(rewrite);
    listing_free(&listing);
    VEC_FREE(&p.before);
    VEC_FREE(&p.after);
    VEC_FREE(&job->code);
    job->code = code;
    return ok;
}
