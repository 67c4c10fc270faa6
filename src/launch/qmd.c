// The fields of NVIDIA's QMD, and a launch as one.
#include "launch/qmd.h"

#include <inttypes.h>
#include <stdio.h>

#include "isa/field_table.h"

// Where a field is found, as the versions that lack it.
#define IN(first, last) (0xF & ~((2 << QMD_##last) - (1 << QMD_##first)))
#define ALL IN(0_6, 3_0)

// clang-format off
static const char *const l1_splits[] = {[1] = "16kb", "32kb", "48kb"};
static const char *const call_limits[] = {"32", "no_check"};
static const char *const sampler_indices[] = {"independently", "via_header_index"};
static const char *const membars[] = {"l1_none", "l1_sysmembar", [3] = "l1_membar"};

#define CONSTANTS(i, part, high, low, ...) \
    FIELD("constant_buffer_" #i "_" part, (high) + 64 * (i), (low) + 64 * (i), __VA_ARGS__)
#define CONSTANT_BUFFER(i) \
    FLAG("constant_buffer_" #i "_valid", 640 + (i), ALL), \
    CONSTANTS(i, "addr",        967,  928, IN(0_6, 0_6), HEX), \
    CONSTANTS(i, "invalidate",  974,  974, IN(0_6, 0_6)), \
    CONSTANTS(i, "size",        991,  975, IN(0_6, 0_6)), \
    CONSTANTS(i, "addr",       1072, 1024, IN(2_1, 3_0), HEX), \
    CONSTANTS(i, "invalidate", 1074, 1074, IN(2_1, 3_0)), \
    CONSTANTS(i, "size",       1087, 1075, IN(2_1, 3_0), .shift = 4)
#define INVALIDATE(cache, old, new) \
    FLAG("invalidate_" cache "_cache", old, IN(0_6, 0_6)), \
    FLAG("invalidate_" cache "_cache", new, IN(2_1, 3_0))

// What describes a launch, under NVIDIA's names; an address's two halves are one field here.
static const Field fields[] = {
    FIELD("qmd_major_version",                 583,  580, ALL),
    FIELD("qmd_version",                       579,  576, ALL),
    FIELD("cta_raster_width",                  415,  384, ALL),
    FIELD("cta_raster_height",                 431,  416, ALL),
    FIELD("cta_raster_depth",                  447,  432, IN(0_6, 0_6)),
    FIELD("cta_raster_depth",                  463,  448, IN(2_1, 3_0)),
    FIELD("cta_thread_dimension0",             607,  592, ALL),
    FIELD("cta_thread_dimension1",             623,  608, ALL),
    FIELD("cta_thread_dimension2",             639,  624, ALL),
    FIELD("program_offset",                    287,  256, IN(0_6, 2_2), HEX),
    FIELD("program_address",                  1584, 1536, IN(2_2, 3_0), HEX),
    FIELD("register_count",                   1503, 1496, IN(0_6, 0_6)),
    FIELD("register_count",                    991,  984, IN(2_1, 2_2)),
    FIELD("register_count_v",                  656,  648, IN(2_2, 3_0)),
    FIELD("barrier_count",                    1471, 1467, IN(0_6, 0_6)),
    FIELD("barrier_count",                     959,  955, IN(2_1, 2_2)),
    FIELD("barrier_count",                     767,  763, IN(3_0, 3_0)),
    FIELD("shader_local_memory_low_size",     1463, 1440, IN(0_6, 0_6)),
    FIELD("shader_local_memory_low_size",      951,  928, IN(2_1, 2_2)),
    FIELD("shader_local_memory_low_size",      759,  736, IN(3_0, 3_0)),
    FIELD("shader_local_memory_high_size",    1495, 1472, IN(0_6, 0_6)),
    FIELD("shader_local_memory_high_size",     983,  960, IN(2_1, 2_2)),
    FIELD("shader_local_memory_high_size",    1623, 1600, IN(3_0, 3_0)),
    FIELD("shader_local_memory_crs_size",     1527, 1504, IN(0_6, 0_6)),
    FIELD("shader_local_memory_crs_size",     1015,  992, IN(2_1, 2_2)),
    FIELD("shared_memory_size",                561,  544, ALL),
    FIELD("l1_configuration",                  671,  669, IN(0_6, 0_6), NAMED(l1_splits)),
    FIELD("min_sm_config_shared_mem_size",     568,  562, IN(2_2, 2_2)),
    FIELD("min_sm_config_shared_mem_size",     567,  562, IN(3_0, 3_0)),
    FIELD("max_sm_config_shared_mem_size",     575,  569, IN(2_2, 2_2)),
    FIELD("max_sm_config_shared_mem_size",     574,  569, IN(3_0, 3_0)),
    FIELD("target_sm_config_shared_mem_size",  663,  657, IN(2_2, 2_2)),
    FIELD("target_sm_config_shared_mem_size",  662,  657, IN(3_0, 3_0)),
    CONSTANT_BUFFER(0), CONSTANT_BUFFER(1), CONSTANT_BUFFER(2), CONSTANT_BUFFER(3),
    CONSTANT_BUFFER(4), CONSTANT_BUFFER(5), CONSTANT_BUFFER(6), CONSTANT_BUFFER(7),
    FIELD("qmd_group_id",                      133,  128, IN(2_1, 3_0)),
    FLAG("sm_global_caching_enable",                 134, IN(2_1, 3_0)),
    INVALIDATE("texture_header",               250,  186),
    INVALIDATE("texture_sampler",              251,  187),
    INVALIDATE("texture_data",                 252,  188),
    INVALIDATE("shader_data",                  253,  189),
    INVALIDATE("instruction",                  254,  190),
    INVALIDATE("shader_constant",              255,  191),
    FIELD("cwd_membar_type",                   369,  368, ALL, NAMED(membars)),
    FIELD("api_visible_call_limit",            378,  378, ALL, NAMED(call_limits)),
    FIELD("sampler_index",                     382,  382, ALL, NAMED(sampler_indices)),
    FIELD("sass_version",                     1535, 1528, IN(0_6, 0_6), HEX),
    FIELD("sass_version",                     1023, 1016, IN(2_1, 2_2), HEX),
    FIELD("sass_version",                     1663, 1656, IN(3_0, 3_0), HEX),
    {0},
};
// clang-format on

static const struct {
    const char *name, *record_name;
    unsigned major, minor;
} versions[QMD_VERSION_COUNT] = {
    {"0.6", "QMD 0.6", 0, 6},
    {"2.1", "QMD 2.1", 2, 1},
    {"2.2", "QMD 2.2", 2, 2},
    {"3.0", "QMD 3.0", 3, 0},
};

// Which field holds each member of a launch.
static const struct {
    const char *field;
    size_t member;
    unsigned absent, multiple;
} members[] = {
    {"cta_raster_width", offsetof(QmdLaunch, grid[0]), ALL, 1},
    {"cta_raster_height", offsetof(QmdLaunch, grid[1]), ALL, 1},
    {"cta_raster_depth", offsetof(QmdLaunch, grid[2]), ALL, 1},
    {"cta_thread_dimension0", offsetof(QmdLaunch, group[0]), ALL, 1},
    {"cta_thread_dimension1", offsetof(QmdLaunch, group[1]), ALL, 1},
    {"cta_thread_dimension2", offsetof(QmdLaunch, group[2]), ALL, 1},
    {"program_offset", offsetof(QmdLaunch, program_address), IN(0_6, 2_1), 1},
    {"program_address", offsetof(QmdLaunch, program_address), IN(2_2, 3_0), 1},
    {"register_count", offsetof(QmdLaunch, registers), IN(0_6, 2_1), 1},
    {"register_count_v", offsetof(QmdLaunch, registers), IN(2_2, 3_0), 1},
    {"barrier_count", offsetof(QmdLaunch, barriers), ALL, 1},
    {"shader_local_memory_low_size", offsetof(QmdLaunch, local_bytes), ALL, 16},
    {"shader_local_memory_crs_size", offsetof(QmdLaunch, stack_bytes), IN(0_6, 2_2), 512},
    {"shared_memory_size", offsetof(QmdLaunch, shared_bytes), ALL, 256},
};

bool qmd_version_parse(const char *name, QmdVersion *version, Error *error)
{
    for (*version = 0; *version < QMD_VERSION_COUNT; ++*version)
        if (strcmp(name, versions[*version].name) == 0)
            return true;
    return fail(error, ERROR_INPUT,
                "unknown QMD version %s; the known ones are 0.6, 2.1, 2.2 and 3.0", name);
}

Record qmd_record(QmdVersion version)
{
    return (Record){versions[version].record_name, QMD_DWORDS, fields, 1U << version};
}

bool qmd_version_of(const uint32_t words[QMD_DWORDS], QmdVersion *version, Error *error)
{
    Record any = qmd_record(QMD_0_6);
    char name[48];
    snprintf(name, sizeof name, "%" PRIu64 ".%" PRIu64,
             record_get(&any, words, "qmd_major_version"), record_get(&any, words, "qmd_version"));
    return qmd_version_parse(name, version, error);
}

static const Field *constant_field(const Record *record, unsigned buffer, const char *part)
{
    char name[48];
    Error unused;
    snprintf(name, sizeof name, "constant_buffer_%u_%s", buffer, part);
    return record_find(record, name, &unused);
}

// A size too large to round stays too large.
static uint64_t rounded(uint64_t size, unsigned multiple)
{
    return MAX(size, round_up(size, multiple));
}

static bool encode_constants(const Record *record, const QmdLaunch *launch, uint32_t *words,
                             Error *error)
{
    for (unsigned i = 0; i < QMD_CONSTANT_BUFFERS; i++) {
        const Field *size = constant_field(record, i, "size");
        uint64_t bytes = rounded(launch->constants[i].bytes, 1U << size->shift);
        if (bytes && !(field_set(constant_field(record, i, "valid"), words, 1, error) &&
                       field_set(constant_field(record, i, "addr"), words,
                                 launch->constants[i].address, error) &&
                       field_set(size, words, bytes, error)))
            return false;
    }
    return true;
}

// Shared memory is carved out of the L1 cache, in one of a few sizes.
static bool encode_carve_out(QmdVersion version, uint64_t bytes, uint32_t *words, Error *error)
{
    static const unsigned l1_kib[] = {16, 32, 48, 0}, sm_kib[] = {8, 16, 32, 64, 96, 0};
    if (version == QMD_2_1)
        return true;
    const unsigned *kib = version == QMD_0_6 ? l1_kib : sm_kib;
    unsigned choice = 0, largest = 0;
    for (; kib[largest + 1]; largest++)
        choice += bytes > kib[largest] * UINT64_C(1024);
    if (bytes > kib[largest] * UINT64_C(1024))
        return fail(error, ERROR_INPUT,
                    "%" PRIu64 " bytes of shared memory are over the %u KiB that "
                    "it can configure",
                    bytes, kib[largest]);
    Record record = qmd_record(version);
    if (version == QMD_0_6)
        return record_set(&record, words, "l1_configuration", choice + 1, error);
    unsigned target = kib[choice] / 4 + 1, most = kib[largest] / 4 + 1;
    return record_set(&record, words, "min_sm_config_shared_mem_size", target, error) &&
           record_set(&record, words, "target_sm_config_shared_mem_size", target, error) &&
           record_set(&record, words, "max_sm_config_shared_mem_size", most, error);
}

static bool encode(QmdVersion version, const QmdLaunch *launch, uint32_t *words, Error *error)
{
    Record record = qmd_record(version);
    if (version == QMD_3_0 && launch->stack_bytes)
        return fail(error, ERROR_INPUT, "it has no call stack; give a stack of 0, or use 2.2");
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        uint64_t value = *(const uint64_t *)((const char *)launch + members[i].member);
        if (!(members[i].absent & record.variant) &&
            !record_set(&record, words, members[i].field, rounded(value, members[i].multiple),
                        error))
            return false;
    }
    return record_set(&record, words, "qmd_major_version", versions[version].major, error) &&
           record_set(&record, words, "qmd_version", versions[version].minor, error) &&
           record_set(&record, words, "api_visible_call_limit", 1, error) &&
           (version == QMD_0_6 ||
            record_set(&record, words, "sm_global_caching_enable", 1, error)) &&
           encode_carve_out(version, launch->shared_bytes, words, error) &&
           encode_constants(&record, launch, words, error);
}

bool qmd_encode(QmdVersion version, const QmdLaunch *launch, uint32_t words[QMD_DWORDS],
                Error *error)
{
    memset(words, 0, QMD_DWORDS * sizeof *words);
    return encode(version, launch, words, error) ||
           error_prefix(error, "%s", versions[version].record_name);
}
