// Registers and bytes to and from hex strings.
#include "values.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/bits.h"
#include "base/hash.h"
#include "debug/place.h"

const char *const space_names[3] = {
    [SPACE_GLOBAL] = "memory", [SPACE_LDS] = "lds", [SPACE_GDS] = "gds"};

void state_clear(State *state)
{
    state->registers.count = state->stores.count = state->bytes.count = 0;
}

void state_free(State *state)
{
    VEC_FREE(&state->registers);
    VEC_FREE(&state->stores);
    VEC_FREE(&state->bytes);
}

void state_add_scalar(State *state, unsigned reg, uint32_t value)
{
    VEC_PUSH(&state->registers, (RegisterValue){{IN_SCALAR, reg, 1}, 1, {value}});
}

void state_add_vector(State *state, unsigned reg, uint64_t lanes, const uint32_t *values)
{
    if (!lanes)
        return;
    VEC_PUSH(&state->registers, (RegisterValue){{IN_VECTOR, reg, 1}, lanes, {0}});
    EACH_BIT (lane, lanes)
        VEC_LAST(&state->registers).values[lane] = values[lane];
}

void state_add_store(State *state, Space space, uint64_t address, const void *bytes, size_t size)
{
    Store *last = state->stores.count ? &VEC_LAST(&state->stores) : NULL;
    if (last && location_space(last->at) == space && last->at.first + last->at.count == address)
        last->at.count += size;
    else
        VEC_PUSH(&state->stores,
                 (Store){memory_location(space, address, size), state->bytes.count});
    VEC_APPEND(&state->bytes, bytes, size);
}

void state_set_registers(const State *state, Wave *wave)
{
    VEC_EACH (value, &state->registers)
        EACH_BIT (lane, value->lanes)
            location_write(value->at, wave, lane, value->values[lane]);
}

void register_print(const RegisterValue *value, uint64_t lanes, Text *text)
{
    unsigned shown = 0;
    EACH_BIT (lane, lanes)
        if (shown++ < 8)
            text_printf(text, " 0x%08x", value->values[lane]);
    text_add(text, shown > 8 ? " ...\n" : "\n");
}

// ---- Writing.

static char *put_hex(char *at, uint32_t value, unsigned digits)
{
    while (digits-- > 0)
        *at++ = "0123456789abcdef"[value >> 4 * digits & 15];
    return at;
}

json_t *json_of_number(uint64_t number)
{
    return json_sprintf("0x%" PRIx64, number);
}

json_t *json_of_triple(const uint32_t triple[3])
{
    return json_pack("[I, I, I]", (json_int_t)triple[0], (json_int_t)triple[1],
                     (json_int_t)triple[2]);
}

json_t *json_of_bytes(const uint8_t *bytes, size_t size)
{
    char *text = alloc_resize(NULL, size, 2);
    for (size_t i = 0; i < size; i++)
        put_hex(text + 2 * i, bytes[i], 2);
    json_t *string = json_stringn_nocheck(text, 2 * size);
    free(text);
    return string;
}

static json_t *json_of_register(const RegisterValue *value)
{
    char text[MAX_LANES * sizeof "00000000"], *at = text;
    for (unsigned lane = 0; lane < MAX_LANES && value->lanes >> lane; lane++) {
        if (lane)
            *at++ = ' ';
        if (value->lanes >> lane & 1)
            at = put_hex(at, value->values[lane], 8);
        else
            *at++ = '_';
    }
    return json_stringn_nocheck(text, at - text);
}

static json_t *member(json_t *line, const char *key)
{
    if (!json_object_get(line, key))
        json_object_set_new(line, key, json_object());
    return json_object_get(line, key);
}

void state_to_json(const State *state, Arch arch, json_t *line)
{
    Text key = {0};
    VEC_EACH (value, &state->registers) {
        text_truncate(&key, 0);
        register_name(value->at, arch, &key);
        json_object_set_new(member(line, "registers"), text_string(&key), json_of_register(value));
    }
    VEC_EACH (store, &state->stores) {
        text_truncate(&key, 0);
        text_printf(&key, "0x%" PRIx64, store->at.first);
        json_t *bytes = json_of_bytes(state->bytes.items + store->first, store->at.count);
        json_t *stores = member(line, space_names[location_space(store->at)]),
               *earlier = json_object_get(stores, text_string(&key));
        // Lanes that collide give the same final bytes, of which the longer run says more.
        if (json_string_length(earlier) < json_string_length(bytes))
            json_object_set(stores, text_string(&key), bytes);
        json_decref(bytes);
    }
    text_free(&key);
}

// ---- Reading.

// -1 for what is no hex digit. A table, since digits and letters come in no order to predict.
static int digit_value(char c)
{
    static const int8_t one_more[256] = {
        ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['a'] = 11,
        12,        13, 14, 15, 16, ['A'] = 11, 12, 13, 14, 15, 16,
    };
    return one_more[(uint8_t)c] - 1;
}

static bool has_hex_prefix(const char *text)
{
    return text[0] == '0' && (text[1] | 32) == 'x';
}

