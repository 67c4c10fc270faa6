// The floats that each of a module's invocations computed, to be looked up by value.
#include <math.h>

#include "runs.h"

// Keys are in the order of the numbers, with NaNs at the two ends.
static uint32_t key_of(uint32_t bits)
{
    return bits >> 31 ? ~bits : bits | 1U << 31;
}

static uint32_t bits_of(uint32_t key)
{
    return key >> 31 ? key & ~(1U << 31) : ~key;
}

// What only moves a value on says nothing new.
static bool computes_floats(const SpirvModule *spirv, const SpirvStep *step)
{
    switch (spirv->instructions.items[step->instruction].op) {
    case SpvOpBitcast:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeExtract:
    case SpvOpPhi:
    case SpvOpSelect: return false;
    default: return step->kind == SCALAR_FLOAT && step->id;
    }
}

static void sort_keys(uint32_t *keys, size_t count, uint32_t *spare)
{
    for (unsigned shift = 0; shift < 32; shift += 8) {
        uint32_t places[257] = {0}, *from = shift & 8 ? spare : keys,
                 *to = shift & 8 ? keys : spare;
        for (size_t i = 0; i < count; i++)
            places[(from[i] >> shift & 0xFF) + 1]++;
        for (unsigned digit = 0; digit < 256; digit++)
            places[digit + 1] += places[digit];
        for (size_t i = 0; i < count; i++)
            to[places[from[i] >> shift & 0xFF]++] = from[i];
    }
}

static void add_step(FloatIndex *index, const SpirvResult *result, const SpirvStep *step,
                     uint32_t *next)
{
    for (uint32_t scalar = 0; scalar < step->scalars; scalar++)
        EACH_BIT (lane, step->active) {
            uint32_t invocation = step->subgroup * result->subgroup_size + lane;
            uint64_t bits = spirv_step_value(result, step, scalar, lane);
            if (step->bits == 64) {
                VEC_PUSH(&index->wide, (WideFloat){bits, invocation});
                bits = f32_bits((float)f64_from_bits(bits));
            } else if (step->bits == 16) {
                bits = f32_bits((float)f16_from_bits(bits));
            }
            index->keys.items[next[invocation]++] = key_of(bits);
        }
}

static int by_invocation_and_bits(const void *a, const void *b)
{
    const WideFloat *first = a, *second = b;
    if (first->invocation != second->invocation)
        return first->invocation < second->invocation ? -1 : 1;
    return (first->bits > second->bits) - (first->bits < second->bits);
}

void float_index_build(FloatIndex *index, const SpirvResult *result, const SpirvModule *spirv,
                       uint32_t invocations)
{
    uint32_t *starts = index->starts = alloc_zeroed(invocations + 1, sizeof *starts), most = 0;
    VEC_EACH (step, &result->steps)
        EACH_BIT (lane, computes_floats(spirv, step) ? step->active : 0)
            starts[step->subgroup * result->subgroup_size + lane + 1] += step->scalars;
    for (uint32_t i = 0; i < invocations; i++) {
        most = MAX(most, starts[i + 1]);
        starts[i + 1] += starts[i];
    }
    VEC_RESERVE(&index->keys, (size_t)starts[invocations] + most + 1);
    uint32_t *next = alloc_copy(starts, (invocations + 1) * sizeof *starts);
    VEC_EACH (step, &result->steps)
        if (computes_floats(spirv, step))
            add_step(index, result, step, next);
    index->places = next;
    VEC_EACH (instruction, &spirv->instructions)
        index->may_cap_fractions |=
            instruction->op == SpvOpConstant && spirv_operand(instruction, 0) == f32_bits(1) - 1;
    uint32_t *keys = index->keys.items;
    for (uint32_t i = 0; i < invocations; i++)
        sort_keys(keys + starts[i], starts[i + 1] - starts[i], keys + starts[invocations]);
    if (index->wide.count)
        qsort(index->wide.items, index->wide.count, sizeof(WideFloat), by_invocation_and_bits);
}

void float_index_free(FloatIndex *index)
{
    VEC_FREE(&index->keys);
    VEC_FREE(&index->wide);
    free(index->starts);
    free(index->places);
    index->starts = index->places = NULL;
}

// The searches take turns, so that their loads overlap. Each halves what is left without a branch.
void float_index_aim(const FloatIndex *index, uint32_t first, uint64_t lanes, const uint32_t *bits)
{
    uint32_t left[MAX_LANES], *places = index->places + first, longest = 0;
    EACH_BIT (lane, lanes) {
        places[lane] = index->starts[first + lane];
        left[lane] = index->starts[first + lane + 1] - places[lane];
        longest |= left[lane];
    }
    for (; longest; longest /= 2)
        EACH_BIT (lane, lanes) {
            uint32_t half = left[lane] / 2;
            bool is_less = index->keys.items[places[lane] + half] < key_of(bits[lane]);
            places[lane] += is_less * (left[lane] - half);
            left[lane] = half;
        }
}

// The first of the invocation's keys that is no less. It's seldom far from the last one sought.
static size_t lower_bound(const FloatIndex *index, uint32_t invocation, uint32_t key)
{
    enum { MOST_MOVES = 4 };
    const uint32_t *keys = index->keys.items;
    size_t at = index->places[invocation];
    for (unsigned moves = 0; moves < MOST_MOVES; moves++) {
        if (at > index->starts[invocation] && keys[at - 1] >= key)
            at--;
        else if (at < index->starts[invocation + 1] && keys[at] < key)
            at++;
        else
            return at;
    }
    float_index_aim(index, invocation, 1, (uint32_t[]){bits_of(key)});
    return index->places[invocation];
}

bool float_index_has(const FloatIndex *index, uint32_t invocation, uint32_t bits)
{
    size_t at = lower_bound(index, invocation, key_of(bits));
    return at < index->starts[invocation + 1] && index->keys.items[at] == key_of(bits);
}

bool float_index_nearest(const FloatIndex *index, uint32_t invocation, float value, uint32_t *bits)
{
    size_t first = index->starts[invocation], end = index->starts[invocation + 1];
    size_t at = lower_bound(index, invocation, key_of(f32_bits(value)));
    size_t sides[2] = {isnan(value) ? first : at - 1, isnan(value) ? end - 1 : at};
    double least = INFINITY;
    for (unsigned i = 0; i < 2; i++) {
        if (sides[i] - first >= end - first)
            continue;
        float other = f32_from_bits(bits_of(index->keys.items[sides[i]]));
        double distance =
            (isnan(value) && isnan(other)) || other == value ? 0 : fabs((double)other - value);
        if (distance < least) {
            least = distance;
            *bits = bits_of(index->keys.items[sides[i]]);
        }
    }
    return least < INFINITY;
}

bool float_index_nearest_wide(const FloatIndex *index, uint32_t invocation, uint64_t *bits)
{
    const WideFloat *items = index->wide.items, sought = {*bits, invocation};
    size_t low = 0, high = index->wide.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (by_invocation_and_bits(&items[middle], &sought) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    bool has_above = low < index->wide.count && items[low].invocation == invocation,
         has_below = low && items[low - 1].invocation == invocation;
    if (has_above && (!has_below || items[low].bits - *bits <= *bits - items[low - 1].bits))
        *bits = items[low].bits;
    else if (has_below)
        *bits = items[low - 1].bits;
    return has_above || has_below;
}
