// AnyPS5's recompile requests: a shader with its user data and the words of its tables, in base64.
//
// Fields are little-endian and unpadded. A flag is a byte, and a list is a u64 count and its items.
#include <inttypes.h>

#include "scan.h"

#define SIGNATURE "NVNQQ" // 0x41505335
#define BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
#define REASON "it is AnyPS5's capture"

enum {
    NEWEST_VERSION = 14,
    CODE_ADDRESS_AT = 9,
    VERTEX_INFO_BYTES = 1037,
    LDS_GRANULE = 512,
    MERGED_SYSTEM_SGPRS = 8,
};

typedef struct {
    const uint8_t *at;
    size_t left;
    bool truncated; // then all that follows reads as 0
    unsigned version;
    Program *program;
    uint32_t rsrc2;
} RequestReader;

// NULL if there are not so many.
static const uint8_t *take_items(RequestReader *reader, uint64_t count, size_t size)
{
    reader->truncated |= count > reader->left / size;
    if (reader->truncated)
        return NULL;
    reader->at += count * size;
    reader->left -= count * size;
    return reader->at - count * size;
}

static uint64_t take_number(RequestReader *reader, size_t size)
{
    const uint8_t *bytes = take_items(reader, 1, size);
    return bytes ? read_number(bytes, size) : 0;
}

static uint32_t take_flag(RequestReader *reader)
{
    return take_number(reader, 1) != 0;
}

// Gives its bytes, and their number in `size`.
static const uint8_t *take_list(RequestReader *reader, size_t item_size, size_t *size)
{
    uint64_t count = take_number(reader, 8);
    const uint8_t *items = take_items(reader, count, item_size);
    *size = items ? count * item_size : 0;
    return items;
}

// A value that the field can't hold is left out, as the capture is then damaged anyway.
static void put_rsrc2(RequestReader *reader, DescriptorField field, uint64_t value)
{
    Error too_large;
    field_write(ARCH_OF_PS5, field, &reader->rsrc2, value, &too_large);
}

// A hull or mesh shader's list starts with 8 words for the hardware's own registers.
static bool read_user_data(RequestReader *reader, Error *error)
{
    Program *program = reader->program;
    uint64_t first = take_number(reader, 4);
    size_t size;
    const uint8_t *words = take_list(reader, 4, &size);
    bool merged = program->stage != STAGE_COMPUTE && program->stage != STAGE_PIXEL;
    uint64_t start = merged ? MERGED_SYSTEM_SGPRS : 0, end = MAX(first + size / 4, start);
    if (end - start > 32)
        return fail(error, ERROR_INPUT,
                    "the capture is damaged: it has %" PRIu64 " user SGPRs, and the most is 32",
                    end - start);
    for (uint64_t reg = MAX(first, start); reg < first + size / 4; reg++) {
        program->captured.sgprs[reg] = read_number(words + 4 * (reg - first), 4);
        program->captured.known_sgprs |= UINT64_C(1) << reg;
    }
    put_rsrc2(reader, RSRC2_user_sgpr, (end - start) % 32);
    put_rsrc2(reader, RSRC2_user_sgpr_msb, (end - start) / 32);
    return true;
}

static void read_compute(RequestReader *reader)
{
    for (size_t axis = 0; axis < 3; axis++)
        reader->program->threads[axis] = take_number(reader, 4);
    put_rsrc2(reader, RSRC2_lds_size, round_up(4 * take_number(reader, 4), LDS_GRANULE));
    for (DescriptorField field = RSRC2_tgid_x_en; field <= RSRC2_tg_size_en; field++)
        put_rsrc2(reader, field, take_flag(reader));
    uint32_t ids = take_number(reader, 4);
    put_rsrc2(reader, RSRC2_tidig_comp_cnt, ids ? MIN(ids, 3) - 1 : 0);
}

