// Reads back the stride, swizzle and format that a module has compiled in for a V#.
#include <stdio.h>

#include "infer.h"

enum { MOST_DEPTH = 8, MOST_STRIDE = 16383 };

typedef struct {
    uint32_t stride;
    uint32_t index_stride, element_bytes; // 0 unless it's swizzled
    bool adds_lane;
    unsigned votes;
} Addressing;

typedef VEC(Addressing) Addressings;

DescriptorRule *layout_rule(ModuleLayout *layout, const GuestAccess *access)
{
    VEC_EACH (rule, &layout->invent.rules)
        if (rule->pc == access->pc)
            return rule;
    VEC_PUSH(&layout->invent.rules, (DescriptorRule){.pc = access->pc});
    return &VEC_LAST(&layout->invent.rules);
}

// Of `x OP constant`; UINT32_MAX if it's anything else.
static uint32_t constant_of(const SpirvModule *spirv, const SpirvInstruction *instruction, SpvOp op)
{
    return instruction->op == op ? module_number(spirv, spirv_operand(instruction, 1)) : UINT32_MAX;
}

static bool has_lane(const SpirvModule *spirv, const SpirvInstruction *index, unsigned depth)
{
    uint32_t built_in = 0;
    if (index->op == SpvOpLoad)
        return spirv_decorated(spirv, spirv_operand(index, 0), SPIRV_NO_MEMBER,
                               SpvDecorationBuiltIn, &built_in) &&
               built_in == SpvBuiltInSubgroupLocalInvocationId;
    return depth < 2 && (index->op == SpvOpIAdd || index->op == SpvOpBitwiseAnd) &&
           (has_lane(spirv, module_operand(spirv, index, 0), depth + 1) ||
            has_lane(spirv, module_operand(spirv, index, 1), depth + 1));
}

// A swizzled address has (index / lanes * stride + the offset's whole elements) * lanes.
static bool read_swizzle(const SpirvModule *spirv, const SpirvInstruction *product,
                         Addressing *found)
{
    uint32_t lanes = constant_of(spirv, product, SpvOpIMul);
    const SpirvInstruction *sum = module_operand(spirv, product, 0),
                           *rows = module_operand(spirv, sum, 0),
                           *row = module_operand(spirv, rows, 0);
    uint32_t stride = constant_of(spirv, rows, SpvOpIMul),
             shift = constant_of(spirv, row, SpvOpShiftRightLogical),
             element = constant_of(spirv, module_operand(spirv, sum, 1), SpvOpIMul);
    if (sum->op != SpvOpIAdd || stride > MOST_STRIDE || lanes < 8 || lanes > 64 ||
        (shift < 32 ? 1U << shift : constant_of(spirv, row, SpvOpUDiv)) != lanes)
        return false;
    *found = (Addressing){stride, lanes, element >= 2 && element <= 16 ? element : 4,
                          .adds_lane = has_lane(spirv, module_operand(spirv, row, 0), 0)};
    return true;
}

// Looks for the index's product among the terms of an address, whose unit is `scale` bytes.
static bool read_addressing(const SpirvModule *spirv, const SpirvInstruction *term, uint32_t scale,
                            unsigned depth, Addressing *found)
{
    uint32_t factor = constant_of(spirv, term, SpvOpIMul);
    if (factor <= MOST_STRIDE) {
        *found = (Addressing){factor * scale,
                              .adds_lane = has_lane(spirv, module_operand(spirv, term, 0), 0)};
        return read_swizzle(spirv, term, found) || found->stride <= MOST_STRIDE;
    }
    if (depth == MOST_DEPTH)
        return false;
    if (scale > 1 &&
        constant_of(spirv, term, SpvOpShiftRightLogical) == (uint32_t)__builtin_ctz(scale))
        return read_addressing(spirv, module_operand(spirv, term, 0), 1, depth + 1, found);
    return term->op == SpvOpIAdd &&
           (read_addressing(spirv, module_operand(spirv, term, 0), scale, depth + 1, found) ||
            read_addressing(spirv, module_operand(spirv, term, 1), scale, depth + 1, found));
}

static bool reads_input(const SpirvModule *spirv, const SpirvInstruction *value, unsigned depth)
{
    if (value->op == SpvOpVariable)
        return spirv_operand(value, 0) == SpvStorageClassInput;
    for (unsigned n = 0; n < MIN(value->count, 3) && depth < MOST_DEPTH; n++)
        if (value->is_id[n] && reads_input(spirv, module_operand(spirv, value, n), depth + 1))
            return true;
    return false;
}

static void vote(Addressings *all, Addressing one)
{
    VEC_EACH (known, all)
        if (known->stride == one.stride && known->index_stride == one.index_stride &&
            known->adds_lane == one.adds_lane) {
            known->votes += one.votes;
            return;
        }
    VEC_PUSH(all, one);
}

static int by_votes(const void *a, const void *b)
{
    const Addressing *first = a, *second = b;
    return first->votes != second->votes ? (first->votes < second->votes ? 1 : -1)
                                         : (int)first->stride - (int)second->stride;
}

