// Settles a program's target and stage, from what the user, the file and the code say, in that
// order.
#include "isa/target_rules.h"
#include "load/survey.h"
#include "loaders.h"

enum { STRANGE_WORD_RARITY = 16 };

void loader_assume_arch(Loader *loader, Arch arch, const char *reason)
{
    if (loader->options.arch_given)
        return;
    loader->options.target.arch = arch;
    loader->options.arch_given = true;
    loader->program->reasons.arch = reason;
}

void loader_state_stage(Loader *loader, Stage stage, const char *reason)
{
    loader->program->stage = stage;
    loader->program->reasons.stage = reason;
    loader->stage_stated = true;
}

void loader_state_wave_size(Loader *loader, unsigned size, const char *reason)
{
    loader->wave_stated = true;
    if (loader->options.wave_given)
        return;
    loader->options.target.wave_size = loader->program->target.wave_size = size;
    loader->program->reasons.wave_size = reason;
}

bool loader_require_arch(Loader *loader, const char *processor)
{
    Arch arch;
    if (!arch_parse(processor, &arch, loader->error))
        return fail(loader->error, ERROR_INPUT,
                    "this code is for %s, and wavestep runs gfx700, gfx1013 and gfx1030; build it "
                    "again with one of those as -mcpu",
                    processor);
    loader_assume_arch(loader, arch, NULL);
    if (strcmp(target_rules(loader->options.target.arch)->processor,
               target_rules(arch)->processor) != 0)
        return fail(loader->error, ERROR_INPUT,
                    "this code is for %s, not %s; leave out --arch (`arch` in a script), as the "
                    "file states its own",
                    processor, arch_name(loader->options.target.arch));
    return true;
}

bool loader_settle_target(Loader *loader)
{
    Target target = loader->options.target;
    if (!loader->options.arch_given)
        return fail(loader->error, ERROR_INPUT,
                    "the file doesn't say which GPU it is for; pass --arch gfx700 (PS4), gfx1013 "
                    "(PS5) or gfx1030, or put `arch` before `load`");
    if (!target_check(target, loader->error))
        return false;
    loader->program->target = (Target){target.arch, target.wave_size == 32 ? 32 : 64};
    return true;
}

// What the code would be on `arch`. It is cut anew, since branches decode differently too.
static Survey survey_as(Program *program, Arch arch)
{
    Target target = program->target;
    program->target = (Target){arch, 64};
    program_find_data(program);
    Survey survey = survey_program(program);
    program->target = target;
    return survey;
}

// Whether every instruction means the same on both.
static bool reads_alike(Program *program, Arch one, Arch other)
{
    survey_as(program, one);
    Inst a, b;
    for (uint32_t pc = 0; (pc = program_skip_data(program, pc)) < program->code_size;
         pc += a.size) {
        isa_decode((Target){one, 64}, program->image.items + pc, program->code_size - pc, &a);
        isa_decode((Target){other, 64}, program->image.items + pc, program->code_size - pc, &b);
        if (a.opcode != b.opcode)
            return false;
    }
    return true;
}

// The consoles' compilers each open a shader in a way of their own.
static void read_opening(Loader *loader)
{
    enum { S_INST_PREFETCH = 0xBFA0 };
    Program *program = loader->program;
    uint32_t first = read_number(program->image.items, 4);
    if (first >> 16 == S_INST_PREFETCH && !loader->from_pc) {
        program->is_dump = true;
        if (survey_as(program, ARCH_GFX1013).invalid_words <=
            survey_as(program, ARCH_GFX1030).invalid_words)
            loader_assume_arch(loader, ARCH_GFX1013, "it opens as PS5 shaders do");
    } else if (first == TRAILER_POINTER && program->code_size > 8) {
        program->is_dump = true;
        if (survey_as(program, ARCH_GFX700).invalid_words <=
            survey_as(program, ARCH_GFX1013).invalid_words)
            loader_assume_arch(loader, ARCH_GFX700, "it opens as PS4 shaders do");
    }
}

// An arch is taken if the code makes more sense to it than to any other.
static bool infer_arch(Loader *loader)
{
    Program *program = loader->program;
    read_opening(loader);
    if (loader->options.arch_given)
        return true;
    size_t invalid[ARCH_COUNT];
    Arch best = loader->from_pc ? ARCH_GFX1030 : ARCH_GFX1013;
    for (Arch arch = 0; arch < ARCH_COUNT; arch++)
        invalid[arch] = survey_as(program, arch).invalid_words;
    for (Arch arch = 0; arch < ARCH_COUNT; arch++)
        best = invalid[arch] < invalid[best] ? arch : best;

    const char *reason = "its instructions fit no other";
    for (Arch arch = 0; arch < ARCH_COUNT; arch++) {
        if (arch == best || invalid[arch] > invalid[best])
            continue;
        if (arch == ARCH_GFX700 || best == ARCH_GFX700 || !reads_alike(program, best, arch))
            return loader_settle_target(loader);
        reason = "it is RDNA code, which gfx1013 and gfx1030 read alike";
    }
    // A few strange words may be opcodes of the console's own; many are no code at all.
    survey_as(program, best);
    if (invalid[best] * STRANGE_WORD_RARITY <= program_instruction_count(program))
        loader_assume_arch(loader, best, reason);
    return loader->options.arch_given || loader_settle_target(loader);
}

