// Descriptor fields against known words, and QMD fields against NVIDIA's published positions.
#include "support/unit.h"

#include "base/bits.h"
#include "isa/descriptor.h"
#include "launch/qmd.h"

static void assert_no_overlap(Record record)
{
    bool used[32 * QMD_DWORDS] = {0};
    RECORD_EACH (field, &record) {
        assert_in_range(field->high, field->low, 32 * record.dwords - 1);
        for (unsigned bit = field->low; bit <= field->high; bit++) {
            if (used[bit])
                fail_msg("%s: %s overlaps another field", record.name, field->name);
            used[bit] = true;
        }
    }
}

static void fields_do_not_overlap(void **state)
{
    (void)state;
    for (Arch arch = 0; arch < ARCH_COUNT; arch++)
        for (DescriptorKind kind = 0; kind <= DESCRIPTOR_KERNEL; kind++)
            assert_no_overlap(descriptor_record(arch, kind));
    for (QmdVersion version = 0; version < QMD_VERSION_COUNT; version++)
        assert_no_overlap(qmd_record(version));
}

static void a_raw_buffer_has_the_words_that_drivers_give(void **state)
{
    (void)state;
    uint32_t words[4];
    descriptor_defaults(ARCH_GFX700, DESCRIPTOR_BUFFER, words);
    assert_int_equal(words[3], 0x00027FAC);
    descriptor_defaults(ARCH_GFX1030, DESCRIPTOR_BUFFER, words);
    assert_int_equal(words[3], 0x31016FAC);
}

static void values_are_in_natural_units(void **state)
{
    (void)state;
    Record image = descriptor_record(ARCH_GFX1013, DESCRIPTOR_IMAGE);
    uint32_t words[8] = {0};
    Error error;
    assert_true(record_set(&image, words, "width", 1920, &error));
    assert_true(record_set(&image, words, "HEIGHT", 1080, &error));
    assert_true(record_set(&image, words, "base_address", 0xAB1234567800, &error));
    assert_true(
        descriptor_set_format(ARCH_GFX1013, DESCRIPTOR_IMAGE, words, "8_8_8_8_unorm", &error));
    assert_memory_equal(words, ((uint32_t[]){0x12345678, 0xC38000AB, 0x010DC1DF}), 12);
    assert_int_equal(record_get(&image, words, "width"), 1920);

    assert_false(record_set(&image, words, "width", 0, &error));
    assert_string_equal(error.message, "width can't hold 0; it goes from 1 to 16384");
    assert_false(record_set(&image, words, "base_address", 0x1080, &error));
    assert_false(record_set(&image, words, "hieght", 1, &error));
    assert_string_equal(error.message, "T# has no field 'hieght'; did you mean height?");

    Record sampler = descriptor_record(ARCH_GFX700, DESCRIPTOR_SAMPLER);
    Text text = {0};
    field_print(record_find(&sampler, "lod_bias", &error), (uint32_t[]){0, 0, 0x3E80, 0}, &text);
    assert_string_equal(text.chars, "-1.5");
    text_free(&text);
}

static const QmdLaunch launch = {
    .grid = {0x80000001, 0x8003, 0x8005},
    .group = {0x8007, 0x8009, 0x800B},
    .program_address = 0x87654321,
    .registers = 0x81,
    .barriers = 0x11,
    .local_bytes = 0x800001,
    .shared_bytes = 0x4001,
    .constants[7] = {0x8112345600, 0x10000},
};

