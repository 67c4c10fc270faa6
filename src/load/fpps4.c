// fpPS4's dumps: a block for the code, and one for each register that the stage started with.
#include "load/survey.h"
#include "loaders.h"

enum {
    USER_DATA_COUNT = 16,
    COMPUTE_NUM_THREAD_X = 0x2E07,
    SPI_PS_INPUT_CNTL_0 = 0xA191,
    SPI_PS_INPUT_ENA = 0xA1B3,
    SPI_PS_INPUT_ADDR = 0xA1B4,
    SPI_BARYC_CNTL = 0xA1B8,
    SPI_SHADER_COL_FORMAT = 0xA1C5,
};

// A dump has what a pointer led to, but not the pointer.
#define TABLES_ADDRESS UINT64_C(0x4A000000)
#define TABLE_SPACING (UINT64_C(1) << 20)

typedef struct {
    uint16_t code, rsrc1, user_data; // RSRC2 follows RSRC1
    Stage stage;
} StageRegisters;

static const StageRegisters stages[] = {
    {0x2E0C, 0x2E12, 0x2E40, STAGE_COMPUTE},
    {0x2C08, 0x2C0A, 0x2C0C, STAGE_PIXEL},
    {0x2C48, 0x2C4A, 0x2C4C, STAGE_VERTEX},
};

// A u16 register, a u16 count less one, and that many dwords.
typedef struct {
    unsigned reg;
    const uint8_t *bytes;
    size_t size;
} DumpBlock;

static bool take_block(const InputFile *source, size_t *at, DumpBlock *block)
{
    if (source->size - *at < 4)
        return false;
    const uint8_t *head = source->bytes + *at;
    *block = (DumpBlock){read_number(head, 2), head + 4, 4 * (read_number(head + 2, 2) + 1)};
    if (source->size - *at - 4 < block->size)
        return false;
    *at += 4 + block->size;
    return true;
}

static const StageRegisters *find_stage(const InputFile *source)
{
    for (size_t i = 0; source->size >= 8 && i < COUNT_OF(stages); i++)
        if (read_number(source->bytes, 2) == stages[i].code)
            return &stages[i];
    return NULL;
}

static bool is_whole(const InputFile *source)
{
    size_t at = 0;
    for (DumpBlock block; take_block(source, &at, &block);)
        continue;
    return at == source->size;
}

bool is_fpps4_dump(const InputFile *source)
{
    return find_stage(source) &&
           (read_number(source->bytes + 4, 4) == TRAILER_POINTER || is_whole(source));
}

static void read_register(Program *program, const StageRegisters *stage, unsigned reg,
                          uint32_t value)
{
    if (reg - stage->user_data < USER_DATA_COUNT)
        program->captured.sgprs[reg - stage->user_data] = value;
    else if (reg - stage->rsrc1 < 2)
        stage_words_set(&program->words, STAGE_RSRC1 + reg - stage->rsrc1, value);
    else if (reg - COMPUTE_NUM_THREAD_X < 3)
        program->threads[reg - COMPUTE_NUM_THREAD_X] = value & 0xFFFF;
    else if (reg - SPI_PS_INPUT_CNTL_0 < ATTRIBUTE_COUNT)
        program->captured.input_control[reg - SPI_PS_INPUT_CNTL_0] = value;
    else if (reg == SPI_PS_INPUT_ENA)
        stage_words_set(&program->words, STAGE_PS_INPUT_ENA, value);
    else if (reg == SPI_PS_INPUT_ADDR)
        stage_words_set(&program->words, STAGE_PS_INPUT_ADDR, value);
    else if (reg == SPI_BARYC_CNTL)
        stage_words_set(&program->words, STAGE_BARYC_CNTL, value);
    else if (reg == SPI_SHADER_COL_FORMAT)
        stage_words_set(&program->words, STAGE_COL_FORMAT, value);
}

static bool read_pointed_at(Loader *loader, unsigned sgpr, const DumpBlock *block)
{
    Program *program = loader->program;
    if (survey_program(program).call_sgpr == (int)sgpr) {
        Program *fetch = program_from_code(program->target, block->bytes, block->size);
        program_find_data(fetch);
        bool ok = program_add_fetch(program, fetch, loader->error);
        program_free(fetch);
        return ok;
    }
    uint64_t address = TABLES_ADDRESS + sgpr * TABLE_SPACING;
    memcpy(&program->captured.sgprs[sgpr], &address, sizeof address);
    program_add_captured(program, address, block->bytes, block->size);
    return true;
}

bool load_fpps4_dump(Loader *loader, const InputFile *source)
{
    const char *reason = "it is fpPS4's dump";
    const StageRegisters *stage = find_stage(source);
    Program *program = loader->program;
    size_t at = 0;
    DumpBlock block;
    if (!is_whole(source) || !take_block(source, &at, &block))
        return fail(loader->error, ERROR_INPUT,
                    "the file is truncated: it ends inside a block of fpPS4's");
    program->is_dump = true;
    loader_assume_arch(loader, ARCH_OF_PS4, reason);
    if (!read_binary(loader, &(InputFile){source->path, block.bytes, block.size}))
        return false;
    loader_state_stage(loader, stage->stage, reason);
    if (!loader_finish_code(loader))
        return false;

    uint32_t pointers = 0;
    while (take_block(source, &at, &block)) {
        unsigned sgpr = block.reg - stage->user_data;
        if (sgpr < USER_DATA_COUNT && pointers >> sgpr & 1)
            continue;
        if (block.size == 4) {
            read_register(program, stage, block.reg, read_number(block.bytes, 4));
        } else if (sgpr < USER_DATA_COUNT) {
            pointers |= 3U << sgpr;
            if (!read_pointed_at(loader, sgpr, &block))
                return false;
        }
    }
    // User data of 0 is left out.
    program->captured.known_sgprs = low_bits(
        field_read(program->target.arch, RSRC2_user_sgpr, &program->words.value[STAGE_RSRC2]));
    program_merge_captured(program);
    return true;
}