// Reads hex digits, after an optional 0x, up to a space or the end.
static bool take_hex(const char **text, unsigned width, uint64_t *number)
{
    const char *at = *text + (has_hex_prefix(*text) ? 2 : 0), *first = at;
    uint64_t value = 0;
    for (int digit; (digit = digit_value(*at)) >= 0; at++) {
        if (value >> (width - 4))
            return false;
        value = value << 4 | digit;
    }
    *number = value;
    *text = at;
    return at > first && (!*at || *at == ' ');
}

bool parse_number(const char *text, const char *what, uint64_t *number, Error *error)
{
    return (text && take_hex(&text, 64, number) && !*text) ||
           fail(error, ERROR_INPUT, "%s must be a hex string of up to 64 bits, such as \"0x1c\"",
                what);
}

bool parse_bytes(json_t *string, const char *what, Bytes *bytes, Error *error)
{
    const char *text = json_string_value(string);
    if (text && has_hex_prefix(text))
        text += 2;
    for (; text && *(text += strspn(text, " ")); text += 2) {
        if (digit_value(text[0]) < 0 || digit_value(text[1]) < 0)
            break;
        VEC_PUSH(bytes, digit_value(text[0]) << 4 | digit_value(text[1]));
    }
    return (text && !*text) ||
           fail(error, ERROR_INPUT, "%s must be a string of bytes, two hex digits each", what);
}

static bool parse_lanes(const char *text, unsigned wave_size, RegisterValue *value)
{
    for (unsigned lane = 0; *(text += strspn(text, " ")); lane++) {
        uint64_t number;
        if (lane == wave_size)
            return false;
        if (text[0] == '_' && (!text[1] || text[1] == ' ')) {
            text++;
        } else if (take_hex(&text, 32, &number)) {
            value->values[lane] = number;
            value->lanes |= UINT64_C(1) << lane;
        } else {
            return false;
        }
    }
    return true;
}

// NULL if there is none.
static const Place *find_register(RegisterNames *registers, const char *name)
{
    uint64_t key = hash_string(0, name);
    Place *known = map_get(&registers->places, key), place;
    if (known)
        return known;
    char lower[32] = "";
    for (size_t i = 0; name[i] && i < sizeof lower - 1; i++)
        lower[i] = (char)tolower((unsigned char)name[i]);
    if (!*name || !place_find_register(registers->target.arch, lower, &place) ||
        place.at.in == IN_PC || place.at.count > 2)
        return NULL;
    map_put(&registers->places, key, known = alloc_copy(&place, sizeof place));
    return known;
}

static bool parse_register(const char *name, const char *text, RegisterNames *registers,
                           State *state, Error *error)
{
    const Place *place = find_register(registers, name);
    unsigned wave_size = registers->target.wave_size;
    if (!place)
        return fail(error, ERROR_INPUT, "there is no register \"%.40s\"", name);
    if (place->at.in == IN_VECTOR) {
        RegisterValue value = {place->at, 0, {0}};
        if (!text || !parse_lanes(text, wave_size, &value))
            return fail(error, ERROR_INPUT,
                        "%s must be a string of up to %u hex dwords between spaces, with _ for a "
                        "lane that's left out",
                        name, wave_size);
        VEC_PUSH(&state->registers, value);
        return true;
    }
    uint64_t number;
    if (!text || !take_hex(&text, 32 * place->at.count, &number) || *text ||
        (place->at.first == REG_SCC && number > 1))
        return fail(error, ERROR_INPUT, "%s must be a hex string that fits the register", name);
    for (unsigned n = 0; n < place->at.count; n++)
        state_add_scalar(state, place->at.first + n, number >> 32 * n);
    return true;
}

static bool parse_store(Space space, const char *key, json_t *value, State *state, Error *error)
{
    Store store = {memory_location(space, 0, 0), state->bytes.count};
    if (!parse_number(key, "an address", &store.at.first, error) ||
        !parse_bytes(value, "what is stored", &state->bytes, error))
        return false;
    store.at.count = state->bytes.count - store.first;
    if (store.at.count)
        VEC_PUSH(&state->stores, store);
    return true;
}

static bool parse_members(json_t *line, int space, RegisterNames *registers, State *state,
                          Error *error)
{
    const char *name = space < 0 ? "registers" : space_names[space];
    json_t *members = json_object_get(line, name);
    if (members && !json_is_object(members))
        return fail(error, ERROR_INPUT, "\"%s\" must be an object", name);
    for (void *at = json_object_iter(members); at; at = json_object_iter_next(members, at)) {
        const char *key = json_object_iter_key(at);
        json_t *value = json_object_iter_value(at);
        if (space < 0 ? !parse_register(key, json_string_value(value), registers, state, error)
                      : !parse_store(space, key, value, state, error))
            return false;
    }
    return true;
}

bool state_from_json(json_t *line, RegisterNames *registers, State *state, Error *error)
{
    state_clear(state);
    for (int space = -1; space < (int)COUNT_OF(space_names); space++) // -1 for the registers
        if (!parse_members(line, space, registers, state, error))
            return false;
    return true;
}
