// Commands, and replies as a careless translator might write them.
#include "base/bits.h"
#include "foreign/translator.h"
#include "support/unit.h"

static void commands_split_as_in_a_shell(void **state)
{
    (void)state;
    const char *expected[] = {"a b", "c\"d", "e f", "", "$HOME\\x"};
    Strings words = {0};
    Error error;
    assert_true(command_split(" 'a b'\t\"c\\\"d\" e\\ f '' '$HOME\\x' ", &words, &error));
    assert_int_equal(words.count, COUNT_OF(expected));
    for (size_t i = 0; i < words.count; i++)
        assert_string_equal(words.items[i], expected[i]);
    strings_free(&words);
    assert_false(command_split(" ", &words, &error));
    assert_false(command_split("a 'b", &words, &error));
    strings_free(&words);
}

#define OK(members) "{\"status\":\"ok\"," members "}"
#define BINDING(elements)                                                                          \
    "{\"status\":\"ok\",\"bindings\":[{\"binding\":2,\"elements\":[" elements "]}]}"

static void a_reply_has_windows_and_data(void **state)
{
    (void)state;
    const char *text = BINDING("{\"address\":\"0x200000\",\"size\":16},{\"data\":\"0aFf\"}");
    TranslatorReply reply;
    Error error;
    assert_true(reply_parse(text, strlen(text), &reply, &error));
    assert_int_equal(reply.elements.count, 2);
    assert_int_equal(reply.elements.items[0].address, 0x200000);
    assert_int_equal(reply.elements.items[1].index, 1);
    assert_memory_equal(reply.elements.items[1].data.items, "\x0a\xff", 2);
    reply_free(&reply);
}

static void a_reply_has_images_gds_and_a_stage(void **state)
{
    (void)state;
    const char *text =
        OK("\"bindings\":[{\"binding\":0,\"elements\":[{\"gds\":true}]},"
           "{\"binding\":1,\"type\":\"image\",\"elements\":[{\"ssharp\":[1,2,3,4]}]}],"
           "\"inputs\":[{\"location\":3,\"registers\":[\"v7\",\"attr1.y.p20\"]}],"
           "\"outputs\":[{\"location\":5,\"export\":\"pos1\"}]");
    TranslatorReply reply;
    Error error;
    assert_true(reply_parse(text, strlen(text), &reply, &error));
    assert_true(reply.elements.items[0].is_gds);
    assert_false(reply.images.items[0].has_image);
    assert_int_equal(reply.images.items[0].ssharp[3], 4);
    assert_int_equal(reply.stage.inputs.items[0].registers[0].first, 7);
    assert_int_equal(reply.stage.inputs.items[0].registers[1].first, REG_ATTRIBUTE + 12 + 3 + 2);
    assert_int_equal(reply.stage.outputs.items[0].target, EXPORT_POS0 + 1);
    reply_free(&reply);
}

static void a_bad_reply_names_its_fault(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "not JSON"},
        {"[]", "object"},
        {BINDING("7"), "bindings[0]: elements[0]"},
        {BINDING("{\"data\":\"abc\"}"), "two hex digits"},
        {BINDING("{\"address\":\"0x1\",\"size\":-1}"), "\"size\""},
        {BINDING("{\"size\":8,\"windows\":[{\"address\":0,\"offset\":4,\"size\":5}]}"),
         "from 0 to 4"},
        {OK("\"layout\":\"yuzu\""), "\"shadps4\""},
        {OK("\"inputs\":[{\"location\":0,\"registers\":[\"v256\"]}]"), "inputs[0]: 'v256'"},
        {OK("\"outputs\":[{\"location\":0,\"export\":\"colour\"}]"), "outputs[0]: 'colour'"},
        {OK("\"bindings\":[{\"binding\":0,\"type\":\"image\",\"elements\":[{}]}]"), "\"ssharp\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TranslatorReply reply;
        Error error;
        assert_false(reply_parse(cases[i][0], strlen(cases[i][0]), &reply, &error));
        assert_non_null(strstr(error.message, cases[i][1]));
        reply_free(&reply);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_split_as_in_a_shell),
        cmocka_unit_test(a_reply_has_windows_and_data),
        cmocka_unit_test(a_reply_has_images_gds_and_a_stage),
        cmocka_unit_test(a_bad_reply_names_its_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
