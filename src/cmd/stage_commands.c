// Commands that say how a shader stage starts, and that make up what a dump lacks.
#include <math.h>

#include "base/bits.h"
#include "base/limits.h"
#include "commands.h"
#include "launch/colour.h"

static bool take_word(Call *call, const char *what, uint32_t most, uint32_t *word)
{
    uint64_t value;
    if (!call_integer(call, what, 0, most, &value))
        return false;
    *word = value;
    return true;
}

static bool take_stage_word(Call *call, const char *what, StageWord word)
{
    uint32_t value;
    if (!take_word(call, what, UINT32_MAX, &value))
        return false;
    stage_words_set(&call->session->launch.words, word, value);
    return true;
}

static bool run_rsrc1(Call *call)
{
    return take_stage_word(call, "the word", STAGE_RSRC1);
}

static bool run_rsrc2(Call *call)
{
    return take_stage_word(call, "the word", STAGE_RSRC2);
}

static bool run_rsrc3(Call *call)
{
    return take_stage_word(call, "the word", STAGE_RSRC3);
}

static bool run_ps_input(Call *call)
{
    StageWords *words = &call->session->launch.words;
    if (!take_stage_word(call, "SPI_PS_INPUT_ENA", STAGE_PS_INPUT_ENA))
        return false;
    stage_words_set(words, STAGE_PS_INPUT_ADDR, words->value[STAGE_PS_INPUT_ENA]);
    return call_at_end(call) || take_stage_word(call, "SPI_PS_INPUT_ADDR", STAGE_PS_INPUT_ADDR);
}

static bool run_face(Call *call)
{
    static const char *const kinds[] = {"float", "integer", NULL};
    unsigned is_integer;
    if (!call_choice(call, "the encoding", kinds, &is_integer))
        return false;
    stage_words_set(&call->session->launch.words, STAGE_BARYC_CNTL,
                    is_integer ? BARYC_FRONT_FACE_ALL_BITS : 0);
    return true;
}

static bool run_export_format(Call *call)
{
    const Session *session = call->session;
    StageWords *words = &call->session->launch.words;
    uint32_t target;
    unsigned format;
    if (!take_word(call, "the colour target's number", COLOUR_TARGETS - 1, &target) ||
        !call_choice(call, "the format", colour_format_names, &format))
        return false;
    bool is_first = !words->known[STAGE_COL_FORMAT] && session->program;
    uint32_t all = (is_first ? &session->program->words : words)->value[STAGE_COL_FORMAT];
    unsigned shift = COLOUR_FORMAT_BITS * target;
    stage_words_set(words, STAGE_COL_FORMAT,
                    (all & ~(low_bits(COLOUR_FORMAT_BITS) << shift)) | format << shift);
    return true;
}

static bool run_attribute(Call *call)
{
    static const char *const kinds[] = {"smooth", "flat", "default", "control", NULL};
    static const char *const defaults[] = {"0000", "0001", "1110", "1111", NULL};
    enum { SMOOTH, FLAT, DEFAULT, CONTROL };
    uint32_t attribute;
    unsigned kind, value = 0;
    if (!take_word(call, "the attribute's number", ATTRIBUTE_COUNT - 1, &attribute) ||
        !call_choice(call, "the kind of input", kinds, &kind) ||
        (kind == DEFAULT && !call_choice(call, "the default", defaults, &value)))
        return false;
    uint32_t *control = &call->session->launch.graphics.input_control[attribute];
    if (kind == CONTROL)
        return take_word(call, "SPI_PS_INPUT_CNTL", UINT32_MAX, control);
    *control = kind == DEFAULT ? INPUT_USE_DEFAULT | value << INPUT_DEFAULT_SHIFT
               : kind == FLAT  ? INPUT_FLAT
                               : 0;
    return true;
}

static bool take_mark(Call *call, char mark)
{
    bool found = !call_at_end(call) && *call->rest == mark;
    call->rest += found;
    return found;
}

