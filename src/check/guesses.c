// Follows invented values through a run, a whole instruction at a time.
#include "guesses.h"

#include "checker.h"
#include "cpu/access.h"
#include "isa/lanes.h"
#include "launch/prepare.h"

typedef struct {
    uint8_t scalars[REG_SCC + 1];    // GuessKind
    uint64_t vectors[VGPR_COUNT][2]; // the lanes with a place, and those with a value
} WaveGuesses;

struct Guesses {
    const Launch *launch;
    WaveGuesses waves[MAX_WAVES];
    bool has_steered;

    // The lowest pc of an instruction that writes each.
    uint32_t scalar_writers[REG_SCC + 1], vector_writers[VGPR_COUNT], lds_writer;
};

static void note_writer(uint32_t *writers, unsigned limit, unsigned first, unsigned count,
                        uint32_t pc)
{
    for (unsigned reg = first; reg < MIN(first + count, limit); reg++)
        writers[reg] = MIN(writers[reg], pc);
}

// A fetch shader lies behind the code, and runs before it.
static void find_writers(Guesses *guesses, const Program *program)
{
    LiftContext context = {.target = program->target, .has_lds = true};
    UopList uops = {0};
    for (uint32_t pc = program_skip_data(program, 0); pc < program->code_size;
         pc = program_next_instruction(program, pc)) {
        Inst inst;
        program_decode(program, pc, &inst);
        lift(&context, &inst, program_address(program, pc), MODE_DEFAULT, &uops);
        uint32_t order = program->fetch_pc && pc >= program->fetch_pc ? 0 : pc;
        VEC_EACH (op, &uops.ops) {
            if (op->kind == UOP_SET_SCALAR)
                note_writer(guesses->scalar_writers, REG_SCC + 1, op->imm,
                            register_dwords(&uops, op), order);
            else if (op->kind == UOP_SET_VECTOR || op->kind == UOP_SET_VECTOR_AT)
                note_writer(guesses->vector_writers, VGPR_COUNT, op->imm,
                            op->kind == UOP_SET_VECTOR ? 1 : VGPR_COUNT, order);
            else if (is_access(op) && op->kind != UOP_LOAD && op->access.space == SPACE_LDS)
                note_writer(&guesses->lds_writer, 1, 0, 1, order);
        }
    }
    uop_list_free(&uops);
}

Guesses *guesses_create(const Launch *launch)
{
    if (!launch->invented.any)
        return NULL;
    Guesses *guesses = NEW(Guesses);
    guesses->launch = launch;
    memset(guesses->scalar_writers, 0xFF, sizeof guesses->scalar_writers);
    memset(guesses->vector_writers, 0xFF, sizeof guesses->vector_writers);
    guesses->lds_writer = UINT32_MAX;
    find_writers(guesses, launch->program);
    return guesses;
}

void guesses_free(Guesses *guesses)
{
    free(guesses);
}

static GuessKind of_invented_scalar(const Launch *launch, const Wave *wave, unsigned reg)
{
    const Buffer *buffer = launch_buffer_at(launch, wave_pair(wave, reg));
    return buffer && buffer->invented ? GUESS_PLACE : GUESS_VALUE;
}

// What the hardware or a capture puts in an SGPR is real, but goes with an invented dispatch.
void guesses_start_wave(Guesses *guesses, const Wave *wave)
{
    if (!guesses)
        return;
    const Launch *launch = guesses->launch;
    WaveGuesses *own = &guesses->waves[wave->index];
    *own = (WaveGuesses){0};
    guesses->has_steered = launch->invented.guessed_threads;
    for (unsigned reg = 0; reg < ENTRY_SGPRS; reg++) {
        bool is_system = launch->entry.words.known[STAGE_RSRC2] && reg >= launch->entry.user_sgprs;
        if (is_system || launch->program->captured.known_sgprs >> reg & 1)
            own->scalars[reg] = GUESS_PLACE;
    }
    VEC_EACH (input, &launch->invented.scalars)
        if (input->reg < SGPR_COUNT && wave->scalar[input->reg] == input->value)
            own->scalars[input->reg] = of_invented_scalar(launch, wave, input->reg);
    bool has_real_ids = launch->stage == STAGE_COMPUTE && !launch->invented.guessed_threads;
    for (unsigned reg = 0; reg < most_entry_vgprs(launch) && !has_real_ids; reg++)
        own->vectors[reg][launch->stage == STAGE_PIXEL] = UINT64_MAX;
    VEC_EACH (input, &launch->invented.vectors)
        own->vectors[input->reg][1] = UINT64_MAX;
}

static GuessKind of_scalar(const WaveGuesses *wave, unsigned reg)
{
    return reg <= REG_SCC ? wave->scalars[reg] : reg >= REG_ATTRIBUTE ? GUESS_VALUE : GUESS_PLACE;
}

static GuessKind of_vector(const WaveGuesses *wave, unsigned reg, uint64_t lanes)
{
    return wave->vectors[reg][1] & lanes   ? GUESS_VALUE
           : wave->vectors[reg][0] & lanes ? GUESS_PLACE
                                           : GUESS_NONE;
}

static GuessKind of_operand(const WaveGuesses *wave, const Step *step, const Operand *operand,
                            unsigned dwords)
{
    GuessKind guess = GUESS_NONE;
    for (unsigned reg = operand->reg; reg < operand->reg + MIN(dwords, operand->dwords); reg++) {
        GuessKind own = operand->kind == OPERAND_SGPR   ? of_scalar(wave, reg)
                        : operand->kind == OPERAND_VGPR ? of_vector(wave, reg, step->exec)
                                                        : GUESS_NONE;
        guess = MAX(guess, own);
    }
    return guess;
}

