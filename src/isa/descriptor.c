// The field tables of AMD's descriptors and shader registers.
#include "isa/descriptor.h"

#include "format_names.h"
#include "isa/field_table.h"
#include "isa/target_rules.h"

enum {
    IS_GCN = 1 << DESCRIPTORS_GCN,
    IS_RDNA = 1 << DESCRIPTORS_RDNA,
    IS_COMPUTE = 4,
    IS_VERTEX = 8,
    IS_PIXEL = 16,
    IS_HULL = 32,
};

// Where a field is found, as the variants that lack it.
enum {
    ALL = 0,
    GCN = IS_RDNA,
    RDNA = IS_GCN,
    COMPUTE = IS_VERTEX | IS_PIXEL | IS_HULL,
    GRAPHICS = IS_COMPUTE,
    VERTEX = IS_COMPUTE | IS_PIXEL | IS_HULL,
    PIXEL = IS_COMPUTE | IS_VERTEX | IS_HULL,
    HULL = IS_COMPUTE | IS_VERTEX | IS_PIXEL,
};

// clang-format off
static const char *const selects[] = {"0", "1", [4] = "x", "y", "z", "w"};
static const char *const element_sizes[] = {"2_bytes", "4_bytes", "8_bytes", "16_bytes"};
static const char *const index_strides[] = {"8_lanes", "16_lanes", "32_lanes", "64_lanes"};
static const char *const range_checks[] = {"index_and_offset", "index", "not_empty", "raw"};
static const char *const image_types[] = {
    "buffer", [8] = "1d", "2d", "3d", "cube", "1d_array", "2d_array", "2d_msaa", "2d_msaa_array"};
static const char *const swizzle_modes[] = {
    "linear", "256b_s", "256b_d", [5] = "4kb_s", "4kb_d", [9] = "64kb_s", "64kb_d",
    [17] = "64kb_s_t", "64kb_d_t", [21] = "4kb_s_x", "4kb_d_x",
    [24] = "64kb_z_x", "64kb_s_x", "64kb_d_x", "64kb_r_x"};
static const char *const wraps[] = {
    "wrap", "mirror", "clamp_last_texel", "mirror_once_last_texel", "clamp_half_border",
    "mirror_once_half_border", "clamp_border", "mirror_once_border"};
static const char *const comparisons[] = {
    "never", "less", "equal", "less_equal", "greater", "not_equal", "greater_equal", "always"};
static const char *const reductions[] = {"blend", "min", "max"};
static const char *const xy_filters[] = {"point", "bilinear", "aniso_point", "aniso_bilinear"};
static const char *const filters[] = {"none", "point", "linear"};
static const char *const borders[] = {
    "transparent_black", "opaque_black", "opaque_white", "register"};
static const char *const roundings[] = {"nearest_even", "up", "down", "toward_zero"};
static const char *const denormals[] = {"flush", "keep_inputs", "keep_results", "keep"};
static const char *const triangle_results[] = {"id", "barycentrics"};
static const char *const thread_ids[] = {"x", "xy", "xyz"};

