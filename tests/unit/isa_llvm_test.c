// The decoder, printer and encoder against llvm-mc, on random instructions and on near misses.
//
//     isa_llvm_test [ROUNDS [LLVM_MC [SEED]]]
#include <stdio.h>

#include "support/unit.h"

#include "base/bits.h"
#include "base/child.h"
#include "base/file.h"
#include "isa/generate.h"

typedef struct {
    unsigned rounds;
    const char *assembler;
    uint64_t seed;
} Options;

typedef struct {
    Inst inst;
    Bytes assembled; // empty if it was refused
    bool respelled;  // llvm-mc prints it otherwise
} Trial;

typedef struct {
    Target target;
    const Options *options;
    Random random;
    VEC(Trial) trials;
    size_t verdicts[ASSEMBLES_ALWAYS + 1], respelled, wrong;
} Sweep;

enum { BATCH = 3000 }; // whose output fits in what child_run keeps

static void write_source(const Sweep *sweep, const char *path)
{
    Text source = {0};
    for (size_t i = 0; i < sweep->trials.count; i++) {
        text_printf(&source, "t%zu:\n", i);
        isa_print(sweep->target, &sweep->trials.items[i].inst, &source);
        text_add(&source, "\n");
    }
    Error error;
    assert_true(file_write(path, source.chars, source.length, &error));
    text_free(&source);
}

static bool has_our_text(Target target, const Inst *inst, const char *line)
{
    Text ours = {0};
    isa_print(target, inst, &ours);
    bool same =
        starts_with(line, ours.chars) && line[ours.length + strspn(line + ours.length, " ")] == ';';
    text_free(&ours);
    return same;
}

// Each trial has a label, and its bytes follow unless it was refused.
static void read_encodings(Sweep *sweep, char *output)
{
    static const char marker[] = "encoding: [";
    Trial *trial = NULL;
    for (char *line = strsep(&output, "\n"); line; line = strsep(&output, "\n")) {
        char *byte = strstr(line, marker);
        if (line[0] == 't' && ends_with(line, ":"))
            trial = &sweep->trials.items[strtoul(line + 1, NULL, 10)];
        if (!byte || !trial)
            continue;
        trial->respelled = !has_our_text(sweep->target, &trial->inst, line + 1);
        for (byte += strlen(marker) - 1; starts_with(byte + 1, "0x");)
            VEC_PUSH(&trial->assembled, strtoul(byte + 1, &byte, 16));
    }
}

static void assemble(Sweep *sweep)
{
    Error error;
    char *folder = path_make_temporary_folder(&error);
    assert_non_null(folder);
    char *path = alloc_printf("%s/in.s", folder);
    write_source(sweep, path);
    const char *wave = sweep->target.wave_size == 32 ? "-mattr=+wavefrontsize32,-wavefrontsize64"
                                                     : "-mattr=-wavefrontsize32,+wavefrontsize64";
    // Its complaints would land in the middle of its listing.
    const char *argv[] = {"sh",
                          "-c",
                          "exec \"$0\" \"$@\" 2>complaints",
                          sweep->options->assembler,
                          "-triple=amdgcn",
                          "-mcpu",
                          arch_name(sweep->target.arch),
                          wave,
                          "-show-encoding",
                          "in.s",
                          NULL};
    ChildResult result = {0};
    if (!child_run(argv, folder, 60, &result, &error))
        fail_msg("%s", error.message);
    assert_int_equal(result.end, CHILD_EXITED);
    assert_in_range(result.code, 0, 1);
    read_encodings(sweep, result.output.chars);
    text_free(&result.output);
    path_remove_tree(folder);
    free(path);
    free(folder);
}

