// Machine code as people have it: hex, listings, emulators' dumps, console binaries, wrong files.
#include "base/bits.h"
#include "base/file.h"
#include "base/hash.h"
#include "support/loading.h"
#include "support/unit.h"

#define MOV_LITERAL 0x7E0002FFU // v_mov_b32 v0, LITERAL
#define ENDPGM 0xBF810000U
#define CODE MOV_LITERAL, 0x0000000FU, ENDPGM
#define GCN_SWAPPC_S2 0xBE802102U // s_swappc_b64 s[0:1], s[2:3]
#define GCN_SETPC 0xBE802000U     // s_setpc_b64 s[0:1]

static const LoadOptions unstated = {.target = {ARCH_GFX1030, 64}};

static void write_bytes(const char *path, const void *bytes, size_t size)
{
    Error error;
    assert_true(file_write(path, bytes, size, &error));
}

#define WRITE_WORDS(path, ...)                                                                     \
    write_bytes(path, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))

static const char *const pastes[] = {
    "7E0002FF 0000000F BF810000",
    "\357\273\2770x7e0002ff,\r\n\t0xF,\r\n\r\n0XBF810000,\r\n",
    "[0x7E0002FF, 0x0000000F] // v_mov_b32\n[0xBF810000] ; s_endpgm\n# done",
    "/* two\nlines */\nstatic const uint32_t code[3] = {\n 0x7E0002FFu, 0xFu, 0xBF810000u\n};\n",
    "ff 02 00 7e 0f 00 00 00 00 00 81 bf",
    "[0xff,0x02,0x00,0x7e,0xf,0x0,0x0,0x0],[0x00,0x00,0x81,0xbf]",
    "\"\\xff\\x02\\x00\\x7e\\x0f\\x00\\x00\\x00\\x00\\x00\\x81\\xbf\"",
    "ff02007e0f000000000081bf\n",
    "7E0002FF_0000000F\nBF810000h\n",
    "0x0000000F7E0002FF 0xBF810000",
    "0x0000: 7E0002FF 0000000F\n0x0008: BF810000\n",
    "FF-02-00-7E-0F-00-00-00-00-00-81-BF",
    "uint[] code = new uint[3]\n{\n    0x7E00_02FF, 0x0000_000F, 0xBF81_0000,\n};",
    "const CODE: [u32; 3] = [0x7E0002FF, 0xF, 0xBF810000];",
    "std::array<u32, 3> code{0x7E00'02FF, 0xF, 0xBF810000};",
    "code = b'\\xff\\x02\\x00\\x7e\\x0f\\x00\\x00\\x00\\x00\\x00\\x81\\xbf'",
    ("unsigned char a[] = {\n 0xff, 0x02, 0x00, 0x7e, 0x0f, 0x00, 0x00, 0x00, 0x00, 0x00, 0x81,\n"
     " 0xbf\n};\nunsigned int a_len = 12;\n"),
    "$ xxd -c 8 a\n00000000: ff02 007e 0f00 0000  ...~....\n00000008: 0000 81bf            ....\n",
    "00000000: ff02007e 0f000000 000081bf           ...~........\n",
    "00000000: 7e0002ff 0000000f bf810000           ...~........\n",
    "00000000  ff 02 00 7e 0f 00 00 00  00 00 81 bf              |...~........|\n0000000c\n",
    "0000000 02ff 7e00 000f 0000 0000 bf81\n000000c\n",
    "0000000 7e0002ff 0000000f\n0000010 bf810000\n0000014\n",
    "00000000 7E0002FF 0000000F\n00000008 BF810000\n",
    "0x7ff0 <code+16>:\t0x7e0002ff\t0x0000000f\n0x7ff8 <code+24>:\t0xbf810000\n",
    "0: 7E0002FF 0000000F  v_mov_b32 v0, 15\n8: BF810000  s_endpgm\n",
    ("\nHex dump of section '.text':\n  0x00000000 ff02007e 0f000000 000081bf          "
     "...~........\n"),
    ("Offset(h) 00 01 02 03 04 05 06 07\n\n00000000  FF 02 00 7E 0F 00 00 00  \303\277..~....\n"
     "00000008  00 00 81 BF              ...\302\277\n"),
    "```\n7E0002FF 0000000F BF810000\n```\n",
};