#undef FIELD // a row here has its record too
#define FIRST(count, list) .names = (list), .name_count = (count)
#define FIELD(record, name_, high_, low_, ...) \
    {.name = #name_, .id = record##_##name_, .high = high_, .low = low_, .absent = __VA_ARGS__},
#define AGAIN FIELD
#define END(record) {0},

// A DescriptorField is the index of its first row.
static const Field fields[] = {
#include "isa/descriptors.def"
};

static const Record records[] = {
    [DESCRIPTOR_BUFFER]        = {"V#",                4, &fields[VSHARP_base_address], 0},
    [DESCRIPTOR_IMAGE]         = {"T#",                8, &fields[TSHARP_base_address], 0},
    [DESCRIPTOR_SAMPLER]       = {"S#",                4, &fields[SSHARP_clamp_x], 0},
    [DESCRIPTOR_COMPUTE_RSRC1] = {"compute RSRC1",     1, &fields[RSRC1_vgpr_blocks], IS_COMPUTE},
    [DESCRIPTOR_COMPUTE_RSRC2] = {"compute RSRC2",     1, &fields[RSRC2_scratch_en], IS_COMPUTE},
    [DESCRIPTOR_VERTEX_RSRC1]  = {"vertex RSRC1",      1, &fields[RSRC1_vgpr_blocks], IS_VERTEX},
    [DESCRIPTOR_VERTEX_RSRC2]  = {"vertex RSRC2",      1, &fields[RSRC2_scratch_en], IS_VERTEX},
    [DESCRIPTOR_PIXEL_RSRC1]   = {"pixel RSRC1",       1, &fields[RSRC1_vgpr_blocks], IS_PIXEL},
    [DESCRIPTOR_PIXEL_RSRC2]   = {"pixel RSRC2",       1, &fields[RSRC2_scratch_en], IS_PIXEL},
    [DESCRIPTOR_PIXEL_INPUT]   = {"SPI_PS_INPUT",      1, &fields[PS_INPUT_persp_sample], 0},
    [DESCRIPTOR_KERNEL]        = {"kernel descriptor", 16,
                                  &fields[KERNEL_group_segment_fixed_size], 0},
    [DESCRIPTOR_HULL_RSRC1]    = {"hull RSRC1",        1, &fields[RSRC1_vgpr_blocks], IS_HULL},
    [DESCRIPTOR_BVH]           = {"BVH descriptor",    4, &fields[BVH_base_address], 0},
};
// clang-format on

Record descriptor_record(Arch arch, DescriptorKind kind)
{
    Record record = records[kind];
    record.variant |= 1 << target_rules(arch)->descriptors;
    return record;
}

static const Field *find_row(DescriptorField id, unsigned variant)
{
    for (const Field *field = &fields[id]; field->name; field++)
        if (field->id == id && !(field->absent & variant))
            return field;
    return NULL;
}

const Field *field_of(Arch arch, DescriptorField id)
{
    return find_row(id, 1 << target_rules(arch)->descriptors);
}

const Field *record_field(const Record *record, DescriptorField id)
{
    return find_row(id, record->variant);
}

uint64_t record_read(const Record *record, DescriptorField id, const uint32_t *words)
{
    const Field *field = record_field(record, id);
    return field ? field_get(field, words) : 0;
}

uint64_t field_read(Arch arch, DescriptorField id, const uint32_t *words)
{
    const Field *field = field_of(arch, id);
    return field ? field_get(field, words) : 0;
}

bool field_write(Arch arch, DescriptorField id, uint32_t *words, uint64_t value, Error *error)
{
    const Field *field = field_of(arch, id);
    return !field || field_set(field, words, value, error);
}

void descriptor_defaults(Arch arch, DescriptorKind kind, uint32_t *words)
{
    static const struct {
        DescriptorField field;
        unsigned value;
    } defaults[] = {
        // clang-format off
        {VSHARP_dst_sel_x, 4}, {VSHARP_dst_sel_y, 5}, {VSHARP_dst_sel_z, 6}, {VSHARP_dst_sel_w, 7},
        {TSHARP_dst_sel_x, 4}, {TSHARP_dst_sel_y, 5}, {TSHARP_dst_sel_z, 6}, {TSHARP_dst_sel_w, 7},
        {VSHARP_resource_level, 1}, {TSHARP_resource_level, 1},
        {VSHARP_oob_select, 3},   // raw
        {TSHARP_type, 9},         // 2D
        {TSHARP_tiling_index, 8}, // linear
        {SSHARP_max_lod, 15 * FIELD_LOD_ONE},
        // clang-format on
    };
    Record record = descriptor_record(arch, kind);
    Error lacking; // an S# has no format
    memset(words, 0, record.dwords * sizeof *words);
    RECORD_EACH (field, &record)
        for (size_t i = 0; i < COUNT_OF(defaults); i++)
            if (defaults[i].field == field->id)
                field_set(field, words, defaults[i].value, &lacking);
    descriptor_set_format(arch, kind, words,
                          kind == DESCRIPTOR_IMAGE ? "8_8_8_8_UNORM" : "32_FLOAT", &lacking);
}

static bool set_by_name(const Record *record, uint32_t *words, const char *field_name,
                        const char *name, Error *error)
{
    const Field *field = record_find(record, field_name, error);
    uint64_t value = 0;
    return field && field_parse_name(field, name, &value, error) &&
           field_set(field, words, value, error);
}

bool descriptor_set_format(Arch arch, DescriptorKind kind, uint32_t *words, const char *name,
                           Error *error)
{
    Record record = descriptor_record(arch, kind);
    if (has_unified_formats(target_rules(arch)))
        return set_by_name(&record, words, "format", name, error);
    const char *number = strrchr(name, '_');
    if (!number)
        return fail(error, ERROR_INPUT, "'%s' is no format; write one like 32_32_float", name);
    Text data = {0};
    text_append(&data, name, number - name);
    bool set = set_by_name(&record, words, "data_format", text_string(&data), error) &&
               set_by_name(&record, words, "num_format", number + 1, error);
    text_free(&data);
    return set;
}

static void describe_one(Arch arch, DescriptorKind kind, const uint32_t *words, bool all,
                         Text *text)
{
    Record record = descriptor_record(arch, kind);
    text_printf(text, "%s for %s", record.name, arch_name(arch));
    for (unsigned i = 0; i < record.dwords && kind != DESCRIPTOR_KERNEL; i++)
        text_printf(text, "%s %08x", i ? "" : ":", words[i]);
    text_add(text, "\n");
    record_describe(&record, words, all, text);
}

void descriptor_describe(Arch arch, DescriptorKind kind, const uint32_t *words, bool all,
                         Text *text)
{
    enum { RSRC1_DWORD = 12, RSRC2_DWORD };
    describe_one(arch, kind, words, all, text);
    if (kind == DESCRIPTOR_KERNEL) {
        describe_one(arch, DESCRIPTOR_COMPUTE_RSRC1, words + RSRC1_DWORD, all, text);
        describe_one(arch, DESCRIPTOR_COMPUTE_RSRC2, words + RSRC2_DWORD, all, text);
    }
}