// The guest's own arithmetic may hold such products too, so there may be several.
static Addressings find_addressings(const SpirvModule *spirv, const BufferSlot *slot,
                                    uint32_t element, bool is_indexed, bool has_offset)
{
    Addressings all = {0};
    VEC_EACH (instruction, &spirv->instructions) {
        if (instruction->op != SpvOpAccessChain)
            continue;
        Chain chain = module_chain(spirv, instruction->result);
        uint32_t binding = UINT32_MAX;
        spirv_decorated(spirv, chain.variable, SPIRV_NO_MEMBER, SpvDecorationBinding, &binding);
        if (binding != slot->binding || chain.count != 2U + slot->is_array ||
            (slot->is_array && module_number(spirv, chain.indices[0]) != element))
            continue;
        Addressing found;
        uint32_t scale = spirv_type_bytes(spirv, spirv_pointee(spirv, instruction->result));
        const SpirvInstruction *address = spirv_definition(spirv, chain.indices[chain.count - 1]);
        bool has_product = read_addressing(spirv, address, scale, 0, &found);
        // A product by 1 is folded away. One by 0 takes the index with it, and would hide a fault
        // there, so it's no choice where the address still varies with the index.
        if (is_indexed && scale <= MOST_STRIDE) {
            vote(&all,
                 (Addressing){scale, .votes = address->op != SpvOpConstant && !slot->is_array});
            if (has_offset || !(has_product || reads_input(spirv, address, 0)))
                vote(&all, (Addressing){0});
        }
        if (!has_product)
            continue;
        found.votes = 64;
        if (found.adds_lane)
            vote(&all, found);
        // An index may be the lane's number with no help from the V#.
        found.adds_lane = false;
        found.votes = 96;
        if (is_indexed)
            vote(&all, found);
    }
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, by_votes);
    return all;
}

static void read_stride(ModuleLayout *layout, const BufferSlot *slot, uint32_t element,
                        const GuestAccess *access, bool is_indexed)
{
    Addressings all = find_addressings(layout->module->spirv, slot, element, is_indexed,
                                       access->inst.memory.offen ||
                                           access->inst.memory.soffset.kind == OPERAND_SGPR);
    if (!is_indexed || !all.count)
        VEC_PUSH(&all, (Addressing){0});
    Addressing taken = all.items[layout_guess(layout, GUESS_STRIDE, access->pc, all.count)];
    VEC_FREE(&all);

    DescriptorRule *rule = layout_rule(layout, access);
    rule->has_stride = true;
    rule->stride = taken.stride;
    rule->adds_lane = taken.adds_lane;
    rule->swizzled = taken.index_stride;
    if (rule->swizzled) {
        rule->index_stride = __builtin_ctz(taken.index_stride / 8);
        rule->element_size = __builtin_ctz(taken.element_bytes / 2);
    }
    if (is_indexed || taken.stride)
        add_phrase(&layout->assumed, "the V# at 0x%x has a stride of %u%s%s", access->pc,
                   taken.stride, rule->swizzled ? ", swizzled" : "",
                   rule->adds_lane ? ", and adds the lane" : "");
}

void name_format(TexelFormat format, char name[FORMAT_NAME_BYTES])
{
#define X(data, ...) #data,
    static const char *const layouts[] = {DATA_FORMATS(X)};
#undef X
    static const char *const numbers[] = {"unorm", "snorm", "uscaled",   "sscaled",
                                          "uint",  "sint",  "snorm_ogl", "float"};
    snprintf(name, FORMAT_NAME_BYTES, "%s_%s", layouts[format.data], numbers[format.number]);
}

static void take_fitted_format(ModuleLayout *layout, const GuestAccess *access)
{
    uint64_t key = (uint64_t)GUESS_FORMAT << 32 | access->pc;
    VEC_PUSH(&layout->formats, (CompiledFormat){access, key});
    FormatGuess fitted = {.bits = guesses_taken(&layout->guesses, key)};
    DescriptorRule *rule = layout_rule(layout, access);
    rule->has_format = rule->has_selects = true;
    rule->format = fitted.data ? (TexelFormat){fitted.data, fitted.number}
                               : (TexelFormat){DATA_32_32_32_32, NUMBER_FLOAT};
    char selects[5] = "";
    for (unsigned channel = 0; channel < 4; channel++) {
        rule->selects[channel] =
            fitted.data ? fitted.selects >> 3 * channel & 7 : SELECT_X + channel;
        selects[channel] = "01??xyzw"[rule->selects[channel]];
    }
    char name[FORMAT_NAME_BYTES];
    name_format(rule->format, name);
    add_phrase(&layout->assumed, "the V# at 0x%x is %s, read as %s", access->pc, name, selects);
}

void layout_add_specialised_buffer(ModuleLayout *layout, const BufferSlot *slot, uint32_t element,
                                   const GuestAccess *access, AccessMatch *same)
{
    VEC_PUSH(&layout->buffers, (BufferRule){slot, element, BUFFER_OF_VSHARP, .access = access});
    bool is_indexed = false, has_lanes = false;
    const GuestAccess *formatted = NULL;
    VEC_EACH (other, &layout->origins->accesses) {
        if (other->path != THROUGH_BUFFER || other->in_fetch_shader ||
            !same(layout->origins, access, other))
            continue;
        is_indexed |= other->inst.memory.idxen;
        has_lanes |= !access_is_scalar(other);
        if (!formatted && other->inst.encoding == ENC_MUBUF &&
            opcode_has(other->inst.opcode, OPF_FORMAT))
            formatted = other;
    }
    if (has_lanes)
        read_stride(layout, slot, element, access, is_indexed);
    if (formatted)
        take_fitted_format(layout, formatted);
}
