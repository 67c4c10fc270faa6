// Recorded values beside others: another trace's, or a machine's.
#include <inttypes.h>

#include "base/bits.h"
#include "base/progress.h"
#include "reader.h"
#include "trace/trace.h"

static bool next_step(Reader *reader, Error *error)
{
    bool ok;
    while ((ok = reader_next(reader, error)) && reader->line.kind < LINE_STEP)
        continue;
    return ok &&
           (reader->step_lines % 4096 || progress_tick("reading", reader->step_lines, 0, error));
}

static void add_values(const RegisterValue *value, uint64_t lanes, Text *text)
{
    unsigned shown = 0;
    EACH_BIT (lane, lanes)
        if (shown++ < 8)
            text_printf(text, " 0x%08X", value->values[lane]);
    text_add(text, shown > 8 ? " ...\n" : "\n");
}

static void overlay(const Line *line, Machine *machine, Text *text)
{
    const State *state = &line->state;
    VEC_EACH (value, &state->registers) {
        register_name(value, machine->context.target.arch, text);
        text_add(text, value->is_vector ? ", " : "");
        if (value->is_vector)
            lanes_print(value->lanes, text);
        text_add(text, ":");
        add_values(value, value->lanes, text);
    }
    if (line->wave < machine->wave_count &&
        (!line->has_group || !memcmp(line->group, machine->waves->group, sizeof line->group)))
        state_set_registers(state, &machine->waves[line->wave]);
    VEC_EACH (store, &state->stores) {
        const uint8_t *bytes = state->bytes.items + store->first;
        text_printf(text, "%s at 0x%" PRIX64 ":", space_names[store->space], store->address);
        for (size_t i = 0; i < MIN(store->size, 24); i++)
            text_printf(text, " %02x", bytes[i]);
        text_add(text, store->size > 24 ? " ...\n" : "\n");
        size_t room;
        if (store->space == SPACE_GLOBAL)
            memory_write(machine->memory, store->address, bytes, store->size);
        else if (machine_bytes(machine, store->space, store->address, &room))
            memcpy((store->space == SPACE_LDS ? machine->lds : machine->gds) + store->address,
                   bytes, MIN(room, store->size));
    }
}

bool trace_overlay(const char *path, uint64_t step, Machine *machine, Text *text, bool *found,
                   Error *error)
{
    Reader reader;
    const Line *line = &reader.line;
    bool ok = reader_open(&reader, path, error);
    reader.skip_to = step;
    while (ok && (ok = next_step(&reader, error)) && line->kind == LINE_STEP &&
           (!line->has_step || line->step < step))
        continue;
    *found = ok && line->kind == LINE_STEP && line->step == step;
    if (*found)
        overlay(line, machine, text);
    reader_close(&reader);
    return ok;
}

// ---- Two traces.

typedef struct {
    Text place;
    uint64_t lanes; // 0 for a value that belongs to none
    RegisterValue sides[2];
} Difference;

static bool differ_in_number(const char *place, bool known, uint64_t a, uint64_t b,
                             Difference *difference)
{
    if (!known || a == b)
        return false;
    bool high = (uint32_t)a == (uint32_t)b;
    text_printf(&difference->place, "%s%s", place, high ? "_hi" : "");
    difference->sides[0].values[0] = a >> (high ? 32 : 0);
    difference->sides[1].values[0] = b >> (high ? 32 : 0);
    return true;
}

static bool differ_in_registers(const State *a, const State *b, Arch arch, Difference *difference)
{
    VEC_EACH (left, &a->registers)
        VEC_EACH (right, &b->registers) {
            uint64_t lanes = 0;
            EACH_BIT (lane, left->is_vector == right->is_vector && left->reg == right->reg
                                ? left->lanes & right->lanes
                                : 0)
                lanes |= (uint64_t)(left->values[lane] != right->values[lane]) << lane;
            if (lanes) {
                *difference =
                    (Difference){.lanes = left->is_vector ? lanes : 0, .sides = {*left, *right}};
                register_name(left, arch, &difference->place);
                return true;
            }
        }
    return false;
}

static bool differ_in_stores(const State *a, const State *b, Difference *difference)
{
    VEC_EACH (left, &a->stores)
        VEC_EACH (right, &b->stores) {
            uint64_t end = left->space == right->space
                               ? MIN(left->address + left->size, right->address + right->size)
                               : 0;
            for (uint64_t at = MAX(left->address, right->address); at < end; at += 4) {
                uint32_t *x = difference->sides[0].values, *y = difference->sides[1].values;
                *x = *y = 0;
                memcpy(x, a->bytes.items + left->first + (at - left->address), MIN(end - at, 4));
                memcpy(y, b->bytes.items + right->first + (at - right->address), MIN(end - at, 4));
                if (*x != *y) {
                    text_printf(&difference->place, "%s at 0x%" PRIX64, space_names[left->space],
                                at);
                    return true;
                }
            }
        }
    return false;
}

