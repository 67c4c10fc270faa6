// The plumbing: halves, harmless text, files written whole, and child processes.
#include "support/unit.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/child.h"
#include "base/file.h"

static void every_half_survives_a_round_trip(void **state)
{
    (void)state;
    for (uint32_t bits = 0; bits <= UINT16_MAX; bits++)
        if (!isnan(f16_from_bits(bits)))
            assert_int_equal(f16_bits(f16_from_bits(bits)), bits);
    assert_int_equal(f16_bits(2049), 0x6800);
    assert_int_equal(f16_bits(2051), 0x6802);
    assert_int_equal(f16_bits(65519.9), 0x7BFF);
    assert_int_equal(f16_bits(65520), 0x7C00);
    assert_int_equal(f16_bits(0x1p-25), 0);
}

static void controls_and_markup_are_escaped(void **state)
{
    (void)state;
    Text text = {0};
    text_add_printable(&text, "é\x1b[2J\xC2\x9B\xFF<\n");
    assert_string_equal(text_string(&text), "é\\x1b[2J\\xc2\\x9b\\xff<\n");
    text_truncate(&text, 0);
    text_add_markup(&text, "<a b=\"&\">\x01");
    assert_string_equal(text_string(&text), "&#60;a b=&#34;&#38;&#34;&#62;\\x01");
    text_free(&text);
}

static void saved_text_is_made_clean(void **state)
{
    (void)state;
    Text text = {0};
    Error error;
    static const char saved[] =
        "\xEF\xBB\xBFone\r\n\302\240two\r\357\273\277thr\342\200\213ee\302\251\r\302";
    assert_true(text_decode(saved, sizeof saved - 1, &text, &error));
    assert_string_equal(text_string(&text), "one\n two\nthree\302\251\n\302");
    assert_true(text_decode("\xFF\xFE\xA9\0\r\0", 6, &text, &error));
    assert_true(ends_with(text_string(&text), "\302\302\251\n"));
    assert_false(text_decode("\xFF\xFEx", 3, &text, &error));
    assert_non_null(strstr(error.message, "UTF-16"));
    text_free(&text);
}

static void a_typo_finds_the_nearest_name(void **state)
{
    (void)state;
    Suggestion near = {.typed = "setp"}, far = {.typed = "banana"};
    const char *names[] = {"stage", "step", "break"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        suggestion_offer(&near, names[i]);
        suggestion_offer(&far, names[i]);
    }
    assert_string_equal(near.best, "step");
    assert_null(far.best);
}

static void a_discarded_file_leaves_the_old_one(void **state)
{
    (void)state;
    Error error;
    char *folder = path_make_temporary_folder(&error), *path = alloc_printf("%s/file", folder);
    assert_true(file_write(path, "old", 3, &error));
    NewFile file;
    assert_true(file_create(&file, path, &error));
    fputs("new text", file.stream);
    file_discard(&file);

    Text text = {0};
    assert_true(file_read_text(path, 3, &text, &error));
    assert_string_equal(text_string(&text), "old");
    assert_false(file_read_text(path, 2, &text, &error));
    assert_int_equal(unlink(path), 0);
    assert_int_equal(rmdir(folder), 0); // so nothing else was left in it
    text_free(&text);
    free(path);
    free(folder);
}

static void a_child_reports_how_it_ended(void **state)
{
    (void)state;
    Error error;
    ChildResult result;
    assert_true(child_run((const char *[]){"sh", "-c", "echo said >&2; exit 3", NULL}, NULL, 60,
                          &result, &error));
    assert_int_equal(result.end, CHILD_EXITED);
    assert_int_equal(result.code, 3);
    assert_string_equal(text_string(&result.output), "said\n");
    text_free(&result.output);

    assert_true(child_run((const char *[]){"sleep", "60", NULL}, NULL, 0.01, &result, &error));
    assert_int_equal(result.end, CHILD_TIMED_OUT);
    assert_int_equal(result.code, SIGKILL);
    assert_false(
        child_run((const char *[]){"wavestep-no-such-program", NULL}, NULL, 1, &result, &error));
}

static void an_array_outgrows_what_was_expected(void **state)
{
    (void)state;
    for (size_t expected = 0; expected <= 200000; expected += 200000) {
        Words words = {0};
        VEC_EXPECT(&words, expected);
        assert_true(words.items && words.capacity >= expected && !words.count);
        for (uint32_t i = 0; i < 600000; i++)
            VEC_PUSH(&words, ~i);
        for (uint32_t i = 0; i < words.count; i++)
            assert_true(words.items[i] == ~i);
        VEC_FREE(&words);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_half_survives_a_round_trip),
        cmocka_unit_test(controls_and_markup_are_escaped),
        cmocka_unit_test(saved_text_is_made_clean),
        cmocka_unit_test(a_typo_finds_the_nearest_name),
        cmocka_unit_test(a_discarded_file_leaves_the_old_one),
        cmocka_unit_test(an_array_outgrows_what_was_expected),
        cmocka_unit_test(a_child_reports_how_it_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
