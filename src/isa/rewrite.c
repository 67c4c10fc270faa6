// Edits to a listing, and laying the result out with its references mended.
#include "isa/rewrite.h"

#include <inttypes.h>

#include "base/bits.h"
#include "isa/encode.h"
#include "relative.h"

typedef struct {
    Words before, instead, after;
    bool replaced;
    bool widened;         // its inline constant becomes a literal, which any new value fits
    uint64_t landing, pc; // in the last layout: of the code before it, and of itself
} Edit;

struct Rewrite {
    const Listing *listing;
    Edit *edits; // one for each entry, and one for the end
    uint64_t start;
};

Rewrite *rewrite_start(const Listing *listing)
{
    Rewrite *rewrite = NEW(Rewrite);
    *rewrite =
        (Rewrite){listing, alloc_zeroed(listing->entries.count + 1, sizeof(Edit)), listing->start};
    return rewrite;
}

void rewrite_free(Rewrite *rewrite)
{
    if (!rewrite)
        return;
    for (size_t i = 0; i <= rewrite->listing->entries.count; i++) {
        VEC_FREE(&rewrite->edits[i].before);
        VEC_FREE(&rewrite->edits[i].instead);
        VEC_FREE(&rewrite->edits[i].after);
    }
    free(rewrite->edits);
    free(rewrite);
}

void rewrite_insert_before(Rewrite *rewrite, size_t index, const uint32_t *words, size_t count)
{
    VEC_APPEND(&rewrite->edits[index].before, words, count);
}

void rewrite_insert_after(Rewrite *rewrite, size_t index, const uint32_t *words, size_t count)
{
    VEC_APPEND(&rewrite->edits[index].after, words, count);
}

void rewrite_replace(Rewrite *rewrite, size_t index, const uint32_t *words, size_t count)
{
    Edit *edit = &rewrite->edits[index];
    edit->replaced = true;
    edit->instead.count = 0;
    VEC_APPEND(&edit->instead, words, count);
}

void rewrite_move(Rewrite *rewrite, uint64_t start)
{
    rewrite->start = start;
}

uint64_t rewrite_new_pc(const Rewrite *rewrite, size_t index)
{
    return rewrite->edits[index].pc;
}

static void append_words(Bytes *code, const Words *words)
{
    VEC_APPEND(code, (const uint8_t *)words->items, words->count * sizeof(uint32_t));
}

// Puts everything in its place, with references as they were.
static void place(Rewrite *rewrite, Bytes *code)
{
    static const uint8_t room[sizeof(uint32_t)];
    const Listing *listing = rewrite->listing;
    code->count = 0;
    for (size_t i = 0; i < listing->entries.count; i++) {
        const ListingEntry *entry = &listing->entries.items[i];
        Edit *edit = &rewrite->edits[i];
        edit->landing = rewrite->start + code->count;
        append_words(code, &edit->before);
        edit->pc = rewrite->start + code->count;
        if (edit->replaced) {
            append_words(code, &edit->instead);
        } else {
            VEC_APPEND(code, listing->code + (entry->pc - listing->start), entry->size);
            VEC_APPEND(code, room, edit->widened ? sizeof room : 0);
        }
        append_words(code, &edit->after);
    }
    Edit *end = &rewrite->edits[listing->entries.count];
    end->landing = end->pc = rewrite->start + code->count;
}

static uint64_t moved(const Rewrite *rewrite, uint64_t pc)
{
    const Listing *listing = rewrite->listing;
    if (pc == listing->start + listing->size)
        return rewrite->edits[listing->entries.count].pc;
    size_t index = listing_find(listing, pc);
    if (index == LISTING_NONE)
        return pc;
    uint64_t within = pc - listing->entries.items[index].pc;
    return within ? rewrite->edits[index].pc + within : rewrite->edits[index].landing;
}

typedef struct {
    Rewrite *rewrite;
    Bytes code;
    bool settled; // nothing has grown since it was placed
    Error *error;
} Mender;

static void overwrite(Mender *m, size_t index, const Inst *inst)
{
    size_t offset = m->rewrite->edits[index].pc - m->rewrite->start;
    memcpy(m->code.items + offset, inst->words, inst->size);
}

static bool mend_branch(Mender *m, size_t index)
{
    const Listing *listing = m->rewrite->listing;
    Inst inst = listing_inst(listing, index);
    uint64_t pc = listing->entries.items[index].pc, target = 0;
    isa_branch_target(&inst, pc, &target);
    uint64_t next = m->rewrite->edits[index].pc + inst.size;
    int64_t dwords = (int64_t)(moved(m->rewrite, target) - next) / 4;
    if (dwords != (int16_t)dwords)
        return fail(m->error, ERROR_INPUT,
                    "the branch at 0x%" PRIx64 " would span over 128 KiB; insert less code", pc);
    inst.words[0] = (inst.words[0] & ~UINT32_C(0xFFFF)) | (uint16_t)dwords;
    overwrite(m, index, &inst);
    return true;
}

static bool mend_constant(Mender *m, const AddedConstant *added, uint32_t value)
{
    Edit *edit = &m->rewrite->edits[added->index];
    if (edit->replaced || (value == added->value && !edit->widened))
        return true;
    Inst inst = listing_inst(m->rewrite->listing, added->index);
    if (inst.src[added->source].code != CODE_LITERAL && !edit->widened) {
        edit->widened = true;
        m->settled = false;
        return true;
    }
    inst.src[added->source] = literal(value);
    if (!isa_encode(m->rewrite->listing->target, &inst, m->error))
        return false;
    overwrite(m, added->index, &inst);
    return true;
}

static bool mend_address(Mender *m, const RelativeAddress *address)
{
    uint64_t origin = m->rewrite->edits[address->origin].pc + sizeof(uint32_t);
    uint64_t distance = moved(m->rewrite, address->pc) - origin;
    distance = address->subtracts ? -distance : distance;
    return mend_constant(m, &address->low, (uint32_t)distance) &&
           (!address->carries || mend_constant(m, &address->high, distance >> 32));
}

static bool mend(Mender *m, size_t index)
{
    const Listing *listing = m->rewrite->listing;
    RelativeAddress address;
    if (m->rewrite->edits[index].replaced)
        return true;
    if (opcode_has(listing->entries.items[index].opcode, OPF_BRANCH))
        return mend_branch(m, index);
    return !find_relative_address(listing, index, &address) || mend_address(m, &address);
}

bool rewrite_lay_out(Rewrite *rewrite, Bytes *code, Error *error)
{
    Mender mender = {.rewrite = rewrite, .error = error};
    bool mended = true;
    while (mended && !mender.settled) {
        place(rewrite, &mender.code);
        mender.settled = true;
        for (size_t i = 0; mended && i < rewrite->listing->entries.count; i++)
            mended = mend(&mender, i);
    }
    if (mended)
        VEC_APPEND(code, mender.code.items, mender.code.count);
    VEC_FREE(&mender.code);
    return mended;
}