static void report(Target target, const Trial *trial, const char *verdict)
{
    Text text = {0};
    isa_print(target, &trial->inst, &text);
    text_add(&text, " | ours ");
    for (unsigned i = 0; i < trial->inst.size; i++)
        text_printf(&text, "%02x", ((const uint8_t *)trial->inst.words)[i]);
    text_add(&text, " | theirs ");
    VEC_EACH (byte, &trial->assembled)
        text_printf(&text, "%02x", *byte);
    print_error("%s wave%u %s: %s\n", arch_name(target.arch), target.wave_size, verdict,
                text.chars);
    text_free(&text);
}

static void check_batch(Sweep *sweep)
{
    assemble(sweep);
    VEC_EACH (trial, &sweep->trials) {
        Assembles expected = isa_assembles(sweep->target, &trial->inst);
        bool same = trial->assembled.count == trial->inst.size &&
                    memcmp(trial->assembled.items, trial->inst.words, trial->inst.size) == 0;
        sweep->verdicts[expected]++;
        sweep->respelled += expected == ASSEMBLES_ALWAYS && trial->respelled;
        if (expected == (same ? ASSEMBLES_NEVER : ASSEMBLES_ALWAYS)) {
            report(sweep->target, trial, same ? "needless .long" : "doesn't assemble");
            sweep->wrong++;
        }
        VEC_FREE(&trial->assembled);
    }
    sweep->trials.count = 0;
}

static void try_form(Sweep *sweep, InstForm form)
{
    static const OperandPool pool = {0, 104, 0, VGPR_COUNT, .modifiers = true, .specials = true};
    Inst inst;
    if (!isa_generate(sweep->target, form, &pool, &sweep->random, &inst))
        fail_msg("no %s form of %s", encoding_name(form.encoding), opcode_info(form.opcode)->name);
    VEC_PUSH(&sweep->trials, (Trial){.inst = inst});

    uint8_t bytes[sizeof inst.words];
    memcpy(bytes, inst.words, sizeof bytes);
    unsigned bit = random_below(&sweep->random, UINT64_C(8) * inst.size);
    bytes[bit / 8] ^= 1 << bit % 8;
    if (isa_decode(sweep->target, bytes, sizeof bytes, &inst))
        VEC_PUSH(&sweep->trials, (Trial){.inst = inst});
    if (sweep->trials.count >= BATCH)
        check_batch(sweep);
}

static void text_assembles_back_just_where_it_is_said_to(void **state)
{
    static const Target targets[] = {{ARCH_GFX700, 64},
                                     {ARCH_GFX1013, 32},
                                     {ARCH_GFX1013, 64},
                                     {ARCH_GFX1030, 32},
                                     {ARCH_GFX1030, 64}};
    const Options *options = *state;
    Sweep sweep = {.options = options, .random = {options->seed}};
    for (size_t t = 0; t < COUNT_OF(targets); t++) {
        sweep.target = targets[t];
        for (Opcode opcode = OP_INVALID + 1; opcode < OP_COUNT; opcode++) {
            InstForm forms[MAX_INST_FORMS];
            unsigned count = isa_forms(sweep.target.arch, opcode, forms);
            for (unsigned i = 0; i < count * options->rounds; i++)
                try_form(&sweep, forms[i % count]);
        }
        check_batch(&sweep);
    }
    VEC_FREE(&sweep.trials);
    print_message("%zu have a mnemonic, %zu have none, %zu depend on LLVM's version\n",
                  sweep.verdicts[ASSEMBLES_ALWAYS], sweep.verdicts[ASSEMBLES_NEVER],
                  sweep.verdicts[ASSEMBLES_IN_SOME]);
    print_message("%s spells %zu of the first otherwise\n", options->assembler, sweep.respelled);
    assert_int_equal(sweep.wrong, 0);
}

int main(int argc, char **argv)
{
    Options options = {argc > 1 ? strtoul(argv[1], NULL, 10) : 1, argc > 2 ? argv[2] : "llvm-mc",
                       argc > 3 ? strtoull(argv[3], NULL, 10) : 1};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(text_assembles_back_just_where_it_is_said_to, &options),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
