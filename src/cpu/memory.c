// Guest memory, and the page-by-page record of what has been written to it.
#include <inttypes.h>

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

// A huge page is wasted on a few stray stores, so they're asked for only where a region is being
// written in order, as it is if the pages before this one have been.
static void anticipate_writes(const Region *region, size_t page)
{
    enum { RUN = 16 };
    if (page % (HUGE_PAGE / PAGE_BYTES) != RUN)
        return;
    for (size_t before = page - RUN; before < page; before++)
        if (region->pages[before] & PAGE_PRISTINE)
            return;
    alloc_prefer_huge_pages(region->bytes + page * PAGE_BYTES,
                            MIN(region->size - page * PAGE_BYTES, 2 * HUGE_PAGE));
}

// The first page from `page` on that lacks the flag in either region, or else the count of pages.
static size_t skip_flagged(const Region *a, const Region *b, size_t page, uint8_t flag)
{
    const uint64_t all = UINT64_C(0x0101010101010101) * flag;
    for (uint64_t left, right; page + sizeof all <= page_count(a); page += sizeof all) {
        memcpy(&left, a->pages + page, sizeof all);
        memcpy(&right, b->pages + page, sizeof all);
        if ((left & right & all) != all)
            break;
    }
    while (page < page_count(a) && a->pages[page] & b->pages[page] & flag)
        page++;
    return page;
}

static uint8_t *open_page(Memory *memory, Region *region, size_t page)
{
    return region_open(memory, region, page * PAGE_BYTES, page_size(region, page));
}

// Of the first `size` bytes.
static void make_pristine(Memory *memory, Region *region, uint64_t size)
{
    for (size_t page = 0;
         (page = skip_flagged(region, region, page, PAGE_PRISTINE)) * PAGE_BYTES < size; page++) {
        open_page(memory, region, page);
        backing_restore(region, page * PAGE_BYTES, page_size(region, page));
        region->pages[page] |= PAGE_PRISTINE;
    }
}

static void write_contents(Memory *memory, const Launch *launch)
{
    VEC_EACH (contents, &launch->contents) {
        Region *region = memory_region(memory, contents->address);
        size_t mapped = region && region->origin == contents->shared ? region->origin_size : 0;
        if (mapped)
            make_pristine(memory, region, mapped); // earlier contents may have lain there
        memory_write(memory, contents->address + mapped, contents->bytes.items + mapped,
                     contents->bytes.count - mapped);
    }
}

