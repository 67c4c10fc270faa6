// The kinds of value that requests and replies are made of.
#pragma once

#include "foreign/protocol.h"

json_t *address_json(uint64_t address);
json_t *bytes_json(const Bytes *bytes);
json_t *numbers_json(const uint32_t *numbers, size_t count);
json_t *strings_json(const Strings *strings);

json_t *message_parse(const void *bytes, size_t size, Error *error); // an object, or NULL

// Each reads the field `key`, and leaves the result alone if that is absent or null.
bool has_field(const json_t *object, const char *key);
bool need_field(const json_t *object, const char *key, Error *error);
bool read_number(const json_t *object, const char *key, uint64_t most, uint64_t *number,
                 Error *error);
bool read_u32(const json_t *object, const char *key, uint32_t most, uint32_t *number, Error *error);
bool read_string(const json_t *object, const char *key, const char **string, Error *error);
bool read_bytes(const json_t *object, const char *key, uint64_t most, Bytes *bytes, Error *error);
bool read_list(const json_t *object, const char *key, size_t most, const json_t **list,
               Error *error);
// Fills as many of `numbers` as the list has.
bool read_numbers(const json_t *object, const char *key, size_t most, uint32_t *numbers,
                  Error *error);
bool read_strings(const json_t *object, const char *key, Strings *strings, Error *error);

bool export_target_parse(const char *name, uint8_t *target, Error *error);

// A whole number or a string of hex digits, as the value of `key` or as one of its items.
bool number_of(const json_t *value, const char *key, uint64_t most, uint64_t *number, Error *error);

// ---- In reply_stage.c: a reply's "inputs" and "outputs".

void add_stage_bindings(const StageBindings *stage, json_t *reply);
bool read_stage_bindings(const json_t *reply, StageBindings *stage, Error *error);
