// A summary's record: what the shader is, and its inputs and outputs.
#include "base/bits.h"
#include "flow/names.h"
#include "flow/outline.h"
#include "parts.h"

json_t *summary_row(const char *where, const char *name, Text *what)
{
    json_t *row = json_pack("{so so so}", "where", json_printable(where), "name",
                            json_printable(name), "what", json_printable(text_string(what)));
    text_free(what);
    return row;
}

void add_clause(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_add(text, text->length ? "; " : "");
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

// What the instructions name, read in order.
typedef struct {
    bool vgpr_written[VGPR_COUNT], vgpr_is_input[VGPR_COUNT];
    uint8_t interpolated[ATTRIBUTE_COUNT], flat[ATTRIBUTE_COUNT];
    uint8_t exported[EXPORT_TARGETS];
    bool packed[EXPORT_TARGETS];
    unsigned lds, gds, barriers;
} Traffic;

static void note_vgprs(const Inst *inst, Traffic *traffic)
{
    RegisterOperands operands;
    register_operands(inst, &operands);
    for (unsigned n = operands.count; n-- > 0;) {
        const Operand *operand = &operands.items[n];
        for (unsigned i = 0; operand->kind == OPERAND_VGPR && i < operand->dwords; i++) {
            unsigned reg = (operand->reg + i) % VGPR_COUNT;
            if (n < operands.results)
                traffic->vgpr_written[reg] = true;
            else
                traffic->vgpr_is_input[reg] |= !traffic->vgpr_written[reg];
        }
    }
}

static void note_instruction(const Inst *inst, Traffic *traffic)
{
    note_vgprs(inst, traffic);
    if (starts_with(opcode_info(inst->opcode)->name, "v_interp_")) {
        uint8_t *set = inst->opcode == OP_v_interp_mov_f32 ? traffic->flat : traffic->interpolated;
        set[inst->interp.attribute % ATTRIBUTE_COUNT] |= 1 << inst->interp.channel;
    }
    if (inst->opcode == OP_exp && inst->export.target != EXPORT_NULL) {
        traffic->exported[inst->export.target] |= inst->export.enable;
        traffic->packed[inst->export.target] |= inst->export.compressed;
    }
    if (inst->encoding == ENC_DS && inst->opcode != OP_ds_swizzle_b32 &&
        inst->opcode != OP_ds_permute_b32 && inst->opcode != OP_ds_bpermute_b32)
        ++*(inst->memory.gds ? &traffic->gds : &traffic->lds);
    traffic->barriers += inst->opcode == OP_s_barrier;
}

static void add_channels(Text *name, unsigned channels)
{
    text_add(name, ".");
    EACH_BIT (channel, channels)
        text_append(name, &"xyzw"[channel], 1);
}

static void add_row(json_t *rows, Text *where, Text *name, const char *what)
{
    Text words = {0};
    text_add(&words, what);
    json_array_append_new(rows, summary_row(text_string(where), text_string(name), &words));
    text_free(where);
    text_free(name);
}

static json_t *list_inputs(const Launch *launch, const Traffic *traffic)
{
    json_t *rows = json_array();
    Text where = {0}, name = {0};
    for (unsigned n = 0; n < ATTRIBUTE_COUNT; n++) {
        if (!traffic->interpolated[n] && !traffic->flat[n])
            continue;
        text_printf(&name, "attr%u", n);
        add_channels(&name, traffic->interpolated[n] | traffic->flat[n]);
        add_row(rows, &where, &name, traffic->interpolated[n] ? "" : "flat");
    }
    for (unsigned reg = 0; reg < VGPR_COUNT; reg++) {
        if (!traffic->vgpr_is_input[reg])
            continue;
        vector_name(reg, &where);
        text_add(&name, entry_vgpr_name(launch, reg) ?: "");
        add_row(rows, &where, &name, "");
    }
    return rows;
}

static json_t *list_outputs(const Traffic *traffic, const Launch *launch, const Usage *usage)
{
    json_t *rows = json_array();
    Text where = {0}, name = {0};
    for (unsigned target = 0; target < EXPORT_TARGETS; target++) {
        if (!traffic->exported[target])
            continue;
        export_target_name(target, &name);
        add_channels(&name, traffic->exported[target]);
        add_row(rows, &where, &name, traffic->packed[target] ? "16 bits each" : "");
    }
    VEC_EACH (region, &usage->regions) {
        if (!(*region)->written && !(*region)->atomic)
            continue;
        char *own = region_name(usage, *region, launch);
        text_add(&name, own);
        add_row(rows, &where, &name, (*region)->atomic ? "by atomics" : "stored to");
        free(own);
    }
    return rows;
}

static json_t *describe_group(const Launch *launch, const Traffic *traffic)
{
    Text text = {0};
    if (launch->stage == STAGE_COMPUTE)
        add_clause(&text, "%u x %u x %u threads%s", launch->threads[0], launch->threads[1],
                   launch->threads[2], launch->invented.guessed_threads ? " (a guess)" : "");
    if (traffic->lds)
        add_clause(&text, "LDS in %u place%s", traffic->lds, plural_s(traffic->lds));
    if (traffic->gds)
        add_clause(&text, "GDS in %u place%s", traffic->gds, plural_s(traffic->gds));
    if (traffic->barriers)
        add_clause(&text, "%u barrier%s", traffic->barriers, plural_s(traffic->barriers));
    json_t *group = json_string(text_string(&text));
    text_free(&text);
    return group;
}

json_t *shader_summary_make(const Launch *launch, const Invention *invention, Error *error)
{
    const Program *program = launch->program;
    Invention *own = NULL;
    if (!invention && !program->kernel &&
        !(invention = own =
              invent_search(launch, program, &(InventOptions){.first_is_enough = true}, error)))
        return NULL;
    const Usage *usage = invention ? invent_usage(invention) : &(Usage){0};

    Traffic traffic = {0};
    for (uint32_t pc = program_skip_data(program, 0); pc < program->code_size;
         pc = program_next_instruction(program, pc)) {
        Inst inst;
        if (program_decode(program, pc, &inst))
            note_instruction(&inst, &traffic);
    }
    Text line = {0};
    program_describe(program, launch->stage, &line);
    json_t *summary = json_pack(
        "{so ss ss si si so so so so so}", "description", json_printable(line.chars), "stage",
        stage_name(launch->stage), "arch", arch_name(program->target.arch), "wave",
        program->target.wave_size, "instructions", program_instruction_count(program), "group",
        describe_group(launch, &traffic), "inputs", list_inputs(launch, &traffic), "resources",
        summarise_resources(launch, usage), "outputs", list_outputs(&traffic, launch, usage),
        "paths", summarise_paths(launch));
    text_free(&line);
    invention_free(own);
    return summary;
}
