// Turns CLRX's spelling of an instruction into LLVM's.
#include <inttypes.h>

#include "isa/encode.h"
#include "reassemble.h"
#include "scan.h"

enum { PARTS_MAX = 24, LINE_BYTES_MAX = 512 };

typedef struct {
    char line[LINE_BYTES_MAX]; // in lower case, and cut into the parts
    char *mnemonic;
    char *operands[PARTS_MAX], *modifiers[PARTS_MAX];
    size_t operand_count, modifier_count;
} ClrxLine;

// Ends the part that starts at `at`, and gives the next. `comma` says whether one came between.
static char *cut_part(char *at, bool *comma)
{
    for (int depth = 0; *at && (depth || !strchr(" \t,", *at)); at++)
        depth += !!strchr("([", *at) - !!strchr(")]", *at);
    size_t gap = strspn(at, " \t,");
    *comma = memchr(at, ',', gap);
    *at = '\0';
    return at + gap;
}

static bool split_line(const char *text, ClrxLine *line)
{
    size_t length = 0;
    for (const char *end = strchrnul(text, '\n');
         !strchr("\n#", *text) && length + 1 < sizeof line->line; text++) {
        const char *closer = starts_with(text, "/*") ? memmem(text, end - text, "*/", 2) : NULL;
        if (closer)
            text = closer + 1;
        else
            line->line[length++] = (char)tolower((unsigned char)*text);
    }
    bool comma;
    char *at = cut_part(line->mnemonic = line->line, &comma);
    for (comma = true; *at && line->operand_count + line->modifier_count < PARTS_MAX;) {
        *(comma ? &line->operands[line->operand_count++]
                : &line->modifiers[line->modifier_count++]) = at;
        at = cut_part(at, &comma);
    }
    return !*at && strchr("\n#", *text);
}

// What follows the modifier's name, or NULL if the line lacks it.
static const char *modifier(const ClrxLine *line, const char *name)
{
    for (size_t i = 0; i < line->modifier_count; i++)
        if (starts_with(line->modifiers[i], name))
            return line->modifiers[i] + strlen(name);
    return NULL;
}

static unsigned first_register(const char *operand)
{
    return strtoul(operand + strspn(operand, "sv["), NULL, 10) % VGPR_COUNT;
}

// The address is a guess at a range, which LLVM may refuse. Only its first register is encoded.
static bool build_image(const ClrxLine *line, ListedInst *listed, Error *error)
{
    Inst inst = {opcode_find(line->mnemonic), .encoding = ENC_MIMG};
    if (!opcode_exists(inst.opcode, ARCH_OF_PS4) || line->operand_count < 3)
        return fail(error, ERROR_INPUT, "this is no image instruction of the PS4's");
    Operand data = vgpr(first_register(line->operands[0]));
    inst.memory.address = vgpr(first_register(line->operands[1]));
    inst.memory.base = sgpr(first_register(line->operands[2]));
    if (line->operand_count > 3)
        inst.image.sampler = sgpr(first_register(line->operands[3]));
    inst.image.dmask = strtoul(modifier(line, "dmask:") ?: "1", NULL, 0);
    inst.image.unorm = modifier(line, "unorm");
    inst.image.da = modifier(line, "da");
    inst.image.r128 = modifier(line, "r128");
    inst.image.lwe = modifier(line, "lwe");
    inst.memory.glc = modifier(line, "glc");
    inst.memory.slc = modifier(line, "slc");
    inst.memory.tfe = modifier(line, "tfe");
    *(opcode_has(inst.opcode, OPF_STORE | OPF_ATOMIC) ? &inst.src[0] : &inst.dst) = data;
    if (opcode_has(inst.opcode, OPF_ATOMIC) && inst.memory.glc)
        inst.dst = data;
    if (!isa_encode((Target){ARCH_OF_PS4, 64}, &inst, error))
        return false;
    VEC_APPEND(&listed->bytes, (const uint8_t *)inst.words, inst.size);
    return true;
}

static void add_upper(Text *text, const char *prefix, const char *name, size_t length)
{
    text_add(text, isalpha((unsigned char)*name) ? prefix : "");
    for (size_t i = 0; i < length; i++)
        text_printf(text, "%c", toupper((unsigned char)name[i]));
}

