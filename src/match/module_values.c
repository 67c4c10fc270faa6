// Indexes a module's values, one invocation at a time.
#include "module_values.h"

#include "base/bits.h"

enum { OPERAND_REACH = 4096 }; // how many steps back an operand's value is looked for

typedef VEC(uint64_t) Keys; // bits << 32 | row

static int by_bits(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static void list_constants(ModuleValues *values)
{
    Words *constants = &values->constants;
    VEC_PUSH(constants, 0);
    VEC_EACH (instruction, &values->module->instructions)
        if (instruction->op == SpvOpConstant)
            VEC_APPEND(constants, instruction->operands, instruction->count);
    qsort(constants->items, constants->count, sizeof(uint32_t), by_bits);
    size_t count = 1;
    VEC_EACH (constant, constants)
        if (*constant != constants->items[count - 1])
            constants->items[count++] = *constant;
    constants->count = count;
}

void module_values_open(ModuleValues *values, const SpirvModule *module, const SpirvResult *run)
{
    *values = (ModuleValues){.module = module, .run = run};
    list_constants(values);
    VEC_EACH (step, &run->steps) {
        while (values->by_subgroup.count <= step->subgroup)
            VEC_PUSH(&values->by_subgroup, (Words){0});
        for (uint32_t word = 0; word < step->scalars * (step->bits > 32 ? 2 : 1); word++) {
            VEC_PUSH(&values->by_subgroup.items[step->subgroup], values->rows.count);
            VEC_PUSH(&values->rows, (ValueRow){step - run->steps.items, word});
        }
    }
}

static void keys_free(void *keys)
{
    free(((Keys *)keys)->items);
    free(keys);
}

void module_values_close(ModuleValues *values)
{
    VEC_EACH (rows, &values->by_subgroup)
        VEC_FREE(rows);
    VEC_FREE(&values->by_subgroup);
    VEC_FREE(&values->rows);
    VEC_FREE(&values->constants);
    map_free(&values->sorted, keys_free);
}

bool module_has_constant(const ModuleValues *values, uint32_t bits)
{
    return bsearch(&bits, values->constants.items, values->constants.count, sizeof bits, by_bits);
}

bool spirv_only_moves(SpvOp op)
{
    return op == SpvOpBitcast || op == SpvOpPhi || op == SpvOpCopyObject || op == SpvOpStore ||
           op == SpvOpLoad || op == SpvOpAccessChain || op == SpvOpSelect ||
           op == SpvOpBranchConditional || (op >= SpvOpVectorShuffle && op <= SpvOpCompositeInsert);
}

bool is_module_output(const SpirvModule *module, const SpirvInstruction *instruction)
{
    if (instruction->op != SpvOpStore)
        return instruction->op == SpvOpImageWrite;
    uint32_t pointer = spirv_definition(module, spirv_operand(instruction, 0))->type;
    SpvStorageClass storage = spirv_operand(spirv_definition(module, pointer), 0);
    return storage != SpvStorageClassPrivate && storage != SpvStorageClassFunction;
}

static bool id_had(const ModuleValues *values, const SpirvStep *user, uint32_t id, unsigned lane,
                   uint32_t bits)
{
    uint64_t constant;
    if (spirv_constant(values->module, id, &constant))
        return (uint32_t)constant == bits;
    const SpirvStep *steps = values->run->steps.items;
    for (const SpirvStep *step = user; step > steps && user - step < OPERAND_REACH;)
        if ((--step)->id == id && step->subgroup == user->subgroup && step->active >> lane & 1)
            return spirv_step_words(values->run, step, 0)[lane] == bits;
    return false;
}

bool row_has_operands(const ModuleValues *values, uint32_t row, uint32_t invocation,
                      const uint32_t bits[2])
{
    const SpirvInstruction *instruction = row_instruction(values, row);
    unsigned lane = invocation % values->run->subgroup_size;
    for (unsigned first = 0; first < 2 && instruction->count == 2; first++)
        if (id_had(values, row_step(values, row), instruction->operands[0], lane, bits[first]) &&
            id_had(values, row_step(values, row), instruction->operands[1], lane, bits[!first]))
            return true;
    return false;
}

// By a byte of the value at a time, which keeps equal values in order. qsort took most of a match.
static void sort_keys(Keys *keys)
{
    uint64_t *from = keys->items, *to = alloc_resize(NULL, keys->count + 1, sizeof *to),
             *spare = to;
    for (unsigned shift = 32; shift < 64; shift += 8) {
        size_t starts[257] = {0};
        for (size_t i = 0; i < keys->count; i++)
            starts[(from[i] >> shift & 255) + 1]++;
        for (unsigned byte = 1; byte < 256; byte++)
            starts[byte] += starts[byte - 1];
        for (size_t i = 0; i < keys->count; i++)
            to[starts[from[i] >> shift & 255]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    free(spare);
}

static const Keys *keys_of(ModuleValues *values, uint32_t invocation, bool bools)
{
    Keys *keys = map_get(&values->sorted, 2 * (uint64_t)invocation + bools);
    if (keys)
        return keys;
    map_put(&values->sorted, 2 * (uint64_t)invocation + bools, keys = NEW(Keys));
    unsigned size = values->run->subgroup_size, lane = invocation % size;
    if (invocation / size >= values->by_subgroup.count)
        return keys;
    VEC_EACH (row, &values->by_subgroup.items[invocation / size]) {
        const SpirvStep *step = row_step(values, *row);
        if ((step->bits == 1) == bools && step->active >> lane & 1)
            VEC_PUSH(keys, (uint64_t)row_dwords(values, *row)[lane] << 32 | *row);
    }
    sort_keys(keys);
    return keys;
}

static size_t count_below(const Keys *keys, uint64_t key)
{
    size_t low = 0, high = keys->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (keys->items[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static RowMatch compare_row(const ModuleValues *values, const ValueQuery *query, uint32_t row)
{
    const SpirvStep *step = row_step(values, row);
    const uint32_t *theirs = row_dwords(values, row);
    // The subgroup may be a part of the wave, or hold several waves.
    int size = (int)values->run->subgroup_size;
    int shift = (int)((int64_t)step->subgroup * size - query->first_invocation);
    uint64_t active = step->active, agreeing = 0;
    uint64_t ran = query->lanes & (shift < 0 ? active >> -shift : active << shift);
    for (int lane = MAX(shift, 0); lane < MIN(shift + size, MAX_LANES); lane++)
        agreeing |= (uint64_t)(theirs[lane - shift] - query->dwords[lane] + query->tolerance <=
                               2 * query->tolerance)
                    << lane;
    return (RowMatch){row, ran & agreeing, ran & ~agreeing};
}

size_t module_values_find(ModuleValues *values, const ValueQuery *query,
                          RowMatch matches[MOST_ROW_MATCHES])
{
    const Keys *keys = keys_of(values, query->first_invocation + query->probe, query->is_bool);
    uint64_t bits = query->dwords[query->probe], least = bits - MIN(bits, query->tolerance);
    uint64_t most = MIN(bits + query->tolerance, UINT32_MAX);
    size_t middle = count_below(keys, bits << 32 | query->near);
    size_t first = MAX(count_below(keys, least << 32), middle - MIN(middle, MOST_ROW_MATCHES / 2));
    size_t end = MIN(count_below(keys, most << 32 | NO_ROW), first + MOST_ROW_MATCHES);
    for (size_t i = first; i < end; i++)
        matches[i - first] = compare_row(values, query, (uint32_t)keys->items[i]);
    return end - first;
}