// Before version 5 it has the centre's VGPR in place of INPUT_ADDR, and the rest is told by flags.
static uint32_t old_pixel_inputs(RequestReader *reader, uint32_t centre_vgpr)
{
    enum { SAMPLE = 1 << 0, CENTRE = 1 << 1, LINEAR_SAMPLE = 1 << 4, LINEAR_CENTRE = 1 << 5 };
    uint32_t inputs = !take_flag(reader) ? 0 : centre_vgpr == 2 ? SAMPLE | CENTRE : CENTRE;
    for (unsigned bit = 8; bit <= 13; bit++) // x, y, z, w, face and ancillary
        inputs |= take_flag(reader) << bit;
    inputs |= take_flag(reader) ? SAMPLE | LINEAR_SAMPLE : 0;
    return inputs | (take_flag(reader) ? LINEAR_CENTRE : 0);
}

static void read_pixel(RequestReader *reader)
{
    enum { INPUT_FLAGS = 11, OUTPUT_FLAGS = 5, TARGETS = 8 };
    Program *program = reader->program;
    uint64_t attributes = take_number(reader, 4);
    for (size_t i = 0; i < ATTRIBUTE_COUNT; i++) {
        uint32_t control = take_number(reader, 4);
        program->captured.input_control[i] = i < attributes ? control : 0;
    }
    take_flag(reader); // wave32, which it has said before
    uint32_t inputs = take_number(reader, 4);
    if (reader->version < 5)
        inputs = old_pixel_inputs(reader, inputs);
    else
        take_items(reader, INPUT_FLAGS, 1);
    stage_words_set(&program->words, STAGE_PS_INPUT_ENA, inputs);
    stage_words_set(&program->words, STAGE_PS_INPUT_ADDR, inputs);
    take_items(reader, OUTPUT_FLAGS + (reader->version >= 7) + (reader->version >= 11), 1);
    take_items(reader, TARGETS, reader->version >= 8 ? 2 : 1);
}

static bool read_memory(RequestReader *reader, Error *error)
{
    for (uint64_t count = take_number(reader, 8); count && !reader->truncated; count--) {
        uint64_t address = take_number(reader, 8);
        size_t size;
        const uint8_t *bytes = take_list(reader, 1, &size);
        if (address > ADDRESS_MASK - size)
            return fail(error, ERROR_INPUT, "the capture is damaged: 0x%" PRIx64 " is no address",
                        address);
        program_add_captured(reader->program, address, bytes, size);
    }
    return true;
}

static void read_float_mode(RequestReader *reader)
{
    Program *program = reader->program;
    static const DescriptorField flags[] = {RSRC1_dx10_clamp, RSRC1_ieee_mode, RSRC1_fp16_ovfl};
    Record record = stage_rsrc1_record(ARCH_OF_PS5, program->stage);
    uint32_t rsrc1 = 0, mode = take_number(reader, 4);
    Error never;
    for (unsigned i = 0; i < 4; i++) // the rounding and denormal fields, in MODE's order
        field_write(ARCH_OF_PS5, RSRC1_round_mode_32 + i, &rsrc1, mode >> 2 * i & 3, &never);
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        field_set(record_field(&record, flags[i]), &rsrc1, take_flag(reader), &never);
    stage_words_set(&program->words, STAGE_RSRC1, rsrc1);
}

static bool read_shader(Loader *loader, RequestReader *reader)
{
    static const Stage stages[] = {STAGE_COMPUTE,  STAGE_MERGED, STAGE_HULL,  STAGE_DOMAIN,
                                   STAGE_GEOMETRY, STAGE_PIXEL,  STAGE_LOCAL, STAGE_GEOMETRY};
    Program *program = loader->program;
    unsigned stage = take_number(reader, 1);
    uint64_t address = take_number(reader, 8);
    size_t size;
    const uint8_t *code = take_list(reader, 4, &size);
    VEC_APPEND(&program->image, code, size);
    take_number(reader, 8); // the AGC header's address, then the header
    take_list(reader, 1, &size);
    unsigned wave_size = take_number(reader, 4);
    if (reader->truncated)
        return true;
    if (stage >= COUNT_OF(stages) || (wave_size != 32 && wave_size != 64) || address % 4 ||
        address > ADDRESS_MASK - IMAGE_BYTES_MAX)
        return fail(loader->error, ERROR_INPUT,
                    "the capture is damaged: it has stage %u and waves of %u, at 0x%" PRIx64, stage,
                    wave_size, address);
    program->address = address ?: CODE_ADDRESS;
    program->is_dump = true;
    loader_assume_arch(loader, ARCH_OF_PS5, REASON);
    loader_state_stage(loader, stages[stage], REASON);
    loader_state_wave_size(loader, wave_size, REASON);
    return true;
}