// "sendmsg(gs, emit, 0)" and "hwreg(mode, 0, 4)": LLVM's names have a prefix, by their place.
static void add_named(Text *text, const char *operand, const char *first, const char *second)
{
    size_t length = strcspn(operand, "(") + 1;
    text_append(text, operand, length);
    operand += length;
    length = strcspn(operand, ",)");
    add_upper(text, first, operand, length);
    operand += length;
    length = strspn(operand, ", ");
    text_append(text, operand, length);
    add_upper(text, second, operand + length, strlen(operand + length));
}

static void add_literal(Text *text, const char *value, ListedInst *listed)
{
    bool is_float = strchr(value, '.');
    uint32_t bits = is_float ? f32_bits(strtof(value, NULL)) : (uint32_t)strtoll(value, NULL, 0);
    listed->bytes.count = 0;
    VEC_APPEND(&listed->bytes, (const uint8_t *)&bits, 4);
    text_add(text, LITERAL_STAND_IN);
}

static void add_operand(Text *text, const ClrxLine *line, size_t index, ListedInst *listed)
{
    const char *operand = line->operands[index];
    bool is_buffer = starts_with(line->mnemonic + (*line->mnemonic == 't'), "buffer_");
    bool has_address =
        modifier(line, "idxen") || modifier(line, "offen") || modifier(line, "addr64");
    if (take(&operand, ".l")) // a label is named for its address, in decimal
        text_printf(text, "%d", (int16_t)((strtoull(operand, NULL, 10) - listed->address - 4) / 4));
    else if (take(&operand, "lit("))
        add_literal(text, operand, listed);
    else if (starts_with(operand, "sendmsg("))
        add_named(text, operand, "MSG_", "GS_OP_");
    else if (starts_with(operand, "hwreg("))
        add_named(text, operand, "HW_REG_", "");
    else
        text_add(text, is_buffer && index == 1 && !has_address ? "off" : operand);
}

// "[32,float]", of which either half may be left out.
static void add_format(Text *text, const char *format)
{
    text_add(text, " format:[");
    for (const char *at = format + (*format == '['); *at && *at != ']';) {
        size_t length = strcspn(at, ",]");
        text_add(text, isdigit((unsigned char)*at) ? "BUF_DATA_FORMAT_" : "BUF_NUM_FORMAT_");
        add_upper(text, "", at, length);
        at += length;
        text_add(text, *at == ',' ? "," : "");
        at += strspn(at, ", ");
    }
    text_add(text, "]");
}

// LLVM takes these only in this order. Any other keeps its own, before them.
static void add_modifiers(Text *text, const ClrxLine *line)
{
    static const char *const order[] = {
        "format:", "idxen", "offen", "addr64", "offset:", "offset0:", "offset1:", "glc",
        "slc",     "lds",   "tfe",   "gds",    "clamp",   "mul:",     "div:"};
    for (size_t i = 0; i < line->modifier_count; i++) {
        bool ordered = !strcmp(line->modifiers[i], "vop3"); // the address says so too
        for (size_t k = 0; k < COUNT_OF(order); k++)
            ordered |= starts_with(line->modifiers[i], order[k]);
        if (!ordered)
            text_printf(text, " %s", line->modifiers[i]);
    }
    for (size_t k = 0; k < COUNT_OF(order); k++) {
        const char *value = modifier(line, order[k]);
        if (value && k == 0)
            add_format(text, value);
        else if (value)
            text_printf(text, " %s%s", order[k], value);
    }
}

bool read_clrx_instruction(const char *text, ListedInst *listed, Error *error)
{
    ClrxLine line = {0};
    if (!split_line(text, &line))
        return fail(error, ERROR_INPUT, "the line is too long to be an instruction");
    if (starts_with(line.mnemonic, "image_"))
        return build_image(&line, listed, error);
    // Integers that differ are "not equal" to LLVM.
    char *differs = strstr(line.mnemonic, "_lg_");
    if (differs && *line.mnemonic == 'v' && differs[4] != 'f')
        memcpy(differs, (char[]){'_', 'n', 'e'}, 3);

    Text llvm = {0};
    text_add(&llvm, line.mnemonic);
    bool exports = !strcmp(line.mnemonic, "exp");
    for (size_t i = 0; i < line.operand_count; i++) {
        text_add(&llvm, i > exports ? ", " : " ");
        add_operand(&llvm, &line, i, listed);
    }
    add_modifiers(&llvm, &line);
    listed->text = text_take(&llvm);
    return true;
}