static void hex_is_read_however_it_was_pasted(void **state)
{
    (void)state;
    static const char *const names[] = {"paste.hex", "paste.txt", "paste", "paste.bin"};
    for (size_t i = 0; i < COUNT_OF(pastes) * COUNT_OF(names); i++) {
        write_text(names[i % COUNT_OF(names)], pastes[i / COUNT_OF(names)]);
        Program *program = must_load(names[i % COUNT_OF(names)], options_for(ARCH_GFX1030, 64));
        ASSERT_CODE(program, CODE);
        program_free(program);
    }
}

static void bad_hex_is_placed(void **state)
{
    (void)state;
    static const struct {
        const char *text, *place, *message;
    } cases[] = {
        {"7E0002FF\n0000000G\n", "bad.hex:2", "'0000000G' is no hex number"},
        {"7E0002FF\n\nBF8100\n", "bad.hex:3", "'BF8100' has 6 hex digits"},
        {"ff 02 00 7e 0f", "bad.hex", "truncated"},
        {"0000000 0000 0000\n*\n0000020\n", "bad.hex:1", "with -v"},
        {"0000: 7E0002FF 0000000F\n000c: BF810000\n", "bad.hex:2", "is a row missing"},
        {"0000: ff 02 00 7e zz 00 00 00\n", "bad.hex:1", "'zz' is no group"},
        {"ff02007e\n0f000000\n000081bf\n", "bad.hex", "each 4 bytes are reversed"},
        {"02ff 7e00 000f 0000 0000 bf81\n", "bad.hex", "each 2 bytes are reversed"},
        {"# nothing\n", "bad.hex", "no code"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("bad.hex", cases[i].text);
        must_refuse("bad.hex", options_for(ARCH_GFX1030, 64), cases[i].place, cases[i].message);
    }
}

static void hexdump_may_leave_out_rows_that_repeat(void **state)
{
    (void)state;
    write_text("a.hex", "00000000  61 62 63 64  |abcd|\n*\n0000000c  00 00 81 bf  |....|\n");
    Program *program = must_load("a.hex", options_for(ARCH_GFX1030, 64));
    ASSERT_CODE(program, 0x64636261, 0x64636261, 0x64636261, ENDPGM);
    program_free(program);
}

static const char objdump_listing[] =
    "\nk.hsaco:\tfile format elf64-amdgpu\n\nDisassembly of section .text:\n\n"
    "0000000000001000 <first>:\n"
    "\tv_mov_b32_e32 v0, 15     // 000000001000: 7E0002FF 0000000F\n"
    "\ts_branch 1               // 000000001008: BF820001 <second>\n"
    "\t\t...\n\n"
    "0000000000001010 <second>:\n"
    "\ts_endpgm                 // 000000001010: BF810000\n";

static void objdump_listing_keeps_addresses_and_names(void **state)
{
    (void)state;
    write_text("k.s", objdump_listing);
    LoadOptions options = options_for(ARCH_GFX1030, 64);
    options.kernel = "second";
    Program *program = must_load("k.s", options);
    ASSERT_CODE(program, MOV_LITERAL, 0xF, 0xBF820001, 0, ENDPGM);
    assert_int_equal(program->entry, 16);
    assert_string_equal(program_symbol_before(program, 12)->name, "first");
    program_free(program);

    must_refuse("k.s", unstated, NULL, "--arch");
    write_text("k.txt", "a // 00000010: BF810000\nb // 00000004: BF810000\n");
    must_refuse("k.txt", options, "k.txt:2", "doesn't follow on");
    write_text("k.txt", "a // 00000000: BF800000\nb // 00000008: BF810000\n");
    must_refuse("k.txt", options, "k.txt:2", "no line left out");
}

static const char sharpemu_listing[] = "address=0x0000000800001000\r\n"
                                       "pc words opcode destinations <- sources control\r\n"
                                       "0x0000 7E0002FF_0000000F VMovB32 v0 <- 0xF \r\n"
                                       "0x0008 BF810000 SEndpgm  <-  \r\n";

static void sharpemu_listing_says_stage_and_target(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        Stage stage;
    } files[] = {{"08-01.ps.ir.txt", STAGE_PIXEL},
                 {"08-01.vs.ir.txt", STAGE_MERGED},
                 {"08-01.depth-vs.ir.txt", STAGE_MERGED},
                 {"08-01.cs.ir.txt", STAGE_COMPUTE}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        write_text(files[i].name, sharpemu_listing);
        Program *program = must_load(files[i].name, unstated);
        ASSERT_CODE(program, CODE);
        assert_int_equal(program->stage, files[i].stage);
        assert_int_equal(program->target.arch, ARCH_GFX1013);
        assert_true(program->is_dump);
        program_free(program);
    }
    write_text("cut.ir.txt", "address=0x0\nheading\n0x0000 7E0002FF_0000");
    must_refuse("cut.ir.txt", unstated, "cut.ir.txt:3", "truncated");
}

