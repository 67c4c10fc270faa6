// Spells the commands of a script.
#include "script/writer.h"

#include <inttypes.h>

#include "isa/listing.h"

enum { LANES_IN_A_LINE = 8 };

void script_writer_free(ScriptWriter *writer)
{
    launch_free(&writer->declared);
}

void script_target(ScriptWriter *writer)
{
    text_printf(writer->text, "arch %s\nwave %u\n", arch_name(writer->target.arch),
                writer->target.wave_size);
}

void script_buffer(ScriptWriter *writer, const char *name, uint64_t size, uint64_t address)
{
    VEC_PUSH(&writer->declared.buffers, (Buffer){alloc_string(name), address, .size = size});
    text_printf(writer->text,
                writer->all_hex ? "buffer %s %" PRIu64 " at 0x%" PRIx64 "\n"
                                : "buffer %s %" PRIu64 " at 0x%" PRIX64 "\n",
                name, size, address);
}

void script_code(ScriptWriter *writer, const void *code, size_t size, CodeStyle style)
{
    Listing listing = listing_make(writer->target, code, size, 0);
    for (size_t i = 0; i < listing.entries.count; i++) {
        Inst inst = listing_inst(&listing, i);
        bool as_words =
            style == CODE_AS_WORDS ||
            (style == CODE_AS_EITHER && isa_assembles(writer->target, &inst) != ASSEMBLES_ALWAYS);
        text_add(writer->text, as_words ? "words" : "asm ");
        for (unsigned n = 0; as_words && n < inst.size / 4; n++)
            text_printf(writer->text, " 0x%08X", inst.words[n]);
        text_add(writer->text, as_words ? "   # " : "");
        (as_words ? isa_print : isa_print_exact)(writer->target, &inst, writer->text);
        text_add(writer->text, "\n");
    }
    listing_free(&listing);
}

static void add_place(ScriptWriter *writer, const char *command, Location at, int lane)
{
    text_add(writer->text, command);
    if (location_is_memory(at))
        location_name(at, &writer->declared, writer->text);
    else
        register_name(at, writer->target.arch, writer->text);
    if (at.in == IN_VECTOR && lane != ALL_LANES)
        text_printf(writer->text, "[%d]", lane);
}

static void add_value(ScriptWriter *writer, const char *before, uint64_t value)
{
    text_printf(writer->text,
                writer->all_hex ? "%s0x%" PRIx64
                : value < 100   ? "%s%" PRIu64
                                : "%s0x%" PRIX64,
                before, value);
}

void script_set(ScriptWriter *writer, Location at, int lane, uint64_t value)
{
    add_place(writer, "set ", at, lane);
    add_value(writer, " = ", value);
    text_add(writer->text, "\n");
}

void script_set_text(ScriptWriter *writer, Location at, const char *value)
{
    add_place(writer, "set ", at, ALL_LANES);
    text_printf(writer->text, " = %s\n", value);
}

void script_set_list(ScriptWriter *writer, Location at, const uint32_t *values, size_t count)
{
    size_t length = at.in == IN_VECTOR ? LANES_IN_A_LINE : writer->list_length ?: count;
    add_place(writer, "set ", at, ALL_LANES);
    for (size_t i = 0; i < count; i++)
        add_value(writer, !i ? " = {" : i % length ? ", " : ",\n    ", values[i]);
    text_add(writer->text, "}\n");
}

void script_expect(ScriptWriter *writer, Location at, int lane, uint64_t value, const char *comment)
{
    add_place(writer, "expect ", at, lane);
    add_value(writer, " == ", value);
    text_printf(writer->text, "%s%s\n", comment ? "  # " : "", comment ?: "");
}