void infer_stage(Loader *loader)
{
    Program *program = loader->program;
    Survey survey = survey_program(program);
    bool positions = survey.exports >> EXPORT_POS0;
    if (loader->stage_stated)
        return;
    if (survey.allocates_vertices || survey.exports >> EXPORT_PRIM & 1)
        loader_state_stage(loader, STAGE_MERGED, "it sends out its own primitives");
    else if (survey.interpolates)
        loader_state_stage(loader, STAGE_PIXEL, "it interpolates");
    else if (positions)
        loader_state_stage(loader, STAGE_VERTEX, "it exports positions or parameters");
    else if (survey.exports)
        loader_state_stage(loader, STAGE_PIXEL, "it exports to a render target");
    else if (is_fetch_prologue(program))
        loader_state_stage(loader, STAGE_MERGED, "it is a fetch prologue");
    else
        program->reasons.stage = "it exports nothing";
}

bool is_fetch_prologue(const Program *program)
{
    enum { MAIN_PART_SGPR = 6 };
    Survey survey = survey_program(program);
    return program->is_dump && program->target.arch != ARCH_GFX700 && !survey.ends &&
           survey.jump_sgpr == MAIN_PART_SGPR;
}

// One strange word may be data or an opcode of the console's own; several that all make sense to
// another generation are that generation's code.
static bool check_arch(Program *program, const Survey *survey, Error *error)
{
    if (survey->invalid_words < 2)
        return true;
    Text fitting = {0};
    for (Arch arch = 0; arch < ARCH_COUNT; arch++) {
        Survey other = survey_as(program, arch);
        if (!other.invalid_words && other.ends)
            text_printf(&fitting, "%s%s", fitting.length ? " or " : "", arch_name(arch));
    }
    program_find_data(program);
    bool ok = !fitting.length ||
              fail(error, ERROR_INPUT,
                   "this looks like %s code: %zu of its words are no %s instruction, the first at "
                   "byte 0x%x; use --arch %s (`arch` in a script)",
                   fitting.chars, survey->invalid_words, arch_name(program->target.arch),
                   survey->first_invalid, fitting.chars);
    text_free(&fitting);
    return ok;
}

// Hex is ambiguous: a group of digits may be a number, or bytes in the order of memory.
static bool check_byte_order(const Program *program, const Survey *survey, Error *error)
{
    if (survey->ends)
        return true;
    uint8_t *other = alloc_resize(NULL, program->code_size, 1);
    unsigned group = 4;
    for (; group > 1; group /= 2) {
        for (size_t i = 0; i < program->code_size; i++)
            other[i] = program->image.items[i ^ (group - 1)];
        Survey swapped = survey_code(program->target, other, program->code_size);
        if (swapped.ends && !swapped.invalid_words)
            break;
    }
    free(other);
    return group == 1 ||
           fail(error, ERROR_INPUT,
                "this is code only if each %u bytes are reversed; write s_endpgm as the word "
                "BF810000 or the bytes 00 00 81 BF, as `xxd -g 1` does",
                group);
}

bool loader_finish_code(Loader *loader)
{
    Program *program = loader->program;
    size_t size = program->image.count;
    if (!size)
        return fail(loader->error, ERROR_INPUT, "the file holds no code");
    if (size > LIMIT_CODE_BYTES)
        return fail(loader->error, ERROR_INPUT, "the code is %zu bytes, and the limit is %u MiB",
                    size, (unsigned)(LIMIT_CODE_BYTES / MIB));
    if (size % 4)
        return fail(loader->error, ERROR_INPUT,
                    "the code is truncated: %zu bytes are no whole number of 4-byte words", size);
    program->code_size = size;
    if (!infer_arch(loader) || !loader_settle_target(loader))
        return false;
    if (!program_find_data(program))
        program->reasons.lacks = "it is cut short, since a path leaves the file";
    Survey survey = survey_program(program);
    if (!check_byte_order(program, &survey, loader->error) ||
        !check_arch(program, &survey, loader->error))
        return false;
    infer_stage(loader);
    return true;
}

static void add_reason(Text *text, const char *reason)
{
    if (reason)
        text_printf(text, " (%s)", reason);
}

void program_describe(const Program *program, Stage stage, Text *text)
{
    const Reasons *reasons = &program->reasons;
    text_printf(text, "%s shader", stage_name(stage));
    add_reason(text, stage == program->stage ? reasons->stage : NULL);
    text_printf(text, ", %s", arch_name(program->target.arch));
    bool same = stage == program->stage && reasons->arch && reasons->stage &&
                !strcmp(reasons->arch, reasons->stage);
    add_reason(text, same ? "likewise" : reasons->arch);
    text_printf(text, ", wave%u", program->target.wave_size);
    add_reason(text, reasons->wave_size);
    uint32_t count = program_instruction_count(program), data = 0;
    text_printf(text, "; %u instruction%s", count, count == 1 ? "" : "s");
    if (program->main_pc || program->fetch_pc)
        text_printf(text, " with its fetch %s", program->main_pc ? "prologue" : "shader");
    VEC_EACH (range, &program->data)
        data += range->end - range->start;
    if (data)
        text_printf(text, " and %u bytes of data", data);
    if (program->captured.known_sgprs)
        text_add(text, "; its user data is captured");
    if (reasons->lacks)
        text_printf(text, "; %s", reasons->lacks);
}