static void shadps4_dump_finds_its_fetch_shader(void **state)
{
    (void)state;
    WRITE_WORDS("vs_0x00000000deadbeef_2.bin", GCN_SWAPPC_S2, ENDPGM);
    WRITE_WORDS("vs_0x00000000deadbeef.fetch.bin", GCN_SETPC);
    Program *program = must_load("./vs_0x00000000deadbeef_2.bin", unstated);
    ASSERT_CODE(program, GCN_SWAPPC_S2, ENDPGM, GCN_SETPC);
    assert_int_equal(program->target.arch, ARCH_GFX700);
    assert_int_equal(program->stage, STAGE_VERTEX);
    assert_int_equal(program_find_symbol(program, "fetch")->pc, 8);
    program_free(program);

    WRITE_WORDS("es_0x00000000deadbeef_0.bin", GCN_SWAPPC_S2, ENDPGM);
    program = must_load("es_0x00000000deadbeef_0.bin", unstated);
    ASSERT_CODE(program, GCN_SWAPPC_S2, ENDPGM, GCN_SETPC);
    program_free(program);

    program = must_load("vs_0x00000000deadbeef.fetch.bin", unstated);
    ASSERT_CODE(program, GCN_SETPC);
    program_free(program);
}

static void dump_shows_its_wave_size(void **state)
{
    (void)state;
    const uint32_t wqm_32 = 0xBEFE097E, wqm_64 = 0xBEFE0A7E; // s_wqm exec, exec
    LoadOptions options = {{ARCH_GFX1030, 64}, .arch_given = true};
    for (unsigned size = 32; size <= 64; size *= 2) {
        WRITE_WORDS("fs_0x1_0.bin", size == 32 ? wqm_32 : wqm_64, ENDPGM);
        Program *program = must_load("fs_0x1_0.bin", options);
        assert_int_equal(program->target.arch, ARCH_GFX1030);
        assert_int_equal(program->target.wave_size, size);
        program_free(program);
    }
}

// Code that points at its trailer, a table of usage slots, and the trailer.
#define WITH_TRAILER(type)                                                                         \
    0xBEEB03FF, 2, ENDPGM, 0x11111111, 0x22222222, 0x33333333, 0x5362724F, 0x07726468,             \
        12 << 8 | (type) << 2, 0, 0, 0, 0

static const uint32_t pixel_container[] = {
    0,
    0,
    0,
    0,
    0,
    0,
    0,
    0,
    0, // the outer header
    0x72646853,
    0x00020007,
    0x01000F02,
    0, // "Shdr", of a pixel shader
    52,
    3 << 16,
    0x3C,
    0,
    0x002C0041,
    0x18, // size, scratch, code offset, RSRC1, RSRC2
    0,
    4,
    0x302,
    0x303,
    0,
    0,
    0,
    0,
    0, // formats, INPUT_ENA, INPUT_ADDR
    WITH_TRAILER(0),
};

static void trailer_cuts_the_code_and_names_the_stage(void **state)
{
    (void)state;
    const uint32_t words[] = {WITH_TRAILER(7)};
    write_bytes("shader.sb", words, sizeof words);
    Program *program = must_load("shader.sb", unstated);
    ASSERT_CODE(program, 0xBEEB03FF, 2, ENDPGM);
    assert_int_equal(program->stage, STAGE_HULL);
    assert_int_equal(program->target.arch, ARCH_GFX700);
    program_free(program);

    write_bytes("shader.sb", words, sizeof words - 8);
    must_refuse("shader.sb", unstated, NULL, "trailer has 20 of 28 bytes");
}

