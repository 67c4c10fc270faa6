// Records of named bit fields: descriptors, shader registers and launch descriptors.
#pragma once

#include <stdint.h>

#include "base/text.h"

typedef enum { FIELD_DECIMAL, FIELD_HEX, FIELD_SIGNED, FIELD_LOD, FIELD_SIGNED_LOD } FieldStyle;

enum { FIELD_LOD_ONE = 256 }; // levels of detail are in fixed point

// A field's value is what it means, not what is stored: (stored + bias) << shift. So a width is in
// texels and an address in bytes.
typedef struct {
    const char *name;
    uint16_t high, low; // bits, numbered across the record
    uint8_t absent;     // the variants that lack it
    uint8_t style;      // FieldStyle
    uint8_t bias, shift;
    uint8_t name_count;
    uint16_t id;              // a DescriptorField, in that table
    const char *const *names; // of its values; NULL where one has none
} Field;

// One table serves several generations or versions, of which `variant` picks one.
typedef struct {
    const char *name;
    unsigned dwords;
    const Field *fields; // up to one with no name
    unsigned variant;
} Record;

const Field *record_next(const Record *record, const Field *field); // NULL starts, and ends

#define RECORD_EACH(field, record)                                                                 \
    for (const Field *field = record_next(record, NULL); field; field = record_next(record, field))

// NULL if there's none, with the nearest name or all of them in `error`. Case is ignored.
const Field *record_find(const Record *record, const char *name, Error *error);

uint64_t field_get(const Field *field, const uint32_t *words);
bool field_set(const Field *field, uint32_t *words, uint64_t value, Error *error); // if it fits
bool field_parse_name(const Field *field, const char *name, uint64_t *value, Error *error);
void field_print(const Field *field, const uint32_t *words, Text *text); // the value alone

// By name. A field that the record lacks reads as 0.
uint64_t record_get(const Record *record, const uint32_t *words, const char *name);
bool record_set(const Record *record, uint32_t *words, const char *name, uint64_t value,
                Error *error);

// A line for each field, indented. Unless `all` is set, numbers that are 0 are left out.
void record_describe(const Record *record, const uint32_t *words, bool all, Text *text);
