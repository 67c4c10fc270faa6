// Reads a vector ALU instruction in LLVM's syntax, for those that llvm-mc can't assemble.
#include <ctype.h>

#include "base/bits.h"
#include "isa/encode.h"
#include "isa/target_rules.h"
#include "printer.h"

enum { WORD_MAX = 64, MOST_OPERANDS = 5, MOST_INLINE = 64, DPP_CONTROLS = 0x200 };

typedef struct {
    Target target;
    const char *at;
    Inst *inst;
    Error *error;
} InstReader;

// Up to a blank or comma outside brackets and bars, leaving out the blanks within them.
static bool take_word(InstReader *r, char word[WORD_MAX])
{
    size_t length = 0;
    bool barred = false;
    r->at += strspn(r->at, " \t\r");
    for (int depth = 0; *r->at && (depth > 0 || barred || !strchr(" \t\r,", *r->at)); r->at++) {
        depth += !!strchr("[(", *r->at) - !!strchr("])", *r->at);
        barred ^= *r->at == '|';
        if (!isblank((unsigned char)*r->at) && length + 1 < WORD_MAX)
            word[length++] = *r->at;
    }
    word[length] = '\0';
    r->at += strspn(r->at, " \t\r");
    r->at += *r->at == ',';
    return length;
}

static bool strip(char *word, const char *before, const char *after)
{
    size_t length = strlen(word), around = strlen(before) + strlen(after);
    if (length <= around || !starts_with(word, before) || !ends_with(word, after))
        return false;
    memmove(word, word + strlen(before), length - around);
    word[length - around] = '\0';
    return true;
}

// A register is whichever one prints as this.
static bool read_register(const InstReader *r, const char *word, OperandType type, Operand *operand)
{
    Text name = {0};
    bool found = false;
    for (unsigned code = 0; code < CODE_VGPR + VGPR_COUNT && !found; code++) {
        bool is_special = (code >= SGPR_COUNT && code < CODE_VGPR) || code == SPECIAL_NULL;
        operand->kind = code >= CODE_VGPR ? OPERAND_VGPR
                        : is_special      ? OPERAND_SPECIAL
                                          : OPERAND_SGPR;
        operand->reg = code % CODE_VGPR;
        operand->dwords = type_dwords(type, r->target.wave_size);
        text_truncate(&name, 0);
        isa_print_operand(r->target, operand, &name);
        found = strcmp(text_string(&name), word) == 0;
    }
    text_free(&name);
    return found;
}

static bool read_constant(Arch arch, const char *word, OperandType type, Operand *operand)
{
    char *end;
    operand->kind = OPERAND_CONSTANT;
    operand->reg = 0;
    operand->value = strtoll(word, &end, 0);
    if (!*end && operand->value > MOST_INLINE && operand->value <= UINT32_MAX) // a literal's dword
        constant_value(arch, CODE_LITERAL, operand->value, type, &operand->value);
    if (!*end)
        return true;
    double number = strtod(word, &end);
    operand->value = type == T_F16 || type == T_2F16 ? f16_bits(number)
                     : type_dwords(type, 64) == 2    ? f64_bits(number)
                                                     : f32_bits((float)number);
    return !*end;
}

static bool read_operand(InstReader *r, char *word, OperandType type, Operand *operand)
{
    if (strip(word, "neg(", ")") || (!isdigit((unsigned char)word[1]) && strip(word, "-", "")))
        operand->neg = true;
    if (strip(word, "|", "|") || strip(word, "abs(", ")"))
        operand->abs = true;
    // To LLVM, the neg bit of a float opcode's integer source means sext.
    if (strip(word, "sext(", ")"))
        *(r->inst->extension == EXTENSION_SDWA ? &operand->sext : &operand->neg) = true;
    return read_register(r, word, type, operand) ||
           read_constant(r->target.arch, word, type, operand) ||
           fail(r->error, ERROR_INPUT, "`%s` is no number, and no register of %u bits", word,
                32 * type_dwords(type, r->target.wave_size));
}

