// Writes a state as set-up commands, in a form that people can edit.
#include <math.h>
#include <stdio.h>

#include "invention.h"
#include "isa/descriptor.h"
#include "script/writer.h"

enum { WORDS_IN_A_LINE = 8 };

typedef struct {
    const Invention *invention;
    ScriptWriter script;
    Text *text;
} StateWriter;

// ---- Pointers and descriptors.

// It names each field that the script's function wouldn't fill in the same.
static void add_descriptor(Text *text, Arch arch, DescriptorKind kind, const uint32_t *words,
                           const StateBlock *target)
{
    Record record = descriptor_record(arch, kind);
    uint32_t implied[DESCRIPTOR_MAX_DWORDS];
    descriptor_defaults(arch, kind, implied);
    if (target) {
        uint64_t stride = field_read(arch, VSHARP_stride, words);
        field_write(arch, VSHARP_base_address, implied, target->address, &(Error){0});
        field_write(arch, VSHARP_num_records, implied, target->size / MAX(stride, 1U), &(Error){0});
        if (stride)
            field_write(arch, VSHARP_oob_select, implied, CHECK_INDEX, &(Error){0});
    }
    text_printf(text, "%s(%s", target ? "vsharp" : "ssharp", target ? target->name : "");
    RECORD_EACH (field, &record) {
        if (field_get(field, words) == field_get(field, implied))
            continue;
        text_printf(text, "%s%s=", text->chars[text->length - 1] == '(' ? "" : ", ", field->name);
        field_print(field, words, text);
    }
    text_add(text, ")");
}

// False if it's null, or has been tampered with.
static bool add_reference(Text *text, const Invention *invention, const InputField *field,
                          const uint32_t *words, size_t count, bool in_memory)
{
    const RegionCopy *found = NULL;
    VEC_EACH (copy, &invention->layout.regions.items[field->target->number].copies)
        found = memcmp(copy->words, words, 4 * count) ? found : copy;
    const StateBlock *target = found ? state_block_at(&invention->layout, found->address) : NULL;
    bool is_whole = target && target->address == found->address;
    if (found && field->use == USE_SAMPLER && count == 4)
        add_descriptor(text, invention->target.arch, DESCRIPTOR_SAMPLER, words, NULL);
    else if (is_whole && field->use == USE_BUFFER && count == 4)
        add_descriptor(text, invention->target.arch, DESCRIPTOR_BUFFER, words, target);
    else if (is_whole && field->use == USE_IMAGE && count == 8)
        text_printf(text, "tsharp(%s)", target->name);
    else if (is_whole && count == 2 && words[1] == target->address >> 32)
        text_printf(text, in_memory ? "{&%s & 0xFFFFFFFF, &%s >> 32}" : "&%s%.0s", target->name,
                    target->name);
    return text->length;
}

// ---- Numbers.

// Any other is clearer as its bits.
static bool reads_as_float(const StateCell *cell, uint32_t word)
{
    float size = fabsf(f32_from_bits(word));
    Use use = cell->field ? cell->field->use : USE_NONE;
    return (use == USE_FLOAT || use <= USE_COPIED) && (!word || (size > 1e-9F && size < 1e9F));
}

// With as few digits as give the same bits back.
static void add_float(Text *text, uint32_t word)
{
    char digits[32];
    for (int precision = 4; precision <= 9; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, f32_from_bits(word));
        if (f32_bits((float)strtod(digits, NULL)) == word)
            break;
    }
    text_printf(text, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0");
}

static bool add_numbers(Text *text, const StateCell *cells, const uint32_t *words, size_t count)
{
    bool floats = true;
    for (size_t i = 0; i < count; i++)
        floats &= reads_as_float(&cells[i], words[i]) && (words[i] || count > 1);
    for (size_t i = 0; i < count; i++) {
        text_add(text, !i ? (count > 1 ? "{" : "") : i % WORDS_IN_A_LINE ? ", " : ",\n    ");
        if (floats)
            add_float(text, words[i]);
        else
            text_printf(text, words[i] < 1000 ? "%u" : "0x%X", words[i]);
    }
    text_add(text, count > 1 ? "}" : "");
    return floats;
}

// ---- Blocks.

// An attribute would take an integer for the float of that value.
static void write_attribute_bits(StateWriter *writer, unsigned reg, const char *bits)
{
    text_add(writer->text, "set ");
    scalar_name(writer->invention->target.arch, reg, writer->text);
    text_printf(writer->text, ".u32 = %s\n", bits);
}