static void container_gives_its_registers(void **state)
{
    (void)state;
    for (size_t outer = 0; outer <= 9; outer += 9) {
        write_bytes("ps.sb", pixel_container + outer, sizeof pixel_container - 4 * outer);
        Program *program = must_load("ps.sb", unstated);
        ASSERT_CODE(program, 0xBEEB03FF, 2, ENDPGM);
        assert_int_equal(program->stage, STAGE_PIXEL);
        assert_int_equal(program->scratch_bytes, 12);
        const uint32_t words[] = {0x002C0041, 0x18, 0, 0x302, 0x303};
        assert_memory_equal(program->words.value, words, sizeof words);
        program_free(program);
    }
    WRITE_WORDS("cs.sb", 0x72646853, 0, 4, 0, 4, 0, 0x24, 0, 0, 0x90, 8, 4, 2, ENDPGM);
    Program *program = must_load("cs.sb", unstated);
    ASSERT_CODE(program, ENDPGM);
    assert_memory_equal(program->threads, ((uint32_t[]){8, 4, 2}), sizeof program->threads);
    program_free(program);

    write_bytes("ps.sb", pixel_container, sizeof pixel_container - 40);
    must_refuse("ps.sb", unstated, NULL, "truncated");
}

static void wrong_files_are_named(void **state)
{
    (void)state;
    LoadOptions gfx700 = options_for(ARCH_GFX700, 64);
    WRITE_WORDS("module.bin", 0x07230203, 0x00010500, 0, 9, 0);
    must_refuse("module.bin", gfx700, NULL, "SPIR-V module");
    write_bytes("wide.s", "s\0_\0", 4);
    must_refuse("wide.s", gfx700, NULL, "UTF-16");
    must_refuse("/proc/self/exe", gfx700, NULL, "processor, not an AMD GPU");
    write_bytes("cut.bin", "\0\0\x81\xBF\0", 5);
    must_refuse("cut.bin", gfx700, NULL, "truncated");
    write_text("empty.bin", "");
    must_refuse("empty.bin", gfx700, NULL, "empty");

    const uint32_t clause = 0xBFA10001; // s_clause 1
    WRITE_WORDS("rdna.bin", clause, clause, ENDPGM);
    must_refuse("rdna.bin", gfx700, NULL, "use --arch gfx1013");
    WRITE_WORDS("any.bin", ENDPGM);
    must_refuse("any.bin", unstated, NULL, "pass --arch");
}

static void damaged_files_load_or_are_refused(void **state)
{
    (void)state;
    Random random = {1};
    for (size_t i = 0; i < 20000; i++) {
        const char *texts[] = {objdump_listing, sharpemu_listing, pastes[i % COUNT_OF(pastes)],
                               NULL};
        const char *text = texts[random_below(&random, COUNT_OF(texts))];
        size_t size = 1 + random_below(&random, text ? strlen(text) : sizeof pixel_container);
        uint8_t *bytes = alloc_copy(text ? (const void *)text : pixel_container, size);
        bytes[random_below(&random, size)] = random_next(&random);

        LoadOptions options = options_for(ARCH_GFX700, 64);
        options.alone = true;
        Error error = {0};
        Program *program = program_from_bytes("damaged", bytes, size, &options, &error);
        assert_true(program ? program->code_size > 0 : *error.message && *error.place);
        program_free(program);
        free(bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hex_is_read_however_it_was_pasted),
        cmocka_unit_test(bad_hex_is_placed),
        cmocka_unit_test(hexdump_may_leave_out_rows_that_repeat),
        cmocka_unit_test(objdump_listing_keeps_addresses_and_names),
        cmocka_unit_test(sharpemu_listing_says_stage_and_target),
        cmocka_unit_test(shadps4_dump_finds_its_fetch_shader),
        cmocka_unit_test(dump_shows_its_wave_size),
        cmocka_unit_test(trailer_cuts_the_code_and_names_the_stage),
        cmocka_unit_test(container_gives_its_registers),
        cmocka_unit_test(wrong_files_are_named),
        cmocka_unit_test(damaged_files_load_or_are_refused),
    };
    return cmocka_run_group_tests(tests, enter_test_folder, leave_test_folder);
}
