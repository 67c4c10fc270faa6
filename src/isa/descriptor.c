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
    IS_PIXEL = 16
};

// Where a field is found, as the variants that lack it.
enum {
    ALL = 0,
    GCN = IS_RDNA,
    RDNA = IS_GCN,
    COMPUTE = IS_VERTEX | IS_PIXEL,
    GRAPHICS = IS_COMPUTE,
    VERTEX = IS_COMPUTE | IS_PIXEL,
    PIXEL = IS_COMPUTE | IS_VERTEX,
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
static const char *const thread_ids[] = {"x", "xy", "xyz"};

#define SELECTS \
    FIELD("dst_sel_x",           98,  96, ALL, NAMED(selects)), \
    FIELD("dst_sel_y",          101,  99, ALL, NAMED(selects)), \
    FIELD("dst_sel_z",          104, 102, ALL, NAMED(selects)), \
    FIELD("dst_sel_w",          107, 105, ALL, NAMED(selects))

static const Field buffer[] = {
    FIELD("base_address",        47,   0, ALL, HEX),
    FIELD("stride",              61,  48, ALL),
    FLAG("cache_swizzle",             62, ALL),
    FLAG("swizzle_enable",            63, ALL),
    FIELD("num_records",         95,  64, ALL),
    SELECTS,
    FIELD("num_format",         110, 108, GCN, .names = gcn_number_format_names, .name_count = 8),
    FIELD("data_format",        114, 111, GCN, .names = gcn_data_format_names, .name_count = 16),
    FIELD("format",             114, 108, RDNA, .names = rdna_format_names,
                                                .name_count = RDNA_BUFFER_FORMATS),
    FIELD("element_size",       116, 115, GCN, NAMED(element_sizes)),
    FIELD("index_stride",       118, 117, ALL, NAMED(index_strides)),
    FLAG("add_tid_enable",           119, ALL),
    FLAG("atc",                      120, GCN),
    FLAG("resource_level",           120, RDNA),
    FLAG("hash_enable",              121, GCN),
    FLAG("heap",                     122, GCN),
    FIELD("mtype",              125, 123, GCN),
    FIELD("oob_select",         125, 124, RDNA, NAMED(range_checks)),
    FIELD("type",               127, 126, ALL),
    {0},
};

static const Field image[] = {
    FIELD("base_address",        39,   0, ALL, HEX, .shift = 8),
    FIELD("min_lod",             51,  40, ALL, .style = FIELD_LOD),
    FIELD("data_format",         57,  52, GCN, NAMED(gcn_data_format_names)),
    FIELD("num_format",          61,  58, GCN, NAMED(gcn_number_format_names)),
    FIELD("format",              60,  52, RDNA, NAMED(rdna_format_names)),
    FIELD("mtype",               63,  62, GCN),
    FIELD("width",               77,  64, GCN, .bias = 1),
    FIELD("width",               75,  62, RDNA, .bias = 1),
    FIELD("height",              91,  78, ALL, .bias = 1),
    FIELD("perf_mod",            94,  92, GCN),
    FLAG("interlaced",                95, GCN),
    FLAG("resource_level",            95, RDNA),
    SELECTS,
    FIELD("base_level",         111, 108, ALL),
    FIELD("last_level",         115, 112, ALL),
    FIELD("tiling_index",       120, 116, GCN),
    FIELD("sw_mode",            120, 116, RDNA, NAMED(swizzle_modes)),
    FLAG("pow2_pad",                 121, GCN),
    FLAG("atc",                      123, GCN),
    FIELD("bc_swizzle",         123, 121, RDNA),
    FIELD("type",               127, 124, ALL, NAMED(image_types)),
    FIELD("depth",              140, 128, ALL, .bias = 1),
    FIELD("pitch",              154, 141, GCN, .bias = 1),
    FIELD("base_array",         172, 160, GCN),
    FIELD("base_array",         156, 144, RDNA),
    FIELD("last_array",         185, 173, GCN),
    FIELD("array_pitch",        163, 160, RDNA),
    FIELD("max_mip",            167, 164, RDNA),
    FIELD("min_lod_warn",       203, 192, GCN, .style = FIELD_LOD),
    FIELD("min_lod_warn",       179, 168, RDNA, .style = FIELD_LOD),
    FIELD("perf_mod",           182, 180, RDNA),
    FLAG("corner_samples",           183, RDNA),
    FLAG("compression_en",           213, RDNA),
    FLAG("alpha_is_on_msb",          214, RDNA),
    FLAG("color_transform",          215, RDNA),
    FIELD("meta_data_address",  255, 216, RDNA, HEX, .shift = 8),
    {0},
};

static const Field sampler[] = {
    FIELD("clamp_x",              2,   0, ALL, NAMED(wraps)),
    FIELD("clamp_y",              5,   3, ALL, NAMED(wraps)),
    FIELD("clamp_z",              8,   6, ALL, NAMED(wraps)),
    FIELD("max_aniso_ratio",     11,   9, ALL),
    FIELD("depth_compare_func",  14,  12, ALL, NAMED(comparisons)),
    FLAG("force_unnormalized",        15, ALL),
    FIELD("aniso_threshold",     18,  16, ALL),
    FLAG("mc_coord_trunc",            19, ALL),
    FLAG("force_degamma",             20, ALL),
    FIELD("aniso_bias",          26,  21, ALL),
    FLAG("trunc_coord",               27, ALL),
    FLAG("disable_cube_wrap",         28, ALL),
    FIELD("filter_mode",         30,  29, ALL, NAMED(reductions)),
    FLAG("skip_degamma",              31, RDNA),
    FIELD("min_lod",             43,  32, ALL, .style = FIELD_LOD),
    FIELD("max_lod",             55,  44, ALL, .style = FIELD_LOD),
    FIELD("perf_mip",            59,  56, ALL),
    FIELD("perf_z",              63,  60, ALL),
    FIELD("lod_bias",            77,  64, ALL, .style = FIELD_SIGNED_LOD),
    FIELD("lod_bias_sec",        83,  78, ALL),
    FIELD("xy_mag_filter",       85,  84, ALL, NAMED(xy_filters)),
    FIELD("xy_min_filter",       87,  86, ALL, NAMED(xy_filters)),
    FIELD("z_filter",            89,  88, ALL, NAMED(filters)),
    FIELD("mip_filter",          91,  90, ALL, NAMED(filters)),
    FIELD("border_color_ptr",   107,  96, ALL),
    FIELD("border_color_type",  127, 126, ALL, NAMED(borders)),
    {0},
};

static const Field rsrc1[] = {
    FIELD("vgpr_blocks",          5,   0, ALL, .bias = 1), // of 4 registers, or 8 in wave32
    FIELD("sgprs",                9,   6, GCN, .bias = 1, .shift = 3),
    FIELD("priority",            11,  10, ALL),
    FIELD("round_mode_32",       13,  12, ALL, NAMED(roundings)),
    FIELD("round_mode_16_64",    15,  14, ALL, NAMED(roundings)),
    FIELD("denorm_mode_32",      17,  16, ALL, NAMED(denormals)),
    FIELD("denorm_mode_16_64",   19,  18, ALL, NAMED(denormals)),
    FLAG("priv",                      20, ALL),
    FLAG("dx10_clamp",                21, ALL),
    FLAG("debug_mode",                22, ALL),
    FLAG("ieee_mode",                 23, ALL),
    FIELD("vgpr_comp_cnt",       25,  24, VERTEX),
    FLAG("bulky",                     24, COMPUTE),
    FLAG("cdbg_user",                 25, COMPUTE),
    FLAG("fp16_ovfl",                 26, COMPUTE | RDNA),
    FLAG("fp16_ovfl",                 29, PIXEL | RDNA),
    FLAG("fp16_ovfl",                 31, VERTEX | RDNA),
    FLAG("wgp_mode",                  29, COMPUTE | RDNA),
    FLAG("mem_ordered",               30, COMPUTE | RDNA),
    FLAG("fwd_progress",              31, COMPUTE | RDNA),
    {0},
};

static const Field rsrc2[] = {
    FLAG("scratch_en",                 0, ALL),
    FIELD("user_sgpr",            5,   1, ALL),
    FLAG("trap_present",               6, ALL),
    FLAG("tgid_x_en",                  7, COMPUTE),
    FLAG("tgid_y_en",                  8, COMPUTE),
    FLAG("tgid_z_en",                  9, COMPUTE),
    FLAG("tg_size_en",                10, COMPUTE),
    FIELD("tidig_comp_cnt",      12,  11, COMPUTE, NAMED(thread_ids)),
    FIELD("excp_en_msb",         14,  13, COMPUTE, HEX),
    FIELD("lds_size",            23,  15, COMPUTE, .shift = 9),
    FIELD("excp_en",             30,  24, COMPUTE, HEX),
    FLAG("oc_lds_en",                  7, VERTEX),
    FIELD("so_base_en",          11,   8, VERTEX, HEX),
    FLAG("so_en",                     12, VERTEX),
    FIELD("excp_en",             21,  13, VERTEX, HEX),
    FLAG("wave_cnt_en",                7, PIXEL),
    FIELD("extra_lds_size",      15,   8, PIXEL, .shift = 9),
    FIELD("excp_en",             24,  16, PIXEL, HEX),
    FLAG("user_sgpr_msb",             27, GRAPHICS | RDNA),
    FIELD("shared_vgpr_cnt",     31,  28, GRAPHICS | RDNA, .shift = 3),
    {0},
};

static const Field pixel_input[] = {
    FLAG("persp_sample",      0, ALL), FLAG("persp_center",      1, ALL),
    FLAG("persp_centroid",    2, ALL), FLAG("persp_pull_model",  3, ALL),
    FLAG("linear_sample",     4, ALL), FLAG("linear_center",     5, ALL),
    FLAG("linear_centroid",   6, ALL), FLAG("line_stipple_tex",  7, ALL),
    FLAG("pos_x_float",       8, ALL), FLAG("pos_y_float",       9, ALL),
    FLAG("pos_z_float",      10, ALL), FLAG("pos_w_float",      11, ALL),
    FLAG("front_face",       12, ALL), FLAG("ancillary",        13, ALL),
    FLAG("sample_coverage",  14, ALL), FLAG("pos_fixed_pt",     15, ALL),
    {0},
};

static const Field kernel[] = {
    FIELD("group_segment_fixed_size",       31,   0, ALL),
    FIELD("private_segment_fixed_size",     63,  32, ALL),
    FIELD("kernarg_size",                   95,  64, ALL),
    FIELD("kernel_code_entry_byte_offset", 191, 128, ALL, .style = FIELD_SIGNED),
    FIELD("shared_vgpr_count",             355, 352, RDNA, .shift = 3),
    FIELD("compute_pgm_rsrc1",             415, 384, ALL, HEX),
    FIELD("compute_pgm_rsrc2",             447, 416, ALL, HEX),
    FLAG("enable_sgpr_private_segment_buffer",  448, ALL),
    FLAG("enable_sgpr_dispatch_ptr",            449, ALL),
    FLAG("enable_sgpr_queue_ptr",               450, ALL),
    FLAG("enable_sgpr_kernarg_segment_ptr",     451, ALL),
    FLAG("enable_sgpr_dispatch_id",             452, ALL),
    FLAG("enable_sgpr_flat_scratch_init",       453, ALL),
    FLAG("enable_sgpr_private_segment_size",    454, ALL),
    FLAG("enable_wavefront_size32",             458, RDNA),
    FLAG("uses_dynamic_stack",                  459, ALL),
    {0},
};

static const Record records[] = {
    [DESCRIPTOR_BUFFER]        = {"V#",                4, buffer,      0},
    [DESCRIPTOR_IMAGE]         = {"T#",                8, image,       0},
    [DESCRIPTOR_SAMPLER]       = {"S#",                4, sampler,     0},
    [DESCRIPTOR_COMPUTE_RSRC1] = {"compute RSRC1",     1, rsrc1,       IS_COMPUTE},
    [DESCRIPTOR_COMPUTE_RSRC2] = {"compute RSRC2",     1, rsrc2,       IS_COMPUTE},
    [DESCRIPTOR_VERTEX_RSRC1]  = {"vertex RSRC1",      1, rsrc1,       IS_VERTEX},
    [DESCRIPTOR_VERTEX_RSRC2]  = {"vertex RSRC2",      1, rsrc2,       IS_VERTEX},
    [DESCRIPTOR_PIXEL_RSRC1]   = {"pixel RSRC1",       1, rsrc1,       IS_PIXEL},
    [DESCRIPTOR_PIXEL_RSRC2]   = {"pixel RSRC2",       1, rsrc2,       IS_PIXEL},
    [DESCRIPTOR_PIXEL_INPUT]   = {"SPI_PS_INPUT",      1, pixel_input, 0},
    [DESCRIPTOR_KERNEL]        = {"kernel descriptor", 16, kernel,     0},
};
// clang-format on

Record descriptor_record(Arch arch, DescriptorKind kind)
{
    Record record = records[kind];
    record.variant |= 1 << target_rules(arch)->descriptors;
    return record;
}

void descriptor_defaults(Arch arch, DescriptorKind kind, uint32_t *words)
{
    enum { BUFFER = 1 << DESCRIPTOR_BUFFER, IMAGE = 1 << DESCRIPTOR_IMAGE };
    static const struct {
        unsigned kinds;
        const char *field;
        unsigned value;
    } defaults[] = {
        {BUFFER | IMAGE, "dst_sel_x", 4},
        {BUFFER | IMAGE, "dst_sel_y", 5},
        {BUFFER | IMAGE, "dst_sel_z", 6},
        {BUFFER | IMAGE, "dst_sel_w", 7},
        {BUFFER | IMAGE, "resource_level", 1},
        {BUFFER, "oob_select", 3},  // raw
        {IMAGE, "type", 9},         // 2D
        {IMAGE, "tiling_index", 8}, // linear
        {1 << DESCRIPTOR_SAMPLER, "max_lod", 15 * FIELD_LOD_ONE},
    };
    Record record = descriptor_record(arch, kind);
    Error lacking; // each generation has only some of these
    memset(words, 0, record.dwords * sizeof *words);
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        if (defaults[i].kinds >> kind & 1)
            record_set(&record, words, defaults[i].field, defaults[i].value, &lacking);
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
