// What the script writer writes, the console reads back.
#include "cmd/console.h"
#include "script/writer.h"
#include "support/unit.h"

static const uint32_t code[] = {0x7E020202 /* v_mov_b32 v1, s2 */, 0xBF810000};
static const Location v1 = {IN_VECTOR, 1, 1}, v2 = {IN_VECTOR, 2, 1},
                      exec = {IN_SCALAR, REG_EXEC, 2};

// How many of the script's expectations fail.
static unsigned failures_of(const char *script)
{
    Console *console = console_create(&(Settings){.load.target = {ARCH_GFX1030, 32}});
    char *lines = alloc_string(script), *rest = lines;
    for (char *at = lines; (at = strstr(at, ",\n"));)
        *++at = ' ';
    unsigned failures = 0;
    for (char *line; *(line = strsep(&rest, "\n"));) {
        Styled out = {0};
        Error error;
        line[strcspn(line, "#")] = 0;
        if (!console_execute(console, line, &out, &error))
            fail_msg("%s: %s", line, error.message);
        styled_free(&out);
    }
    failures = console->failures;
    free(lines);
    console_free(console);
    return failures;
}

static void every_line_reads_back(void **state)
{
    (void)state;
    uint32_t values[MAX_LANES];
    for (unsigned i = 0; i < MAX_LANES; i++)
        values[i] = 7 * i;
    for (CodeStyle style = CODE_AS_ASSEMBLY; style <= CODE_AS_WORDS; style++) {
        Text text = {0};
        ScriptWriter writer = {&text, {ARCH_GFX700, 64}, style % 2, .list_length = 4 * style};
        script_target(&writer);
        script_code(&writer, code, sizeof code, style);
        script_buffer(&writer, "data", 512, 0xAB000);
        script_set_list(&writer, (Location){IN_MEMORY, 0xAB008, 4}, values, 20);
        script_set_list(&writer, v2, values, MAX_LANES);
        script_set_text(&writer, (Location){IN_SCALAR, 2, 1}, "data.u32[21]");
        script_set(&writer, exec, ALL_LANES, UINT64_C(1) << 40);
        script_set(&writer, v1, 3, 0xFEED);
        script_set(&writer, (Location){IN_LDS, 12, 4}, ALL_LANES, 99);
        text_add(&text, "run\n");
        script_expect(&writer, v1, 40, 7 * 19, "a comment");
        script_expect(&writer, v1, 3, 0xFEED, NULL);
        script_expect(&writer, v2, 63, 7 * 63, NULL);
        script_expect(&writer, (Location){IN_LDS, 12, 4}, ALL_LANES, 99, NULL);
        assert_int_equal(failures_of(text.chars), 0);
        script_expect(&writer, (Location){IN_MEMORY, 0xAB00C, 4}, ALL_LANES, 8, NULL);
        assert_int_equal(failures_of(text.chars), 1);
        script_writer_free(&writer);
        text_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_line_reads_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
