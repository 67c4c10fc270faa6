// SPIR-V and GLSL: of one instruction, of one under two lowerings, and of the whole program.
#include "base/bits.h"
#include "base/progress.h"
#include "foreign_run.h"
#include "module/module.h"
#include "own_run.h"
#include "spirv/translate.h"
#include "translations.h"
#include "view/pages.h"

enum { GUTTER = 2 };

void translations_outdate(Translations *translations)
{
    for (int language = 0; language < OWN_TEXTS; language++) {
        spirv_listing_free(&translations->texts[language].lines);
        translations->texts[language] = (ModuleText){0};
    }
}

void translations_free(Translations *translations)
{
    translations_outdate(translations);
    foreign_run_free(translations->foreign);
    own_run_free(translations->own);
    free(translations->faulty_wave);
    free(translations);
}

// ---- Lines. What applies the mask has an "m" beside it, and a role of its own.

static void add_part(Language language, const SpirvLine *line, size_t start, size_t end,
                     bool is_mask, Styled *out)
{
    if (is_mask)
        styled_append(out, ROLE_MASK, line->text + start, end - start);
    else
        render_code(language == LANGUAGE_GLSL ? SYNTAX_C : SYNTAX_SPIRV, line->text + start,
                    end - start, out);
}

static void begin_line(Language language, const SpirvLine *line, Styled *out)
{
    styled_add(out, ROLE_LABEL, line->role == LINE_MASK || line->mask_end ? "m " : "  ");
    add_part(language, line, 0, line->mask_start, false, out);
    add_part(language, line, line->mask_start, line->start, true, out);
    add_part(language, line, line->start, line->end, false, out);
    add_part(language, line, line->end, line->mask_end, true, out);
    add_part(language, line, line->mask_end, strlen(line->text),
             line->role == LINE_MASK && !line->mask_end, out);
}

// A masked statement that's too long breaks where the operation starts and ends.
static void add_broken_line(Language language, const SpirvLine *line, Styled *out)
{
    styled_add(out, ROLE_LABEL, "m ");
    add_part(language, line, 0, line->mask_start, false, out);
    add_part(language, line, line->mask_start, line->start, true, out);
    styled_add(out, ROLE_PLAIN, "\n    ");
    add_part(language, line, line->start, line->end, false, out);
    styled_add(out, ROLE_LABEL, "\nm  ");
    add_part(language, line, line->end, strlen(line->text), true, out);
    styled_end_line(out);
}

// ---- One instruction.

static void render_lines(Viewer *viewer, ListingOptions options, const OwnRun *run, int width,
                         Styled *out)
{
    const Session *session = viewer->session;
    uint32_t mode = run ? run->mode : session_wave(session)->scalar[REG_MODE] & LIFT_MODE_BITS;
    const OutlineEntry *entry = disassembly_entry(&viewer->code, viewer->cursor);
    const Lifted *lifted =
        entry && entry->is_data ? NULL : machine_lifted(session->machine, viewer->cursor, mode);
    SpirvListing lines = {0};
    Error error;
    options.arena = run ? &run->arena : NULL;
    if (!lifted)
        styled_add(out, ROLE_DIM, "There is no instruction here.\n");
    else if (!listing_of_instruction(&options, &lifted->uops, viewer_pc(viewer, viewer->cursor),
                                     &lines, &error))
        styled_add_error(out, &error);
    else if (!lines.count)
        styled_add(out, ROLE_DIM, "  (needs no code)\n");
    VEC_EACH (line, &lines) {
        IdValues values;
        if (line->mask_end && (int)strlen(line->text) + GUTTER > width) {
            add_broken_line(options.language, line, out);
            continue;
        }
        begin_line(options.language, line, out);
        if (run && line->role != LINE_SUPPORT && own_run_values(run, line->text, &values))
            render_id_values(viewer, &values, ";", width, out);
        styled_end_line(out);
    }
    spirv_listing_free(&lines);
}

static ListingOptions options_for(const Viewer *viewer, Syntax syntax, Lowering lowering,
                                  bool helpers)
{
    return (ListingOptions){.target = viewer->code.target,
                            .lowering = lowering,
                            .language = language_of(syntax),
                            .helpers = helpers,
                            .code_address = program_address(viewer->session->program, 0)};
}

void render_translation(Viewer *viewer, Syntax syntax, Lowering lowering, bool helpers, int width,
                        Styled *out)
{
    render_lines(viewer, options_for(viewer, syntax, lowering, helpers), NULL, width, out);
}

void render_spirv_values(Viewer *viewer, bool helpers, int width, Styled *out)
{
    ListingOptions options =
        options_for(viewer, SYNTAX_SPIRV, viewer->session->settings.lowering, helpers);
    render_lines(viewer, options, own_run(viewer, options), width, out);
}

