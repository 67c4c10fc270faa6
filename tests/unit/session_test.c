// Properties of moving and stopping, tried through the command layer on seeded random sessions.
#include <inttypes.h>

#include "base/bits.h"
#include "base/hash.h"
#include "base/map.h"
#include "cmd/console.h"
#include "support/unit.h"

// Two groups of three waves, which call a function and swap values through LDS, six times.
static const char *const set_up[] = {
    "wave 32",
    "groups 2",
    "threads 6 4 4",
    "lds 512",
    "asm v_lshlrev_b32 v2, 2, v0",
    "asm v_xor_b32 v3, 128, v2",
    "asm loop: s_call_b64 s[30:31], mix",
    "asm ds_write_b32 v2, v1",
    "asm s_barrier",
    "asm ds_read_b32 v1, v3",
    "asm v_cvt_f32_i32 v4, v1",
    "asm v_cmpx_ne_u32 s0, v0",
    "asm test: s_add_u32 s0, s0, 1",
    "asm s_cmp_lt_u32 s0, 6",
    "asm s_cbranch_scc1 loop",
    "asm buffer_atomic_add v1, v2, s[8:11], 0 offen",
    "asm s_endpgm",
    "asm mix: v_mad_u32_u24 v1, v1, 33, v0",
    "asm v_xor_b32 v1, 0x80000000, v1",
    "asm s_setpc_b64 s[30:31]",
    "buffer out 384",
    "set s[8:11] = vsharp(out)",
    "set v1 = 7 * thread.x + group.x",
};

__attribute__((format(printf, 2, 3))) static void execute(Console *console, const char *format, ...)
{
    Text command = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&command, format, arguments);
    va_end(arguments);
    Styled out = {0};
    Error error;
    if (!console_execute(console, command.chars, &out, &error))
        fail_msg("%s: %s", command.chars, error.message);
    styled_free(&out);
    text_free(&command);
}

static Console *make_console(void)
{
    Console *console = console_create(&(Settings){.load.target = {ARCH_GFX1030, 64}});
    for (size_t i = 0; i < COUNT_OF(set_up); i++)
        execute(console, "%s", set_up[i]);
    execute(console, "goto start");
    return console;
}

static uint64_t hash_state(const Machine *machine)
{
    size_t size;
    const uint8_t *out =
        memory_view(machine->memory, launch_find_buffer(machine->launch, "out")->address, &size);
    uint64_t hash = hash_bytes(machine->turn, out, size);
    hash = hash_bytes(hash, machine->lds, machine->launch->lds_bytes);
    for (unsigned i = 0; i < machine->wave_count; i++) {
        const Wave *wave = &machine->waves[i];
        hash = hash_bytes(hash + wave->address + wave->status, wave->vector,
                          8 * sizeof wave->vector[0]);
        hash = hash_bytes(hash, wave->scalar, REG_CLOCK * sizeof wave->scalar[0]);
    }
    return hash;
}

static void any_mix_of_moves_gives_the_state_of_running_straight_there(void **state)
{
    (void)state;
    static const char *const moves[] = {
        "step",
        "step 7",
        "next",
        "next 5",
        "finish",
        "until",
        "until test",
        "continue",
        "reverse-step",
        "reverse-step 9",
        "reverse-next 2",
        "reverse-finish",
        "reverse-until",
        "reverse-until mix",
        "reverse-continue",
        "goto +40",
        "goto -25",
        "group 1",
        "wave 1",
        "wave 2",
        "backtrace",
        "enable",
        "disable",
    };
    Console *console = make_console();
    const Machine *machine = console->session.machine;
    VEC(uint64_t) straight = {0};
    for (VEC_RESERVE(&straight, 1024); straight.count <= machine->step; execute(console, "goto +1"))
        straight.items[straight.count++] = hash_state(machine);
    execute(console, "break s_barrier if s0 == 3");
    execute(console, "watch out.u32[40]");
    execute(console, "catch lane-off 2");

    Random random = {1};
    for (int i = 0; i < 1500; i++) {
        const char *move = moves[random_below(&random, COUNT_OF(moves))];
        uint64_t before = machine->step;
        bool could_go_on = !machine->finished;
        execute(console, "%s", move);
        assert_int_equal(hash_state(machine), straight.items[machine->step]);
        if (starts_with(move, "reverse-") && before)
            assert_true(machine->step < before);
        if ((starts_with(move, "step") || starts_with(move, "next")) && could_go_on)
            assert_true(machine->step > before);
    }
    VEC_FREE(&straight);
    console_free(console);
}

static void reverse_continue_retraces_the_stops(void **state)
{
    (void)state;
    Console *console = make_console();
    const Machine *machine = console->session.machine;
    execute(console, "break mix if lane 3 v1 & 2");
    execute(console, "break s_barrier if wave == 2");
    Words stops = {0};
    for (execute(console, "continue"); !machine->finished; execute(console, "continue"))
        VEC_PUSH(&stops, machine->step);
    assert_in_range(stops.count, 13, 47);
    while (stops.count) {
        execute(console, "reverse-continue");
        assert_int_equal(machine->step, stops.items[--stops.count]);
    }
    VEC_FREE(&stops);
    console_free(console);
}

