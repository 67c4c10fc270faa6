// Binary shaders from the PS4: the OrbShdr trailer and the .sb container.
#include "loaders.h"

enum {
    TRAILER_BYTES = 28,
    TRAILER_INFO = 8,          // a dword: the type in bits 5:2, the code's length in 31:8
    OUTER_HEADER_BYTES = 0x24, // what may come before "Shdr"
    SHDR_TYPE = 8,
    SHDR_BYTES = 16, // the stage header follows
    HEADER_SCRATCH_DWORDS = 6,
    HEADER_CODE_OFFSET = 8,
    HEADER_RSRC1 = 16,
    HEADER_RSRC2 = 20,
    HEADER_COMMON_BYTES = 24,
    HEADER_THREADS = 24,    // of a compute shader
    HEADER_COL_FORMAT = 28, // of a pixel shader
    HEADER_INPUT_ENA = 32,
    HEADER_INPUT_ADDR = 36,
};

static const uint8_t *find_trailer(const uint8_t *code, size_t size)
{
    static const char magic[7] = {'O', 'r', 'b', 'S', 'h', 'd', 'r'};
    if (size >= 8 && read_number(code, 4) == TRAILER_POINTER) {
        uint64_t offset = (read_number(code + 4, 4) + 1) * 8;
        if (offset + sizeof magic <= size && memcmp(code + offset, magic, sizeof magic) == 0)
            return code + offset;
    }
    return memmem(code, size, magic, sizeof magic);
}

// Takes the code, less any trailer and the tables that lie before that.
static bool read_code(Loader *loader, const uint8_t *code, size_t size)
{
    static const Stage stages[] = {
        STAGE_PIXEL,    STAGE_VERTEX, STAGE_EXPORT, STAGE_LOCAL,  STAGE_COMPUTE,
        STAGE_GEOMETRY, STAGE_VERTEX, STAGE_HULL,   STAGE_DOMAIN, STAGE_DOMAIN,
    };
    Program *program = loader->program;
    const uint8_t *trailer = find_trailer(code, size);
    if (trailer) {
        size_t offset = trailer - code;
        if (size - offset < TRAILER_BYTES)
            return fail(loader->error, ERROR_INPUT,
                        "the file is truncated: its OrbShdr trailer has %zu of %d bytes",
                        size - offset, TRAILER_BYTES);
        uint32_t info = read_number(trailer + TRAILER_INFO, 4);
        unsigned type = bit_field(info, 5, 2);
        size = bit_field(info, 31, 8);
        if (size > offset)
            return fail(loader->error, ERROR_INPUT,
                        "the file is truncated: its OrbShdr trailer counts %zu bytes of code, and "
                        "%zu come before it",
                        size, offset);
        if (type >= COUNT_OF(stages))
            return fail(loader->error, ERROR_INPUT,
                        "the OrbShdr trailer is damaged: there is no shader type %u", type);
        loader_state_stage(loader, stages[type], "by its OrbShdr trailer");
        program->is_dump = true;
        loader_assume_arch(loader, ARCH_OF_PS4, "by its OrbShdr trailer");
    }
    VEC_APPEND(&program->image, code, size);
    return true;
}

static void read_stage_header(Program *program, const uint8_t *header)
{
    StageWords *words = &program->words;
    program->scratch_bytes = 4 * read_number(header + HEADER_SCRATCH_DWORDS, 2);
    stage_words_set(words, STAGE_RSRC1, read_number(header + HEADER_RSRC1, 4));
    stage_words_set(words, STAGE_RSRC2, read_number(header + HEADER_RSRC2, 4));
    if (program->stage == STAGE_PIXEL) {
        stage_words_set(words, STAGE_COL_FORMAT, read_number(header + HEADER_COL_FORMAT, 4));
        stage_words_set(words, STAGE_PS_INPUT_ENA, read_number(header + HEADER_INPUT_ENA, 4));
        stage_words_set(words, STAGE_PS_INPUT_ADDR, read_number(header + HEADER_INPUT_ADDR, 4));
    } else if (program->stage == STAGE_COMPUTE) {
        for (size_t axis = 0; axis < 3; axis++)
            program->threads[axis] = read_number(header + HEADER_THREADS + 4 * axis, 2);
    }
}

static bool read_container(Loader *loader, const uint8_t *shdr, size_t size)
{
    static const struct {
        Stage stage;
        size_t bytes_used;
    } types[] = {
        [1] = {STAGE_VERTEX, HEADER_COMMON_BYTES},   [2] = {STAGE_PIXEL, HEADER_INPUT_ADDR + 4},
        [3] = {STAGE_GEOMETRY, HEADER_COMMON_BYTES}, [4] = {STAGE_COMPUTE, HEADER_THREADS + 12},
        [5] = {STAGE_EXPORT, HEADER_COMMON_BYTES},   [6] = {STAGE_LOCAL, HEADER_COMMON_BYTES},
        [7] = {STAGE_HULL, HEADER_COMMON_BYTES},
    };
    const char *truncated = "the file is truncated: it ends inside its Shdr header";
    if (size < SHDR_BYTES)
        return fail(loader->error, ERROR_INPUT, "%s", truncated);
    unsigned type = shdr[SHDR_TYPE];
    if (!type || type >= COUNT_OF(types))
        return fail(loader->error, ERROR_INPUT,
                    "the Shdr header is damaged: there is no shader type %u", type);
    const uint8_t *header = shdr + SHDR_BYTES;
    size -= SHDR_BYTES;
    if (size < types[type].bytes_used)
        return fail(loader->error, ERROR_INPUT, "%s", truncated);

    size_t offset = read_number(header + HEADER_CODE_OFFSET, 4);
    size_t length = bit_field(read_number(header, 4), 22, 0);
    if (offset > size || length > size - offset)
        return fail(loader->error, ERROR_INPUT,
                    "the file is truncated: its Shdr header counts %zu bytes more than it has",
                    offset + length - size);

    Program *program = loader->program;
    loader_state_stage(loader, types[type].stage, "by its Shdr header");
    program->is_dump = true;
    read_stage_header(program, header);
    loader_assume_arch(loader, ARCH_OF_PS4, "by its Shdr header");
    const uint8_t *code = header + offset;
    return read_code(loader, code, find_trailer(code, size - offset) ? size - offset : length);
}

bool read_binary(Loader *loader, const InputFile *source)
{
    for (size_t start = 0; start <= OUTER_HEADER_BYTES; start += OUTER_HEADER_BYTES)
        if (source->size >= start + 4 && memcmp(source->bytes + start, "Shdr", 4) == 0)
            return read_container(loader, source->bytes + start, source->size - start);
    return read_code(loader, source->bytes, source->size);
}