GuessKind guess_in_operands(const Guesses *guesses, const Step *step)
{
    if (!guesses)
        return GUESS_NONE;
    const WaveGuesses *wave = &guesses->waves[step->wave->index];
    const UopList *uops = &step->lifted->uops;
    uint64_t lanes = step->exec;
    VEC_EACH (op, &uops->ops)
        lanes = op->kind == UOP_SHUFFLE ? UINT64_MAX : lanes;
    GuessKind guess = GUESS_NONE;
    VEC_EACH (op, &uops->ops) {
        for (unsigned i = 0; op->kind == UOP_GET_SCALAR && i < register_dwords(uops, op); i++)
            guess = MAX(guess, of_scalar(wave, op->imm + i));
        if (op->kind == UOP_GET_VECTOR && op->imm < VGPR_COUNT)
            guess = MAX(guess, of_vector(wave, op->imm, lanes));
        if (op->kind == UOP_GET_SCALAR_AT || op->kind == UOP_GET_VECTOR_AT || op->kind == UOP_IMAGE)
            guess = GUESS_VALUE;
    }
    return guess;
}

// Of a pointer or descriptor only the first dword tells which buffer it is.
GuessKind guess_in_address(const Guesses *guesses, const Step *step)
{
    if (!guesses)
        return GUESS_NONE;
    const WaveGuesses *wave = &guesses->waves[step->wave->index];
    const Inst *inst = &step->lifted->inst;
    bool is_pointer = inst->encoding == ENC_GLOBAL || inst->encoding == ENC_FLAT;
    GuessKind guess = of_operand(wave, step, &inst->memory.soffset, 1);
    if (inst->encoding != ENC_MIMG) {
        guess = MAX(guess, of_operand(wave, step, &inst->memory.base, 1));
        return MAX(guess, of_operand(wave, step, &inst->memory.address, is_pointer ? 1 : 2));
    }
    for (unsigned i = 0; i < MIN(inst->memory.address.dwords, IMAGE_MAX_ADDRESSES); i++)
        guess = MAX(guess, of_vector(wave, inst->image.addresses[i], step->exec));
    return MAX(guess, GUESS_PLACE);
}

bool guess_picks_lanes(const Guesses *guesses, const Step *step)
{
    return guesses && guesses->waves[step->wave->index].scalars[REG_EXEC] == GUESS_VALUE;
}

bool guess_has_steered(const Guesses *guesses)
{
    return guesses && guesses->has_steered;
}

// Other stages find their inputs in LDS.
bool guess_may_have_written(const Guesses *guesses, const Step *step, Location at)
{
    if (!guesses || (at.in == IN_LDS && guesses->launch->stage != STAGE_COMPUTE))
        return guesses;
    uint32_t first = at.in == IN_SCALAR   ? guesses->scalar_writers[at.first]
                     : at.in == IN_VECTOR ? guesses->vector_writers[at.first]
                                          : guesses->lds_writer;
    bool is_steered =
        guesses->has_steered || (at.in == IN_LDS && guess_in_address(guesses, step) == GUESS_VALUE);
    return is_steered && first < program_pc(guesses->launch->program, step->lifted->address);
}

// What a load brings, beyond the guesses in its registers. Only the user's own memory has none.
static GuessKind of_memory(Guesses *guesses, const Step *step)
{
    GuessKind guess = GUESS_NONE;
    VEC_EACH (op, &step->lifted->uops.ops) {
        uint64_t lanes = is_access(op) ? step_acting_lanes(step, op) : 0;
        if (!lanes)
            continue;
        bool is_global = op->access.space == SPACE_GLOBAL;
        uint64_t address =
            step_value(step, arg_of(step, op, ACCESS_ADDRESS), __builtin_ctzll(lanes));
        const Buffer *buffer = is_global ? launch_buffer_at(guesses->launch, address) : NULL;
        GuessKind own = !buffer || buffer->invented || buffer->kind == BUFFER_SCRATCH ? GUESS_VALUE
                        : buffer->captured                                            ? GUESS_PLACE
                                                                                      : GUESS_NONE;
        guess = MAX(guess, own);
        guesses->has_steered |= !is_global && guess_in_address(guesses, step) == GUESS_VALUE;
    }
    return guess;
}

void guesses_follow(Guesses *guesses, const Step *step)
{
    if (!guesses)
        return;
    WaveGuesses *wave = &guesses->waves[step->wave->index];
    const UopList *uops = &step->lifted->uops;
    const Inst *inst = &step->lifted->inst;
    GuessKind guess = guess_in_operands(guesses, step), loaded = of_memory(guesses, step);
    guess = MAX(guess, loaded);
    bool finds_places = inst->encoding == ENC_SMEM && guess_in_address(guesses, step) < GUESS_VALUE;
    GuessKind of_masks = needs_a_lane(inst) ? MAX(guess, wave->scalars[REG_EXEC]) : guess;
    VEC_EACH (op, &uops->ops) {
        for (unsigned i = 0; op->kind == UOP_SET_SCALAR && i < register_dwords(uops, op); i++)
            if (op->imm + i <= REG_SCC)
                wave->scalars[op->imm + i] =
                    finds_places && of_masks
                        ? of_invented_scalar(guesses->launch, step->wave, op->imm)
                        : of_masks;
        if (op->kind != UOP_SET_VECTOR || op->imm >= VGPR_COUNT)
            continue;
        uint64_t lanes = step_lanes(step, arg_of(step, op, 1)), *own = wave->vectors[op->imm];
        for (unsigned i = 0; i < 2; i++)
            own[i] = (own[i] & ~lanes) | (guess == GUESS_PLACE + i ? lanes : 0);
    }
    guesses->has_steered |=
        wave->scalars[REG_EXEC] == GUESS_VALUE || (guess == GUESS_VALUE && uop_flow(uops));
}
