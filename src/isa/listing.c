// A linear listing of a range of code.
#include "isa/listing.h"

#include "base/bits.h"
#include "relative.h"

static void mark_targets(Listing *listing)
{
    for (size_t i = 0; i < listing->entries.count; i++) {
        uint64_t pc = 0;
        size_t target =
            listing_reference(listing, i, &pc) ? listing_find(listing, pc) : LISTING_NONE;
        if (target != LISTING_NONE && listing->entries.items[target].pc == pc)
            listing->entries.items[target].is_target = true;
    }
}

Listing listing_make(Target target, const uint8_t *code, size_t size, uint64_t start)
{
    Listing listing = {.target = target, .code = code, .start = start, .size = size};
    Inst inst;
    for (size_t offset = 0; offset < size; offset += inst.size) {
        isa_decode(target, code + offset, size - offset, &inst);
        VEC_PUSH(&listing.entries,
                 (ListingEntry){.pc = start + offset, .opcode = inst.opcode, .size = inst.size});
    }
    mark_targets(&listing);
    return listing;
}

void listing_free(Listing *listing)
{
    VEC_FREE(&listing->entries);
}

size_t listing_find(const Listing *listing, uint64_t pc)
{
    uint64_t offset = pc - listing->start;
    if (offset >= listing->size)
        return LISTING_NONE;
    size_t low = 0, high = listing->entries.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (listing->entries.items[middle].pc - listing->start <= offset)
            low = middle;
        else
            high = middle;
    }
    return low;
}

Inst listing_inst(const Listing *listing, size_t index)
{
    size_t offset = listing->entries.items[index].pc - listing->start;
    Inst inst;
    isa_decode(listing->target, listing->code + offset, listing->size - offset, &inst);
    return inst;
}

// Whether the entry adds a constant to `reg`, and if so which source that is.
static bool adds_constant(const Listing *listing, size_t index, unsigned reg, AddedConstant *added)
{
    Inst inst = listing_inst(listing, index);
    unsigned source = inst.src[1].kind == OPERAND_CONSTANT;
    const Operand *other = &inst.src[1 - source];
    *added = (AddedConstant){index, source, (uint32_t)inst.src[source].value};
    return inst.src[source].kind == OPERAND_CONSTANT && other->kind == OPERAND_SGPR &&
           other->reg == reg;
}

// Compilers keep the three instructions together, but for a wait or two.
enum { REACH = 4 };

static bool find_carry(const Listing *listing, unsigned reg, RelativeAddress *address)
{
    size_t low = address->low.index;
    Opcode carry = address->subtracts ? OP_s_subb_u32 : OP_s_addc_u32;
    for (size_t i = low + 1; i < MIN(low + 1 + REACH, listing->entries.count); i++)
        if (listing->entries.items[i].opcode == carry &&
            adds_constant(listing, i, reg, &address->high))
            return true;
    return false;
}

static bool writes_sgpr(const Inst *inst, unsigned reg)
{
    return inst->dst.kind == OPERAND_SGPR && reg - inst->dst.reg < inst->dst.dwords;
}

bool find_relative_address(const Listing *listing, size_t index, RelativeAddress *address)
{
    const ListingEntry *entries = listing->entries.items;
    address->subtracts = entries[index].opcode == OP_s_sub_u32;
    if (entries[index].opcode != OP_s_add_u32 && !address->subtracts)
        return false;
    for (size_t origin = index; origin-- > 0 && index - origin <= REACH;) {
        if (entries[origin].opcode != OP_s_getpc_b64)
            continue;
        unsigned reg = listing_inst(listing, origin).dst.reg;
        if (!adds_constant(listing, index, reg, &address->low) ||
            (address->subtracts && address->low.source == 0))
            continue;
        for (size_t i = origin + 1; i < index; i++) {
            Inst between = listing_inst(listing, i);
            if (writes_sgpr(&between, reg))
                return false;
        }
        address->origin = origin;
        address->carries = find_carry(listing, reg + 1, address);
        uint64_t distance = address->carries
                                ? (uint64_t)address->high.value << 32 | address->low.value
                                : (uint64_t)sign_extend(address->low.value, 32);
        address->pc =
            entries[origin].pc + entries[origin].size + (address->subtracts ? -distance : distance);
        return true;
    }
    return false;
}

bool listing_reference(const Listing *listing, size_t index, uint64_t *pc)
{
    const ListingEntry *entry = &listing->entries.items[index];
    if (opcode_has(entry->opcode, OPF_BRANCH)) {
        Inst inst = listing_inst(listing, index);
        return isa_branch_target(&inst, entry->pc, pc);
    }
    RelativeAddress address;
    if (!find_relative_address(listing, index, &address))
        return false;
    *pc = address.pc;
    return true;
}
