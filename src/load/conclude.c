// Settles a program's target and stage, from what the user, the file and the code say, in that
// order.
#include "isa/target_rules.h"
#include "load/survey.h"
#include "loaders.h"

void loader_assume_arch(Loader *loader, Arch arch, const char *reason)
{
    if (loader->options.arch_given)
        return;
    loader->options.target.arch = arch;
    loader->options.arch_given = true;
    loader->program->reasons.arch = reason;
}

void loader_favour_arch(Loader *loader, Arch arch, const char *reason)
{
    loader->favoured_arch = arch;
    loader->favoured_reason = reason;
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
    if (loader->program->target.wave_size != size)
        program_forget_survey(loader->program);
    loader->options.target.wave_size = loader->program->target.wave_size = size;
    loader->program->reasons.wave_size = reason;
}

bool loader_require_arch(Loader *loader, const char *processor)
{
    // LLVM's AMDGPUUsage: all of RDNA 2 runs the same code.
    bool is_rdna2 = starts_with(processor, "gfx10-3") ||
                    (starts_with(processor, "gfx103") && strlen(processor) == strlen("gfx1030"));
    Arch arch = ARCH_GFX1030;
    if (!is_rdna2 && !arch_parse(processor, &arch, loader->error))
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
                    "the file doesn't say which GPU it is for; pass --arch gfx700 (PS4), ps4pro, "
                    "gfx1013 (PS5) or gfx1030, or put `arch` before `load`");
    if (!target_check(target, loader->error))
        return false;
    program_forget_survey(loader->program);
    loader->program->target = (Target){target.arch, target.wave_size == 32 ? 32 : 64};
    return true;
}

// Bare code that a script has named the arch of is compute work, unless the script says otherwise.
static void infer_stage(Loader *loader)
{
    Program *program = loader->program;
    bool may_change = loader->stage_stated ? program->stage == STAGE_VERTEX
                                           : program->is_dump || program->reasons.arch;
    const char *reason = NULL;
    Stage shown = may_change ? survey_stage(program, &reason) : program->stage;
    bool has_merged = target_rules(program->target.arch)->merges_stages;
    if (may_change && (!loader->stage_stated || shown == STAGE_MERGED))
        loader_state_stage(loader, shown, reason);
    else if (program->stage == STAGE_MERGED && !has_merged)
        program->stage = STAGE_VERTEX;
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
    infer_arch(loader);
    if (!loader_settle_target(loader))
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
