// Finds which bytes of bare code are instructions, by following every path from its start.
//
// No s_endpgm marks the end: an early exit has its own, and another shader may lie further on.
#include "isa/listing.h"
#include "loaders.h"
#include "surveyor.h"

enum {
    ADDRESS_REACH = 128, // the bytes after an s_getpc_b64 in which its use is looked for
    // A word's marks.
    WORD_IS_CODE = 1,
    WORD_STARTS = 2,
    WORD_IS_TRIED = 4, // as part of a run, or it starts a table
};

typedef struct {
    const Program *program;
    uint8_t *marks;
    Words pending;   // pcs that a path reaches
    Words addresses; // pcs that the code works out: tables, or the targets of its jumps
    Words behind;    // pcs that follow the end of a path
    bool jumps, knows_own_address, leaves;
    Surveyor surveyor; // it goes along for as long as the walk is in order
} CodeWalk;

static bool ends_path(const Inst *inst)
{
    return opcode_has(inst->opcode, OPF_END) ||
           (opcode_has(inst->opcode, OPF_BRANCH | OPF_JUMP) &&
            !opcode_has(inst->opcode, OPF_CONDITIONAL | OPF_CALL));
}

static bool is_padding(const Inst *inst)
{
    return inst->opcode == OP_s_code_end || !inst->words[0];
}

// One word of 0 may be an instruction.
static bool starts_zeros(const Program *program, uint32_t pc)
{
    return program->code_size - pc >= 8 && !read_number(program->image.items + pc, 8);
}

static bool is_loaded_through(const Listing *near, size_t from, unsigned sgpr)
{
    for (size_t i = from; i < near->entries.count; i++) {
        Inst inst = listing_inst(near, i);
        if (inst.memory.base.kind == OPERAND_SGPR && inst.memory.base.reg == sgpr)
            return true;
        if (opcode_has(inst.opcode, OPF_JUMP | OPF_END))
            break;
    }
    return false;
}

static void note_addresses(CodeWalk *walk, uint32_t pc)
{
    const Program *program = walk->program;
    Listing near = listing_make(program->target, program->image.items + pc,
                                MIN(program->code_size - pc, ADDRESS_REACH), pc);
    uint64_t address;
    for (size_t i = 0; i < near.entries.count; i++) {
        if (opcode_has(near.entries.items[i].opcode, OPF_BRANCH) ||
            !listing_reference(&near, i, &address) || address >= program->code_size)
            continue;
        if (is_loaded_through(&near, i, listing_inst(&near, i).dst.reg))
            walk->marks[address / 4] |= WORD_IS_TRIED;
        else
            VEC_PUSH(&walk->addresses, address & ~3U);
    }
    listing_free(&near);
    walk->knows_own_address = true;
}

// A word that is no instruction is passed over: it may be an opcode of the console's own.
static void follow(CodeWalk *walk, uint32_t pc)
{
    const Program *program = walk->program;
    for (Inst inst; pc < program->code_size; pc += inst.size) {
        if (walk->marks[pc / 4] & WORD_STARTS)
            return;
        program_decode(program, pc, &inst);
        if (pc && (inst.opcode == OP_s_code_end || starts_zeros(program, pc)))
            break;
        for (unsigned word = 0; word < inst.size / 4; word++)
            walk->marks[pc / 4 + word] |= WORD_IS_CODE | (word ? 0 : WORD_STARTS);
        if (pc == walk->surveyor.pc)
            surveyor_add(&walk->surveyor, &inst);
        uint64_t target;
        if (isa_branch_target(&inst, pc, &target))
            VEC_PUSH(&walk->pending, MIN(target, program->code_size));
        if (inst.opcode == OP_s_getpc_b64)
            note_addresses(walk, pc);
        walk->jumps |= opcode_has(inst.opcode, OPF_JUMP);
        if (ends_path(&inst)) {
            VEC_PUSH(&walk->behind, pc + inst.size);
            return;
        }
    }
    walk->leaves = true;
}

// Whether nothing but instructions lie between `pc` and the end of a path, or code that is known.
static bool reads_as_code(CodeWalk *walk, uint32_t pc)
{
    for (Inst inst; pc < walk->program->code_size; pc += inst.size) {
        uint8_t *mark = &walk->marks[pc / 4];
        if (*mark)
            return *mark & WORD_STARTS;
        *mark = WORD_IS_TRIED;
        if (!program_decode(walk->program, pc, &inst) || is_padding(&inst))
            return false;
        if (ends_path(&inst))
            return true;
    }
    return false;
}

static uint32_t last_code(const CodeWalk *walk)
{
    uint32_t word = walk->program->code_size / 4;
    while (word && !(walk->marks[word - 1] & WORD_IS_CODE))
        word--;
    return 4 * word;
}

// Where a jump goes is only known in the run. If the code can work out its own addresses, then the
// cases of a switch are those it names, and whatever follows on and reads as code.
static void follow_all(CodeWalk *walk)
{
    for (;;) {
        bool computes = walk->jumps && walk->knows_own_address;
        Words *guesses = walk->addresses.count ? &walk->addresses : &walk->behind;
        if (walk->pending.count) {
            follow(walk, walk->pending.items[--walk->pending.count]);
        } else if (computes && guesses->count) {
            uint32_t pc = guesses->items[--guesses->count];
            if (reads_as_code(walk, pc))
                follow(walk, pc);
        } else {
            return;
        }
    }
}

// Code that no path reaches is still code, if it lies before the true end.
static void follow_dead_code(CodeWalk *walk)
{
    uint32_t end = last_code(walk);
    VEC_EACH (table, &walk->addresses)
        walk->marks[*table / 4] |= WORD_IS_TRIED;
    while (walk->behind.count) {
        uint32_t pc = walk->behind.items[--walk->behind.count];
        if (pc < end && reads_as_code(walk, pc))
            follow(walk, pc);
    }
}

bool program_find_data(Program *program)
{
    uint32_t words = program->code_size / 4;
    CodeWalk walk = {program, .marks = alloc_zeroed(words + 1, 1),
                     .surveyor = surveyor_start(program->target)};
    VEC_PUSH(&walk.pending, 0);
    VEC_EACH (symbol, &program->symbols)
        if (symbol->pc < program->code_size)
            VEC_PUSH(&walk.pending, symbol->pc);
    follow_all(&walk);
    bool whole = !walk.leaves;
    follow_dead_code(&walk);

    program->data.count = 0;
    for (uint32_t word = 0; word < words; word++) {
        if (walk.marks[word] & WORD_IS_CODE)
            continue;
        if (!program->data.count || VEC_LAST(&program->data).end != 4 * word)
            VEC_PUSH(&program->data, (CodeRange){.start = 4 * word});
        VEC_LAST(&program->data).end = 4 * word + 4;
    }
    program->survey = program->survey ?: NEW(Survey);
    *program->survey = surveyor_finish(&walk.surveyor, program);
    free(walk.marks);
    VEC_FREE(&walk.pending);
    VEC_FREE(&walk.addresses);
    VEC_FREE(&walk.behind);
    return whole;
}
