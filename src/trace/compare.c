// Compares what two traces of one program both record.
#include <inttypes.h>

#include "base/bits.h"
#include "reader.h"
#include "trace/trace.h"

typedef struct {
    Text place;
    uint64_t lanes; // 0 for a value that belongs to none
    RegisterValue sides[2];
    bool valueless;
} LineDifference;

static bool differ_in_number(const char *place, bool known, uint64_t a, uint64_t b,
                             LineDifference *difference)
{
    if (!known || a == b)
        return false;
    bool high = (uint32_t)a == (uint32_t)b;
    text_printf(&difference->place, "%s%s", place, high ? "_hi" : "");
    difference->sides[0].values[0] = a >> (high ? 32 : 0);
    difference->sides[1].values[0] = b >> (high ? 32 : 0);
    return true;
}

static bool differ_in_registers(const State *a, const State *b, Arch arch,
                                LineDifference *difference)
{
    VEC_EACH (left, &a->registers)
        VEC_EACH (right, &b->registers) {
            uint64_t lanes = 0;
            EACH_BIT (lane, locations_overlap(left->at, right->at) ? left->lanes & right->lanes : 0)
                lanes |= (uint64_t)(left->values[lane] != right->values[lane]) << lane;
            if (lanes) {
                *difference = (LineDifference){.lanes = left->at.in == IN_VECTOR ? lanes : 0,
                                               .sides = {*left, *right}};
                register_name(left->at, arch, &difference->place);
                return true;
            }
        }
    return false;
}

static bool differ_in_stores(const State *a, const State *b, LineDifference *difference)
{
    VEC_EACH (left, &a->stores)
        VEC_EACH (right, &b->stores) {
            uint64_t end = left->at.in == right->at.in ? MIN(left->at.first + left->at.count,
                                                             right->at.first + right->at.count)
                                                       : 0;
            for (uint64_t at = MAX(left->at.first, right->at.first); at < end; at += 4) {
                uint32_t *x = difference->sides[0].values, *y = difference->sides[1].values;
                *x = *y = 0;
                memcpy(x, a->bytes.items + left->first + (at - left->at.first), MIN(end - at, 4));
                memcpy(y, b->bytes.items + right->first + (at - right->at.first), MIN(end - at, 4));
                if (*x != *y) {
                    text_printf(&difference->place, "%s at 0x%" PRIx64,
                                space_names[location_space(left->at)], at);
                    return true;
                }
            }
        }
    return false;
}

static bool lines_differ(const Line *a, const Line *b, Arch arch, LineDifference *difference)
{
    static const char *const axes[] = {"group.x", "group.y", "group.z"};
    for (unsigned axis = 0; axis < 3; axis++)
        if (differ_in_number(axes[axis], a->has_group && b->has_group, a->group[axis],
                             b->group[axis], difference))
            return true;
    return differ_in_number("wave", a->has_wave && b->has_wave, a->wave, b->wave, difference) ||
           differ_in_number("pc", a->has_pc && b->has_pc, a->pc, b->pc, difference) ||
           differ_in_number("exec", a->has_exec && b->has_exec, a->exec, b->exec, difference) ||
           differ_in_registers(&a->state, &b->state, arch, difference) ||
           differ_in_stores(&a->state, &b->state, difference);
}

static bool differ_in(const char *place, LineDifference *difference)
{
    text_add(&difference->place, place);
    return difference->valueless = true;
}

static bool ends_differ(const Line *a, const Line *b, LineDifference *difference)
{
    if (a->end < END_FINISHED || b->end < END_FINISHED)
        return false;
    return (a->end != b->end && differ_in("whether it faults", difference)) ||
           differ_in_number("the number of steps", a->has_step && b->has_step, a->step, b->step,
                            difference) ||
           differ_in_stores(&a->state, &b->state, difference);
}

// ---- Saying how they differ.

static uint64_t lanes_shown(const LineDifference *difference)
{
    return difference->valueless ? 0 : difference->lanes ? difference->lanes : 1;
}

static json_t *json_of_values(const LineDifference *difference, unsigned side)
{
    json_t *values = json_array();
    EACH_BIT (lane, lanes_shown(difference))
        json_array_append_new(values, json_sprintf("0x%08x", difference->sides[side].values[lane]));
    return values;
}

// What neither line says is null.
static json_t *describe_step(const Line *a, const Line *b, const Program *program, Text *text)
{
    const Line *step = a->has_step ? a : b->has_step ? b : NULL;
    const Line *line = a->has_pc || b->kind == LINE_END ? a : b;
    if (a->kind != b->kind)
        step = NULL;
    Text instruction = {0};
    Inst inst;
    if (line->has_pc && line->pc < program->code_size &&
        isa_decode(program->target, program->image.items + program->code_start + line->pc,
                   program->code_size - line->pc, &inst))
        isa_print(program->target, &inst, &instruction);
    const uint32_t *group = a->has_group ? a->group : b->group;
    uint64_t wave = a->has_wave ? a->wave : b->wave;

    if (line->kind == LINE_END)
        text_add(text, "at the end");
    else if (step)
        text_printf(text, "step %" PRIu64 ", ", step->step);
    if (line->kind == LINE_STEP)
        text_printf(text, "group %u,%u,%u, wave %" PRIu64, group[0], group[1], group[2], wave);
    if (line->has_pc)
        text_printf(text, ", pc 0x%" PRIx64 ": %s", line->pc, text_string(&instruction));
    json_t *json = json_pack(
        "{s:o?, s:o, s:I, s:o?, s:s?}", "step", step ? json_integer((json_int_t)step->step) : NULL,
        "group", json_of_triple(group), "wave", (json_int_t)wave, "pc",
        line->has_pc ? json_integer((json_int_t)line->pc) : NULL, "instruction", instruction.chars);
    text_free(&instruction);
    return json;
}