static int compare_regions(const void *left, const void *right)
{
    const Region *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static bool add_region(Memory *memory, const Launch *launch, const Buffer *buffer,
                       uint64_t *fill_allowance, Error *error)
{
    Region region = {.address = buffer->address & ADDRESS_MASK,
                     .size = buffer->size,
                     .name = buffer->name,
                     .fill = buffer->fill};
    if (!backing_create(&region, launch, fill_allowance))
        return fail(error, ERROR_INPUT, "no memory for the %" PRIu64 " bytes of buffer %s",
                    buffer->size, buffer->name);
    region.pages = alloc_zeroed(page_count(&region), 1);
    memset(region.pages, PAGE_PRISTINE, page_count(&region));
    memory->regions[memory->count++] = region;
    return true;
}

Memory *memory_create(const Launch *launch, Error *error)
{
    Memory *memory = NEW(Memory);
    uint64_t fill_allowance = 64 * MIB;
    memory->regions = alloc_zeroed(launch->buffers.count + 1, sizeof(Region));
    VEC_EACH (buffer, &launch->buffers) {
        if (buffer->size && !add_region(memory, launch, buffer, &fill_allowance, error)) {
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
    if (!memory)
        return;
    for (size_t i = 0; i < memory->count; i++) {
        backing_free(&memory->regions[i]);
        free(memory->regions[i].pages);
    }
    free(memory->regions);
    free(memory);
}

void memory_reset(Memory *memory, const Launch *launch)
{
    for (size_t i = 0; i < memory->count; i++)
        make_pristine(memory, &memory->regions[i], memory->regions[i].size);
    write_contents(memory, launch);
}

void memory_clear_scratch(Memory *memory)
{
    if (memory->scratch)
        make_pristine(memory, memory->scratch, memory->scratch->size);
}

// The first page from `page` on that may differ, or else the count of pages.
static size_t next_written(const Region *a, const Region *b, size_t page)
{
    bool start_alike = a->fill == b->fill && a->origin == b->origin;
    return start_alike ? skip_flagged(a, b, page, PAGE_PRISTINE) : page;
}

void memory_copy(Memory *to, const Memory *from)
{
    for (size_t i = 0; i < to->count; i++) {
        Region *region = &to->regions[i];
        const Region *source = &from->regions[i];
        for (size_t page = 0; (page = next_written(region, source, page)) < page_count(region);
             page++) {
            size_t offset = page * PAGE_BYTES, size = page_size(region, page);
            if (memcmp(region->bytes + offset, source->bytes + offset, size) != 0)
                memcpy(open_page(to, region, page), source->bytes + offset, size);
        }
    }
}

size_t memory_next_written(const Memory *a, const Memory *b, uint64_t *address, uint64_t end)
{
    const Region *left = memory_region(a, *address), *right = memory_region(b, *address);
    if (!left || *address >= end)
        return 0;
    uint64_t offset = (*address & ADDRESS_MASK) - left->address, base = *address - offset;
    size_t first = next_written(left, right, offset / PAGE_BYTES), after = first;
    uint64_t limit = MIN(end - base, left->size);
    while (after * PAGE_BYTES < limit && next_written(left, right, after) == after)
        after++;
    *address = base + MAX(offset, first * PAGE_BYTES);
    return first < after ? base + MIN(after * PAGE_BYTES, limit) - *address : 0;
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

uint8_t *memory_open(Memory *memory, uint64_t address, size_t *size)
{
    Region *region = memory_region(memory, address);
    uint64_t offset = region ? (address & ADDRESS_MASK) - region->address : 0;
    *size = region ? MIN(*size, region->size - offset) : 0;
    return region ? region_open(memory, region, offset, *size) : NULL;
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
        region->stamp += !!(region->pages[page] & PAGE_STAMPED);
        region->pages[page] = 0;
    }
    if (span_overlaps(region->code, offset, size))
        memory->code_written = true;
    return region->bytes + offset;
}

void memory_take_changes(Memory *memory, MemoryVisitor *visit, void *context)
{
    for (Region *region = memory->regions; region < memory->regions + memory->count; region++) {
        for (size_t page = 0; page < page_count(region); page++) {
            page = skip_flagged(region, region, page, PAGE_UNCHANGED);
            uint64_t start = page * PAGE_BYTES;
            while (page < page_count(region) && !(region->pages[page] & PAGE_UNCHANGED))
                region->pages[page++] |= PAGE_UNCHANGED;
            uint64_t end = MIN(page * PAGE_BYTES, region->size);
            if (start < end)
                visit(context, region->address + start, region->bytes + start, end - start);
        }
    }
}

// Eight flags at a time, since every checkpoint does this for every page.
static void flag_pages(Region *region, uint64_t offset, uint64_t size, uint8_t flag)
{
    uint8_t *at = region->pages + offset / PAGE_BYTES,
            *end = region->pages + round_up(offset + size, PAGE_BYTES) / PAGE_BYTES;
    for (uint64_t flags; (size_t)(end - at) >= sizeof flags; at += sizeof flags) {
        memcpy(&flags, at, sizeof flags);
        flags |= UINT64_C(0x0101010101010101) * flag;
        memcpy(at, &flags, sizeof flags);
    }
    while (at < end)
        *at++ |= flag;
}

uint64_t memory_stamp(Memory *memory, uint64_t address, uint64_t size)
{
    Region *region = memory_region(memory, address);
    if (!region)
        return 0;
    uint64_t offset = (address & ADDRESS_MASK) - region->address;
    flag_pages(region, offset, MIN(size, region->size - offset), PAGE_STAMPED);
    return region->stamp;
}

void memory_log_to(Memory *memory, UndoLog *log)
{
    memory->undo = log;
    for (size_t i = 0; log && i < memory->count; i++)
        flag_pages(&memory->regions[i], 0, memory->regions[i].size, PAGE_UNSAVED);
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