// As in cla0c0qmd.h, clc0c0qmd.h, clc3c0qmd.h and clc6c0qmd.h of NVIDIA's open-gpu-doc.
static const struct {
    uint64_t value;
    uint16_t bits[QMD_VERSION_COUNT][2];
} published[] = {
    {0x80000001, {{415, 384}, {415, 384}, {415, 384}, {415, 384}}},
    {0x8003, {{431, 416}, {431, 416}, {431, 416}, {431, 416}}},
    {0x8005, {{447, 432}, {463, 448}, {463, 448}, {463, 448}}},
    {0x8007, {{607, 592}, {607, 592}, {607, 592}, {607, 592}}},
    {0x8009, {{623, 608}, {623, 608}, {623, 608}, {623, 608}}},
    {0x800B, {{639, 624}, {639, 624}, {639, 624}, {639, 624}}},
    {0x87654321, {{287, 256}, {287, 256}, {1567, 1536}, {1567, 1536}}},
    {0x81, {{1503, 1496}, {991, 984}, {656, 648}, {656, 648}}},
    {0x11, {{1471, 1467}, {959, 955}, {959, 955}, {767, 763}}},
    {0x800010, {{1463, 1440}, {951, 928}, {951, 928}, {759, 736}}},
    {0x800200, {{1527, 1504}, {1015, 992}, {1015, 992}}}, // the call stack
    {0x4100, {{561, 544}, {561, 544}, {561, 544}, {561, 544}}},
    {2, {{671, 669}}},                                     // L1 split: 32 KiB
    {9, {[QMD_2_2] = {568, 562}, {567, 562}}},             // least SM configuration: 32 KiB
    {9, {[QMD_2_2] = {663, 657}, {662, 657}}},             // target
    {25, {[QMD_2_2] = {575, 569}, {574, 569}}},            // most: 96 KiB
    {1, {{647, 647}, {647, 647}, {647, 647}, {647, 647}}}, // constant buffer 7
    {0x12345600, {{1407, 1376}, {1503, 1472}, {1503, 1472}, {1503, 1472}}},
    {0x81, {{1415, 1408}, {1520, 1504}, {1520, 1504}, {1520, 1504}}},
    {0x10000, {{1439, 1423}}},
    {0x1000, {[QMD_2_1] = {1535, 1523}, {1535, 1523}, {1535, 1523}}},
    {1, {{378, 378}, {378, 378}, {378, 378}, {378, 378}}}, // no call limit
    {1, {[QMD_2_1] = {134, 134}, {134, 134}, {134, 134}}}, // global caching
    {0x06, {[QMD_0_6] = {583, 576}}},
    {0x21, {[QMD_2_1] = {583, 576}}},
    {0x22, {[QMD_2_2] = {583, 576}}},
    {0x30, {[QMD_3_0] = {583, 576}}},
};

static void a_launch_lands_at_the_published_positions(void **state)
{
    (void)state;
    for (QmdVersion version = 0; version < QMD_VERSION_COUNT; version++) {
        uint32_t words[QMD_DWORDS], expected[QMD_DWORDS] = {0};
        for (size_t i = 0; i < COUNT_OF(published); i++) {
            const uint16_t *bits = published[i].bits[version];
            if (bits[0])
                expected[bits[1] / 32] |= published[i].value << bits[1] % 32;
        }
        QmdLaunch given = launch;
        given.stack_bytes = version == QMD_3_0 ? 0 : 0x800001;
        Error error;
        assert_true(qmd_encode(version, &given, words, &error));
        assert_memory_equal(words, expected, sizeof words);

        QmdVersion found = QMD_VERSION_COUNT;
        assert_true(qmd_version_of(words, &found, &error));
        assert_int_equal(found, version);
    }
}

static void assert_refused(QmdVersion version, QmdLaunch given, const char *reason)
{
    uint32_t words[QMD_DWORDS];
    Error error;
    assert_false(qmd_encode(version, &given, words, &error));
    assert_non_null(strstr(error.message, reason));
}

static void what_a_version_cannot_hold_is_an_error(void **state)
{
    (void)state;
    assert_refused(QMD_0_6, (QmdLaunch){.shared_bytes = 0xC001}, "48 KiB");
    assert_refused(QMD_2_1, (QmdLaunch){.shared_bytes = 0x3FF01}, "shared_memory_size");
    assert_refused(QMD_2_2, (QmdLaunch){.shared_bytes = 0x18001}, "96 KiB");
    assert_refused(QMD_3_0, (QmdLaunch){.stack_bytes = 1}, "no call stack");
    assert_refused(QMD_3_0, (QmdLaunch){.local_bytes = UINT64_MAX}, "low_size");
    assert_refused(QMD_2_1, (QmdLaunch){.registers = 256}, "register_count");
    assert_refused(QMD_2_1, (QmdLaunch){.program_address = UINT64_C(1) << 32}, "program_offset");
    assert_refused(QMD_2_2, (QmdLaunch){.grid = {1, 65536, 1}}, "cta_raster_height");
    assert_refused(QMD_0_6, (QmdLaunch){.constants[2] = {UINT64_C(1) << 40, 16}}, "buffer_2_addr");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_do_not_overlap),
        cmocka_unit_test(a_raw_buffer_has_the_words_that_drivers_give),
        cmocka_unit_test(values_are_in_natural_units),
        cmocka_unit_test(a_launch_lands_at_the_published_positions),
        cmocka_unit_test(what_a_version_cannot_hold_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