// "[1,0,1]" as bits, the first lowest.
static bool read_bits(const char *list, unsigned *bits)
{
    *bits = 0;
    for (unsigned n = 0; n < 4 && *list == (n ? ',' : '[') && (list[1] | 1) == '1'; n++, list += 2)
        *bits |= (list[1] & 1U) << n;
    return strcmp(list, "]") == 0;
}

static bool read_name(const char *word, const char *const *names, size_t count, uint8_t *value)
{
    for (*value = 0; *value < count; ++*value)
        if (strcmp(word, names[*value]) == 0)
            return true;
    return false;
}

static bool read_halves(Inst *inst, char *word)
{
    unsigned bits, sources = opcode_info(inst->opcode)->src[2] ? 3 : 2;
    bool packed = inst->encoding == ENC_VOP3P, high = starts_with(word, "neg_hi:");
    if (strip(word, "op_sel:", "") && read_bits(word, &bits)) {
        inst->op_sel = (bits & low_bits(sources)) | bits >> sources << 3;
    } else if (packed && strip(word, "op_sel_hi:", "") && read_bits(word, &bits)) {
        inst->op_sel_hi = bits | (sources == 2 ? 4 : 0);
    } else if (packed && strip(word, high ? "neg_hi:" : "neg_lo:", "") && read_bits(word, &bits)) {
        for (unsigned n = 0; n < sources; n++)
            *(high ? &inst->src[n].abs : &inst->src[n].neg) = bits >> n & 1;
    } else {
        return false;
    }
    return bits < 2U << (sources - packed);
}

static bool read_sdwa(Inst *inst, char *word)
{
    bool has_result = opcode_info(inst->opcode)->dst;
    if (has_result && strip(word, "dst_unused:UNUSED_", ""))
        return read_name(word, sdwa_unused_names, COUNT_OF(sdwa_unused_names), &inst->unused);
    Operand *operand = has_result && strip(word, "dst_sel:", "") ? &inst->dst
                       : strip(word, "src0_sel:", "")            ? &inst->src[0]
                       : strip(word, "src1_sel:", "")            ? &inst->src[1]
                                                                 : NULL;
    return operand &&
           read_name(word, sdwa_select_names, COUNT_OF(sdwa_select_names), &operand->select);
}

static bool read_dpp_control(Inst *inst, const char *word)
{
    Text name = {0};
    bool found = false;
    for (unsigned control = 0; control < DPP_CONTROLS && !found; control++) {
        text_truncate(&name, 0);
        found = print_dpp_control(control, &name) && strcmp(name.chars + 1, word) == 0;
        inst->dpp.control = found ? control : inst->dpp.control;
    }
    text_free(&name);
    return found;
}

static bool read_dpp(Inst *inst, char *word)
{
    uint8_t *mask = strip(word, "row_mask:", "")    ? &inst->dpp.row_mask
                    : strip(word, "bank_mask:", "") ? &inst->dpp.bank_mask
                                                    : NULL;
    if (mask) {
        char *end;
        unsigned long bits = strtoul(word, &end, 0);
        *mask = bits;
        return !*end && bits <= 0xF;
    }
    // LLVM takes either number for the set bit.
    if (strcmp(word, "bound_ctrl:0") == 0 || strcmp(word, "bound_ctrl:1") == 0)
        return inst->dpp.bound_ctrl = true;
    if (strcmp(word, "fi:1") == 0)
        return inst->dpp.fetch_inactive = true;
    return read_dpp_control(inst, word);
}

static bool read_modifier(InstReader *r, const char *written)
{
    Inst *inst = r->inst;
    char word[WORD_MAX];
    memcpy(word, written, WORD_MAX);
    uint8_t omod;
    if (read_name(word, omod_names, COUNT_OF(omod_names), &omod))
        return (inst->omod = omod);
    if (strcmp(word, "clamp") == 0)
        return inst->clamp = true;
    return (inst->extension == EXTENSION_SDWA    ? read_sdwa(inst, word)
            : inst->extension == EXTENSION_DPP16 ? read_dpp(inst, word)
                                                 : read_halves(inst, word)) ||
           fail(r->error, ERROR_INPUT, "`%s` is no modifier of this instruction", written);
}

