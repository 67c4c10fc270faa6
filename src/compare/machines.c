// Compares whole machines.
#include "compare/machines.h"

#include "base/bits.h"

enum { MOST_WRONG_WORDS = 1024 };

// The scalars from REG_LOWERING are the device's own.
static bool waves_agree(const Wave *a, const Wave *b)
{
    return a->address == b->address && a->status == b->status &&
           memcmp(a->scalar, b->scalar, 4 * REG_LOWERING) == 0 &&
           memcmp(a->scalar + REG_COVERAGE, b->scalar + REG_COVERAGE,
                  4 * (SCALAR_COUNT - REG_COVERAGE)) == 0 &&
           memcmp(a->vector, b->vector, sizeof a->vector) == 0;
}

static void compare_bytes(Space space, uint64_t address, const uint8_t *cpu, const uint8_t *gpu,
                          size_t size, WrongWords *words)
{
    if (memcmp(cpu, gpu, size) == 0)
        return;
    for (size_t at = 0; at < size && words->count < MOST_WRONG_WORDS; at += 4) {
        WrongWord word = {.space = space, .address = address + at};
        memcpy(&word.cpu, cpu + at, MIN(4, size - at));
        memcpy(&word.gpu, gpu + at, MIN(4, size - at));
        if (word.cpu != word.gpu)
            VEC_PUSH(words, word);
    }
}

WrongWords compare_memory(const Machine *cpu, const Machine *gpu)
{
    WrongWords words = {0};
    VEC_EACH (buffer, &cpu->launch->buffers) {
        size_t size;
        const uint8_t *ours = memory_view(cpu->memory, buffer->address, &size);
        const uint8_t *theirs = memory_view(gpu->memory, buffer->address, &size);
        if (buffer->size)
            compare_bytes(SPACE_GLOBAL, buffer->address & ADDRESS_MASK, ours, theirs, size, &words);
    }
    compare_bytes(SPACE_LDS, 0, cpu->lds, gpu->lds, cpu->launch->lds_bytes, &words);
    compare_bytes(SPACE_GDS, 0, cpu->gds, gpu->gds, GDS_BYTES, &words);
    return words;
}

bool machines_agree(const Machine *cpu, const Machine *gpu)
{
    if (cpu->step != gpu->step || cpu->finished != gpu->finished || cpu->turn != gpu->turn)
        return false;
    for (unsigned i = 0; i < cpu->wave_count; i++)
        if (!waves_agree(&cpu->waves[i], &gpu->waves[i]))
            return false;
    WrongWords words = compare_memory(cpu, gpu);
    free(words.items);
    return !words.count;
}
