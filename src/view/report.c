// Sets the pages' styled text in HTML. All that comes from the input passes text_add_markup.
#include "view/report.h"

#include <inttypes.h>

#include "base/bits.h"
#include "base/progress.h"
#include "debug/move.h"
#include "module/module.h"
#include "view/pages.h"

enum { WIDE = INT16_MAX, VALUES_WIDTH = 64, SOURCE_LINES_JOINED = 4 };

// A class is the name of a role.
static const char style[] =
    ":root{color-scheme:light dark;--paper:#f6f7f9;--card:#fff;--ink:#1c2430;--dim:#667080;"
    "--rule:#dde1e8;--blue:#1d56c4;--cyan:#08727f;--green:#1a7a3a;--amber:#9a5b00;--red:#c22a2a;"
    "--mask:#9227b3;--wash:#f7ebfb;--on:#2fa558}\n"
    "@media(prefers-color-scheme:dark){:root{--paper:#11151b;--card:#191f28;--ink:#dde3ec;"
    "--dim:#8b96a7;--rule:#2d3644;--blue:#7fabff;--cyan:#5fd0dc;--green:#74d693;--amber:#e9b65f;"
    "--red:#ff8080;--mask:#dfa0f5;--wash:#33213d;--on:#3fb96a}}\n"
    "body{margin:0 auto;max-width:110rem;padding:2rem;background:var(--paper);color:var(--ink);"
    "font:15px/1.5 system-ui,sans-serif}\n"
    "h1{margin:0;font-size:1.7rem;overflow-wrap:anywhere}h2{margin:2.2rem 0 0;font-size:1.2rem}\n"
    "p{margin:.3rem 0 .8rem;color:var(--dim)}a{color:inherit;text-decoration:none}\n"
    "a:hover{text-decoration:underline}nav a{color:var(--blue);margin-right:1.2rem}\n"
    ".facts span{display:inline-block;margin:.3rem .4rem 0 0;padding:.1rem .7rem;"
    "border:1px solid var(--rule);border-radius:1rem;background:var(--card)}\n"
    "table,pre{background:var(--card);border:1px solid var(--rule);border-radius:6px}\n"
    "table{width:100%;border-spacing:0}#code{table-layout:fixed;min-width:60rem}\n"
    "th{position:sticky;top:0;background:var(--card);text-align:left;font-size:.8rem;"
    "color:var(--dim);border-bottom:1px solid var(--rule)}\n"
    "th,td{padding:.35rem .8rem;vertical-align:top}pre{padding:.8rem}\n"
    "td,pre{font:12.5px/1.45 ui-monospace,'DejaVu Sans Mono',Menlo,Consolas,monospace;"
    "white-space:pre-wrap;overflow-wrap:anywhere}\n"
    "#code td{border-bottom:1px solid var(--rule)}#code td+td{border-left:1px solid var(--rule)}\n"
    "td div{padding-left:4ch;text-indent:-4ch}tr:target{background:var(--wash)}\n"
    "tr{scroll-margin-top:4rem}#lanes td{padding-block:.15rem}\n"
    "#lanes td:nth-child(-n+2){width:1%;white-space:pre}#lanes td:nth-child(3){width:24%}\n"
    "#lanes td:last-child{min-width:16rem;font:13px/1.4 system-ui,sans-serif}\n"
    ".window{max-height:75vh;overflow:auto}.wave64 #lanes i{width:6px;font-size:8px}\n"
    "@media print{.window{max-height:none}}\n"
    "i{display:inline-block;width:10px;height:15px;margin-right:1px;border-radius:2px;"
    "vertical-align:middle;background:var(--rule);font:9px/15px sans-serif;text-align:center}\n"
    "i.lanes{background:var(--on)}i.mask{box-shadow:inset 0 0 0 1px var(--rule)}\n"
    ".dim,.address,.comment{color:var(--dim)}.heading,.current{font-weight:600}\n"
    ".keyword{color:var(--blue)}.scalar,.key{color:var(--cyan)}.vector,.good{color:var(--green)}\n"
    ".label,.number,.warning,.changed{color:var(--amber)}.error,.differs{color:var(--red)}\n"
    "tr.fault td:first-child{box-shadow:inset 4px 0 var(--red)}\n"
    ".mask{color:var(--mask);background:var(--wash)}\n";

// ---- Styled text.

static void add_span(const Styled *text, const Span *span, Text *html)
{
    char *chars = alloc_printf("%.*s", (int)span->length, text->text.chars + span->start);
    if (span->role == ROLE_PIXEL)
        text_printf(html, "<span style=\"color:#%06x;background:#%06x\">", span->ink, span->paper);
    else if (span->role != ROLE_PLAIN)
        text_printf(html, "<span class=\"%s\">", role_style(span->role)->name);
    text_add_markup(html, chars);
    text_add(html, span->role == ROLE_PLAIN ? "" : "</span>");
    free(chars);
}