static void write_run(StateWriter *writer, const StateBlock *block, size_t first, size_t count)
{
    const InputField *field = block->cells[first].field;
    bool is_vector = block->address == VECTOR_CELLS, floats = false;
    Text value = {0};
    if (!field || !field->target || block->cells[first].dword || count > field->dwords ||
        !add_reference(&value, writer->invention, field, block->words + first, count,
                       block->region))
        floats = add_numbers(&value, block->cells + first, block->words + first,
                             is_vector ? writer->invention->target.wave_size : count);
    if (block->region)
        text_printf(writer->text, "set %s.%s[%zu] = %s\n", block->name, floats ? "f32" : "u32",
                    first, value.chars);
    else if (!is_vector && first >= REG_ATTRIBUTE && !floats)
        write_attribute_bits(writer, first, value.chars);
    else
        script_set_text(&writer->script,
                        is_vector ? register_location(true, first / MAX_LANES, 1)
                                  : register_location(false, first, count),
                        value.chars);
    text_free(&value);
}

// What lies in arrays is one list. Apart from that, floats go together and all else is by itself.
static bool continues_run(const StateBlock *block, size_t first, size_t next)
{
    const StateCell *a = &block->cells[first], *b = &block->cells[next];
    if (a->in_node)
        return b->in_node &&
               reads_as_float(a, block->words[first]) == reads_as_float(b, block->words[next]);
    if (b->is_given || !block->region)
        return !b->is_given && a->field == b->field;
    if (a->field && !a->field->varies && a->field->target)
        return a->field == b->field && b->dword;
    bool is_alone = a->field && !a->field->varies && !reads_as_float(a, block->words[first]);
    return !is_alone &&
           (!b->field || b->field->varies ||
            (reads_as_float(a, block->words[first]) && reads_as_float(b, block->words[next])));
}

static void write_cells(StateWriter *writer, const StateBlock *block)
{
    size_t count = block->cells ? block->size / 4 : 0;
    for (size_t first = 0, next; first < count; first = next) {
        next = first + 1;
        if (block->cells[first].is_given && !block->cells[first].in_node)
            continue;
        while (next < count && continues_run(block, first, next))
            next++;
        write_run(writer, block, first, next - first);
    }
}

static void declare_block(StateWriter *writer, const StateBlock *block)
{
    Texture texture;
    Arch arch = writer->invention->target.arch;
    if (!block->tsharp[3] || !texture_decode(&texture, arch, block->tsharp, &(Error){0}) ||
        texture_extent(&texture) != block->size) {
        script_buffer(&writer->script, block->name, block->size, block->address);
        if (block->region->use == USE_CODE)
            script_set(&writer->script, (Location){IN_MEMORY, block->address, 4}, ALL_LANES,
                       block->words[0]);
        return;
    }
    VEC_PUSH(&writer->script.declared.buffers,
             (Buffer){alloc_string(block->name), block->address, .size = block->size});
    text_printf(writer->text, "image %s tsharp", block->name);
    for (unsigned i = 0; i < COUNT_OF(block->tsharp); i++)
        text_printf(writer->text, "%s0x%X", i ? ", " : " {", block->tsharp[i]);
    text_add(writer->text, texture.tiling.tiled ? "} tiled" : "}");
    text_printf(writer->text, block->cells ? "  # " : " pattern %u  # ", block->region->number);
    texture_describe(&texture, writer->text);
    text_add(writer->text, "\n");
}

// Threads and stage words that the search was given may have come from a module, and not from the
// script, so they are always written.
static void write_settings(const Invention *invention, Text *text)
{
    static const char *const commands[] = {
        [STAGE_RSRC1] = "rsrc1", [STAGE_RSRC2] = "rsrc2", [STAGE_PS_INPUT_ENA] = "ps-input"};
    const Launch *base = &invention->base, *settled = &invention->settled;
    const uint32_t *threads = settled->threads, *groups = settled->groups;
    if (settled->stage == STAGE_COMPUTE)
        text_printf(text, "threads %u %u %u\n", threads[0], threads[1], threads[2]);
    if (launch_group_count(settled) != launch_group_count(base))
        text_printf(text, "groups %u %u %u\n", groups[0], groups[1], groups[2]);
    for (StageWord word = 0; word < COUNT_OF(commands); word++)
        if (commands[word] && settled->words.known[word])
            text_printf(text, "%s 0x%X\n", commands[word], settled->words.value[word]);
    if (base->graphics.has_triangle || !invention->applied.has_triangle)
        return;
    text_add(text, "triangle");
    for (const Corner *corner = invention->applied.triangle;
         corner < invention->applied.triangle + 3; corner++)
        text_printf(text, " {%.9g, %.9g, %g, %g}", corner->x, corner->y, corner->z, corner->w);
    text_add(text, "\n");
}

void invent_write_script(const Invention *invention, Text *text)
{
    StateWriter writer = {invention, {.text = text, .target = invention->target}, text};
    write_settings(invention, text);
    VEC_EACH (block, &invention->layout.blocks)
        if (block->region)
            declare_block(&writer, block);
    for (unsigned is_memory = 0; is_memory < 2; is_memory++)
        VEC_EACH (block, &invention->layout.blocks)
            if ((block->region != NULL) == is_memory)
                write_cells(&writer, block);
    script_writer_free(&writer.script);
}
