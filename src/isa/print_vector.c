// The operands and modifiers of vector arithmetic and interpolation.
#include "base/bits.h"
#include "printer.h"

const char *const sdwa_select_names[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                         "WORD_0", "WORD_1", "DWORD"};
const char *const sdwa_unused_names[] = {"PAD", "SEXT", "PRESERVE"};
const char *const omod_names[] = {"", "mul:2", "mul:4", "div:2"};

static void print_source(Printer *p, const Operand *source)
{
    if (source->kind == OPERAND_NONE)
        return;
    bool listed = p->inst->encoding == ENC_VOP3P && !(p->info->flags & OPF_MIX);
    bool abs = source->abs && !listed, neg = source->neg && !listed, sext = source->sext;
    // To LLVM, the neg bit of a float opcode's integer source means sext.
    if (neg && p->inst->extension != EXTENSION_SDWA && type_is_float(p->info->src[0]) &&
        !type_is_float(source->type)) {
        neg = false;
        sext = true;
    }
    bool spelled = neg && !abs && source->kind == OPERAND_CONSTANT; // -1 is another constant
    text_printf(print_next(p), "%s%s%s", spelled ? "neg(" : (neg ? "-" : ""), abs ? "|" : "",
                sext ? "sext(" : "");
    isa_print_operand(p->target, source, p->text);
    text_printf(p->text, "%s%s%s", sext ? ")" : "", abs ? "|" : "", spelled ? ")" : "");
}

static void print_list(Printer *p, const char *name, unsigned values, unsigned count,
                       unsigned width)
{
    text_printf(p->text, " %s:", name);
    for (unsigned i = 0; i < count; i++)
        text_printf(p->text, "%c%u", i ? ',' : '[', values >> i * width & ((1U << width) - 1));
    text_add(p->text, "]");
}

static void print_bits(Printer *p, const char *name, unsigned bits, unsigned usual, unsigned count)
{
    if ((bits ^ usual) & low_bits(count))
        print_list(p, name, bits, count, 1);
}

static void print_halves(Printer *p)
{
    const Inst *inst = p->inst;
    unsigned sources = p->info->src[2] ? 3 : 2, neg_lo = 0, neg_hi = 0;
    if (inst->encoding != ENC_VOP3P) {
        unsigned bits = (inst->op_sel & low_bits(sources)) | inst->op_sel >> 3 << sources;
        print_bits(p, "op_sel", bits, 0, p->info->flags & OPF_LANE_SELECT ? 2 : sources + 1);
        return;
    }
    bool mix = p->info->flags & OPF_MIX;
    for (unsigned i = 0; i < sources && !mix; i++) {
        neg_lo |= (unsigned)inst->src[i].neg << i;
        neg_hi |= (unsigned)inst->src[i].abs << i;
    }
    print_bits(p, "op_sel", inst->op_sel, 0, sources);
    print_bits(p, "op_sel_hi", inst->op_sel_hi, mix ? 0 : 7, sources);
    print_bits(p, "neg_lo", neg_lo, 0, sources);
    print_bits(p, "neg_hi", neg_hi, 0, sources);
}

static void print_sdwa(Printer *p)
{
    const Inst *inst = p->inst;
    if (inst->dst.kind != OPERAND_NONE)
        text_printf(p->text, " dst_sel:%s dst_unused:UNUSED_%s",
                    sdwa_select_names[inst->dst.select], sdwa_unused_names[inst->unused]);
    for (unsigned i = 0; i < 2 && inst->src[i].kind != OPERAND_NONE; i++)
        text_printf(p->text, " src%u_sel:%s", i, sdwa_select_names[inst->src[i].select]);
}

bool print_dpp_control(unsigned control, Text *text)
{
    static const struct {
        const char *name;
        unsigned first, last;
    } controls[] = {
        {"row_shl", 0x101, 0x10F},         {"row_shr", 0x111, 0x11F},
        {"row_ror", 0x121, 0x12F},         {"row_mirror", 0x140, 0x140},
        {"row_half_mirror", 0x141, 0x141}, {"row_share", 0x150, 0x15F},
        {"row_xmask", 0x160, 0x16F},
    };
    if (control <= 0xFF && text)
        text_printf(text, " quad_perm:[%u,%u,%u,%u]", control & 3, control >> 2 & 3,
                    control >> 4 & 3, control >> 6);
    for (size_t i = 0; i < COUNT_OF(controls); i++) {
        if (control < controls[i].first || control > controls[i].last)
            continue;
        if (text && controls[i].first == controls[i].last)
            text_printf(text, " %s", controls[i].name);
        else if (text)
            text_printf(text, " %s:%u", controls[i].name, control & 15);
        return true;
    }
    return control <= 0xFF;
}

static void print_dpp(Printer *p)
{
    const Inst *inst = p->inst;
    if (inst->extension == EXTENSION_DPP8) {
        print_list(p, "dpp8", inst->dpp.control, 8, 3);
    } else {
        if (!print_dpp_control(inst->dpp.control, p->text))
            text_printf(p->text, " dpp_ctrl:0x%x", inst->dpp.control);
        text_printf(p->text, " row_mask:0x%x bank_mask:0x%x", inst->dpp.row_mask,
                    inst->dpp.bank_mask);
        print_flag(p, inst->dpp.bound_ctrl, "bound_ctrl:1");
    }
    print_flag(p, inst->dpp.fetch_inactive, "fi:1");
}

void print_vector(Printer *p)
{
    static const char *const parameters[] = {"p10", "p20", "p0"};
    const Inst *inst = p->inst;
    print_operand(p, &inst->dst);
    print_operand(p, &inst->sdst);
    print_source(p, &inst->src[0]);
    print_source(p, &inst->src[1]);
    if (inst->opcode == OP_v_interp_mov_f32)
        text_add(print_next(p), parameters[inst->interp.parameter]);
    if (p->info->flags & OPF_INTERPOLATES)
        text_printf(print_next(p), "attr%u.%c", inst->interp.attribute,
                    "xyzw"[inst->interp.channel]);
    if (!(p->info->flags & OPF_TIED))
        print_source(p, &inst->src[2]);

    print_flag(p, inst->interp.high, "high");
    print_halves(p);
    print_flag(p, inst->clamp, "clamp");
    print_flag(p, inst->omod, omod_names[inst->omod]);
    if (inst->extension == EXTENSION_SDWA)
        print_sdwa(p);
    else if (inst->extension != EXTENSION_NONE)
        print_dpp(p);
}
