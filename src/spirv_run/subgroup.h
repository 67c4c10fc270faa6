// What a run and its subgroups hold while they go, shared by the handlers.
#pragma once

#include "base/map.h"
#include "program.h"

enum { MARK_TAINT, MARK_LEAN, MARK_KINDS };

// The causes of a variable's taint, until something reads it and takes the blame.
enum { CAUSE_UNGIVEN = UINT16_MAX - 1, CAUSE_UNWRITTEN };

typedef struct {
    uint64_t lanes[MARK_KINDS];
    RemarkNumber cause[MARK_KINDS]; // one for all those lanes
} LaneMarks;

typedef struct {
    LaneMarks marks;
    uint64_t lanes[]; // zero-extended
} ScalarRow;

// The bytes behind a resource's element.
typedef struct {
    uint8_t *bytes;
    uint64_t size, address;
    WrittenKind kind;
    uint32_t index; // among the launch's buffers or images
    bool is_given, is_writable;
} ResourceWindow;

typedef VEC(ResourceWindow) ResourceWindows;

typedef struct {
    SpirvProgram *program;
    const SpirvLaunch *launch;
    SpirvResult *result;
    Error *error;
    FloatControls controls;
    uint64_t steps_before; // that don't count towards the limit
    uint64_t turn_ends;    // the step count at which a subgroup lets others run

    ResourceWindows *resources; // each one's, by element
    ResourceWindows physical;
    uint8_t *shared;
    uint16_t (*shared_causes)[MARK_KINDS]; // for each byte
    Map remarks;                           // numbers, by instruction and kind
    Map samplings;
    uint64_t image_ops;
    uint32_t first_subgroup; // of the group that is running
    uint64_t next_tick;
} SpirvRunner;

typedef enum {
    SUBGROUP_RUNNING,
    SUBGROUP_PAUSED, // its turn is over
    SUBGROUP_AT_BARRIER,
    SUBGROUP_ENDED,
    SUBGROUP_FAILED,
} SubgroupStatus;

typedef struct {
    uint32_t target;
    uint64_t lanes;
} WaitingLanes;

typedef struct {
    WaitingLanes returned;
    unsigned first_waiting; // those before belong to its callers
} CallFrame;

typedef struct {
    uint32_t instruction, step; // the first counts from 1, and is 0 while nothing has written
} OutputWriter;

enum { MOST_CALL_DEPTH = 64 };

struct Subgroup {
    SpirvRunner *run;
    const uint32_t *links;
    uint8_t *rows;
    size_t row_bytes;
    unsigned size;
    uint32_t number;
    bool may_have_marks; // from an earlier run

    SubgroupStatus status;
    const RowOp *next;
    uint64_t active;
    unsigned lowest, span; // of the lanes from the first active one to the last
    uint64_t alive, helpers, discarded;
    LaneMarks steering; // lanes whose path leaned on something

    WaitingLanes waiting[SPIRV_MOST_LANES];
    unsigned waiting_count;
    CallFrame frames[MOST_CALL_DEPTH];
    unsigned depth;

    uint32_t *occurrences; // of each op that keeps a step
    uint32_t last_step;
    OutputWriter *writers; // for each output scalar, by lane
};

static inline ScalarRow *row_at(const Subgroup *s, uint32_t row)
{
    return (ScalarRow *)(s->rows + row * s->row_bytes);
}

static inline ScalarRow *result_row(const Subgroup *s, const RowOp *op, unsigned n)
{
    return row_at(s, s->links[op->links + n]);
}

static inline const ScalarRow *argument_row(const Subgroup *s, const RowOp *op, unsigned n)
{
    return row_at(s, s->links[op->links + op->results + n]);
}

static inline uint64_t lane_bit_of(unsigned lane)
{
    return UINT64_C(1) << lane;
}

// Removes the lane that acts on memory next.
static inline unsigned take_lane(const Subgroup *s, uint64_t *lanes)
{
    unsigned lane =
        s->run->launch->runs_backwards ? 63 - __builtin_clzll(*lanes) : __builtin_ctzll(*lanes);
    *lanes &= ~lane_bit_of(lane);
    return lane;
}

static inline uint64_t marked_lanes(const LaneMarks *marks)
{
    return marks->lanes[MARK_TAINT] | marks->lanes[MARK_LEAN];
}

static inline uint64_t undefined_value(const Subgroup *s, unsigned bits)
{
    return s->run->launch->undefined_bits & low_bits(bits);
}

static inline void marks_put(LaneMarks *into, const LaneMarks *from, uint64_t lanes)
{
    for (unsigned kind = 0; kind < MARK_KINDS; kind++) {
        into->lanes[kind] = (into->lanes[kind] & ~lanes) | (from->lanes[kind] & lanes);
        if (from->lanes[kind] & lanes)
            into->cause[kind] = from->cause[kind];
    }
}

void marks_add_cause(const Subgroup *s, LaneMarks *into, unsigned kind, RemarkNumber cause,
                     uint64_t lanes);
// Whatever marks any of `sources` in `from` comes to mark all of `lanes`.
void marks_spread(const Subgroup *s, LaneMarks *into, const LaneMarks *from, uint64_t sources,
                  uint64_t lanes);
void marks_add(const Subgroup *s, LaneMarks *into, const LaneMarks *from, uint64_t lanes);
LaneMarks marks_of_arguments(const Subgroup *s, const RowOp *op);
void marks_give(const Subgroup *s, const RowOp *op, const LaneMarks *marks); // to all its results
// Gives a lane's causes, and records that they've come to an output.
void marks_reach_output(const Subgroup *s, const LaneMarks *marks, unsigned lane,
                        RemarkNumber causes[MARK_KINDS]);

// Records a remark about those lanes, if there are any, and marks them with it. `marks` may be
// NULL.
RemarkNumber remark_on(const Subgroup *s, uint32_t instruction, RemarkKind kind, uint64_t lanes,
                       LaneMarks *marks);

void give_to_all(const Subgroup *s, const RowOp *op, uint64_t value, const LaneMarks *marks);

const ResourceWindow *window_of(const Subgroup *s, uint64_t pointer); // never NULL
void record_write(const Subgroup *s, const RowOp *op, const ResourceWindow *window, uint64_t offset,
                  uint32_t size, unsigned lane, const LaneMarks *marks);

void subgroup_activate(Subgroup *s, uint64_t lanes);
void stage_start(Subgroup *s, const uint32_t group[3], uint32_t index); // `index` is in the group
void stage_finish(const Subgroup *s);
