// The tree of regions and fields that says how a program uses its state.
#include "base/bits.h"
#include "follow.h"

enum {
    REGIONS_MAX = 512,
    FIELD_OFFSET_MAX = 128 * 1024,
    FIELD_PARTS_MAX = 40,
    RECORD_GRANULE = 16
};

const char *use_name(Use use)
{
    static const char *const names[] = {
#define X(use, name) name,
        USES(X)
#undef X
    };
    return names[use];
}

InputRegion *usage_add_region(Usage *usage, Use use)
{
    if (usage->regions.count == REGIONS_MAX)
        return NULL;
    InputRegion *region = NEW(InputRegion);
    *region = (InputRegion){.number = usage->regions.count, .use = use, .return_sgpr = SGPR_COUNT};
    VEC_PUSH(&usage->regions, region);
    usage->version++;
    return region;
}

InputField *usage_field(Usage *usage, InputRegion *region, uint32_t offset)
{
    offset &= ~3U;
    InputField *field = region_field(region, offset);
    if (field || offset >= FIELD_OFFSET_MAX)
        return field;
    field = NEW(InputField);
    *field = (InputField){region, .offset = offset};
    map_put(&region->by_offset, offset, field);
    VEC_PUSH(&region->fields, field);
    LEARN(usage, region->extent, MAX(region->extent, offset + 4));
    return field;
}

static bool has_part(Use use)
{
    return use == USE_SHIFT || use == USE_TAG || (use >= USE_SIZE && use <= USE_COUNT);
}

FieldPart *usage_note(Usage *usage, InputField *field, uint32_t bits, Use use)
{
    Use of_whole = bits == UINT32_MAX || !has_part(use) ? use : USE_BITS;
    LEARN(usage, field->use, MAX(field->use, of_whole));
    if (!has_part(use))
        return NULL;
    VEC_EACH (part, &field->parts) {
        if (part->bits == bits) {
            LEARN(usage, part->use, MAX(part->use, use));
            return part;
        }
    }
    if (field->parts.count == FIELD_PARTS_MAX)
        return NULL;
    VEC_PUSH(&field->parts, (FieldPart){bits, .use = use});
    usage->version++;
    return &VEC_LAST(&field->parts);
}

// Scalar code may step through the same records by a stride that it knows.
uint32_t region_stride(const InputRegion *region)
{
    if (region->has_stride || !region->has_records)
        return region->stride;
    uint32_t end = 1, stepped = 0;
    VEC_EACH (field, &region->fields) {
        end = (*field)->in_records ? MAX(end, (*field)->offset + 4) : end;
        stepped = MAX(stepped, (*field)->stride);
    }
    const uint32_t most = 0x3FF0; // that a V# holds
    return stepped >= end && stepped <= most ? stepped : MIN(round_up(end, RECORD_GRANULE), most);
}

uint32_t field_stride(const InputField *field)
{
    uint32_t stride =
        common_step(field->stride, field->in_records ? region_stride(field->region) : 0);
    return stride % 4 ? 4 : stride;
}

void usage_free(Usage *usage)
{
    VEC_EACH (region, &usage->regions) {
        VEC_EACH (field, &(*region)->fields)
            VEC_FREE(&(*field)->parts);
        map_free(&(*region)->by_offset, free);
        VEC_FREE(&(*region)->fields);
        VEC_FREE(&(*region)->pcs);
        free(*region);
    }
    VEC_FREE(&usage->regions);
}

// A capture's buffers have holes between the words that it holds.
bool launch_gives(const Launch *launch, uint64_t address)
{
    const Buffer *buffer = launch_buffer_at(launch, address);
    if (!buffer || !buffer->captured)
        return buffer;
    VEC_EACH (contents, &launch->contents)
        if (((address - contents->address) & ADDRESS_MASK) < contents->bytes.count)
            return true;
    return false;
}
