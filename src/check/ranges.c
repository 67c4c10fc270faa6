// Accesses out of range, which the hardware drops or reads as 0 with no fault.
#include "checker.h"

// How many bytes there are from `address` to the end of what holds it.
static uint64_t room_at(const Step *step, Space space, uint64_t address)
{
    size_t size = space == SPACE_LDS ? step->machine->launch->lds_bytes : GDS_BYTES;
    if (space != SPACE_GLOBAL)
        return address < size ? size - address : 0;
    return memory_view(step->machine->memory, address, &size) ? size : 0;
}

// Compilers widen scalar loads past the end of their data, so only the start of one counts.
static uint64_t lanes_outside(const Accessed *access)
{
    const Step *step = access->step;
    const Uop *op = access->op;
    unsigned bytes = op->uniform && op->kind == UOP_LOAD ? 1 : op->access.bytes;
    if (opcode_has(step->lifted->inst.opcode, OPF_FORMAT))
        bytes = 1; // an element may be smaller than the dword that's read
    uint64_t outside = 0;
    EACH_BIT (lane, access->acting)
        if (room_at(step, op->access.space, address_in(access->rows, lane)) < bytes)
            outside |= UINT64_C(1) << lane;
    return outside;
}

// An invented buffer's size is a guess, and so are the lanes that an invented bound lets through.
static bool rests_on_guess(const Checker *checker, const Step *step, const Uop *op)
{
    const Guesses *guesses = checker->guesses;
    bool is_load = op->kind == UOP_LOAD;
    return guess_in_address(guesses, step) || (is_load && guess_in_operands(guesses, step)) ||
           guess_picks_lanes(guesses, step);
}

// Accesses through one pointer or descriptor that miss have one cause.
static uint64_t range_cause(const Step *step)
{
    const Operand *base = &step->lifted->inst.memory.base;
    return base->kind == OPERAND_SGPR && step->lifted->inst.encoding != ENC_SMEM
               ? wave_pair(step->wave, base->reg)
               : step->lifted->address;
}

OUT_OF_LINE static void check_lanes(Checker *checker, const Accessed *access)
{
    const Step *step = access->step;
    const Uop *op = access->op;
    uint64_t refused = access->asking & ~access->acting,
             lanes = refused | (access->is_inside ? 0 : lanes_outside(access));
    if (!lanes || is_reported(checker, step->lifted, FINDING_OUT_OF_RANGE) ||
        rests_on_guess(checker, step, op))
        return;
    unsigned lane = __builtin_ctzll(lanes);
    bool global = op->access.space == SPACE_GLOBAL;
    const char *bound = refused >> lane & 1
                            ? (global ? "the descriptor's range" : "the bound in M0")
                        : global ? "every buffer"
                                 : "what's allocated";
    Text words = {0};
    if (!op->uniform)
        text_printf(&words, "in lane %u, ", lane);
    text_add(&words, op->kind == UOP_LOAD ? "the read of " : "the write to ");
    name_memory(checker, op->access.space, address_in(access->rows, lane), &words);
    report(checker, step, FINDING_OUT_OF_RANGE, range_cause(step), "%s goes outside %s",
           text_string(&words), bound);
    text_free(&words);
}

static void check_access(void *state, Checker *checker, const Accessed *access)
{
    (void)state;
    if (access->acting != access->asking || !access->is_inside)
        check_lanes(checker, access);
}

const Listener range_listener = {.access = check_access};
