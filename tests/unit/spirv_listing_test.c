// The text that the panes show for an instruction and for a module.
#include "glsl/listing.h"

#include "spirv/translate.h"
#include "support/machine_rig.h"
#include "support/unit.h"

// A line for each, with what applies the mask in brackets.
static void assert_lines(const SpirvListing *listing, const char *expected)
{
    Text text = {0};
    VEC_EACH (line, listing) {
        const char *t = line->text;
        if (line->mask_end)
            text_printf(&text, "%.*s[%.*s]%.*s[%.*s]%s\n", (int)line->mask_start, t,
                        (int)(line->start - line->mask_start), t + line->mask_start,
                        (int)(line->end - line->start), t + line->start,
                        (int)(line->mask_end - line->end), t + line->end, t + line->mask_end);
        else
            text_printf(&text, line->role == LINE_MASK ? "[%s]\n" : "%s\n", t);
    }
    assert_string_equal(text_string(&text), expected);
    text_free(&text);
}

static SpirvListing list(const char *assembly, ListingOptions options)
{
    Rig rig;
    rig_assemble(&rig, assembly, 1, 64);
    Machine *machine = rig_machine(&rig, NULL);
    options.target = rig.program->target;
    const Lifted *lifted = machine_lifted(machine, machine->waves->address, MODE_DEFAULT);
    SpirvListing listing = {0};
    Error error;
    assert_true(listing_of_instruction(&options, &lifted->uops, 0, &listing, &error));
    machine_free(machine);
    rig_close(&rig);
    return listing;
}

static void assert_glsl(const char *assembly, Lowering lowering, const char *expected)
{
    SpirvListing listing =
        list(assembly, (ListingOptions){.lowering = lowering, .language = LANGUAGE_GLSL});
    assert_lines(&listing, expected);
    spirv_listing_free(&listing);
}

static void glsl_marks_the_mask_apart(void **state)
{
    (void)state;
    assert_glsl("v_add_f32 v2, 1.0, v1", (Lowering){0},
                "v2 = [exec_bit ? ]f32_add_ftz(0x3F800000u, v1)[ : v2];\n");
    assert_glsl(
        "v_mul_f32 v2, v0, v1", (Lowering){.floats = FLOATS_HOST},
        "v2 = [exec_bit ? ]floatBitsToUint(uintBitsToFloat(v0) * uintBitsToFloat(v1))[ : v2];\n");
    assert_glsl("s_mov_b64 exec, vcc", (Lowering){0},
                "exec = vcc;\n[exec_bit = lane_bit(exec);]\n");
    assert_glsl("s_mov_b64 exec, vcc", (Lowering){.masks = MASKS_BOOL}, "[exec_bit = vcc_bit;]\n");
}

static void a_copy_stays_where_its_register_is_overwritten(void **state)
{
    (void)state;
    SpirvListing listing = list("v_swap_b32 v1, v2", (ListingOptions){.language = LANGUAGE_GLSL});
    assert_int_equal(listing.count, 3);
    assert_true(starts_with(listing.items[0].text, "uint _"));
    spirv_listing_free(&listing);
}

static void spirv_marks_the_mask_apart(void **state)
{
    (void)state;
    SpirvListing listing = list("v_not_b32 v2, v1", (ListingOptions){.language = LANGUAGE_SPIRV});
    assert_int_equal(listing.count, 6);
    VEC_EACH (line, &listing) {
        bool masks = strstr(line->text, "%exec_bit") || strstr(line->text, "OpSelect") ||
                     strstr(line->text, "OpLoad %uint %v2");
        assert_int_equal(line->role, masks ? LINE_MASK : LINE_OPERATION);
    }
    spirv_listing_free(&listing);
}

static void helpers_follow_on_request(void **state)
{
    (void)state;
    SpirvListing listing = list("v_mul_hi_u32 v2, v0, v1",
                                (ListingOptions){.language = LANGUAGE_GLSL, .helpers = true});
    assert_string_equal(listing.items[2].text, "uint mul_hi_u32(uint a, uint b)");
    assert_int_equal(listing.items[2].role, LINE_SUPPORT);
    assert_string_equal(VEC_LAST(&listing).text, "}");
    spirv_listing_free(&listing);
}

static void a_modules_lines_know_their_pc(void **state)
{
    (void)state;
    Rig rig;
    rig_assemble(&rig, "s_mov_b32 s4, 0x12345\n v_mov_b32 v1, s4\n s_endpgm", 1, 64);
    Translation translation;
    SpirvListing listing = {0};
    Error error;
    assert_true(translate(&rig.launch, &(TranslateOptions){0}, &translation, &error));
    assert_true(listing_of_module(&translation.module, LANGUAGE_GLSL, &listing, &error));
    Text own = {0};
    VEC_EACH (line, &listing)
        if (line->role != LINE_SUPPORT)
            text_printf(&own, "%u:%s\n", line->pc, line->text);
    assert_string_equal(text_string(&own),
                        "0:    s4 = 0x12345u;\n8:    v1 = exec_bit ? s4 : v1;\n");
    text_free(&own);
    spirv_listing_free(&listing);
    translation_free(&translation);
    rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(glsl_marks_the_mask_apart),
        cmocka_unit_test(a_copy_stays_where_its_register_is_overwritten),
        cmocka_unit_test(spirv_marks_the_mask_apart),
        cmocka_unit_test(helpers_follow_on_request),
        cmocka_unit_test(a_modules_lines_know_their_pc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
