// Encodes the lines of assembly that llvm-mc would refuse or get wrong: instructions that a target
// adds to the processor that LLVM knows, the neg bits of packed integer sources, and forms that
// only some versions of LLVM take.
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

// LLVM 22 refuses a lane read into m0, and op_sel on a dot product of bytes or nibbles.
static bool may_have_been_dropped(const char *line)
{
    return strstr(line, "lane_b32") || strstr(line, "v_dot4_") || strstr(line, "v_dot8_");
}

static bool is_beyond_llvm(Target target, const char *statement, const Inst *inst, bool parsed)
{
    const OpcodeInfo *info = opcode_info(inst->opcode);
    if (negates_later_source(statement) &&
        (!inst->opcode || info->src[1] == T_2U16 || info->src[1] == T_2I16))
        return true;
    if (parsed && may_have_been_dropped(statement) &&
        isa_assembles(target, inst) == ASSEMBLES_IN_SOME)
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
    if (arch_base(target.arch) == target.arch && !strstr(line, "neg_") &&
        !may_have_been_dropped(line))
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
