// Buffers large enough to be mapped, and not copied, behave as any others.
#include "base/bits.h"
#include "base/limits.h"
#include "compare/difference.h"
#include "support/machine_rig.h"
#include "support/unit.h"

#define LARGE UINT64_C(0x200000000)
#define LARGE_BYTES (70 * MIB + 6)
#define GIVEN_BYTES (MIB + 65536 + 12) // its last 12 are past what can be mapped
#define FILL UINT32_C(0x11223344)

// In the given bytes, in their tail, in the fill behind them, on either side of a tile's edge, and
// in the last page.
static const uint64_t offsets[] = {
    0, 8192, MIB + 65532, GIVEN_BYTES - 4, GIVEN_BYTES, 3 * MIB + 65532, 3 * MIB + 65536, 70 * MIB};

enum { HIDDEN_AT = 8192, LATER_AT = 16384, LATER = 77 };

// The given dwords are their own offsets.
static void open_rig(Rig *rig)
{
    const uint32_t s_endpgm = 0xBF810000;
    rig_open(rig, program_from_code((Target){ARCH_GFX1030, 64}, &s_endpgm, 4), 1, 64);
    assert_non_null(launch_add_buffer(&rig->launch, "large", LARGE_BYTES, &(uint64_t){LARGE}, FILL,
                                      &(Error){0}));
    uint32_t *given = alloc_zeroed(GIVEN_BYTES, 1);
    for (size_t i = 0; i < GIVEN_BYTES / 4; i++)
        given[i] = 4 * i;
    launch_write(&rig->launch, LARGE + HIDDEN_AT, &(uint32_t){1}, 4);
    launch_write(&rig->launch, LARGE, given, GIVEN_BYTES);
    assert_non_null(VEC_LAST(&rig->launch.contents).shared);
    launch_write(&rig->launch, LARGE + LATER_AT, &(uint32_t){LATER}, 4);
    free(given);
}

static uint32_t word_at(const Machine *machine, uint64_t offset)
{
    uint32_t word = 0;
    assert_true(memory_read(machine->memory, LARGE + offset, &word, 4));
    return word;
}

static void assert_as_launched(const Machine *machine)
{
    for (size_t i = 0; i < COUNT_OF(offsets); i++)
        assert_int_equal(word_at(machine, offsets[i]),
                         offsets[i] < GIVEN_BYTES ? offsets[i] : FILL);
    assert_int_equal(word_at(machine, LATER_AT), LATER);
}

static void scribble(Machine *machine)
{
    for (size_t i = 0; i < COUNT_OF(offsets); i++)
        assert_true(memory_write(machine->memory, LARGE + offsets[i], &(uint32_t){~i}, 4));
}

static void a_write_shows_in_one_machine_until_it_starts_again(void **state)
{
    (void)state;
    Rig rig;
    open_rig(&rig);
    Machine *one = rig_machine(&rig, NULL), *other = rig_machine(&rig, NULL);
    machine_seek(one, 1, &(Error){0});
    scribble(one);
    assert_as_launched(other);

    Differences found = {0};
    diff_memory(other, one, SIZE_MAX, &found);
    assert_int_equal(found.count, COUNT_OF(offsets));
    for (size_t i = 0; i < found.count; i++)
        assert_int_equal(found.items[i].at.first, LARGE + offsets[i]);
    VEC_FREE(&found);

    machine_copy(other, one);
    machine_seek(one, 0, &(Error){0});
    assert_as_launched(one);
    for (size_t i = 0; i < COUNT_OF(offsets); i++)
        assert_int_equal(word_at(other, offsets[i]), (uint32_t)~i);
    machine_free(one);
    machine_free(other);
    rig_close(&rig);
}

static void a_copy_of_a_launch_has_contents_of_its_own(void **state)
{
    (void)state;
    Rig rig;
    open_rig(&rig);
    Launch copy;
    launch_copy(&copy, &rig.launch);
    Machine *changed = machine_create(&copy, &(Error){0});
    uint8_t *zeros = alloc_zeroed(GIVEN_BYTES, 1);
    contents_replace(&VEC_LAST(&copy.contents) - 1, zeros);
    free(zeros);
    machine_seek(changed, 1, &(Error){0});
    machine_seek(changed, 0, &(Error){0});
    assert_int_equal(word_at(changed, MIB), 0);
    machine_free(changed);
    launch_free(&copy);

    Machine *machine = rig_machine(&rig, NULL);
    assert_as_launched(machine);
    machine_free(machine);
    rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_write_shows_in_one_machine_until_it_starts_again),
        cmocka_unit_test(a_copy_of_a_launch_has_contents_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