static void add_random_term(Text *text, Random *random, int depth)
{
    static const char *const leaves[] = {"v1",
                                         "v1.i32",
                                         "v1.i8",
                                         "v1.u16",
                                         "v[0:1]",
                                         "v1[5]",
                                         "s0",
                                         "scc",
                                         "exec",
                                         "lane",
                                         "3",
                                         "-9",
                                         "(i16)v1",
                                         "(v4 > 100.0)",
                                         "(v4.f32 <= 0)",
                                         "wave",
                                         "group.x",
                                         "thread.x",
                                         "thread.y",
                                         "thread.z",
                                         "(v1 % 7)",
                                         "(v1 / 1000)",
                                         "(s0 % 4)",
                                         "lds.u32[5]",
                                         "lds.i8[7]",
                                         "lds.u64[1]",
                                         "out.u16[3]",
                                         "(v4.f32 * 0.5 - 40 > -v4.f32)",
                                         "(lds.f32[2] + v1.f16 < 1e-5)"};
    static const char *const operators[] = {
        "+", "-", "*", "&", "|", "^", "==", "!=", "<", "<=", ">", ">=", "&&", "||"};
    if (!depth) {
        text_add(text, leaves[random_below(random, COUNT_OF(leaves))]);
        return;
    }
    text_add(text, (const char *[]){"(", "(", "(", "-(", "~(", "!("}[random_below(random, 6)]);
    add_random_term(text, random, (int)random_below(random, depth));
    if (random_below(random, 6)) {
        text_printf(text, " %s ", operators[random_below(random, COUNT_OF(operators))]);
        add_random_term(text, random, depth - 1);
    } else {
        text_printf(text, " %s %u", random_below(random, 2) ? "<<" : ">>",
                    (unsigned)random_below(random, 40));
    }
    text_add(text, ")");
}

static uint64_t count_hits(Console *console, const char *stop, const char *condition, bool compiles)
{
    execute(console, "goto start");
    execute(console, "%s if %s", stop, condition);
    Breakpoint *breakpoint = console->session.breakpoints.items;
    UopList filter;
    assert_int_equal(condition_compile(&breakpoint->condition, &console->session.launch, &filter),
                     compiles);
    uop_list_free(&filter);
    breakpoint->ignore = UINT64_MAX;
    execute(console, "continue");
    uint64_t hits = breakpoint->hits;
    execute(console, "delete");
    return hits;
}

static void a_compiled_condition_misses_no_hit(void **state)
{
    (void)state;
    Console *console = make_console();
    Random random = {2};
    static const char *const stops[] = {"break test", "watch v1", "watch s0", "watch exec"};
    int telling = 0;
    for (int i = 0; i < 800; i++) {
        const char *stop = stops[i % COUNT_OF(stops)];
        Text text = {0};
        text_add(&text, (const char *[]){"", "all ", "lane 4 "}[i % 3]);
        text_add(&text, "(");
        add_random_term(&text, &random, 3);
        text_add(&text, " & 5) == 1");
        uint64_t hits = count_hits(console, stop, text.chars, true);
        text_add(&text, " || step < 0"); // changes nothing, but has no micro-ops
        if (hits != count_hits(console, stop, text.chars, false))
            fail_msg("only %" PRIu64 " hits for %s if %s", hits, stop, text.chars);
        telling += hits > 0 && hits < 36;
        text_free(&text);
    }
    assert_true(telling > 60);
    console_free(console);
}

static void completes(Console *console, const char *line, const char *wanted)
{
    Strings words = {0};
    Text joined = {0};
    size_t start = console_complete(console, line, strlen(line), &words);
    VEC_EACH (word, &words)
        text_printf(&joined, "[%.*s%s]", (int)start, line, *word);
    assert_string_equal(text_string(&joined), wanted);
    text_free(&joined);
    strings_free(&words);
}

static void completion_follows_the_command(void **state)
{
    (void)state;
    Console *console = make_console();
    completes(console, "reverse-st", "[reverse-step][reverse-step-line]");
    completes(console, "info br", "[info breakpoints]");
    completes(console, "b mi", "[b mix]");
    completes(console, "print &ou", "[print &out]");
    completes(console, "set out.f1", "[set out.f16]");
    completes(console, "catch lan", "[catch lane-off]");
    completes(console, "nonsense a", "");
    console_free(console);
}

static void no_two_commands_share_a_name(void **state)
{
    (void)state;
    Console *console = make_console();
    Map seen = {0};
    VEC_EACH (table, &console->tables) {
        for (const Command *command = table->commands; command->name; command++) {
            char *aliases = alloc_string(command->aliases ? command->aliases : ""), *rest = aliases;
            for (const char *name = command->name; name && *name; name = strsep(&rest, " ")) {
                if (map_get(&seen, hash_string(0, name)))
                    fail_msg("two commands are called %s", name);
                map_put(&seen, hash_string(0, name), console);
            }
            free(aliases);
        }
    }
    map_free(&seen, NULL);
    console_free(console);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_mix_of_moves_gives_the_state_of_running_straight_there),
        cmocka_unit_test(reverse_continue_retraces_the_stops),
        cmocka_unit_test(a_compiled_condition_misses_no_hit),
        cmocka_unit_test(completion_follows_the_command),
        cmocka_unit_test(no_two_commands_share_a_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
