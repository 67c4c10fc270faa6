// A summary's paths and loops, each with the instruction that decides it.
#include "flow/outline.h"
#include "parts.h"

enum { LOOK_BACK = 64 };

static bool is_compare(const Inst *inst)
{
    Encoding encoding = opcode_info(inst->opcode)->encoding;
    return encoding == ENC_VOPC || encoding == ENC_SOPC ||
           starts_with(opcode_info(inst->opcode)->name, "s_cmpk_");
}

static bool tests_exec(const Inst *inst)
{
    return inst->opcode == OP_s_cbranch_execz || inst->opcode == OP_s_cbranch_execnz;
}

// The last compare in the straight run of code that ends at this entry.
static void add_compare(const Program *program, const Outline *outline, size_t at, Text *text)
{
    Inst inst;
    for (size_t back = 0; back <= at && back < LOOK_BACK; back++) {
        const OutlineEntry *entry = &outline->entries.items[at - back];
        if (program_decode(program, entry->offset, &inst) && is_compare(&inst)) {
            text_add(text, "after ");
            isa_print(program->target, &inst, text);
            return;
        }
        if (entry->is_target)
            return;
    }
}

static const char *path_kind(const Outline *outline, size_t at, const Inst *inst)
{
    const OutlineEntry *entry = &outline->entries.items[at];
    if (entry->idiom == IDIOM_KILL && is_compare(inst)) // EXEC may well be restored
        return "if";
    if (entry->idiom == IDIOM_IF || entry->idiom == IDIOM_BREAK || entry->idiom == IDIOM_KILL)
        return entry->idiom == IDIOM_KILL ? "discard" : idiom_label(entry->idiom);
    if (jump_table_of(&outline->tables, entry->offset))
        return "switch";
    bool follows_kill = at && entry[-1].idiom == IDIOM_KILL;
    if (entry->target == NO_ENTRY || inst->opcode == OP_s_branch || tests_exec(inst) ||
        follows_kill)
        return NULL;
    return (size_t)entry->target <= at ? "repeat" : "branch";
}

static void add_path(json_t *rows, uint32_t pc, const char *kind, Text *what)
{
    char *where = alloc_printf("0x%x", pc);
    json_t *row = summary_row(where, kind, what);
    json_object_set_new(row, "pc", json_integer(pc));
    json_array_append_new(rows, row);
    free(where);
}

json_t *summarise_paths(const Launch *launch)
{
    const Program *program = launch->program;
    Outline outline = {0};
    outline_make(&outline, &(OutlineSource){program->target, launch->stage == STAGE_PIXEL,
                                            program->image.items + program->code_start,
                                            program->code_size, program->entry, program});
    json_t *rows = json_array();
    for (size_t at = 0; at < outline.entries.count; at++) {
        const OutlineEntry *entry = &outline.entries.items[at];
        Inst inst;
        if (entry->is_data || !program_decode(program, entry->offset, &inst))
            continue;
        Text what = {0};
        if (entry->starts)
            add_path(rows, entry->offset, idiom_label(entry->starts), &what);
        const char *kind = path_kind(&outline, at, &inst);
        if (!kind)
            continue;
        add_compare(program, &outline, at, &what);
        add_path(rows, entry->offset, kind, &what);
    }
    outline_free(&outline);
    return rows;
}
