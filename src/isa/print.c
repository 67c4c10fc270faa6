// Instructions as text, in LLVM's syntax: mnemonics and operands.
#include "base/bits.h"
#include "isa/target_rules.h"
#include "printer.h"

static void print_range(const char *file, unsigned first, unsigned count, Text *text)
{
    if (count > 1)
        text_printf(text, "%s[%u:%u]", file, first, first + count - 1);
    else
        text_printf(text, "%s%u", file, first);
}

static void print_sgprs(Arch arch, const Operand *operand, Text *text)
{
    const char *pair = operand->dwords == 2 ? scalar_pair_name(arch, operand->reg) : NULL;
    if (operand->dwords <= 1)
        scalar_name(arch, operand->reg, text);
    else if (pair)
        text_add(text, pair);
    else if (operand->reg >= target_rules(arch)->first_ttmp && operand->reg < REG_M0)
        print_range("ttmp", operand->reg - target_rules(arch)->first_ttmp, operand->dwords, text);
    else
        print_range("s", operand->reg, operand->dwords, text);
}

static void print_constant(const Operand *operand, Text *text)
{
    static const char *const floats[] = {"0.5", "-0.5", "1.0", "-1.0",
                                         "2.0", "-2.0", "4.0", "-4.0"};
    if (operand->code == CODE_LITERAL)
        text_printf(text, "0x%x", (uint32_t)(operand->value >> (operand->type == T_F64 ? 32 : 0)));
    else if (operand->code == CODE_INVERSE_2PI)
        text_add(text, operand->dwords == 2 ? "0.15915494309189532" : "0.15915494");
    else if (operand->code >= CODE_HALF)
        text_add(text, floats[operand->code - CODE_HALF]);
    else
        text_printf(text, "%d", (int32_t)operand->value);
}

static const char *special_name(Special special)
{
    switch (special) {
    case SPECIAL_SHARED_BASE: return "src_shared_base";
    case SPECIAL_SHARED_LIMIT: return "src_shared_limit";
    case SPECIAL_PRIVATE_BASE: return "src_private_base";
    case SPECIAL_PRIVATE_LIMIT: return "src_private_limit";
    case SPECIAL_POPS_EXITING_WAVE_ID: return "src_pops_exiting_wave_id";
    case SPECIAL_VCCZ: return "src_vccz";
    case SPECIAL_EXECZ: return "src_execz";
    case SPECIAL_SCC: return "src_scc";
    case SPECIAL_LDS_DIRECT: return "src_lds_direct";
    default: return "null";
    }
}

void isa_print_operand(Target target, const Operand *operand, Text *text)
{
    switch ((OperandKind)operand->kind) {
    case OPERAND_NONE: text_add(text, "off"); break;
    case OPERAND_SGPR: print_sgprs(target.arch, operand, text); break;
    case OPERAND_VGPR: print_range("v", operand->reg, operand->dwords, text); break;
    case OPERAND_CONSTANT: print_constant(operand, text); break;
    case OPERAND_SPECIAL: text_add(text, special_name(operand->reg)); break;
    }
}

Text *print_next(Printer *p)
{
    text_add(p->text, p->operands++ ? ", " : " ");
    return p->text;
}

void print_operand_or_off(Printer *p, const Operand *operand)
{
    isa_print_operand(p->target, operand, print_next(p));
}

void print_operand(Printer *p, const Operand *operand)
{
    if (operand->kind != OPERAND_NONE)
        print_operand_or_off(p, operand);
}

void print_flag(Printer *p, bool set, const char *name)
{
    if (set)
        text_printf(p->text, " %s", name);
}

// Only an opcode with both a short and a long form says which it is.
static const char *suffix(Arch arch, const Inst *inst)
{
    const OpcodeInfo *info = opcode_info(inst->opcode);
    if (inst->extension != EXTENSION_NONE)
        return inst->extension == EXTENSION_SDWA ? "_sdwa" : "_dpp";
    if (opcode_encoding(inst->opcode, arch) == ENC_VOP3 ||
        opcode_number(inst->opcode, arch, ENC_VOP3) < 0 || info->flags & OPF_LANE_SELECT)
        return "";
    if (inst->encoding == ENC_VOP3)
        return "_e64";
    return info->dst || info->src[0] ? "_e32" : "";
}

static void print_words(const Inst *inst, Text *text)
{
    if (inst->size < sizeof(uint32_t)) {
        for (unsigned i = 0; i < inst->size; i++)
            text_printf(text, "%s0x%02x", i ? ", " : ".byte ", inst->words[0] >> 8 * i & 0xFF);
    }
    for (unsigned i = 0; i < inst->size / sizeof(uint32_t); i++)
        text_printf(text, "%s0x%08x", i ? ", " : ".long ", inst->words[i]);
}

void isa_print(Target target, const Inst *inst, Text *text)
{
    static void (*const families[ENC_COUNT])(Printer *) = {
        [ENC_SOP1... ENC_SOPP] = print_scalar,
        [ENC_SMEM] = print_scalar_memory,
        [ENC_VOP1... ENC_VINTRP] = print_vector,
        [ENC_DS] = print_data_share,
        [ENC_MUBUF... ENC_MTBUF] = print_buffer,
        [ENC_FLAT... ENC_SCRATCH] = print_flat,
        [ENC_MIMG] = print_image,
        [ENC_EXP] = print_export,
    };
    if (inst->opcode == OP_INVALID) {
        print_words(inst, text);
        return;
    }
    Printer printer = {target, inst, opcode_info(inst->opcode), text, 0};
    text_add(text, printer.info->name);
    text_add(text, suffix(target.arch, inst));
    families[inst->encoding](&printer);
}

void isa_print_exact(Target target, const Inst *inst, Text *text)
{
    if (inst->opcode != OP_INVALID && isa_assembles(target, inst) != ASSEMBLES_ALWAYS) {
        print_words(inst, text);
        text_add(text, " ; ");
    }
    isa_print(target, inst, text);
}
