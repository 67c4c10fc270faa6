// Finds, reads and names the places that can differ.
#include "site.h"

#include <inttypes.h>

#include "base/bits.h"

static Site register_site(bool is_vector, unsigned first, unsigned dwords)
{
    return (Site){is_vector ? SITE_VECTOR : SITE_SCALAR, first, dwords};
}

bool site_has(Site site, bool is_vector, unsigned reg)
{
    return site.kind == (is_vector ? SITE_VECTOR : SITE_SCALAR) && reg >= site.first &&
           reg < site.first + site.dwords;
}

const Uop *site_writer(const StepRecord *record, bool is_vector, unsigned reg)
{
    const UopList *uops = &record->uops;
    VEC_EACH (op, &uops->ops) {
        if (uop_class(op->kind) != CLASS_WRITE)
            continue;
        bool writes_vector = op->kind == UOP_SET_VECTOR || op->kind == UOP_SET_VECTOR_AT;
        unsigned first = op->imm;
        if (op->kind == UOP_SET_SCALAR_AT || op->kind == UOP_SET_VECTOR_AT)
            first += step_record_value(record, uop_arg(uops, op, op->arg_count - 1), 0);
        bool is_pair = uop_width(uops, uops->ops.items[uop_arg(uops, op, 0)].type) == 64;
        if (site_has(register_site(writes_vector, first, 1 + is_pair), is_vector, reg))
            return op;
    }
    return NULL;
}

static ValueStyle show_of(OperandType type)
{
    switch (type) {
    case T_F16: return VALUE_F16;
    case T_F32: return VALUE_F32;
    case T_F64: return VALUE_F64;
    case T_2F16: return VALUE_2F16;
    case T_MASK: return VALUE_MASK;
    default: return VALUE_INTEGER;
    }
}

Site site_of_operand(const Operand *operand, ValueStyle *show)
{
    OperandType type = operand->type;
    bool is_register = operand->kind == OPERAND_SGPR || operand->kind == OPERAND_VGPR;
    bool is_one_value =
        operand->dwords == 1 || type == T_MASK || type == T_F64 || type == T_U64 || type == T_I64;
    *show = show_of(type);
    return register_site(operand->kind == OPERAND_VGPR, operand->reg,
                         is_register && is_one_value ? operand->dwords : 0);
}

Site site_of_register(const StepRecord *record, bool is_vector, unsigned reg, ValueStyle *show)
{
    const Inst *inst = &record->inst;
    Site masks[] = {register_site(false, REG_EXEC, record->uops.wave_size / 32),
                    register_site(false, REG_VCC, record->uops.wave_size / 32)};
    *show = VALUE_MASK;
    if (site_has(masks[0], is_vector, reg))
        return masks[0];
    const Operand *results[] = {&inst->dst, &inst->sdst};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        Site site = site_of_operand(results[i], show);
        if (site_has(site, is_vector, reg))
            return site;
    }
    *show = site_has(masks[1], is_vector, reg) ? VALUE_MASK : VALUE_INTEGER;
    if (*show == VALUE_MASK)
        return masks[1];
    if (is_vector && (reg >= REG_EXPORT || opcode_has(inst->opcode, OPF_SAMPLER)))
        *show = inst->export.compressed || inst->image.d16 ? VALUE_2F16 : VALUE_F32;
    return register_site(is_vector, reg, 1);
}

uint64_t site_read(Site site, const Wave *wave, unsigned lane)
{
    uint64_t value = 0;
    for (unsigned i = site.dwords; i-- > 0;)
        value = value << 32 | (site.kind == SITE_VECTOR ? wave->vector[site.first + i][lane]
                                                        : wave->scalar[site.first + i]);
    return value;
}

static void name_register(Site site, Arch arch, Text *name)
{
    unsigned first = site.first;
    if (site.dwords == 1 && site.kind == SITE_VECTOR)
        vector_name(first, name);
    else if (site.dwords == 1)
        scalar_name(arch, first, name);
    else if (site.kind == SITE_SCALAR && (first == REG_EXEC || first == REG_VCC))
        text_add(name, first == REG_EXEC ? "exec" : "vcc");
    else
        text_printf(name, "%c[%u:%u]", site.kind == SITE_VECTOR ? 'v' : 's', first, first + 1);
}

static void name_memory(uint64_t address, const Launch *launch, Text *name)
{
    const Buffer *buffer = launch_buffer_at(launch, address);
    if (buffer)
        text_printf(name, "%s.u32[%" PRIu64 "]", buffer->name,
                    ((address - buffer->address) & ADDRESS_MASK) / 4);
    else
        text_printf(name, "address 0x%" PRIx64, address);
}

void site_name(Site site, const Launch *launch, Text *name)
{
    switch (site.kind) {
    case SITE_SCALAR:
    case SITE_VECTOR: name_register(site, launch->program->target.arch, name); break;
    case SITE_MEMORY: name_memory(site.first, launch, name); break;
    case SITE_LDS: text_printf(name, "lds.u32[%" PRIu64 "]", site.first / 4); break;
    case SITE_GDS: text_printf(name, "gds.u32[%" PRIu64 "]", site.first / 4); break;
    case SITE_PC: text_add(name, "pc"); break;
    case SITE_STATUS: text_add(name, "status"); break;
    }
}
