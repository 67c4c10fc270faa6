// Encodes the lines of assembly that llvm-mc would refuse or get wrong: instructions that a target
// adds to the processor that LLVM knows, the neg bits of packed integer sources, and a lane's value
// into m0, which LLVM 22 refuses.
#include "isa/encode.h"
#include "isa/target_rules.h"
#include "loaders.h"

// LLVM 14 keeps only the first source's.
static bool negates_later_source(const char *statement)
{
    for (const char *list = statement; (list = strstr(list, "neg_")); list++) {
        const char *rest = list + strcspn(list, ",]");
        if (*rest == ',' && rest[strcspn(rest, "1]")] == '1')
            return true;
    }
    return false;
}

static bool is_beyond_llvm(Target target, const char *statement, const Inst *inst, bool parsed)
{
    const OpcodeInfo *info = opcode_info(inst->opcode);
    if (negates_later_source(statement) &&
        (!inst->opcode || info->src[1] == T_2U16 || info->src[1] == T_2I16))
        return true;
    if (parsed && info->flags & OPF_SCALAR_DST && inst->dst.reg == REG_M0)
        return true;
    Target base = {arch_base(target.arch), target.wave_size};
    if (base.arch == target.arch || !opcode_exists(inst->opcode, target.arch) ||
        info->encoding < ENC_VOP1 || info->encoding > ENC_VOP3P)
        return false;
    if (!parsed)
        return !opcode_exists(inst->opcode, base.arch) || inst->extension;
    return !isa_decode(base, (const uint8_t *)inst->words, inst->size, &(Inst){0});
}

bool encode_beyond_llvm(Target target, Text *source, size_t line_start, Error *error)
{
    const char *line = text_string(source) + line_start;
    if (arch_base(target.arch) == target.arch && !strstr(line, "neg_") && !strstr(line, "lane_b32"))
        return true;
    const char *start = skip_blanks(line);
    while (start[strcspn(start, ": \t")] == ':') // labels
        start = skip_blanks(strchr(start, ':') + 1);
    size_t length = strcspn(start, ";/");
    char *statement = alloc_printf("%.*s", (int)length, start);
    Inst inst;
    Error problem;
    bool parsed = isa_parse(target, statement, &inst, &problem);
    bool is_own = is_beyond_llvm(target, statement, &inst, parsed);
    if (is_own && parsed) {
        char *comment = alloc_string(start + length);
        text_truncate(source, start - source->chars);
        for (unsigned i = 0; i < inst.size / sizeof(uint32_t); i++)
            text_printf(source, "%s0x%08x", i ? ", " : ".long ", inst.words[i]);
        text_printf(source, " %s", comment);
        free(comment);
    } else if (is_own) {
        fail(error, ERROR_INPUT,
             "cannot assemble `%.200s` for %s: %s. llvm-mc can't encode this instruction, so its "
             "operands must be plain registers and numbers",
             statement, arch_name(target.arch), problem.message);
    }
    free(statement);
    return parsed || !is_own;
}
