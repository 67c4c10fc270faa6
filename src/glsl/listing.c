// Cutting a module's text into lines, and telling from its line markers whose each one is.
#include "base/limits.h"
#include "spirv/image.h"
#include "spirv/lower.h"
#include "tools.h"

void spirv_listing_free(SpirvListing *listing)
{
    VEC_EACH (line, listing)
        free(line->text);
    VEC_FREE(listing);
}

static const char *after_indent(const char *text)
{
    return text + strspn(text, " ");
}

// Finds the two halves of `x = exec_bit ? ... : x;`, or else where `exec_bit` is passed on.
static void mark_glsl_mask(SpirvLine *line)
{
    static const char bit[] = "exec_bit";
    const char *text = line->text, *target = after_indent(text), *used = strstr(text, bit);
    if (!used || used == target) {
        line->role = used ? LINE_MASK : LINE_OPERATION;
        return;
    }
    size_t length = strlen(text), name_length = strcspn(target, " ");
    char *otherwise = alloc_printf(" : %.*s;", (int)name_length, target);
    const char *question = strstr(used, " ? ");
    bool selects = question && ends_with(text, otherwise);
    line->mask_start = (selects ? target + name_length + strlen(" = ") : used) - text;
    line->start = (selects ? question + strlen(" ? ") : used + strlen(bit)) - text;
    line->end = selects ? length - strlen(otherwise) : length;
    line->mask_end = selects ? length - 1 : length;
    free(otherwise);
}

// Takes in a line marker, and tells whether `text` was one.
static bool follow_marker(const char *text, Language language, SpirvLine *current)
{
    bool glsl = language == LANGUAGE_GLSL;
    if (!starts_with(text, glsl ? "#line " : "OpLine %"))
        return glsl && starts_with(text, "#extension GL_GOOGLE_cpp_style_line_directive");
    char *rest;
    current->pc = strtoul(strchr(glsl ? text : strchr(text, '%'), ' '), &rest, 10);
    current->role = current->pc == DRIVER_LINE                        ? LINE_SUPPORT
                    : !glsl && strtoul(rest, NULL, 10) == COLUMN_MASK ? LINE_MASK
                                                                      : LINE_OPERATION;
    return true;
}

static bool ends_function(const char *text)
{
    return !strcmp(text, "}") || !strcmp(text, "OpFunctionEnd");
}

static void move_line(SpirvListing *to, SpirvLine *line)
{
    VEC_PUSH(to, *line);
    line->text = NULL;
}

SpirvListing cut_into_lines(char *text, Language language, bool is_marked)
{
    SpirvListing lines = {0};
    SpirvLine current = {0};
    for (char *line; (line = strsep(&text, "\n")) && (text || *line);) {
        if (is_marked && follow_marker(after_indent(line), language, &current))
            continue;
        if (ends_function(line))
            current.role = LINE_SUPPORT;
        VEC_PUSH(&lines,
                 (SpirvLine){.text = alloc_string(line), .role = current.role, .pc = current.pc});
    }
    return lines;
}

bool listing_of_module(const Words *module, Language language, SpirvListing *listing, Error *error)
{
    Text text = {0};
    if (!(language == LANGUAGE_GLSL ? spirv_to_glsl : spirv_disassemble)(module, &text, error))
        return false;
    bool is_ours = strstr(text_string(&text), " \"" GUEST_FILE "\"\n");
    SpirvListing lines = cut_into_lines(text.chars, language, is_ours);
    if (is_ours && language == LANGUAGE_GLSL)
        tidy_glsl(lines.items, lines.count);
    VEC_EACH (line, &lines) {
        if (line->text && language == LANGUAGE_GLSL && line->role != LINE_SUPPORT)
            mark_glsl_mask(line);
        if (line->text)
            move_line(listing, line);
    }
    VEC_FREE(&lines);
    text_free(&text);
    return true;
}

// ---- One instruction.

static void show_image(Emitter *e, const Uop *op, SpvId dwords[EMIT_MAX_PARTS])
{
    emit_image(e, op, (ImageForm){0}, 0, dwords);
}

static void show_event(Emitter *e, EventKind kind, SpvId value)
{
    const char *name = kind == EVENT_MESSAGE_DATA ? "event_data" : "event";
    spv_store(e->w, named_variable(e, SpvStorageClassPrivate, e->w->u32, name), value);
}

