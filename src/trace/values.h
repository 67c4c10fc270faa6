// The values of a trace: what one line says of registers and memory, and its JSON form.
#pragma once

#include <jansson.h>

#include "base/map.h"
#include "cpu/machine.h"

typedef struct {
    Location at;    // one register
    uint64_t lanes; // that are given; a scalar is lane 0
    uint32_t values[MAX_LANES];
} RegisterValue;

typedef struct {
    Location at;
    size_t first; // in `bytes`
} Store;

typedef struct {
    VEC(RegisterValue) registers;
    VEC(Store) stores;
    Bytes bytes;
} State;

// A target's registers. Finding one by its name is slow, so those that were found are kept.
typedef struct {
    Target target;
    Map places;
} RegisterNames;

void state_clear(State *state);
void state_free(State *state);
void state_add_scalar(State *state, unsigned reg, uint32_t value);
void state_add_vector(State *state, unsigned reg, uint64_t lanes, const uint32_t *values);
void state_add_store(State *state, Space space, uint64_t address, const void *bytes,
                     size_t size); // joins neighbours
void state_set_registers(const State *state, Wave *wave);

// A state is the members "registers", "memory", "lds" and "gds" of a line.
void state_to_json(const State *state, Arch arch, json_t *line);
bool state_from_json(json_t *line, RegisterNames *registers, State *state, Error *error);

extern const char *const space_names[3];
void register_print(const RegisterValue *value, uint64_t lanes, Text *text); // the first few

json_t *json_of_number(uint64_t number); // as a hex string
json_t *json_of_triple(const uint32_t triple[3]);
json_t *json_of_bytes(const uint8_t *bytes, size_t size);
bool parse_number(const char *text, const char *what, uint64_t *number, Error *error);
bool parse_bytes(json_t *string, const char *what, Bytes *bytes, Error *error); // appends