static json_t *describe(const Reader sides[2], const Program *program,
                        const LineDifference *difference, Text *text)
{
    json_t *json = describe_step(&sides[0].line, &sides[1].line, program, text);
    text_printf(text, "\n  %s differs%s", text_string(&difference->place),
                difference->lanes ? " in " : "");
    if (difference->lanes)
        lanes_print(difference->lanes, text);
    text_add(text, "\n");
    for (unsigned side = 0; side < 2; side++) {
        text_printf(text, "  %s:%u:", sides[side].path, sides[side].line.number);
        register_print(&difference->sides[side], lanes_shown(difference), text);
    }
    json_t *lanes = json_array();
    EACH_BIT (lane, difference->lanes)
        json_array_append_new(lanes, json_integer((json_int_t)lane));
    json_object_update_new(
        json, json_pack("{s:s, s:o, s:o, s:o, s:[I, I]}", "place", text_string(&difference->place),
                        "lanes", lanes, "a", json_of_values(difference, 0), "b",
                        json_of_values(difference, 1), "lines", (json_int_t)sides[0].line.number,
                        (json_int_t)sides[1].line.number));
    return json;
}

// ---- Pairing their lines.

static bool next_step(Reader *reader, Error *error)
{
    bool ok;
    while ((ok = reader_next(reader, error)) && reader->line.kind < LINE_STEP)
        continue;
    return ok;
}

// Whether `line` is of a step before `other`'s. As in a replay, a line with no number means the
// next time that its wave executes its pc. Two such lines pair up in order.
static bool comes_before(const Line *line, const Line *other)
{
    if (line->kind == LINE_END || other->kind == LINE_END)
        return line->kind != LINE_END;
    if (other->has_step || !line->has_step)
        return line->has_step && line->step < other->step;
    return (line->has_pc && line->pc != other->pc) ||
           (line->has_wave && line->wave != other->wave) ||
           (line->has_group && other->has_group &&
            memcmp(line->group, other->group, sizeof line->group) != 0);
}

// Whether `side` has ended with a line for every step, and none of them was `other`'s.
static bool never_comes_to(const Reader *side, const Line *other)
{
    const Line *end = &side->line;
    return end->end >= END_FINISHED && end->has_step && end->step == side->step_lines &&
           other->kind == LINE_STEP && !other->has_step;
}

// Both are read to their ends, unless they differ.
static bool walk(Reader sides[2], uint64_t *compared, bool *differ, LineDifference *difference,
                 Error *error)
{
    const Line *a = &sides[0].line, *b = &sides[1].line;
    bool ok = next_step(&sides[0], error) && next_step(&sides[1], error);
    while (ok && (a->kind == LINE_STEP || b->kind == LINE_STEP)) {
        if (never_comes_to(&sides[0], b) || never_comes_to(&sides[1], a))
            return *differ = differ_in("whether it is reached", difference);
        bool only_a = comes_before(a, b), only_b = comes_before(b, a);
        if (!only_a && !only_b) {
            if ((*differ = lines_differ(a, b, sides->registers.target.arch, difference)))
                return true;
            ++*compared;
        }
        ok = (only_b || next_step(&sides[0], error)) && (only_a || next_step(&sides[1], error));
    }
    *differ = ok && ends_differ(a, b, difference);
    return ok;
}

// One may hold more than the other, such as padding or a fetch shader.
static bool same_program(const Program *a, const Program *b)
{
    return a->target.arch == b->target.arch && a->target.wave_size == b->target.wave_size &&
           !memcmp(a->image.items + a->code_start, b->image.items + b->code_start,
                   MIN(a->code_size, b->code_size));
}

bool trace_diff(const char *a, const char *b, bool *differ, Text *text, json_t **json, Error *error)
{
    Reader sides[2] = {0};
    Program *programs[2] = {0};
    LineDifference difference = {0};
    uint64_t compared = 0;
    *differ = false;
    bool ok = true;
    for (unsigned side = 0; side < 2; side++)
        ok = ok && reader_open(&sides[side], side ? b : a, error) &&
             (programs[side] = header_program(&sides[side], error));
    if (ok && !same_program(programs[0], programs[1]))
        ok = fail(error, ERROR_INPUT, "%s and %s are traces of different code or targets", a, b);
    ok = ok && walk(sides, &compared, differ, &difference, error);
    bool final_memory = sides[0].line.state.stores.count && sides[1].line.state.stores.count;
    if (ok && !*differ && !compared && !final_memory)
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
