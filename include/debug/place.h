// Places: the registers and memory that commands read and write.
#pragma once

#include "cpu/machine.h"
#include "debug/number.h"

enum { NO_LANE = -1 };

// The state that a place is looked up in. What is NULL or NO_LANE is an error to use.
typedef struct {
    const Launch *launch;
    const Machine *machine; // NULL in set-up, where memory is the launch's
    const Wave *wave;
    const uint32_t *group;
    const uint8_t *lds;
    int lane;
} Scope;

Scope scope_of(const Machine *machine, unsigned wave, int lane);

typedef struct {
    Location at; // in memory, the view says how many bytes
    View view;
    int lane; // one lane of a vector, or one bit of a scalar; NO_LANE for all
} Place;

static inline bool place_is_memory(const Place *place)
{
    return location_is_memory(place->at);
}

unsigned place_width(const Place *place); // in bits: the view's, or else the registers'

// Finds a register that has a name of its own: "s4", "v3", "exec", "mrt0.x", "attr0.x", "pc".
bool place_find_register(Arch arch, const char *name, Place *place);
void place_list_registers(Strings *names); // those worth completing

// Appends the name that a script would use: "v[2:3].f64[5]", "out.u32[7]".
void place_name(const Place *place, const Launch *launch, Text *name);

// Where a memory place's buffer, LDS or GDS begins, and how many elements it holds.
uint64_t place_extent(const Place *place, const Launch *launch, uint64_t *start);

// Reads one number, of at most 64 bits. A vector place with no lane takes the scope's.
bool place_read(const Place *place, const Scope *scope, uint64_t *bits, Error *error);

// Writes one such number to a register, whose other bits stay.
void place_write_register(const Place *place, const Program *program, Wave *wave, uint64_t bits);
