// The last step and the selected instruction, in words and as pseudocode.
#include "base/bits.h"
#include "isa/descriptor.h"
#include "view/pages.h"

static const struct {
    const char *label;
    DescriptorField address;
} kinds[] = {
    [DESCRIPTOR_BUFFER] = {"V#", VSHARP_base_address},
    [DESCRIPTOR_IMAGE] = {"T#", TSHARP_base_address},
    [DESCRIPTOR_SAMPLER] = {.label = "S#"},
    [DESCRIPTOR_BVH] = {"BVH", BVH_base_address},
};

// On one line, less the numbers that are 0.
static void add_descriptor(Viewer *viewer, DescriptorKind kind, const Operand *operand, Styled *out)
{
    uint32_t words[DESCRIPTOR_MAX_DWORDS] = {0};
    memcpy(words, &session_wave(viewer->session)->scalar[operand->reg], 4 * operand->dwords);
    Record record = descriptor_record(viewer->code.target.arch, kind);
    styled_link(out, LINK_REGISTER, operand->reg);
    styled_printf(out, ROLE_HEADING, "%s ", kinds[kind].label);
    styled_printf(out, ROLE_SCALAR, "s[%u:%u]", operand->reg, operand->reg + operand->dwords - 1);
    const Buffer *buffer = kind == DESCRIPTOR_SAMPLER
                               ? NULL
                               : launch_buffer_at(&viewer->session->launch,
                                                  record_read(&record, kinds[kind].address, words));
    if (buffer)
        styled_printf(out, ROLE_LABEL, " in %s", buffer->name);
    RECORD_EACH (field, &record) {
        if (!field->names && !field_get(field, words))
            continue;
        Text value = {0};
        field_print(field, words, &value);
        styled_printf(out, ROLE_DIM, " %s=", field->name);
        styled_add(out, ROLE_PLAIN, value.chars);
        text_free(&value);
    }
    styled_end_line(out);
}

static DescriptorKind resource_kind(const Inst *inst)
{
    if (inst->encoding != ENC_MIMG)
        return DESCRIPTOR_BUFFER;
    return image_opcode_has(inst->opcode, IMG_RAY) ? DESCRIPTOR_BVH : DESCRIPTOR_IMAGE;
}

void render_descriptors(Viewer *viewer, Styled *out)
{
    Inst inst;
    if (!viewer_selected(viewer, &inst))
        return;
    const Operand *base = &inst.memory.base, *sampler = &inst.image.sampler;
    if (base->kind == OPERAND_SGPR && base->dwords >= 4)
        add_descriptor(viewer, resource_kind(&inst), base, out);
    if (sampler->kind == OPERAND_SGPR)
        add_descriptor(viewer, DESCRIPTOR_SAMPLER, sampler, out);
}

// Under the MODE that the wave has now.
static void render_pseudocode(Viewer *viewer, Styled *out)
{
    Session *session = viewer->session;
    uint32_t mode = session_wave(session)->scalar[REG_MODE];
    const Lifted *lifted = machine_lifted(session->machine, viewer->cursor, mode);
    if (!lifted)
        return;
    Text code = {0};
    lift_pseudocode(viewer->code.target, &lifted->uops, program_address(session->program, 0),
                    &code);
    for (char *rest, *line = strtok_r(code.chars, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest))
        styled_printf(out, ROLE_PLAIN, "    %s\n", line);
    text_free(&code);
}

static void explain_render(Viewer *viewer, int width, Styled *out)
{
    (void)width;
    styled_add(out, ROLE_HEADING, "Last step: ");
    render_sentence(viewer, out);
    styled_end_line(out);
    Inst inst;
    const OutlineEntry *entry = viewer_selected(viewer, &inst);
    if (!entry)
        return;
    const Wave *wave = session_wave(viewer->session);
    bool is_next = viewer->cursor == wave->address && wave->status != WAVE_ENDED;
    styled_link(out, LINK_PC, viewer_pc(viewer, viewer->cursor));
    styled_add(out, ROLE_HEADING, is_next ? "Next: " : "Selected: ");
    render_instruction(&viewer->code, entry, INT16_MAX, out);
    Text words = {0};
    if (inst.opcode != OP_INVALID)
        lift_describe(&inst, &words);
    styled_printf(out, ROLE_PLAIN, "\n  %s", text_string(&words));
    styled_finish(out);
    text_free(&words);
    render_descriptors(viewer, out);
    render_pseudocode(viewer, out);
}

const Page explain_page = {"Explain", .render = explain_render, .wraps = true};
