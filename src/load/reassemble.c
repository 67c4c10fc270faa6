// Makes machine code again from a listing's text, and holds it to the listing's addresses.
#include "reassemble.h"

#include <inttypes.h>

#include "isa/encode.h"
#include "isa/target_rules.h"
#include "scan.h"

void listed_code_free(ListedCode *code)
{
    VEC_EACH (listed, code) {
        free(listed->text);
        VEC_FREE(&listed->bytes);
    }
    VEC_FREE(code);
}

// A directive, bare or behind a label, could keep llvm-mc busy for minutes.
static bool is_mnemonic_first(const char *text)
{
    const char *end = text;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    return end > text && strchr(" \t", *end) && *skip_blanks(end) != ':';
}

bool listed_code_check(const ListedCode *code, Error *error)
{
    const char *text = VEC_LAST(code).text;
    if (code->count > LIMIT_CODE_BYTES / 4)
        return refuse_long_code(error);
    return !text || is_mnemonic_first(text) ||
           fail(error, ERROR_INPUT, "`%.200s` is no instruction", text);
}

// Masks are spelt differently in each wave size, so only the right one assembles.
static Program *assemble_lines(Loader *loader, const AsmLine *lines, size_t count)
{
    Target target = loader->options.target;
    target.arch = loader->options.arch_given ? target.arch : loader->favoured_arch;
    target.wave_size = loader->options.wave_given ? target.wave_size : 64;
    Program *assembled = program_assemble(target, lines, count, loader->error);
    if (!assembled && !loader->options.wave_given && target_rules(target.arch)->has_wave32) {
        Error narrow_error;
        target.wave_size = 32;
        assembled = program_assemble(target, lines, count, &narrow_error);
        if (assembled)
            loader_state_wave_size(loader, 32, "its lane masks are single registers");
    }
    if (assembled)
        loader_assume_arch(loader, target.arch, loader->favoured_reason);
    return assembled;
}

// Leaves `assembled` NULL if the listing has all its words.
static bool assemble_text(Loader *loader, const char *path, const ListedCode *code,
                          Program **assembled)
{
    VEC(AsmLine) lines = {0};
    VEC_EACH (listed, code)
        if (listed->text)
            VEC_PUSH(&lines, (AsmLine){listed->text, path, listed->line});
    bool ok = true;
    if (lines.count && loader->options.alone)
        ok = fail(loader->error, ERROR_INPUT, "this listing has no words, so it needs assembling");
    else if (lines.count)
        ok = (*assembled = assemble_lines(loader, lines.items, lines.count));
    VEC_FREE(&lines);
    return ok;
}

// llvm-mc picks the shortest form. The listing's may be a VOP3, or have a literal for a small
// number.
static void lengthen(Target target, Inst *inst, bool states_encoding)
{
    Inst longer = *inst;
    bool vector = inst->encoding >= ENC_VOP1 && inst->encoding <= ENC_VOPC;
    if (vector && !states_encoding) {
        longer.encoding = ENC_VOP3;
    } else {
        size_t source = COUNT_OF(longer.src) - 1;
        while (source && longer.src[source].kind != OPERAND_CONSTANT)
            source--;
        longer.src[source].code = CODE_LITERAL;
    }
    Error impossible; // then the sizes still differ
    if (isa_encode(target, &longer, &impossible))
        *inst = longer;
}

// `room` is 0 for the last instruction, whose size the listing doesn't show.
static bool take_assembled(const Program *assembled, uint32_t *pc, const ListedInst *listed,
                           uint64_t room, bool states_encoding, Bytes *image)
{
    Inst inst;
    if (*pc >= assembled->code_size || !program_decode(assembled, *pc, &inst))
        return false;
    *pc += inst.size;
    if (listed->bytes.count)
        inst.words[inst.size / 4 - 1] = read_number(listed->bytes.items, 4);
    else if (inst.size < room)
        lengthen(assembled->target, &inst, states_encoding);
    VEC_APPEND(image, (const uint8_t *)inst.words, inst.size);
    return true;
}

bool reassemble(Loader *loader, const char *path, ListedCode *code, bool states_encoding)
{
    Program *assembled = NULL;
    Bytes *image = &loader->program->image;
    bool ok = assemble_text(loader, path, code, &assembled);
    uint32_t pc = 0;
    for (size_t i = 0; ok && i < code->count; i++) {
        const ListedInst *listed = &code->items[i];
        uint64_t room = i + 1 < code->count ? listed[1].address - listed->address : 0;
        size_t before = image->count;
        if (!listed->text)
            VEC_APPEND(image, listed->bytes.items, listed->bytes.count);
        else if (!take_assembled(assembled, &pc, listed, room, states_encoding, image))
            ok = fail(loader->error, ERROR_INPUT, "`%.200s` is no instruction", listed->text);
        if (ok && i + 1 < code->count && image->count - before != room)
            ok = fail(loader->error, ERROR_INPUT,
                      "this instruction has %zu bytes, and the next address is %" PRId64
                      " further on; is a line missing?",
                      image->count - before, (int64_t)room);
        if (!ok)
            error_locate(loader->error, path, listed->line);
    }
    program_free(assembled);
    listed_code_free(code);
    return ok;
}
