// Decompiled GLSL against the guest. Given files, it scores every case and invented state of those.
#include <stdio.h>

#include "base/file.h"
#include "cmd/console.h"
#include "debug/invented.h"
#include "support/decompiled_rig.h"
#include "support/unit.h"

typedef struct {
    unsigned runs, failures, exact, lines, instructions, compared;
} Score;

static void score_state(const char *name, Session *session, bool counts_lines, Score *score)
{
    Agreement agreement = run_decompiled(
        &session->launch, session->invention ? invent_usage(session->invention) : NULL);
    if (agreement.problem.length)
        printf("%s, seed %u: %s\n", name, (unsigned)session->seed, agreement.problem.chars);
    else if (agreement.is_exact && counts_lines)
        printf("%s: %.*s\n", name, (int)strcspn(agreement.glsl.chars, "\n"), agreement.glsl.chars);
    score->runs++;
    score->failures += agreement.problem.length > 0;
    score->compared += agreement.compared;
    score->exact += counts_lines && agreement.is_exact;
    score->lines += counts_lines ? agreement.lines : 0;
    score->instructions += counts_lines ? program_instruction_count(session->program) : 0;
    agreement_free(&agreement);
}

// States of NaNs, infinities and huge numbers are left out, as GLSL says little of those.
static void score_case(const char *path, const char *case_name, size_t most_states, Score *score)
{
    Console *console = console_create(&(Settings){.load.target = {ARCH_DEFAULT, 64}});
    Session *session = &console->session;
    Styled out = {0};
    Error error;
    if (console_open(console, path, case_name, &out, &error) && session_start(session, &error)) {
        score_state(case_name ?: path, session, true, score);
    } else {
        printf("%s: %s\n", path, error.message);
        score->failures++;
    }
    size_t states = session->invention ? invent_state_count(session->invention) : 0;
    for (size_t n = 1; n < states && n < most_states; n++)
        if (invent_state_at(session->invention, n).values < VALUES_LARGE &&
            session_invent(session, n + 1, &error) && session_start(session, &error))
            score_state(case_name ?: path, session, false, score);
    styled_free(&out);
    console_free(console);
}

static void score_file(const char *path, size_t most_states, Score *score)
{
    Text text = {0};
    const char *at = path_is_script(path) && file_read_text(path, 1 << 26, &text, &(Error){0})
                         ? strstr(text.chars, "\ncase ")
                         : NULL;
    if (!at)
        score_case(path, NULL, most_states, score);
    for (; at; at = strstr(at + 1, "\ncase ")) {
        const char *start = at + strlen("\ncase ");
        char *name = alloc_printf("%.*s", (int)strcspn(start, " \n"), start);
        score_case(path, name, most_states, score);
        free(name);
    }
    text_free(&text);
}

static void masks_become_control_flow(void **state)
{
    (void)state;
    Score score = {0};
    score_file("tests/scripts/decompile.ws", 3, &score);
    assert_int_equal(score.failures, 0);
    assert_int_equal(score.exact, 0);
    assert_true(score.compared > 32 * score.runs);
}

static void a_pixel_shader_agrees_and_is_short(void **state)
{
    (void)state;
    Score score = {0};
    score_file("samples/fs_0x000000005eed1e57_0.bin", 2, &score);
    assert_int_equal(score.failures, 0);
    assert_true(score.compared > 0);
    assert_true(2 * score.lines <= score.instructions);
}

int main(int argc, char **argv)
{
    Score score = {0};
    for (int n = 1; n < argc; n++)
        score_file(argv[n], 8, &score);
    if (argc > 1) {
        printf("%u runs, %u failed; %u dwords compared; %u in the exact form; %u lines for %u "
               "instructions\n",
               score.runs, score.failures, score.compared, score.exact, score.lines,
               score.instructions);
        return score.failures > 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masks_become_control_flow),
        cmocka_unit_test(a_pixel_shader_agrees_and_is_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