static void add_lines(const Styled *text, Text *html)
{
    for (size_t n = 0; n < MIN(text->lines.count, REPORT_LINES); n++) {
        const StyledLine *line = &text->lines.items[n];
        text_add(html, "<div>");
        for (size_t i = 0; i < line->span_count; i++)
            add_span(text, &text->spans.items[line->first_span + i], html);
        text_add(html, line->span_count ? "</div>" : " </div>");
    }
    if (text->lines.count > REPORT_LINES)
        text_printf(html, "<div class=\"dim\">and %zu more lines</div>",
                    text->lines.count - REPORT_LINES);
}

// Empties `text`, for the next.
static void add_cell(Styled *text, Text *html)
{
    text_add(html, "<td>");
    add_lines(text, html);
    text_add(html, "</td>");
    styled_clear(text);
}

// Boxes in place of the strip's characters, whose widths depend on the reader's fonts.
static void add_strip(Strip strip, Text *html)
{
    Styled text = {0};
    render_strip(strip, WIDE, &text);
    VEC_EACH (span, &text.spans) {
        const char *at = text.text.chars + span->start, *end = at + span->length;
        while (at < end) {
            uint32_t character = styled_next_character(&at);
            if (character == ' ')
                text_add(html, " ");
            else if (span->role == ROLE_MASK)
                text_printf(html, "<i class=\"mask\">%c</i>", (char)character);
            else
                text_add(html, span->role == ROLE_LANES ? "<i class=\"lanes\"></i>" : "<i></i>");
        }
    }
    styled_free(&text);
}

// ---- The program.

// A line is shown where its code begins, after those just before it that have no code.
static void render_source(Viewer *viewer, int64_t *shown, Styled *out)
{
    int64_t row = source_page.home(viewer, WIDE);
    if (row == NO_ROW || row == *shown)
        return;
    bool follows = row > *shown && row - *shown <= SOURCE_LINES_JOINED;
    for (int64_t each = follows ? *shown + 1 : row; each <= row; each++) {
        Styled line = {0};
        source_page.render_row(viewer, WIDE, each, &line);
        for (size_t i = 2; i < line.spans.count; i++) // past the marks and the line's number
            styled_append(out, line.spans.items[i].role,
                          line.text.chars + line.spans.items[i].start, line.spans.items[i].length);
        styled_end_line(out);
        styled_free(&line);
    }
    *shown = row;
}

static bool is_culprit(const Session *session, int64_t pc)
{
    VEC_EACH (culprit, &session->verdict.culprits)
        if (culprit->pc == pc)
            return true;
    return false;
}

static void add_instruction_row(Viewer *viewer, const OutlineEntry *entry, int64_t *source_row,
                                Text *html)
{
    Styled text = {0};
    Lowering lowering = viewer->session->settings.lowering;
    viewer->cursor = viewer->code.address + entry->offset;
    text_printf(html, "<tr id=\"pc%x\"%s>", entry->offset,
                is_culprit(viewer->session, entry->offset) ? " class=\"fault\"" : "");
    render_source(viewer, source_row, &text);
    if (!viewer->session->module)
        add_cell(&text, html);
    styled_clear(&text);
    styled_printf(&text, ROLE_ADDRESS, "0x%02x ", entry->offset);
    render_instruction(&viewer->code, entry, WIDE, &text);
    if (entry->idiom || entry->starts)
        styled_printf(&text, ROLE_LABEL, "\n     %s", idiom_label(entry->idiom ?: entry->starts));
    add_cell(&text, html);
    for (Syntax syntax = SYNTAX_SPIRV; syntax <= SYNTAX_C; syntax++) {
        if (!entry->is_data && !render_foreign_lines(viewer, syntax, VALUES_WIDTH, &text))
            render_translation(viewer, syntax, lowering, false, WIDE, &text);
        add_cell(&text, html);
    }
    text_add(html, "</tr>\n");
    styled_free(&text);
}

static bool add_program(Viewer *viewer, Text *html, Error *error)
{
    if (!session_goto(viewer->session, 0, error) || !viewer_update(viewer, error))
        return false;
    const Outline *outline = &viewer->code.outline;
    size_t count = MIN(outline->entries.count, REPORT_INSTRUCTIONS);
    bool is_foreign = viewer->session->module;
    text_add(html, "<h2 id=\"program\">The program</h2>\n<p>Each instruction, and ");
    text_add(html, is_foreign ? "its lines in the module, with their values when they first ran."
                              : "what it becomes. Code <span class=\"mask\">like this</span>, "
                                "beside an m, applies the mask.");
    if (count < outline->entries.count)
        text_printf(html, " These are the first %zu of %zu instructions.", count,
                    outline->entries.count);
    text_printf(html,
                "</p>\n<table id=\"code\"><thead><tr>%s"
                "<th style=\"width:25%%\">Machine code</th><th>SPIR-V</th><th>GLSL</th></tr>"
                "</thead>\n",
                is_foreign ? "" : "<th style=\"width:20%\">Source</th>");
    int64_t source_row = NO_ROW;
    for (size_t i = 0; i < count; i++) {
        if (!progress_tick("writing the report", i, count, error))
            return false;
        add_instruction_row(viewer, &outline->entries.items[i], &source_row, html);
    }
    text_add(html, "</table>\n");
    return true;
}

// ---- The lanes.

