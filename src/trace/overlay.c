// Lays a step's recorded values over a machine, so that they stand where a device's would.
#include <inttypes.h>

#include "base/bits.h"
#include "reader.h"
#include "trace/trace.h"

enum { BYTES_SHOWN = 24 };

static void print_state(const State *state, Arch arch, Text *text)
{
    VEC_EACH (value, &state->registers) {
        register_name(value->at, arch, text);
        text_add(text, value->at.in == IN_VECTOR ? ", " : "");
        if (value->at.in == IN_VECTOR)
            lanes_print(value->lanes, text);
        text_add(text, ":");
        register_print(value, value->lanes, text);
    }
    VEC_EACH (store, &state->stores) {
        text_printf(text, "%s at 0x%" PRIx64 ":", space_names[location_space(store->at)],
                    store->at.first);
        for (size_t i = 0; i < MIN(store->at.count, BYTES_SHOWN); i++)
            text_printf(text, " %02x", state->bytes.items[store->first + i]);
        text_add(text, store->at.count > BYTES_SHOWN ? " ...\n" : "\n");
    }
}

static void overlay(const Line *line, unsigned wave, Machine *machine)
{
    const State *state = &line->state;
    if (!line->has_group || !memcmp(line->group, machine->waves->group, sizeof line->group))
        state_set_registers(state, &machine->waves[wave]);
    VEC_EACH (store, &state->stores) {
        const uint8_t *bytes = state->bytes.items + store->first;
        size_t room;
        if (store->at.in == IN_MEMORY)
            memory_write(machine->memory, store->at.first, bytes, store->at.count);
        else if (machine_bytes(machine, store->at, &room))
            memcpy((store->at.in == IN_LDS ? machine->lds : machine->gds) + store->at.first, bytes,
                   MIN(room, store->at.count));
    }
}

static int by_step(const void *key, const void *mark)
{
    uint64_t a = *(const uint64_t *)key, b = ((const TraceMark *)mark)->step;
    return (a > b) - (a < b);
}

bool trace_overlay(const char *path, const TraceMarks *marks, Machine *machine, Text *text,
                   bool *found, Error *error)
{
    uint64_t step = machine->step - 1;
    const TraceMark *mark =
        marks->count ? bsearch(&step, marks->items, marks->count, sizeof *mark, by_step) : NULL;
    *found = false;
    if (!mark)
        return true;
    Reader reader;
    if (reader_open(&reader, path, error)) {
        reader_seek(&reader, mark->offset, mark->line);
        *found = reader_next(&reader, error);
    }
    if (*found) {
        print_state(&reader.line.state, machine->context.target.arch, text);
        overlay(&reader.line, mark->wave, machine);
    } else {
        error_prefix(error, "the trace has changed since it was opened");
    }
    reader_close(&reader);
    return *found;
}
