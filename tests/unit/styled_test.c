// Styled text: what users wrote stays text, and widths are in columns.
#include "view/styled.h"

#include "support/unit.h"

static void check_printed(Styled *styled, Printing printing, const char *wanted)
{
    Text text = {0};
    styled_print(styled, printing, &text);
    assert_string_equal(text_string(&text), wanted);
    text_free(&text);
    styled_free(styled);
}

static void escape_sequences_are_defused(void **state)
{
    (void)state;
    Styled styled = {0};
    styled_add(&styled, ROLE_PLAIN, "a\033[2Jb\xFF\tc\n");
    check_printed(&styled, (Printing){.colour = true}, "a\\x1b[2Jb\\xff   c\n");
}

static void roles_become_colours(void **state)
{
    (void)state;
    Styled styled = {0};
    styled_add(&styled, ROLE_ERROR, "n");
    styled_add(&styled, ROLE_ERROR, "o");
    styled_add_pixel(&styled, "▀", 0x010203, 0xFF0000);
    check_printed(&styled, (Printing){.colour = true},
                  "\033[0;1;31mno\033[0m\033[0;38;2;1;2;3;48;2;255;0;0m▀\033[0m");
}

static void pictures_are_shaded_without_colour(void **state)
{
    (void)state;
    Styled styled = {0};
    styled_add_pixel(&styled, "▀▀", 0xFFFFFF, 0xFFFFFF);
    styled_add_pixel(&styled, "▀", 0xFFFFFF, 0);
    styled_add_pixel(&styled, "▀", 0, 0);
    check_printed(&styled, (Printing){0}, "@@= ");
}

static void symbols_have_ascii_spellings(void **state)
{
    (void)state;
    Styled styled = {0};
    styled_add(&styled, ROLE_PLAIN, "▶■·≠╭é");
    assert_int_equal(styled_column(&styled), 6);
    check_printed(&styled, (Printing){.ascii = true}, ">#.!+?");
}

static void wrapping_keeps_words_and_links(void **state)
{
    (void)state;
    Styled styled = {0}, wrapped = {0};
    styled_link(&styled, LINK_STEP, 7);
    styled_add(&styled, ROLE_PLAIN, "the other lanes ");
    styled_add(&styled, ROLE_KEY, "wait in s4\n\n0123456789abcdefghij\n");
    styled_add_wrapped(&wrapped, &styled, 12);
    assert_int_equal(wrapped.lines.items[2].links[LINK_STEP], 7);
    assert_int_equal(wrapped.lines.items[3].links[LINK_STEP], NO_LINK);
    check_printed(&wrapped, (Printing){0},
                  "the other\n  lanes wait\n  in s4\n\n0123456789ab\n  cdefghij\n");
    styled_free(&styled);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(escape_sequences_are_defused),
        cmocka_unit_test(roles_become_colours),
        cmocka_unit_test(pictures_are_shaded_without_colour),
        cmocka_unit_test(symbols_have_ascii_spellings),
        cmocka_unit_test(wrapping_keeps_words_and_links),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