static void spirv_render(Viewer *viewer, int width, Styled *out)
{
    if (!render_foreign_lines(viewer, SYNTAX_SPIRV, width, out))
        render_spirv_values(viewer, false, width, out);
}

static void glsl_render(Viewer *viewer, int width, Styled *out)
{
    if (!render_foreign_lines(viewer, SYNTAX_C, width, out))
        render_translation(viewer, SYNTAX_C, viewer->session->settings.lowering, false, width, out);
}

// The line of a module that gives the instruction's result, or else the first.
static size_t result_row(const Styled *text)
{
    VEC_EACH (line, &text->lines)
        if (line->links[LINK_REGISTER] != NO_LINK)
            return line - text->lines.items;
    return 0;
}

static size_t row_after_loads(const Styled *text)
{
    size_t row = 0;
    for (size_t length; row + 1 < text->lines.count; row++) {
        const char *line = styled_line_text(text, row, &length);
        if (memmem(line, length, "Op", strlen("Op")) &&
            !memmem(line, length, "OpLoad", strlen("OpLoad")))
            break;
    }
    return row;
}

// A small pane should show the operation, and not just the loads that lead up to it.
static int64_t spirv_home(Viewer *viewer, int width)
{
    Styled text = {0};
    spirv_render(viewer, width, &text);
    size_t row = viewer_module(viewer) ? result_row(&text) : row_after_loads(&text);
    styled_free(&text);
    return row;
}

static int64_t glsl_home(Viewer *viewer, int width)
{
    Styled text = {0}, wrapped = {0};
    render_foreign_lines(viewer, SYNTAX_C, width, &text);
    styled_add_wrapped(&wrapped, &text, width);
    size_t row = result_row(&wrapped);
    styled_free(&text);
    styled_free(&wrapped);
    return row;
}

static void own_caption(Viewer *viewer, Styled *out)
{
    styled_printf(out, ROLE_DIM, "of 0x%llx",
                  (unsigned long long)viewer_pc(viewer, viewer->cursor));
    if (viewer_module(viewer) || viewer->session->settings.translator)
        styled_add(out, ROLE_DIM, " (not what runs)");
}

static void selection_caption(Viewer *viewer, Styled *out)
{
    (viewer_module(viewer) ? render_foreign_caption : own_caption)(viewer, out);
}

const Page spirv_page = {"SPIR-V", .render = spirv_render, .home = spirv_home,
                         .caption = selection_caption};
const Page glsl_page = {"GLSL", .render = glsl_render, .home = glsl_home,
                        .caption = selection_caption, .wraps = true};

// ---- Two lowerings.

// Unless the user has chosen, the one that real translators are likeliest to get wrong.
static Lowering other_lowering(const Viewer *viewer)
{
    Lowering own = viewer->session->settings.lowering;
    if (viewer->has_other_lowering)
        return viewer->other_lowering;
    if (own.masks != MASKS_WAVE || own.floats != FLOATS_EXACT)
        return (Lowering){MASKS_WAVE, FLOATS_EXACT};
    return (Lowering){viewer->code.target.wave_size == 64 ? MASKS_BOOL : MASKS_SUBGROUP,
                      FLOATS_HOST};
}

static bool has_same_text(const Styled *a, const Styled *b)
{
    return !strcmp(text_string(&a->text), text_string(&b->text));
}

static void add_columns(const Styled columns[2], int width, Styled *out)
{
    Styled wrapped[2] = {0};
    for (int side = 0; side < 2; side++)
        styled_add_wrapped(&wrapped[side], &columns[side], width);
    for (size_t line = 0; line < MAX(wrapped[0].lines.count, wrapped[1].lines.count); line++) {
        if (line < wrapped[0].lines.count)
            styled_add_line(out, &wrapped[0], line, width);
        styled_pad(out, width);
        styled_add(out, ROLE_DIM, "│");
        if (line < wrapped[1].lines.count)
            styled_add_line(out, &wrapped[1], line, width);
        styled_end_line(out);
    }
    styled_free(&wrapped[0]);
    styled_free(&wrapped[1]);
}

static void lowerings_render(Viewer *viewer, int width, Styled *out)
{
    Lowering lowerings[2] = {viewer->session->settings.lowering, other_lowering(viewer)};
    Styled columns[2] = {0};
    int half = (width - 1) / 2;
    for (int side = 0; side < 2; side++)
        styled_printf(&columns[side], ROLE_HEADING, "  masks %s, float %s\n",
                      mask_lowering_names[lowerings[side].masks],
                      float_lowering_names[lowerings[side].floats]);
    add_columns(columns, half, out);
    for (Syntax syntax = SYNTAX_C; syntax >= SYNTAX_SPIRV; syntax--) {
        for (int side = 0; side < 2; side++) {
            styled_clear(&columns[side]);
            render_translation(viewer, syntax, lowerings[side], false, half, &columns[side]);
        }
        styled_printf(out, ROLE_DIM, "%s, %s\n", syntax == SYNTAX_C ? "GLSL" : "SPIR-V",
                      has_same_text(&columns[0], &columns[1]) ? "the same under both:"
                                                              : "different:");
        add_columns(columns, half, out);
    }
    styled_free(&columns[0]);
    styled_free(&columns[1]);
}

