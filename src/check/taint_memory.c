// The unknown bits in LDS and scratch.
#include "taint.h"

typedef struct {
    uint32_t group; // for which the rest holds, plus 1
    uint32_t bits;  // unknown
    TaintSource source;
} Word;

static size_t lds_dwords(const Machine *machine)
{
    return (machine->launch->lds_bytes + 3) / 4;
}

void start_memory_taint(MemoryTaint *memory, const Machine *machine)
{
    if (!machine->group_index)
        memory->preset_lds = find_preset_lds(machine->launch);
    if (memory->known_count)
        memset(memory->is_known, false, lds_dwords(machine));
    memory->known_count = 0;
    memory->scratch_has_unknown = false;
}

void memory_taint_free(MemoryTaint *memory)
{
    free(memory->preset_lds);
    shadow_free(&memory->words);
}

static bool is_in_lds(const TaintFlow *f, Space space, uint64_t dword)
{
    return space == SPACE_LDS && dword < lds_dwords(f->step->machine);
}

static void set_known(MemoryTaint *memory, uint64_t dword, bool is_known)
{
    memory->known_count += is_known - memory->is_known[dword];
    memory->is_known[dword] = is_known;
}

static uint32_t unknown_at_first(const TaintFlow *f, uint64_t dword)
{
    uint32_t bits = 0;
    for (uint64_t at = 4 * dword; at < MIN(4 * dword + 4, f->step->machine->launch->lds_bytes);
         at++)
        if (!f->memory->preset_lds || !f->memory->preset_lds[at])
            bits |= 0xFFU << 8 * (at % 4);
    return bits;
}

static Word *word_at(const TaintFlow *f, Space space, uint64_t dword)
{
    Word *word = shadow_at(&f->memory->words, space, dword, sizeof *word);
    uint32_t group = f->step->machine->group_index % UINT32_MAX + 1;
    if (word->group != group)
        *word = (Word){.group = group, .bits = space == SPACE_LDS ? unknown_at_first(f, dword) : 0};
    if (is_in_lds(f, space, dword) && (f->memory->is_known[dword] || !word->bits)) {
        set_known(f->memory, dword, true);
        word->bits = 0;
    }
    return word;
}

bool is_followed(const TaintFlow *f, Space space, uint64_t address)
{
    const Launch *launch = f->step->machine->launch;
    const Buffer *buffer =
        space == SPACE_GLOBAL && launch->scratch_bytes ? launch_buffer_at(launch, address) : NULL;
    return space == SPACE_LDS || (buffer && buffer->kind == BUFFER_SCRATCH);
}

uint32_t load_taint(const TaintFlow *f, Space space, uint64_t address, unsigned bytes,
                    TaintSource *source)
{
    uint64_t bits = 0;
    for (unsigned n = 0; 4 * n < address % 4 + bytes; n++) {
        const Word *word = word_at(f, space, address / 4 + n);
        if (word->bits && !word->source.at.count &&
            guess_may_have_written(f->checker->guesses, f->step, (Location){.in = IN_LDS}))
            continue;
        bits |= (uint64_t)word->bits << 32 * n;
        if (word->bits)
            *source = word->source.at.count
                          ? word->source
                          : (TaintSource){{IN_LDS, address, 1}, f->step->lifted->address};
    }
    return bits >> 8 * (address % 4) & low_bits(8 * bytes);
}

void store_taint(const TaintFlow *f, Space space, uint64_t address, unsigned bytes, uint64_t bits,
                 TaintSource source)
{
    uint64_t covered = low_bits(8 * bytes) << 8 * (address % 4);
    bits = bits << 8 * (address % 4) & covered;
    f->memory->scratch_has_unknown |= space == SPACE_GLOBAL && bits;
    for (uint64_t dword = address / 4; covered; dword++, covered >>= 32, bits >>= 32) {
        Word *word = word_at(f, space, dword);
        word->bits = (word->bits & ~covered) | bits;
        if (is_in_lds(f, space, dword))
            set_known(f->memory, dword, !word->bits);
        if ((uint32_t)bits)
            word->source = source;
    }
}

static bool reads_only_known(const TaintFlow *f, const Accessed *access)
{
    const Uop *op = access->op;
    const MemoryTaint *memory = f->memory;
    if (op->access.space == SPACE_GDS || !access->acting)
        return true;
    if (op->access.space == SPACE_GLOBAL)
        return !memory->scratch_has_unknown ||
               (access->is_inside && access->buffer->kind != BUFFER_SCRATCH);
    if (!access->is_inside)
        return op->kind == UOP_LOAD && memory->known_count == lds_dwords(f->step->machine);
    if (op->kind == UOP_STORE || memory->known_count == lds_dwords(f->step->machine))
        return true;
    EACH_BIT (lane, access->acting) {
        uint32_t address = access->rows.low[lane];
        for (uint32_t dword = address / 4; 4 * dword < address + op->access.bytes; dword++)
            if (!memory->is_known[dword])
                return false;
    }
    return true;
}

static void store_known(const TaintFlow *f, const Accessed *access)
{
    unsigned size = access->op->access.bytes;
    EACH_BIT (lane, access->acting) {
        uint32_t address = access->rows.low[lane];
        for (unsigned at = 0; at < size; at += 4) {
            if ((address | size) % 4)
                store_taint(f, SPACE_LDS, address + at, MIN(size - at, 4), 0, (TaintSource){0});
            else
                set_known(f->memory, (address + at) / 4, true);
        }
    }
}

OUT_OF_LINE static bool all_only_known(const TaintFlow *f)
{
    VEC_EACH (access, &f->checker->accesses)
        if (!reads_only_known(f, access))
            return false;
    VEC_EACH (access, &f->checker->accesses)
        if (access->op->kind == UOP_STORE && access->op->access.space == SPACE_LDS &&
            f->memory->known_count < lds_dwords(f->step->machine))
            store_known(f, access);
    return true;
}

bool access_only_known(const TaintFlow *f)
{
    bool is_usual =
        !f->memory->scratch_has_unknown && f->memory->known_count == lds_dwords(f->step->machine);
    for (size_t i = 0; i < f->checker->accesses.count; i++)
        is_usual &= f->checker->accesses.items[i].is_inside;
    return is_usual || all_only_known(f);
}
