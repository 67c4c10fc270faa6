// A vertex or fragment module's inputs, outputs and discard. A subgroup is the wave.
#include <stdio.h>

#include "base/bits.h"
#include "spirv/lower.h"
#include "whole.h"

static SpvId stage_variable(SpvWriter *w, SpvStorageClass storage, uint32_t location,
                            const char *name)
{
    SpvId variable = spv_variable(w, storage, spv_vector_type(w, w->u32, 4), name, 0);
    spv_decorate(w, variable, SpvDecorationLocation, location);
    return variable;
}

SpvId read_stage_input(Whole *whole, Location at)
{
    SpvWriter *w = whole->e->w;
    uint32_t number = whole->translation->inputs.count;
    VEC_PUSH(&whole->translation->inputs, at);
    if (number % 4 == 0) {
        char name[32];
        snprintf(name, sizeof name, "inputs%u", number / 4);
        SpvId variable = stage_variable(w, SpvStorageClassInput, number / 4, name);
        if (w->model == SpvExecutionModelFragment)
            spv_decorate(w, variable, SpvDecorationFlat);
        whole->inputs = spv_load(w, spv_vector_type(w, w->u32, 4), variable);
    }
    return spv_extract(w, w->u32, whole->inputs, number % 4);
}

void note_export(Whole *whole, uint64_t address)
{
    Emitter *e = whole->e;
    const Program *program = whole->launch->program;
    uint64_t pc = program_pc(program, address);
    Inst inst;
    if (pc >= program->code_size || !program_decode(program, pc, &inst) || inst.opcode != OP_exp)
        return;
    whole->packed_targets |= (uint64_t)inst.export.compressed << inst.export.target;
    if (inst.export.valid_mask && e->w->model == SpvExecutionModelFragment) {
        SpvId is_off = spv_not(e->w, spv_load(e->w, e->w->bool_type, exec_bit_variable(e)));
        whole->is_discarded =
            named_variable(e, SpvStorageClassPrivate, e->w->bool_type, "discarded");
        spv_store(e->w, whole->is_discarded, is_off);
    }
}

// A packed export becomes four integers of 16 bits.
static SpvId exported_values(const Whole *whole, unsigned target)
{
    SpvWriter *w = whole->e->w;
    SpvId channels[4];
    for (unsigned n = 0; n < 4; n++) {
        bool is_packed = whole->packed_targets >> target & 1;
        channels[n] = emit_vector(whole->e, REG_EXPORT + 4 * target + (is_packed ? n / 2 : n));
        if (is_packed)
            channels[n] = n % 2 ? spv_math_by(w, SpvOpShiftRightLogical, channels[n], 16)
                                : spv_math_by(w, SpvOpBitwiseAnd, channels[n], UINT16_MAX);
    }
    return spv_op_words(w, SpvOpCompositeConstruct, spv_vector_type(w, w->u32, 4), channels, 4);
}

static void write_target(Whole *whole, unsigned target)
{
    SpvWriter *w = whole->e->w;
    Words *outputs = &whole->translation->outputs;
    Text name = {0};
    export_target_name(target, &name);
    SpvId values = exported_values(whole, target);
    spv_store(w, stage_variable(w, SpvStorageClassOutput, outputs->count, name.chars), values);
    VEC_PUSH(outputs, target);
    text_free(&name);
    if (target != EXPORT_POS0 || w->model != SpvExecutionModelVertex)
        return;
    SpvId type = spv_vector_type(w, spv_float_type(w, 32), 4);
    SpvId position = spv_variable(w, SpvStorageClassOutput, type, "position", 0);
    spv_decorate(w, position, SpvDecorationBuiltIn, SpvBuiltInPosition);
    spv_store(w, position, spv_op(w, SpvOpBitcast, type, values));
}

void write_stage_outputs(Whole *whole)
{
    SpvWriter *w = whole->e->w;
    if (whole->is_discarded) {
        SpvConstruct discards = spv_if(w, spv_load(w, w->bool_type, whole->is_discarded));
        spv_append(&w->function->body, SpvOpKill, NULL, 0);
        spv_label(w, discards.merge);
    }
    for (unsigned target = 0; target < EXPORT_TARGETS; target++) {
        const uint8_t *use = whole->e->vector_use + REG_EXPORT + 4 * target;
        if ((use[0] | use[1] | use[2] | use[3]) & REGISTER_WRITTEN)
            write_target(whole, target);
    }
}
