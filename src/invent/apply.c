// Puts a state in a launch, and takes it out again.
#include "invention.h"

static bool add_buffer(Launch *launch, const StateBlock *block, Error *error)
{
    const Buffer *added =
        launch_add_buffer(launch, block->name, block->size, &block->address, 0, error);
    if (!added)
        return false;
    Buffer *buffer = &launch->buffers.items[added - launch->buffers.items];
    buffer->invented = true;
    memcpy(buffer->tsharp, block->tsharp, sizeof buffer->tsharp);
    launch_write(launch, block->address, block->words, block->size);
    return true;
}

// The first contents that fill a block are its own. Any that the user adds come later, and win.
static void replace_contents(const Invention *invention, Launch *launch)
{
    const StateLayout *layout = &invention->layout;
    bool *done = alloc_zeroed(layout->blocks.count, sizeof *done);
    VEC_EACH (contents, &launch->contents) {
        const StateBlock *block = state_block_at(layout, contents->address);
        if (!block || contents->address != block->address || contents->bytes.count != block->size ||
            done[block - layout->blocks.items])
            continue;
        done[block - layout->blocks.items] = true;
        if (block->cells)
            contents_replace(contents, block->words);
    }
    free(done);
}

static void replace_registers(const Invention *invention, InventedEntry *entry)
{
    const InventedEntry *fixed = &invention->settled.invented;
    entry->scalars.count = entry->vectors.count = 0;
    VEC_APPEND(&entry->scalars, fixed->scalars.items, fixed->scalars.count);
    const StateBlock *scalars = state_block_at(&invention->layout, SCALAR_CELLS);
    for (unsigned reg = 0; reg < SCALAR_COUNT; reg++)
        if (!scalars->cells[reg].is_given)
            VEC_PUSH(&entry->scalars, (ScalarInput){reg, scalars->words[reg]});
    const StateBlock *vectors = state_block_at(&invention->layout, VECTOR_CELLS);
    for (size_t first = 0; vectors && first < vectors->size / 4; first += MAX_LANES) {
        VectorInput input = {.reg = first / MAX_LANES};
        memcpy(input.lanes, vectors->words + first, sizeof input.lanes);
        if (!vectors->cells[first].is_given)
            VEC_PUSH(&entry->vectors, input);
    }
}

static bool same_triangle(const Graphics *a, const Graphics *b)
{
    bool same = a->has_triangle == b->has_triangle;
    for (unsigned i = 0; i < 3; i++)
        same &= a->triangle[i].x == b->triangle[i].x && a->triangle[i].y == b->triangle[i].y &&
                a->triangle[i].z == b->triangle[i].z && a->triangle[i].w == b->triangle[i].w;
    return same;
}

static void take_triangle(Graphics *to, const Graphics *from)
{
    to->has_triangle = from->has_triangle;
    memcpy(to->triangle, from->triangle, sizeof to->triangle);
}

bool state_install(Invention *invention, Launch *launch, Error *error)
{
    const Launch *settled = &invention->settled;
    if (!launch->invented.any || same_triangle(&launch->graphics, &invention->applied))
        take_triangle(&launch->graphics, &invention->graphics);
    invention->applied = invention->graphics;
    replace_registers(invention, &launch->invented);
    if (launch->invented.any) {
        replace_contents(invention, launch);
        return true;
    }
    launch->invented.any = true;
    launch->invented.guessed_threads = settled->invented.guessed_threads;
    memcpy(launch->threads, settled->threads, sizeof launch->threads);
    memcpy(launch->groups, settled->groups, sizeof launch->groups);
    launch->words = settled->words;
    VEC_EACH (block, &invention->layout.blocks)
        if (block->region && !add_buffer(launch, block, error))
            return false;
    return true;
}

bool invent_suits(const Invention *invention, const Launch *launch)
{
    const Launch *settled = &invention->settled;
    bool same = launch->stage == settled->stage &&
                !memcmp(launch->threads, settled->threads, sizeof launch->threads) &&
                !memcmp(launch->groups, settled->groups, sizeof launch->groups);
    for (StageWord word = 0; word < STAGE_WORD_COUNT; word++)
        same &= launch->words.known[word] == settled->words.known[word] &&
                launch->words.value[word] == settled->words.value[word];
    return same;
}

// What lay over a capture's memory gives it back.
static void withdraw_memory(const Invention *invention, Launch *launch)
{
    size_t kept = 0;
    VEC_EACH (contents, &launch->contents) {
        const StateBlock *block = state_block_at(&invention->layout, contents->address);
        const Buffer *under = launch_buffer_at(&invention->base, contents->address);
        if (block && (!under || contents->bytes.count == block->size))
            contents_free(contents);
        else
            launch->contents.items[kept++] = *contents;
    }
    launch->contents.count = kept;
    for (size_t i = launch->buffers.count; i--;) {
        if (launch->buffers.items[i].invented) {
            free(launch->buffers.items[i].name);
            VEC_REMOVE(&launch->buffers, i);
        }
    }
    VEC_EACH (buffer, &invention->base.buffers) {
        if (buffer->captured && !launch_buffer_at(launch, buffer->address)) {
            VEC_PUSH(&launch->buffers, *buffer);
            VEC_LAST(&launch->buffers).name = alloc_string(buffer->name);
        }
    }
}

// A setting that the user has changed since is theirs.
void invent_withdraw(const Invention *invention, Launch *launch)
{
    const Launch *base = &invention->base, *settled = &invention->settled;
    withdraw_memory(invention, launch);
    if (!memcmp(launch->threads, settled->threads, sizeof launch->threads))
        memcpy(launch->threads, base->threads, sizeof launch->threads);
    if (!memcmp(launch->groups, settled->groups, sizeof launch->groups))
        memcpy(launch->groups, base->groups, sizeof launch->groups);
    for (StageWord word = 0; word < STAGE_WORD_COUNT; word++) {
        if (launch->words.value[word] == settled->words.value[word]) {
            launch->words.value[word] = base->words.value[word];
            launch->words.known[word] = base->words.known[word];
        }
    }
    if (same_triangle(&launch->graphics, &invention->applied))
        take_triangle(&launch->graphics, &base->graphics);
    VEC_FREE(&launch->invented.scalars);
    VEC_FREE(&launch->invented.vectors);
    launch->invented = (InventedEntry){0};
}