static void add_step_row(Viewer *viewer, Text *html)
{
    const RecentSteps *recent = viewer_trail(viewer);
    if (!recent->took_last) // a group's last step, after which its waves are gone
        return;
    const RecentStep *step = &VEC_LAST(&recent->steps);
    const OutlineEntry *entry = disassembly_entry(&viewer->code, step->address);
    text_printf(html, "<tr><td class=\"dim\">%" PRIu64, step->step + 1);
    if (viewer->session->machine->wave_count > 1)
        text_printf(html, ", wave %u", viewer->session->wave);
    text_add(html, "</td><td>");
    add_strip((Strip){step->exec, viewer->code.target.wave_size, .waits = step->waits}, html);
    text_add(html, "</td><td>");
    Styled text = {0};
    if (entry) {
        render_instruction(&viewer->code, entry, WIDE, &text);
        text_printf(html, "<a href=\"#pc%x\">", entry->offset);
        add_lines(&text, html);
        text_add(html, "</a>");
        styled_clear(&text);
    }
    text_add(html, "</td>");
    render_sentence(viewer, &text);
    add_cell(&text, html);
    text_add(html, "</tr>\n");
    styled_free(&text);
}

static bool add_steps(Viewer *viewer, uint64_t steps, Text *html, Error *error)
{
    Session *session = viewer->session;
    uint64_t count = MIN(steps, REPORT_STEPS);
    text_add(html,
             "<h2 id=\"steps\">The lanes</h2>\n<p>EXEC after each step, with lane 0 on the "
             "left: <i class=\"lanes\"></i> is on, <i></i> is off, and <i class=\"mask\">1</i> "
             "waits in the saved mask of that depth.");
    if (count < steps)
        text_printf(html, " These are the first %" PRIu64 " of %" PRIu64 " steps.", count, steps);
    text_add(html,
             "</p>\n<div class=\"window\"><table id=\"lanes\"><thead><tr><th>Step</th><th>EXEC</th>"
             "<th>Instruction</th><th>What happened</th></tr></thead>\n");
    for (uint64_t step = 0; step < count; step++) {
        if (!progress_tick("writing the report", step, count, error) ||
            !session_goto(session, step, error))
            return false;
        unsigned wave = session->wave;
        if (!session_goto(session, step + 1, error))
            return false;
        session->wave = wave;
        if (!viewer_update(viewer, error))
            return false;
        add_step_row(viewer, html);
    }
    text_add(html, "</table></div>\n");
    return true;
}

// ---- The page.

static void add_side(const Session *session, Text *html)
{
    Lowering lowering = session->settings.lowering;
    if (!session->module) {
        text_printf(html, "<span>masks %s</span><span>float %s</span>",
                    mask_lowering_names[lowering.masks], float_lowering_names[lowering.floats]);
        return;
    }
    text_add(html, "<span>against ");
    text_add_markup(html, basename(session->module->path));
    text_add(html, "</span>");
}

static void add_heading(const Session *session, const ReportedRun *run, Text *html)
{
    Target target = session->program->target;
    text_add(html, "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" "
                   "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width\">\n<title>");
    text_add_markup(html, run->title);
    text_printf(html, "</title>\n<style>\n%s</style></head>\n<body class=\"wave%u\"><h1>", style,
                target.wave_size);
    text_add_markup(html, run->title);
    bool is_bad = run->failed || run->is_unchecked;
    text_printf(html,
                "</h1>\n<p class=\"facts\"><span class=\"%s\">%s</span><span>%s wave%u</span>"
                "<span>%" PRIu64 " steps</span>",
                is_bad ? "error" : "good",
                run->failed ? "failed"
                : is_bad    ? "unchecked"
                            : "passed",
                arch_name(target.arch), target.wave_size, session->machine->step);
    add_side(session, html);
    text_add(html, "<span>wavestep " WAVESTEP_VERSION "</span></p>\n<nav>");
    VEC_EACH (culprit, &session->verdict.culprits)
        text_printf(html, "<a href=\"#pc%" PRIx64 "\">The fault at 0x%" PRIx64 "</a>", culprit->pc,
                    culprit->pc);
    text_printf(html,
                "<a href=\"#steps\">The lanes</a><a href=\"#program\">The program</a>%s</nav>\n",
                run->output->lines.count ? "<a href=\"#output\">What it printed</a>" : "");
}

static void add_output(const Styled *output, Text *html)
{
    if (!output->lines.count)
        return;
    text_add(html, "<h2 id=\"output\">What it printed</h2>\n<pre>");
    add_lines(output, html);
    text_add(html, "</pre>\n");
}

bool report_html(Viewer *viewer, const ReportedRun *run, Text *html, Error *error)
{
    add_heading(viewer->session, run, html);
    bool leads = run->failed || run->is_unchecked || viewer->session->module;
    if (leads) // the verdict is what the reader came for
        add_output(run->output, html);
    if (!add_steps(viewer, viewer->session->machine->step, html, error) ||
        !add_program(viewer, html, error))
        return false;
    if (!leads)
        add_output(run->output, html);
    text_add(html, "</body></html>\n");
    return true;
}
