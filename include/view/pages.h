// Everything that can be seen of a session, as styled text. A pane shows a page through a window, a
// command prints it, and a report sets it in HTML.
#pragma once

#include "view/viewer.h"

enum { NO_ROW = -1 };

// A short page gives `render`. One that can be long gives `count` and `render_row` instead, so that
// only what is in sight is made. The rest may be NULL or 0.
typedef struct {
    const char *title;
    void (*render)(Viewer *viewer, int width, Styled *out);
    size_t (*count)(Viewer *viewer, int width);
    void (*render_row)(Viewer *viewer, int width, size_t row, Styled *out); // ends the line
    int64_t (*home)(Viewer *viewer, int width);   // the row that matters now, or NO_ROW
    void (*caption)(Viewer *viewer, Styled *out); // a few words beside the title
    unsigned heading_rows;                        // the first rows, which stay above the rest
    bool wraps;                                   // long lines are better broken than cut
} Page;

extern const Page code_page, source_page;
extern const Page scalar_page, vector_page, memory_page;
extern const Page spirv_page, glsl_page;               // of the selected instruction
extern const Page spirv_module_page, glsl_module_page; // of the whole program
extern const Page decompiled_page;                     // likewise, for a person
extern const Page lowerings_page; // the selected instruction under two lowerings, side by side
extern const Page exec_page;      // EXEC over time
extern const Page explain_page, waves_page, timeline_page;

// The heading, and up to `rows` rows of a long page around its home.
void page_render(const Page *page, Viewer *viewer, int width, size_t rows, Styled *out);

// ---- Parts of pages.

void render_masks(Viewer *viewer, int width, Styled *out); // EXEC, VCC and SCC, in whole lines
void render_all_lanes(Viewer *viewer, unsigned reg, int width, Styled *out); // of a vector register
void render_descriptors(Viewer *viewer, Styled *out); // that the selected instruction uses
unsigned render_scalar(Viewer *viewer, unsigned reg, int width,
                       Styled *out); // gives the dwords shown

// These add to the open line.
void render_sentence(Viewer *viewer, Styled *out); // what the last step did, from live values
void render_instruction(const Disassembly *code, const OutlineEntry *entry, int width, Styled *out);
void render_resource_name(const Viewer *viewer, int64_t pc,
                          Styled *out); // that it reaches, if known
void render_buffer_use(const Viewer *viewer, const char *name,
                       Styled *out);         // who leads to it and uses it
bool viewer_shows_lds(const Viewer *viewer); // the code uses it, or the user has sized it
void render_mask_name(Target target, int reg, Styled *out);
void render_time_bar(const Viewer *viewer, int width, Styled *out);
uint64_t time_bar_step(const Viewer *viewer, int width, int column);

typedef struct {
    uint64_t on;
    unsigned lanes;
    uint64_t changed, differing;
    const uint8_t *waits; // may be NULL; as in a TrailStep
} Strip;

// Lane 0 is on the left. Where `width` is too little, each cell stands for several lanes.
void render_strip(Strip strip, int width, Styled *out);
void render_counted_strip(Strip strip, int width, Styled *out); // and then says how many are on
void render_lane_ruler(unsigned lanes, int width, Styled *out); // numbers that line up with one

typedef enum { SYNTAX_ASSEMBLY, SYNTAX_SPIRV, SYNTAX_C } Syntax; // GLSL is a kind of C

void render_code(Syntax syntax, const char *chars, size_t length, Styled *out);

// The selected instruction in our SPIR-V or GLSL, in whole lines, then perhaps the functions it
// calls.
void render_translation(Viewer *viewer, Syntax syntax, Lowering lowering, bool helpers, int width,
                        Styled *out);
// Our SPIR-V under the session's lowering, with each id's values if the instruction runs next or
// has lately run.
void render_spirv_values(Viewer *viewer, bool helpers, int width, Styled *out);
// Its lines in the other side's module, with their values. False if that side is no module.
bool render_foreign_lines(Viewer *viewer, Syntax syntax, int width, Styled *out);