// The modifiers come first, since a constant's bits may depend on them.
static bool read_operands(InstReader *r)
{
    Inst *inst = r->inst;
    const OpcodeInfo *info = opcode_info(inst->opcode);
    bool names_mask =
        info->flags & OPF_MASK_OUT &&
        (!(info->flags & OPF_WRITES_EXEC) || target_rules(r->target.arch)->cmpx_writes_mask);
    Operand *operands[MOST_OPERANDS] = {&inst->dst, &inst->sdst, inst->src, inst->src + 1,
                                        inst->src + 2};
    OperandType types[MOST_OPERANDS] = {info->dst, names_mask ? T_MASK : T_NONE, info->src[0],
                                        info->src[1],
                                        info->flags & OPF_TIED ? T_NONE : info->src[2]};
    char words[MOST_OPERANDS + 1][WORD_MAX];
    for (unsigned i = 0; i < MOST_OPERANDS; i++)
        if (types[i] && !take_word(r, words[i]))
            return fail(r->error, ERROR_INPUT, "too few operands");
    while (take_word(r, words[MOST_OPERANDS]))
        if (!read_modifier(r, words[MOST_OPERANDS]))
            return false;
    for (unsigned i = 0; i < MOST_OPERANDS; i++) {
        bool is_half = info->flags & OPF_MIX && i >= 2 && inst->op_sel_hi >> (i - 2) & 1;
        if (types[i] && !read_operand(r, words[i], is_half ? T_F16 : types[i], operands[i]))
            return false;
    }
    return !*r->at || fail(r->error, ERROR_INPUT, "a comma is out of place");
}

// LLVM lets the modifiers stand for the suffix.
static Extension extension_of(char *mnemonic, const char *rest)
{
    if (strip(mnemonic, "", "_sdwa") || strstr(rest, "dst_sel:") || strstr(rest, "src0_sel:") ||
        strstr(rest, "src1_sel:"))
        return EXTENSION_SDWA;
    bool is_dpp = strip(mnemonic, "", "_dpp") || strstr(rest, "quad_perm:") || strstr(rest, "row_");
    return is_dpp ? EXTENSION_DPP16 : EXTENSION_NONE;
}

bool isa_parse(Target target, const char *text, Inst *inst, Error *error)
{
    InstReader r = {target, text, inst, error};
    char mnemonic[WORD_MAX];
    take_word(&r, mnemonic);
    bool is_long = strip(mnemonic, "", "_e64"), is_short = strip(mnemonic, "", "_e32");
    Extension extension = extension_of(mnemonic, r.at);
    Opcode opcode = opcode_find(mnemonic);
    Encoding encoding = is_long ? ENC_VOP3 : opcode_encoding(opcode, target.arch);
    *inst = (Inst){opcode,
                   encoding,
                   extension,
                   .dst.select = SEL_DWORD,
                   .src = {[0 ... 2].select = SEL_DWORD},
                   .dpp = {.control = DPP_CONTROLS, .row_mask = 0xF, .bank_mask = 0xF},
                   .unused = extension == EXTENSION_SDWA ? UNUSED_PRESERVE : UNUSED_PAD,
                   .op_sel_hi = encoding == ENC_VOP3P && !opcode_has(opcode, OPF_MIX) ? 7 : 0};
    if (!opcode_exists(opcode, target.arch) || encoding < ENC_VOP1 || encoding > ENC_VOP3P ||
        opcode_has(opcode, OPF_INTERPOLATES))
        return fail(error, ERROR_INPUT, "`%s` is no vector ALU instruction here", mnemonic);
    if (!read_operands(&r))
        return false;
    if (extension == EXTENSION_DPP16 && inst->dpp.control == DPP_CONTROLS)
        return fail(error, ERROR_INPUT, "DPP needs a control, such as quad_perm:[0,1,2,3]");
    return (is_long || is_short ? isa_encode : isa_build)(target, inst, error) &&
           (isa_is_well_formed(target, inst) ||
            fail(error, ERROR_INPUT,
                 "it reads too many scalar values, or a register is misaligned, "
                 "or a modifier means nothing to this opcode"));
}