const Page lowerings_page = {"Lowerings", .render = lowerings_render, .caption = own_caption,
                             .heading_rows = 1};

// ---- The whole program.

static void make_module_text(Viewer *viewer, Language language, ModuleText *text)
{
    const Session *session = viewer->session;
    text->made = true;
    // The code as it stands now, patches and all, goes over what the launch starts with.
    Launch launch = session->launch;
    memset(&launch.contents, 0, sizeof launch.contents);
    VEC_APPEND(&launch.contents, session->launch.contents.items, session->launch.contents.count);
    VEC_PUSH(&launch.contents, (Contents){viewer->code.address, .bytes = viewer->code.bytes});
    Translation translation;
    TranslateOptions options = {.lowering = session->settings.lowering, .mark_masks = true};
    if (translate(&launch, &options, &translation, &text->error)) {
        progress_tick("writing out the module", 1, 2, &text->error); // the rest can't be stopped
        listing_of_module(&translation.module, language, &text->lines, &text->error);
        translation_free(&translation);
    }
    VEC_FREE(&launch.contents);
}

static const ModuleText *module_text(Viewer *viewer, Language language)
{
    if (viewer_module(viewer))
        return foreign_text(viewer, language);
    ModuleText *text = &viewer->translations->texts[language];
    if (!text->made)
        make_module_text(viewer, language, text);
    return text;
}

static int64_t pc_of(const ForeignRun *foreign, const SpirvLine *line)
{
    return foreign ? foreign_pc(foreign, line) : line->role == LINE_SUPPORT ? NO_PC : line->pc + 0L;
}

static void module_row(Viewer *viewer, Language language, size_t row, Styled *out)
{
    const ModuleText *text = module_text(viewer, language);
    if (!text->lines.count) {
        styled_add_error(out, &text->error);
        return;
    }
    const SpirvLine *line = &text->lines.items[row];
    int64_t pc = pc_of(foreign_run(viewer), line);
    if (pc != NO_PC) {
        bool selected = pc == viewer_pc(viewer, viewer->cursor);
        styled_link(out, LINK_PC, pc);
        styled_printf(out, selected ? ROLE_CURRENT : ROLE_ADDRESS, "%s0x%02llx",
                      selected ? "›" : " ", (unsigned long long)pc);
    }
    styled_pad(out, viewer->code.bytes.count > 0x100 ? 8 : 6);
    begin_line(language, line, out);
    styled_end_line(out);
}

// The selected instruction's first line, or if it has none the next one's, or past them all the
// last one's. So the pane never opens at declarations and helpers.
static int64_t module_home(Viewer *viewer, Language language)
{
    const SpirvListing *lines = &module_text(viewer, language)->lines;
    const ForeignRun *foreign = foreign_run(viewer);
    int64_t best = NO_ROW, best_pc = INT64_MAX, last = NO_ROW;
    VEC_EACH (line, lines) {
        int64_t pc = pc_of(foreign, line);
        last = pc == NO_PC ? last : line - lines->items;
        if (pc != NO_PC && pc >= viewer_pc(viewer, viewer->cursor) && pc < best_pc) {
            best = last;
            best_pc = pc;
        }
    }
    return best == NO_ROW ? last : best;
}

#define MODULE_PAGE(name, title, language)                                                         \
    static size_t name##_count(Viewer *viewer, int width __attribute__((unused)))                  \
    {                                                                                              \
        return MAX(module_text(viewer, language)->lines.count, 1);                                 \
    }                                                                                              \
    static void name##_row(Viewer *viewer, int width __attribute__((unused)), size_t row,          \
                           Styled *out)                                                            \
    {                                                                                              \
        module_row(viewer, language, row, out);                                                    \
    }                                                                                              \
    static int64_t name##_home(Viewer *viewer, int width __attribute__((unused)))                  \
    {                                                                                              \
        return module_home(viewer, language);                                                      \
    }                                                                                              \
    const Page name##_page = {title, .count = name##_count, .render_row = name##_row,              \
                              .home = name##_home}

MODULE_PAGE(spirv_module, "SPIR-V module", LANGUAGE_SPIRV);
MODULE_PAGE(glsl_module, "GLSL module", LANGUAGE_GLSL);
