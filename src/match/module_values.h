// Every value that a run of a module computed, arranged so that one can be looked up by its bits.
#pragma once

#include "base/map.h"
#include "isa/target.h"
#include "spirv_run/run.h"

#define NO_ROW UINT32_MAX

// One dword of one step's result, in each lane of its subgroup.
typedef struct {
    uint32_t step, word;
} ValueRow;

typedef struct {
    const SpirvModule *module;
    const SpirvResult *run;
    VEC(ValueRow) rows; // in the order that they ran
    VEC(Words) by_subgroup;
    Map sorted;      // an invocation's rows by value, made when it's first asked for
    Words constants; // sorted
} ModuleValues;

void module_values_open(ModuleValues *values, const SpirvModule *module, const SpirvResult *run);
void module_values_close(ModuleValues *values);
bool module_has_constant(const ModuleValues *values, uint32_t bits);

static inline const SpirvStep *row_step(const ModuleValues *values, uint32_t row)
{
    return &values->run->steps.items[values->rows.items[row].step];
}

static inline const SpirvInstruction *row_instruction(const ModuleValues *values, uint32_t row)
{
    return &values->module->instructions.items[row_step(values, row)->instruction];
}

static inline const uint32_t *row_dwords(const ModuleValues *values, uint32_t row)
{
    return values->run->values.items + row_step(values, row)->values +
           (size_t)values->rows.items[row].word * values->run->subgroup_size;
}

bool spirv_only_moves(SpvOp op); // and computes nothing

// Whether it writes an image, or anything but an invocation's own variable.
bool is_module_output(const SpirvModule *module, const SpirvInstruction *instruction);

// Whether the row's two operands had these bits in that invocation, in either order.
bool row_has_operands(const ModuleValues *values, uint32_t row, uint32_t invocation,
                      const uint32_t bits[2]);

// A value in each lane of a guest's wave.
typedef struct {
    const uint32_t *dwords;
    uint64_t lanes;
    uint32_t first_invocation; // lane 0's
    unsigned probe;            // only rows that have this lane's value are looked at
    uint32_t near;             // and only some of those, round this row
    bool is_bool;
    uint32_t tolerance; // as a difference of bit patterns
} ValueQuery;

typedef struct {
    uint32_t row;
    uint64_t agreeing, differing; // lanes of the query; the row didn't run in the rest
} RowMatch;

enum { MOST_ROW_MATCHES = 96 };

// Gives the rows that agree in the probe lane, in order of running among those of equal bits.
size_t module_values_find(ModuleValues *values, const ValueQuery *query,
                          RowMatch matches[MOST_ROW_MATCHES]);