static bool lines_differ(const Line *a, const Line *b, Arch arch, Difference *difference)
{
    return differ_in_number("wave", a->has_wave && b->has_wave, a->wave, b->wave, difference) ||
           differ_in_number("pc", a->has_pc && b->has_pc, a->pc, b->pc, difference) ||
           differ_in_number("exec", a->has_exec && b->has_exec, a->exec, b->exec, difference) ||
           differ_in_registers(&a->state, &b->state, arch, difference) ||
           differ_in_stores(&a->state, &b->state, difference);
}

static json_t *json_of_values(const Difference *difference, unsigned side)
{
    json_t *values = json_array();
    EACH_BIT (lane, difference->lanes ? difference->lanes : 1)
        json_array_append_new(values, json_sprintf("0x%08X", difference->sides[side].values[lane]));
    return values;
}

static json_t *describe(const Reader sides[2], const Program *program, const Difference *difference,
                        Text *text)
{
    const Line *line = &sides[0].line;
    Text instruction = {0};
    Inst inst;
    if (line->kind == LINE_STEP && line->has_pc && line->pc < program->code_size &&
        isa_decode(program->target, program->image.items + program->code_start + line->pc,
                   program->code_size - line->pc, &inst))
        isa_print(program->target, &inst, &instruction);
    uint64_t step = line->has_step ? line->step : sides[0].step_lines - 1;
    text_printf(text, "step %" PRIu64, step);
    if (line->kind == LINE_STEP)
        text_printf(text, ", wave %u, pc 0x%" PRIX64 ": %s", line->wave, line->pc,
                    text_string(&instruction));
    text_printf(text, "\n  %s differs%s", text_string(&difference->place),
                difference->lanes ? " in " : "");
    if (difference->lanes)
        lanes_print(difference->lanes, text);
    text_add(text, "\n");
    for (unsigned side = 0; side < 2; side++) {
        text_printf(text, "  %s:%u:", sides[side].path, sides[side].line.number);
        add_values(&difference->sides[side], difference->lanes ? difference->lanes : 1, text);
    }
    json_t *lanes = json_array();
    EACH_BIT (lane, difference->lanes)
        json_array_append_new(lanes, json_integer((json_int_t)lane));
    json_t *json =
        json_pack("{s:I, s:i, s:I, s:s, s:s, s:o, s:o, s:o}", "step", (json_int_t)step, "wave",
                  line->wave, "pc", (json_int_t)line->pc, "instruction", text_string(&instruction),
                  "place", text_string(&difference->place), "lanes", lanes, "a",
                  json_of_values(difference, 0), "b", json_of_values(difference, 1));
    text_free(&instruction);
    return json;
}

// Lines with step numbers pair up by them, and others in order. Both are read to their ends.
static bool walk(Reader sides[2], uint64_t *compared, bool *differ, Difference *difference,
                 Error *error)
{
    const Line *a = &sides[0].line, *b = &sides[1].line;
    bool ok = next_step(&sides[0], error) && next_step(&sides[1], error);
    while (ok && (a->kind == LINE_STEP || b->kind == LINE_STEP)) {
        bool numbered = a->has_step && b->has_step;
        bool only_a =
            b->kind == LINE_END || (a->kind == LINE_STEP && numbered && a->step < b->step);
        bool only_b =
            a->kind == LINE_END || (b->kind == LINE_STEP && numbered && b->step < a->step);
        if (!only_a && !only_b) {
            if ((*differ = lines_differ(a, b, sides->target.arch, difference)))
                return true;
            ++*compared;
        }
        ok = (only_b || next_step(&sides[0], error)) && (only_a || next_step(&sides[1], error));
    }
    *differ = ok && differ_in_number("the number of steps",
                                     a->has_step && b->has_step && a->end && b->end, a->step,
                                     b->step, difference);
    return ok;
}

bool trace_diff(const char *a, const char *b, bool *differ, Text *text, json_t **json, Error *error)
{
    Reader sides[2] = {0};
    Program *programs[2] = {0};
    Difference difference = {0};
    uint64_t compared = 0;
    *differ = false;
    bool ok = true;
    for (unsigned side = 0; side < 2; side++)
        ok = ok && reader_open(&sides[side], side ? b : a, error) &&
             (programs[side] = header_program(&sides[side], error));
    if (ok && (programs[0]->target.arch != programs[1]->target.arch ||
               programs[0]->target.wave_size != programs[1]->target.wave_size))
        ok = fail(error, ERROR_INPUT, "%s and %s are traces of different targets", a, b);
    ok = ok && walk(sides, &compared, differ, &difference, error);
    if (ok && !*differ && !compared)
        ok = fail(error, ERROR_INPUT, "%s and %s record no step in common", a, b);
    *json = ok ? json_pack("{s:I, s:o}", "compared", (json_int_t)compared, "difference",
                           *differ ? describe(sides, programs[0], &difference, text) : json_null())
               : NULL;
    if (ok && !*differ)
        text_printf(text, "no difference in %" PRIu64 " step%s\n", compared,
                    compared == 1 ? "" : "s");
    for (unsigned side = 0; side < 2; side++) {
        reader_close(&sides[side]);
        program_free(programs[side]);
    }
    text_free(&difference.place);
    return ok;
}