static bool take_corner(Call *call, Corner *corner)
{
    const double farthest = 1 << 24;
    double values[] = {0, 0, 0.5, 1};
    size_t count = 0;
    bool opened = take_mark(call, '{'), closed = false;
    while (opened && !(closed = take_mark(call, '}')) && count < COUNT_OF(values)) {
        Number number;
        if (!call_number(call, "a coordinate", &number))
            return false;
        values[count] = number_real(number);
        if (!(fabs(values[count++]) <= farthest))
            return call_usage(call, "a coordinate must be within %.0f of 0", farthest);
        take_mark(call, ',');
    }
    take_mark(call, ',');
    if (!closed || count < 2)
        return call_usage(call, "each of the three corners is two to four numbers in braces");
    *corner = (Corner){values[0], values[1], values[2], values[3]};
    return corner->w > 0 || call_usage(call, "a corner's w must be more than 0");
}

static bool run_triangle(Call *call)
{
    Graphics *graphics = &call->session->launch.graphics;
    Corner corners[3];
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        if (!take_corner(call, &corners[i]))
            return false;
    memcpy(graphics->triangle, corners, sizeof corners);
    graphics->has_triangle = true;
    return true;
}

static bool run_tile(Call *call)
{
    uint32_t x, y;
    if (!take_word(call, "x", UINT16_MAX, &x) || !take_word(call, "y", UINT16_MAX, &y))
        return false;
    if (x % 2 || y % 2)
        return call_usage(call, "a tile starts at a quad, so its x and y must be even");
    call->session->launch.graphics.tile[0] = x;
    call->session->launch.graphics.tile[1] = y;
    return true;
}

static bool run_primitive(Call *call)
{
    return take_word(call, "the number of vertices", UINT8_MAX,
                     &call->session->launch.graphics.primitive_vertices);
}

static bool run_ring(Call *call)
{
    uint32_t bytes;
    if (!take_word(call, "the size", UINT16_MAX, &bytes))
        return false;
    if (bytes % 4)
        return call_usage(call, "a ring holds dwords, so the size must be a multiple of 4");
    call->session->launch.graphics.ring_item_bytes = bytes;
    return true;
}

static bool run_scratch(Call *call)
{
    return take_word(call, "the size", LIMIT_SCRATCH_BYTES, &call->session->launch.scratch_asked);
}

static Program *take_fetch_words(Call *call, Target target)
{
    Words words = {0};
    bool ok;
    do {
        VEC_PUSH(&words, 0);
        ok = take_word(call, "a word of code", UINT32_MAX, &VEC_LAST(&words));
        take_mark(call, ',');
    } while (ok && !call_at_end(call));
    Program *fetch = ok ? program_from_code(target, words.items, 4 * words.count) : NULL;
    VEC_FREE(&words);
    return fetch;
}

static Program *take_fetch_file(Call *call, Target target)
{
    char *path = call_path(call, "the fetch shader's file");
    LoadOptions options = {target, .arch_given = true, .wave_given = true};
    Program *fetch = path ? program_load(path, &options, call->error) : NULL;
    free(path);
    return fetch;
}

static bool run_fetch(Call *call)
{
    Session *session = call->session;
    Target target = session->program ? session->program->target : session->settings.load.target;
    Program *fetch =
        call_accept(call, "words") ? take_fetch_words(call, target) : take_fetch_file(call, target);
    return fetch && session_add_fetch(session, fetch, call->error);
}

