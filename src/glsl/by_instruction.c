// Anyone's module as GLSL in which each line is tied to the SPIR-V instruction that it comes from.
#include "base/bits.h"
#include "spirv/lower.h"
#include "tools.h"

enum { HEADER_WORDS = 5, BOUND_WORD = 3 };

// Nothing may come between these and the branch that follows.
static bool holds_on_to_next(SpvOp op)
{
    return op == SpvOpSelectionMerge || op == SpvOpLoopMerge;
}

// A copy with our line markers in place of its own. A merge counts as the branch that follows it.
static Words with_markers(const Words *module)
{
    Words marked = {0};
    VEC_APPEND(&marked, module->items, HEADER_WORDS);
    uint32_t file = marked.items[BOUND_WORD]++;
    spv_append(&marked, SpvOpString, SPV_WORDS(file, 0));
    bool in_block = false;
    SpvOp last = SpvOpNop;
    for (size_t at = HEADER_WORDS, index = 0, size; at < module->count; at += size, index++) {
        SpvOp op = module->items[at] & SpvOpCodeMask;
        size = MIN(MAX(module->items[at] >> SpvWordCountShift, 1), module->count - at);
        in_block = op == SpvOpLabel || (in_block && op != SpvOpFunctionEnd);
        if (op == SpvOpLine || op == SpvOpNoLine)
            continue;
        if (in_block && op != SpvOpLabel && op != SpvOpPhi && op != SpvOpVariable &&
            !holds_on_to_next(last))
            spv_append(&marked, SpvOpLine, SPV_WORDS(file, index + holds_on_to_next(op), 0));
        VEC_APPEND(&marked, module->items + at, size);
        last = op;
    }
    return marked;
}

bool listing_by_instruction(const Words *module, SpirvListing *listing, Error *error)
{
    Words marked = with_markers(module);
    Text text = {0};
    bool made = spirv_to_flat_glsl(&marked, &text, error);
    if (made)
        *listing = cut_into_lines(text.chars, LANGUAGE_GLSL, true);
    // A marker reaches on to the next, and so over what only closes or opens a block.
    VEC_EACH (line, listing) {
        const char *code = line->text + strspn(line->text, " {}");
        if (!*code || !strcmp(code, "else") || *line->text != ' ')
            line->role = LINE_SUPPORT;
    }
    text_free(&text);
    VEC_FREE(&marked);
    return made;
}
