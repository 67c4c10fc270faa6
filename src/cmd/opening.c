// A program that is opened by itself: what it is taken for, and changing that afterwards.
#include "opening.h"

void add_conclusion(const Session *session, Styled *out)
{
    const Launch *launch = &session->launch;
    const Program *program = session->program;
    Text line = {0};
    program_describe(program, launch->stage_given ? launch->stage : program->stage, &line);
    styled_printf(out, ROLE_PLAIN, "%s\n", line.chars);
    text_free(&line);
}