// The host's limits and the draw's other stages follow, and are of no use here.
static bool read_request(Loader *loader, const Bytes *bytes)
{
    RequestReader reader = {bytes->items, bytes->count, .program = loader->program};
    Error *error = loader->error;
    take_number(&reader, 4);
    reader.version = take_number(&reader, 4);
    if (!reader.truncated && (!reader.version || reader.version > NEWEST_VERSION))
        return fail(error, ERROR_INPUT,
                    "this capture of AnyPS5's is of version %u, and wavestep reads 1 to %d",
                    reader.version, NEWEST_VERSION);
    if (!read_shader(loader, &reader) || !read_user_data(&reader, error))
        return false;
    if (take_flag(&reader))
        read_compute(&reader);
    if (take_flag(&reader))
        read_pixel(&reader);
    if (take_flag(&reader))
        take_items(&reader, VERTEX_INFO_BYTES, 1);
    if (!read_memory(&reader, error))
        return false;
    if (reader.version >= 13 && take_flag(&reader))
        read_float_mode(&reader);
    stage_words_set(&loader->program->words, STAGE_RSRC2, reader.rsrc2);
    program_merge_captured(loader->program);
    return !reader.truncated ||
           fail(error, ERROR_INPUT, "the capture is truncated; copy the whole of its line");
}

// A request opens its line, or follows a label in the log.
static const char *find_request(const char *line)
{
    const char *label = find_in_line(line, "RecompileRequest:");
    const char *at = skip_blanks(label ? label + strlen("RecompileRequest:") : line);
    return starts_with(at, SIGNATURE) ? at : NULL;
}

// Mail and trackers may have wrapped it.
static void decode_base64(const char *at, Bytes *bytes)
{
    for (uint32_t bits = 0, count = 0;;) {
        for (const char *end = at + strspn(at, BASE64); at < end; at++) {
            bits = bits << 6 | (uint32_t)(strchr(BASE64, *at) - BASE64);
            if ((count += 6) >= 8)
                VEC_PUSH(bytes, bits >> (count -= 8));
        }
        const char *next = skip_blanks(next_line(at));
        size_t length = strspn(next, BASE64 "=");
        if (!at_line_end(at) || !length || !at_line_end(next + length) || find_request(next))
            return;
        at = next;
    }
}

bool is_anyps5_request(const char *text)
{
    EACH_LINE (line, number, text)
        if (find_request(line))
            return true;
    return false;
}

bool read_anyps5_request(Loader *loader, const char *path, const char *text)
{
    Choices choices = {0};
    EACH_LINE (line, number, text) {
        const char *request = find_request(line);
        if (!request)
            continue;
        Bytes bytes = {0};
        decode_base64(request, &bytes);
        uint64_t address =
            bytes.count >= CODE_ADDRESS_AT + 8 ? read_number(bytes.items + CODE_ADDRESS_AT, 8) : 0;
        *choices_add(&choices, number, alloc_printf("0x%" PRIx64, address)) = bytes;
    }
    const Choice *chosen = loader_choose(loader, &choices);
    bool ok = chosen && (read_request(loader, &chosen->bytes) ||
                         error_locate(loader->error, path, chosen->line));
    choices_free(&choices);
    return ok;
}
