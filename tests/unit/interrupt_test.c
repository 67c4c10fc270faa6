// Interrupts the judging of a pair at each of its chances. That must never change the verdict,
// then or when it's asked for again.
//
//     interrupt_test           the last chances, and some of the rest
//     interrupt_test DUMP...   every chance
#include "base/progress.h"
#include "cmd/console.h"
#include "support/unit.h"

enum { LAST_CHANCES = 24, SAMPLED_CHANCES = 12 };

typedef struct {
    uint64_t seen, fatal;
} Chances;

static void count_chance(void *context, const char *what, uint64_t done, uint64_t total)
{
    (void)what, (void)done, (void)total;
    Chances *chances = context;
    if (++chances->seen == chances->fatal)
        progress_interrupt();
}

// NULL if it gives none.
static char *ask_for_verdict(Console *console)
{
    Styled out = {0};
    Text text = {0};
    bool ok = console_execute(console, "diverge", &out, &(Error){0});
    for (size_t line = 0, length; line < out.lines.count; line++) {
        const char *chars = styled_line_text(&out, line, &length);
        text_printf(&text, "%.*s\n", (int)length, chars);
    }
    styled_free(&out);
    if (!ok)
        text_free(&text);
    return ok ? text_take(&text) : NULL;
}

static char *judge(const char *path, Chances *chances)
{
    Console *console = console_create(&(Settings){.load.target = {ARCH_DEFAULT, 64}});
    Styled out = {0};
    progress_listen(count_chance, chances);
    bool is_open = console_open(console, path, NULL, &out, &(Error){0});
    char *verdict = is_open ? ask_for_verdict(console) : NULL;
    progress_listen(NULL, NULL);
    progress_reset(0);
    if (!verdict && (is_open || console_open(console, path, NULL, &out, &(Error){0})))
        verdict = ask_for_verdict(console);
    styled_free(&out);
    console_free(console);
    return verdict;
}

static void interrupt_each_way(const char *path, bool tries_all)
{
    Chances all = {0};
    char *expected = judge(path, &all);
    assert_non_null(expected);
    assert_true(all.seen > LAST_CHANCES);
    for (uint64_t fatal = 1; fatal <= all.seen; fatal++) {
        if (!tries_all && fatal + LAST_CHANCES < all.seen && fatal % (all.seen / SAMPLED_CHANCES))
            continue;
        char *verdict = judge(path, &(Chances){.fatal = fatal});
        if (!verdict || strcmp(verdict, expected) != 0)
            fail_msg("%s, interrupted at chance %u of %u, gives:\n%s", path, (unsigned)fatal,
                     (unsigned)all.seen, verdict ?: "no verdict");
        free(verdict);
    }
    free(expected);
}

static void a_verdict_survives_interruption(void **state)
{
    char **paths = *state;
    for (char **path = paths; *path; path++)
        interrupt_each_way(*path, true);
    if (*paths)
        return;
    interrupt_each_way("samples/dumps/cs_0x00000000c0ffee01_0.bin", false);
    interrupt_each_way("samples/dumps/vs_0x00000000c0ffee04_0.bin", false);
}

int main(int argc, char **argv)
{
    (void)argc;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(a_verdict_survives_interruption, (void *)(argv + 1)),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
