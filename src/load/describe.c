// Says in one line what a program was taken for, and why.
#include "isa/target_rules.h"
#include "load/survey.h"
#include "loaders.h"

// A reason is not repeated. One that speaks against the user's choice is kept, as a warning.
static void add_reason(Text *text, const char **last, const char *reason, bool agrees)
{
    if (reason && !agrees)
        text_printf(text, " (as told, though %s)", reason);
    else if (reason)
        text_printf(text, " (%s)", *last && !strcmp(*last, reason) ? "likewise" : reason);
    *last = agrees ? reason : NULL;
}

static void add_stage(const Program *program, Stage stage, Text *text, const char **last)
{
    const char *reason;
    Stage shown = survey_stage(program, &reason);
    text_printf(text, "%s shader", stage_name(stage));
    if (stage == program->stage && program->reasons.stage)
        add_reason(text, last, program->reasons.stage, true);
    else if (!program->kernel && (stage == shown || shown != STAGE_COMPUTE))
        add_reason(text, last, reason, stage == shown);
    if (stage == STAGE_VERTEX && shown == STAGE_MERGED && !program->kernel &&
        stage != program->stage)
        text_add(text, " that wants `stage merged`");
}

static void add_wave_size(const Program *program, Text *text, const char **last)
{
    const char *reason;
    unsigned size = program->target.wave_size, shown = survey_wave_size(program, &reason);
    text_printf(text, ", wave%u", size);
    if (program->reasons.wave_size)
        add_reason(text, last, program->reasons.wave_size, true);
    else if (shown && shown != size && !program->kernel)
        add_reason(text, last, reason, false);
}

void program_describe(const Program *program, Stage stage, Text *text)
{
    const char *last = NULL;
    add_stage(program, stage, text, &last);
    text_printf(text, ", %s", arch_name(program->target.arch));
    add_reason(text, &last, program->reasons.arch, true);
    if (target_rules(program->target.arch)->has_wave32)
        add_wave_size(program, text, &last);

    uint32_t count = program_instruction_count(program), data = 0;
    text_printf(text, "; %u instruction%s", count, count == 1 ? "" : "s");
    if (program->main_pc || program->fetch_pc)
        text_printf(text, " with its fetch %s", program->main_pc ? "prologue" : "shader");
    VEC_EACH (range, &program->data)
        data += range->end - range->start;
    if (data)
        text_printf(text, ", then %u bytes of data", data);
    if (program->captured.known_sgprs)
        text_printf(text, "; its user data %s captured",
                    program->captured.memory.count ? "and tables are" : "is");
    if (program->reasons.lacks)
        text_printf(text, "; %s", program->reasons.lacks);
}
