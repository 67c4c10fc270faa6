// A summary's tree of resources: where each one's descriptor lies, and how the code uses it.
#include <inttypes.h>

#include "base/bits.h"
#include "flow/names.h"
#include "parts.h"

typedef struct {
    const Launch *launch;
    const Usage *usage;
    bool *listed; // by region
} ResourceTree;

static void add_place(const ResourceTree *tree, const InputRegion *region, uint32_t first,
                      uint32_t last, Text *text)
{
    bool is_sgpr = region == tree->usage->sgprs;
    if (first == last)
        text_printf(text, is_sgpr ? "s%u" : "[%u]", first);
    else
        text_printf(text, is_sgpr ? "s[%u:%u]" : "[%u:%u]", first, last);
}

// What repeats is given by its place in a record.
static uint32_t dword_in_record(const InputField *field)
{
    return (field->stride ? field->offset % field->stride : field->offset) / 4;
}

static const InputField *plain_field(const InputRegion *region, uint32_t dword)
{
    const InputField *field = region_field(region, 4 * dword);
    return field && field->use != USE_NONE && field->use < USE_CODE ? field : NULL;
}

static void add_parts(const InputField *field, Text *text)
{
    VEC_EACH (part, &field->parts) {
        unsigned low = __builtin_ctz(part->bits | 1U << 31);
        unsigned high = 31 - __builtin_clz(part->bits | 1);
        if (part->bits != UINT32_MAX)
            text_printf(text, low == high ? " (%s in bit %u)" : " (%s in bits %u-%u)",
                        use_name(part->use), low, high);
    }
}

// Neighbours that have one use go together: "[0:6] float, [7] count".
static void add_fields(const ResourceTree *tree, const InputRegion *region, Text *text)
{
    const char *separator = text->length ? "; " : "";
    for (uint32_t first = 0, last; first < region->extent / 4; first = last + 1) {
        const InputField *field = plain_field(region, last = first), *next;
        if (!field)
            continue;
        while (field->use != USE_BITS && (next = plain_field(region, last + 1)) &&
               next->use == field->use)
            last++;
        text_add(text, separator);
        add_place(tree, region, dword_in_record(field), dword_in_record(field) + last - first,
                  text);
        text_printf(text, " %s", use_name(field->use));
        add_parts(field, text);
        separator = ", ";
    }
}

static void add_image_use(const InputRegion *region, Text *text)
{
    static const char *const types[] = {"1D",       "2D",       "3D",      "cube",
                                        "1D array", "2D array", "2D MSAA", "2D MSAA array"};
    if (region->type >= TEXTURE_1D)
        add_clause(text, "%s", types[region->type - TEXTURE_1D]);
    if (region->sampled)
        add_clause(text, region->compared ? "sampled with a depth compare" : "sampled");
}

static void add_use(const ResourceTree *tree, const InputRegion *region, Text *text)
{
    if (region->use == USE_IMAGE)
        add_image_use(region, text);
    if (region->use == USE_CODE)
        add_clause(text, "code that the file lacks");
    if (region->atomic || region->written)
        add_clause(text, region->atomic ? "atomics" : region->read ? "read, written" : "written");
    else if (region->use == USE_IMAGE && !region->sampled)
        add_clause(text, "read");
    if (region->formatted && region->use != USE_IMAGE)
        add_clause(text, "typed elements");
    uint32_t stride = region->has_stride ? region->stride : 0;
    VEC_EACH (field, &region->fields)
        stride = MAX(stride, (*field)->stride);
    if (stride)
        add_clause(text, "every %u bytes", stride);
    else if (region->has_records)
        add_clause(text, "by index");
    if (region->use != USE_IMAGE)
        add_fields(tree, region, text);
}

static void add_children(ResourceTree *tree, const InputRegion *region, json_t *rows);

static json_t *region_row(ResourceTree *tree, const InputRegion *region, const char *where)
{
    bool is_new = !tree->listed[region->number];
    tree->listed[region->number] = true;
    Text what = {0};
    if (is_new)
        add_use(tree, region, &what);
    else
        text_add(&what, "likewise");
    char *name = region_name(tree->usage, region, tree->launch);
    json_t *row = summary_row(where, name, &what), *children = json_array(), *pcs = json_array();
    free(name);
    if (is_new)
        add_children(tree, region, children);
    VEC_EACH (pc, &region->pcs)
        json_array_append_new(pcs, json_integer(*pc));
    json_object_set_new(row, "kind", json_string(region_kind(region)));
    json_object_set_new(row, "pcs", pcs);
    json_object_set_new(row, "children", children);
    return row;
}

static void add_children(ResourceTree *tree, const InputRegion *region, json_t *rows)
{
    for (uint32_t dword = 0; dword < region->extent / 4; dword++) {
        const InputField *field = region_field(region, 4 * dword);
        if (!field || !field->target)
            continue;
        Text where = {0};
        uint32_t first = dword_in_record(field);
        add_place(tree, region, first, first + MAX(field->dwords, 1U) - 1, &where);
        json_array_append_new(rows, region_row(tree, field->target, where.chars));
        text_free(&where);
    }
}

// Those that no register leads to lie where the code, a capture or a script says.
static void add_placed_regions(ResourceTree *tree, json_t *rows)
{
    VEC_EACH (each, &tree->usage->regions) {
        const InputRegion *region = *each;
        if (region->use == USE_NONE || tree->listed[region->number])
            continue;
        const Buffer *buffer = launch_buffer_at(tree->launch, region->address);
        char *where = buffer && buffer->kind == BUFFER_CODE ? alloc_string("in the code")
                      : region->address ? alloc_printf("0x%" PRIx64, region->address)
                                        : alloc_string("");
        json_array_append_new(rows, region_row(tree, region, where));
        free(where);
    }
}

// A code object's code isn't followed, as its arguments say what it's given.
static void add_buffers(const Launch *launch, json_t *rows)
{
    VEC_EACH (buffer, &launch->buffers) {
        if (buffer->kind != BUFFER_USER)
            continue;
        Text what = {0};
        text_printf(&what, "%" PRIu64 " bytes", buffer->size);
        json_array_append_new(rows, summary_row("", buffer->name, &what));
    }
}

json_t *summarise_resources(const Launch *launch, const Usage *usage)
{
    json_t *rows = json_array();
    if (!usage->sgprs) {
        add_buffers(launch, rows);
        return rows;
    }
    ResourceTree tree = {launch, usage, alloc_zeroed(usage->regions.count, sizeof(bool))};
    add_children(&tree, usage->sgprs, rows);
    add_placed_regions(&tree, rows);
    Text values = {0};
    add_fields(&tree, usage->sgprs, &values);
    if (values.length)
        json_array_append_new(rows, summary_row("", "values", &values));
    free(tree.listed);
    return rows;
}