static void show_flow(Emitter *e, EmitFlow flow, uint64_t code_address)
{
    SpvWriter *w = e->w;
    SpvStorageClass storage = SpvStorageClassPrivate;
    switch (flow.op->kind) {
    case UOP_BRANCH: {
        SpvConstruct taken = spv_if(w, flow.value);
        spv_store(w, named_variable(e, storage, w->u32, "next_pc"),
                  spv_u32(w, flow.op->imm - code_address));
        spv_end_if(w, taken);
        break;
    }
    case UOP_JUMP:
        spv_store(w, named_variable(e, storage, emit_type(e, TYPE_B64), "next_address"),
                  flow.value);
        break;
    case UOP_BARRIER: spv_barrier(w, SpvScopeWorkgroup); break;
    case UOP_YIELD: break;
    default: spv_store(w, named_variable(e, storage, w->bool_type, "ended"), spv_bool(w, true));
    }
}

// It comes after the instruction's function, whose ids it therefore leaves as they are.
static SpvId add_starter(Emitter *e, SpvId instruction, const Wave *wave)
{
    SpvWriter *w = e->w;
    SpvId starter = spv_begin_function(w, "start", w->void_type, NULL, 0);
    emit_start(e);
    for (unsigned reg = 0; reg < VECTOR_COUNT; reg++) {
        if (!e->vector_use[reg])
            continue;
        uint32_t row = e->options.arena->size / 4 + reg * MAX_LANES;
        SpvId word = emit_arena_word(e, spv_math_by(w, SpvOpIAdd, emit_lane(e), row));
        emit_set_vector(e, reg, spv_load(w, w->u32, word));
    }
    for (unsigned reg = SCALAR_COUNT; reg-- > 0;)
        if (e->scalar_use[reg])
            emit_set_scalar(e, reg, spv_u32(w, wave->scalar[reg]));
    spv_call(w, w->void_type, instruction);
    spv_end_function(w, 0);
    return starter;
}

// With no wave, it's only for reading.
Words listing_module_to_run(const ListingOptions *options, const UopList *uops, uint32_t pc,
                            const Wave *wave)
{
    const Arena arena = {.lds.size = LIMIT_LDS_BYTES, .gds.size = GDS_BYTES};
    SpvWriter w;
    spv_init(&w);
    Emitter *e =
        emitter_create(&w, &(EmitOptions){.target = options->target,
                                          .lowering = options->lowering,
                                          .facts = options->facts,
                                          .arena = options->arena ?: &arena,
                                          .mark_masks = true,
                                          .hooks = {.event = show_event, .image = show_image}});
    spv_begin_function(&w, "main", w.void_type, NULL, 0);
    emit_driver_line(e);
    EmitFlow flow = emit_instruction(e, uops, pc);
    mark(e, COLUMN_OPERATION);
    if (flow.op)
        show_flow(e, flow, options->code_address);
    emit_driver_line(e);
    SpvId entry = spv_end_function(&w, 0);
    entry = wave ? add_starter(e, entry, wave) : entry;
    Words module = spv_finish(&w, entry, (uint32_t[]){options->target.wave_size, 1, 1});
    emitter_free(e);
    spv_free(&w);
    return module;
}

// Takes off the indent that `main` gives it.
static void move_own_line(SpirvListing *to, SpirvLine *line)
{
    enum { INDENT = 4 };
    if (strspn(line->text, " ") >= INDENT) {
        memmove(line->text, line->text + INDENT, strlen(line->text) - INDENT + 1);
        uint32_t *marks[] = {&line->mask_start, &line->start, &line->end, &line->mask_end};
        for (size_t i = 0; line->mask_end && i < COUNT_OF(marks); i++)
            *marks[i] -= INDENT;
    }
    move_line(to, line);
}

static bool begins_helper(const char *text)
{
    bool begins =
        strstr(text, " = OpFunction ") || (*text != ' ' && *text != '#' && ends_with(text, ")"));
    return begins && !starts_with(text, "%main ") && !starts_with(text, "void main(");
}

bool listing_of_instruction(const ListingOptions *options, const UopList *uops, uint32_t pc,
                            SpirvListing *listing, Error *error)
{
    if (!lowering_suits(options->lowering, options->target, error))
        return false;
    Words module = listing_module_to_run(options, uops, pc, NULL);
    SpirvListing all = {0};
    bool made = listing_of_module(&module, options->language, &all, error);
    VEC_EACH (line, &all)
        if (line->role != LINE_SUPPORT)
            move_own_line(listing, line);
    bool in_helper = false;
    VEC_EACH (line, &all) {
        if (!line->text || !options->helpers)
            continue;
        if (!in_helper && (in_helper = begins_helper(line->text)))
            VEC_PUSH(listing, (SpirvLine){.text = alloc_string("")});
        if (in_helper) {
            in_helper = !ends_function(line->text);
            move_line(listing, line);
        }
    }
    spirv_listing_free(&all);
    VEC_FREE(&module);
    return made;
}