static const Command commands[] = {
    {"invent", "[SEED]", command_invent, COMMAND_KEPT, COMPLETE_NOTHING,
     "Makes up the state that a shader lacks: its user SGPRs, the tables, descriptors, buffers and "
     "images that they lead to, its inputs, and its group's shape. A search finds a few states "
     "that "
     "between them run all the code that it can reach. Their seeds count from 1, the best first, "
     "and the last have NaNs and other edge values. Any other seed varies one of them. What you "
     "have `set` stays.\n\n"
     "A dump that is opened by itself, or other bare code that reaches memory, gets `invent 1`. "
     "Another `invent` goes back to step 0 with its state in place of the last. `save` writes the "
     "state as a script to edit.",
     NULL},
    {"fetch", "FILE | words WORD...", run_fetch, COMMAND_SET_UP, COMPLETE_FILE,
     "Gives a vertex shader its fetch shader. The code goes behind the program's, at the label "
     "`fetch`, and its address goes in the SGPRs that the first `s_swappc_b64` calls through.",
     NULL},
    {"rsrc1", "WORD", run_rsrc1, COMMAND_SET_UP, COMPLETE_NOTHING,
     "Gives the stage's PGM_RSRC1 register. It decides `mode`. With this or `rsrc2`, a vertex wave "
     "starts with its vertices' numbers in `v0`.",
     NULL},
    {"rsrc2", "WORD", run_rsrc2, COMMAND_SET_UP, COMPLETE_NOTHING,
     "Gives the stage's PGM_RSRC2 register. It counts the user SGPRs and chooses the system SGPRs "
     "that follow them, and for compute work the thread ids and the size of LDS.",
     NULL},
    {"rsrc3", "WORD", run_rsrc3, COMMAND_SET_UP, COMPLETE_NOTHING,
     "Gives the COMPUTE_PGM_RSRC3 register. Where wave32 exists, it gives a wave64 shared VGPRs, "
     "which follow "
     "those that `rsrc1` counts.",
     NULL},
    {"scratch", "BYTES", run_scratch, COMMAND_SET_UP, COMPLETE_NOTHING,
     "Gives each lane at least this much scratch memory. Bare code that can reach it has 4096 "
     "bytes "
     "unless told. A kernel has 16384 more than it states if its stack is dynamic, or if its code "
     "object has nested calls, which may recurse.",
     NULL},
    {"ps-input", "ENA [ADDR]", run_ps_input, COMMAND_SET_UP, COMPLETE_NOTHING,
     "Gives a pixel shader's SPI_PS_INPUT_ENA and _ADDR. ADDR lays out the VGPRs (barycentrics, "
     "position, face and the rest), and ENA says which of them are loaded.",
     NULL},
    {"triangle", "{X, Y[, Z[, W]]} {...} {...}", run_triangle, COMMAND_SET_UP, COMPLETE_NOTHING,
     "Gives the triangle that a pixel wave shades. X and Y are in pixels from the top left. `exec` "
     "starts as its coverage, and every lane gets barycentrics: in `v0` and `v1`, or as `ps-input` "
     "says. It faces the front if its corners run anticlockwise.",
     NULL},
    {"face", "float | integer", run_face, COMMAND_SET_UP, COMPLETE_USAGE,
     "Says how a pixel shader's VGPR shows a front or a back face. It is 1.0 or -1.0, or with "
     "`integer` 1 or 0, as under SPI_BARYC_CNTL's FRONT_FACE_ALL_BITS. Unless told, it is an "
     "integer for code that tests it for being 0.",
     NULL},
    {"export-format", "N FORMAT", run_export_format, COMMAND_SET_UP, COMPLETE_NOTHING,
     "Says how colour target N takes its export. The format is zero, 32_r, 32_gr, 32_ar, 32_abgr, "
     "fp16_abgr, unorm16_abgr, snorm16_abgr, uint16_abgr or sint16_abgr, as in "
     "SPI_SHADER_COL_FORMAT, which a PS4's shader file and an fpPS4 dump bring. `info vgprs` and "
     "`view` "
     "then show the values that the target gets.",
     NULL},
    {"tile", "X Y", run_tile, COMMAND_SET_UP, COMPLETE_NOTHING,
     "Gives the top left pixel of the first pixel wave. A wave covers 8 by 8 pixels, or 8 by 4 in "
     "wave32. A group's waves lie below one another, and groups form a grid.",
     NULL},
    {"attribute", "N smooth | flat | default 0000|0001|1110|1111 | control WORD", run_attribute,
     COMMAND_SET_UP, COMPLETE_USAGE,
     "Says how a pixel shader gets an attribute. A flat one has P0 everywhere, and a default "
     "stands "
     "in for one that no vertex shader wrote. WORD is its SPI_PS_INPUT_CNTL register.",
     NULL},
    {"primitive", "VERTICES", run_primitive, COMMAND_SET_UP, COMPLETE_NOTHING,
     "Gives the number of vertices in a primitive or patch. It is 3 unless told.", NULL},
    {"ring", "BYTES", run_ring, COMMAND_SET_UP, COMPLETE_NOTHING,
     "Gives the room that each thread has in a ring buffer. Export and geometry waves get their "
     "offsets from it. It is 256 unless told.",
     NULL},
    {0},
};

const CommandTable stage_commands = {"stages", "Shader stages and dumps", commands, NULL};
