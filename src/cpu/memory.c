// Guest memory, and the page-by-page record of what has been written to it.
#include <inttypes.h>
#include <sys/mman.h>

#include "base/bits.h"
#include "base/limits.h"
#include "core.h"

#define HUGE_PAGE (2 * MIB)

static size_t page_count(const Region *region)
{
    return (region->size + PAGE_BYTES - 1) / PAGE_BYTES;
}

static size_t page_size(const Region *region, size_t page)
{
    return MIN((uint64_t)PAGE_BYTES, region->size - page * PAGE_BYTES);
}

// Faulting pages in one at a time takes as long as a short kernel does. But a huge page is wasted
// on a few stray stores, so this is only for bytes that are sure or likely to be written.
static void prefer_huge_pages(uint8_t *bytes, size_t size)
{
    uintptr_t start = round_up((uintptr_t)bytes, HUGE_PAGE), end = (uintptr_t)bytes + size;
    if (start + HUGE_PAGE <= end)
        madvise((void *)start, (end - start) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

// A region is being written in order if the pages before this one have been.
static void anticipate_writes(const Region *region, size_t page)
{
    enum { RUN = 16 };
    if (page % (HUGE_PAGE / PAGE_BYTES) != RUN)
        return;
    for (size_t before = page - RUN; before < page; before++)
        if (region->pages[before] & PAGE_PRISTINE)
            return;
    prefer_huge_pages(region->bytes + page * PAGE_BYTES,
                      MIN(region->size - page * PAGE_BYTES, 2 * HUGE_PAGE));
}

static void fill(uint8_t *bytes, size_t size, uint32_t word)
{
    for (size_t i = 0; i < size / 4; i++)
        memcpy(bytes + 4 * i, &word, 4);
    memcpy(bytes + size / 4 * 4, &word, size % 4);
}

static void write_contents(Memory *memory, const Launch *launch)
{
    VEC_EACH (contents, &launch->contents)
        memory_write(memory, contents->address, contents->bytes.items, contents->bytes.count);
}

static int compare_regions(const void *left, const void *right)
{
    const Region *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static bool add_region(Memory *memory, const Buffer *buffer, Error *error)
{
    Region region = {.address = buffer->address & ADDRESS_MASK,
                     .size = buffer->size,
                     .bytes = calloc(buffer->size, 1),

                     .name = buffer->name,
                     .fill = buffer->fill};
    if (!region.bytes)
        return fail(error, ERROR_INPUT, "no memory for the %" PRIu64 " bytes of buffer %s",
                    buffer->size, buffer->name);
    if (buffer->fill) {
        prefer_huge_pages(region.bytes, region.size);
        fill(region.bytes, region.size, buffer->fill);
    }
    region.pages = alloc_zeroed(page_count(&region), 1);
    memset(region.pages, PAGE_PRISTINE, page_count(&region));
    memory->regions[memory->count++] = region;
    return true;
}

Memory *memory_create(const Launch *launch, Error *error)
{
    Memory *memory = NEW(Memory);
    memory->regions = alloc_zeroed(launch->buffers.count + 1, sizeof(Region));
    VEC_EACH (buffer, &launch->buffers) {
        if (buffer->size && !add_region(memory, buffer, error)) {
            memory_free(memory);
            return NULL;
        }
    }
    qsort(memory->regions, memory->count, sizeof(Region), compare_regions);
    VEC_EACH (buffer, &launch->buffers)
        if (buffer->kind == BUFFER_SCRATCH && buffer->size)
            memory->scratch = memory_region(memory, buffer->address);
    write_contents(memory, launch);
    return memory;
}

void memory_free(Memory *memory)
{
    for (size_t i = 0; i < memory->count; i++) {
        free(memory->regions[i].bytes);
        free(memory->regions[i].pages);
    }
    free(memory->regions);
    free(memory);
}

static uint8_t *open_page(Memory *memory, Region *region, size_t page)
{
    return region_open(memory, region, page * PAGE_BYTES, page_size(region, page));
}

static void refill(Memory *memory, Region *region)
{
    for (size_t page = 0; page < page_count(region); page++) {
        if (region->pages[page] & PAGE_PRISTINE)
            continue;
        fill(open_page(memory, region, page), page_size(region, page), region->fill);
        region->pages[page] |= PAGE_PRISTINE;
    }
}

void memory_reset(Memory *memory, const Launch *launch)
{
    for (size_t i = 0; i < memory->count; i++)
        refill(memory, &memory->regions[i]);
    write_contents(memory, launch);
}

void memory_clear_scratch(Memory *memory)
{
    if (memory->scratch)
        refill(memory, memory->scratch);
}

void memory_copy(Memory *to, const Memory *from)
{
    for (size_t i = 0; i < to->count; i++) {
        Region *region = &to->regions[i];
        const Region *source = &from->regions[i];
        for (size_t page = 0; page < page_count(region); page++) {
            size_t offset = page * PAGE_BYTES, size = page_size(region, page);
            bool both_pristine = region->pages[page] & source->pages[page] & PAGE_PRISTINE;
            if (!both_pristine && memcmp(region->bytes + offset, source->bytes + offset, size) != 0)
                memcpy(open_page(to, region, page), source->bytes + offset, size);
        }
    }
}

// The last region that starts at or below `address`, or else the first.
static Region *region_below(const Memory *memory, uint64_t address)
{
    Region *first = memory->regions;
    for (size_t count = memory->count; count > 1; count -= count / 2)
        if (first[count / 2].address <= address)
            first += count / 2;
    return first;
}

Region *memory_region(const Memory *memory, uint64_t address)
{
    address &= ADDRESS_MASK;
    Region *region = region_below(memory, address);
    return address - region->address < region->size ? region : NULL;
}

const Region *memory_nearest(const Memory *memory, uint64_t address)
{
    address &= ADDRESS_MASK;
    const Region *below = region_below(memory, address), *above = below + 1;
    if (address < below->address + below->size || above >= memory->regions + memory->count)
        return below;
    return address - (below->address + below->size) <= above->address - address ? below : above;
}

const uint8_t *memory_view(const Memory *memory, uint64_t address, size_t *size)
{
    const Region *region = memory_region(memory, address);
    if (!region)
        return NULL;
    uint64_t offset = (address & ADDRESS_MASK) - region->address;
    *size = region->size - offset;
    return region->bytes + offset;
}

bool memory_read(const Memory *memory, uint64_t address, void *bytes, size_t size)
{
    size_t available;
    const uint8_t *view = memory_view(memory, address, &available);
    if (!view || size > available)
        return false;
    if (size)
        memcpy(bytes, view, size);
    return true;
}

bool memory_write(Memory *memory, uint64_t address, const void *bytes, size_t size)
{
    Region *region = memory_region(memory, address);
    if (!region)
        return false;
    uint64_t offset = (address & ADDRESS_MASK) - region->address;
    if (size > region->size - offset)
        return false;
    if (size)
        memcpy(region_open(memory, region, offset, size), bytes, size);
    return true;
}

uint8_t *region_open(Memory *memory, Region *region, uint64_t offset, uint64_t size)
{
    for (size_t page = offset / PAGE_BYTES; page * PAGE_BYTES < offset + size; page++) {
        if (region->pages[page] & PAGE_UNSAVED && memory->undo) {
            uint64_t start = page * PAGE_BYTES;
            if (!map_get(memory->undo, region->address + start))
                map_put(memory->undo, region->address + start,
                        alloc_copy(region->bytes + start, page_size(region, page)));
        }
        if (region->pages[page] & PAGE_PRISTINE)
            anticipate_writes(region, page);
        region->pages[page] = 0;
    }
    if (span_overlaps(region->code, offset, size))
        memory->code_written = true;
    return region->bytes + offset;
}

// Goes on from `page` past unchanged ones, eight at a time, and stops short of the last.
static size_t skip_unchanged(const Region *region, size_t page)
{
    const uint64_t all = 0x0101010101010101 * PAGE_UNCHANGED;
    for (uint64_t flags; page + sizeof flags < page_count(region); page += sizeof flags) {
        memcpy(&flags, region->pages + page, sizeof flags);
        if ((flags & all) != all)
            break;
    }
    return page;
}

void memory_take_changes(Memory *memory, MemoryVisitor *visit, void *context)
{
    for (Region *region = memory->regions; region < memory->regions + memory->count; region++) {
        for (size_t page = 0; page < page_count(region); page++) {
            page = skip_unchanged(region, page);
            uint64_t start = page * PAGE_BYTES;
            while (page < page_count(region) && !(region->pages[page] & PAGE_UNCHANGED))
                region->pages[page++] |= PAGE_UNCHANGED;
            uint64_t end = MIN(page * PAGE_BYTES, region->size);
            if (start < end)
                visit(context, region->address + start, region->bytes + start, end - start);
        }
    }
}

void memory_log_to(Memory *memory, UndoLog *log)
{
    memory->undo = log;
    for (size_t i = 0; log && i < memory->count; i++)
        for (size_t page = 0; page < page_count(&memory->regions[i]); page++)
            memory->regions[i].pages[page] |= PAGE_UNSAVED;
}

void undo_apply(UndoLog *log, Memory *memory)
{
    MAP_EACH (entry, log) {
        Region *region = memory_region(memory, entry->key);
        size_t page = (entry->key - region->address) / PAGE_BYTES;
        memcpy(open_page(memory, region, page), entry->value, page_size(region, page));
    }
    undo_free(log);
}

void undo_merge(UndoLog *earlier, UndoLog *later)
{
    MAP_EACH (entry, later) {
        if (map_get(earlier, entry->key))
            free(entry->value);
        else
            map_put(earlier, entry->key, entry->value);
    }
    map_free(later, NULL);
    *later = (UndoLog){0};
}

void undo_free(UndoLog *log)
{
    map_free(log, free);
    *log = (UndoLog){0};
}
