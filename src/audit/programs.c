// Seeded programs: nested masks, branches and loops round vector, scalar and memory code.
//
// Each statement has a number, and draws the same operands whichever others are left out. One that
// is left out still has its body. So any choice of statements is well formed, and ends.
#include "base/bits.h"
#include "base/hash.h"
#include "idiom.h"

enum { PROGRAMS = 96, STATEMENTS = 24, MOST_DEPTH = 3, VECTORS = 4, SCALARS = 2 };

typedef struct {
    Coder *coder;
    Random random;
    unsigned depth, masks; // the constructs round this place, and those of them that mask lanes
} Generator;

// What a statement has drawn. It has three SGPR pairs and a VGPR to itself.
typedef struct {
    int64_t result, a, b, scalar, other_scalar, saved, live, counter, lane_counter;
    unsigned choice;
    size_t top, branch; // places in the code
} Draws;

#define PART(name) static void name(Coder *coder, Draws *d)
#define LINES(...) PUT_LINES(coder, __VA_ARGS__)
#define COMPARE                                                                                    \
    {                                                                                              \
        OP_v_cmp_lt_u32, VCC, d->a, d->b                                                           \
    }
#define RESTORE                                                                                    \
    {                                                                                              \
        OP_s_mov_b64, EXEC, d->saved                                                               \
    }

static void land(Coder *coder, const Draws *d)
{
    land_branch(coder, d->branch, coder->code.count);
}

static void go_back(Coder *coder, const Draws *d, Opcode opcode)
{
    land_branch(coder, put_branch(coder, opcode), d->top);
}

// Each keeps something of its result's old value, so that an earlier fault still shows.
PART(vector)
{
    static const Opcode opcodes[] = {OP_v_xor_b32, OP_v_and_b32, OP_v_max_u32, OP_v_mul_u32_u24,
                                     OP_v_min_i32};
    LINES({opcodes[d->choice % COUNT_OF(opcodes)], T, d->choice & 8 ? d->scalar : d->a, d->b},
          {OP_v_sad_u32, d->result, T, d->choice & 16 ? N(7) : A, d->result});
}

PART(scalar)
{
    static const Opcode opcodes[] = {OP_s_xor_b32, OP_s_add_u32, OP_s_sub_i32};
    LINES(
        {opcodes[d->choice % COUNT_OF(opcodes)], d->scalar, d->scalar, S(S_C + d->choice / 8 % 2)});
}

PART(select_by_masks)
{
    LINES(COMPARE, {OP_v_cmp_lt_u32, MASK, B, d->a},
          {d->choice % 2 ? OP_s_and_b64 : OP_s_or_b64, VCC, VCC, MASK},
          {OP_v_cndmask_b32, d->result, d->result, d->b, VCC});
}

PART(first_lane)
{
    LINES({OP_v_readfirstlane_b32, d->counter, d->a},
          {OP_v_xor_b32, d->result, d->counter, d->result});
}

PART(memory)
{
    int64_t offset = 4 * (d->choice / 2 % 2);
    if (d->choice % 2)
        LINES({OP_buffer_store_dword, d->a, V(V_ADDRESS), 0, offset}, {OP_s_waitcnt});
    else
        LINES({OP_buffer_load_dword, T, V(V_ADDRESS), 0, offset}, {OP_s_waitcnt},
              {OP_v_xor_b32, d->result, T, d->result});
}

PART(local)
{
    LINES({OP_s_mov_b32, M0, N(-1)}, {OP_v_lshlrev_b32, T, N(2), V(V_THREAD)},
          {OP_ds_write_b32, d->a, T}, {OP_ds_read_b32, T, T}, {OP_s_waitcnt},
          {OP_v_xor_b32, d->result, T, d->result});
}

PART(open_if)
{
    LINES(COMPARE, {OP_s_and_saveexec_b64, d->saved, VCC});
    d->branch = d->choice % 2 ? put_branch(coder, OP_s_cbranch_execz) : 0;
}

PART(end_skip)
{
    if (d->branch)
        land(coder, d);
}

PART(close_if)
{
    end_skip(coder, d);
    LINES(RESTORE);
}

PART(close_by_or)
{
    end_skip(coder, d);
    LINES({OP_s_or_b64, EXEC, EXEC, d->saved});
}

PART(turn_else)
{
    end_skip(coder, d);
    LINES({OP_s_andn2_b64, EXEC, d->saved, EXEC});
    d->branch = d->branch ? put_branch(coder, OP_s_cbranch_execz) : 0;
}

PART(open_cmpx)
{
    LINES({OP_s_mov_b64, d->saved, EXEC}, {OP_v_cmpx_lt_u32, VCC, d->a, d->b});
}

PART(open_uniform)
{
    LINES({OP_s_cmp_lt_u32, 0, d->scalar, d->other_scalar});
    d->branch = put_branch(coder, OP_s_cbranch_scc0);
}

PART(open_any)
{
    LINES({OP_v_cmp_gt_i32, VCC, N(0), PICK});
    d->branch = put_branch(coder, OP_s_cbranch_vccz);
}

PART(open_counted)
{
    LINES({OP_s_and_b32, d->counter, d->scalar, N(1)});
    d->top = coder->code.count;
}

PART(close_counted)
{
    LINES({OP_s_add_i32, d->counter, d->counter, N(1)}, {OP_s_cmp_lt_u32, 0, d->counter, N(3)});
    go_back(coder, d, OP_s_cbranch_scc1);
}

PART(open_divergent)
{
    LINES({OP_s_mov_b64, d->saved, EXEC}, {OP_v_and_b32, d->lane_counter, N(7), d->a});
    d->top = coder->code.count;
}

PART(close_divergent)
{
    LINES({OP_v_lshrrev_b32, d->lane_counter, N(1), d->lane_counter},
          {OP_v_cmp_eq_u32, VCC, N(0), d->lane_counter}, {OP_s_andn2_b64, EXEC, EXEC, VCC});
    go_back(coder, d, OP_s_cbranch_execnz);
    LINES(RESTORE);
}

PART(open_breaking)
{
    LINES({OP_s_mov_b64, d->live, EXEC});
    open_divergent(coder, d);
    LINES({OP_v_cmp_eq_u32, VCC, N(0), d->lane_counter}, {OP_s_andn2_b64, d->live, d->live, VCC});
    d->branch = put_branch(coder, OP_s_cbranch_scc0);
    LINES({OP_s_and_b64, EXEC, EXEC, d->live});
}

PART(close_breaking)
{
    LINES({OP_v_lshrrev_b32, d->lane_counter, N(1), d->lane_counter});
    go_back(coder, d, OP_s_branch);
    close_if(coder, d);
}

enum { SCALAR_UNDER_MASK = 1 };

static const struct {
    const char *idiom;
    void (*parts[3])(Coder *coder, Draws *d); // with a body between each two
    bool masks;
} constructs[] = {
    {"v_sad_u32", {vector}},
    [SCALAR_UNDER_MASK] = {"idiom.scalar-under-skipped-if", {scalar}},
    {"idiom.mask-logic", {select_by_masks}},
    {"idiom.first-lane-value", {first_lane}},
    {"idiom.store-then-load", {memory}},
    {"self-test.lds", {local}},
    {"idiom.if", {open_if, close_if}, true},
    {"idiom.if-closed-by-or", {open_if, close_by_or}, true},
    {"idiom.if-else", {open_if, turn_else, close_if}, true},
    {"idiom.cmpx", {open_cmpx, close_if}, true},
    {"idiom.uniform-if", {open_uniform, end_skip}},
    {"idiom.any-lane", {open_any, end_skip}},
    {"idiom.counted-loop", {open_counted, close_counted}},
    {"idiom.divergent-loop", {open_divergent, close_divergent}, true},
    {"idiom.loop-with-break", {open_breaking, close_breaking}, true},
    {"idiom.nested-if"}, // any of those that mask, within another
};

enum { PLAIN_CONSTRUCTS = 6, NESTING = COUNT_OF(constructs) - 1 };

const char *construct_idiom(unsigned construct)
{
    return construct < COUNT_OF(constructs) ? constructs[construct].idiom : NULL;
}

static unsigned below(Generator *g, unsigned bound)
{
    return random_below(&g->random, bound);
}

static Draws draw_operands(Generator *g)
{
    unsigned a = below(g, VECTORS), scalar = below(g, SCALARS);
    int64_t own = ST + 6 * g->depth;
    Draws d = {.a = R + a,
               .scalar = SR + scalar,
               .other_scalar = SR + !scalar,
               .saved = own,
               .live = own + 2,
               .counter = own + 4,
               .lane_counter = T + 1 + g->depth};
    d.b = R + (a + 1 + below(g, VECTORS - 1)) % VECTORS;
    d.result = R + below(g, VECTORS);
    d.choice = below(g, 1U << 16);
    return d;
}

static void write_statement(Generator *g)
{
    Coder *coder = g->coder;
    unsigned number = coder->statements++;
    unsigned kind = !below(g, 4) ? 0 : below(g, g->depth < MOST_DEPTH ? NESTING : PLAIN_CONSTRUCTS);
    Draws draws = draw_operands(g);
    bool is_plain = !kind || (kind == SCALAR_UNDER_MASK && !g->masks);
    bool is_kept = !(coder->dropped >> number & 1) && (is_plain || !(coder->spared >> kind & 1));
    bool nests = g->masks && constructs[kind].masks;
    is_kept &= !(nests && coder->spared >> NESTING & 1);
    bool masks = is_kept && constructs[kind].masks;
    coder->constructs |= (is_kept && !is_plain) << kind | (is_kept && nests) << NESTING;
    for (unsigned part = 0; part < 3 && constructs[kind].parts[part]; part++) {
        g->depth++;
        g->masks += masks;
        for (unsigned n = part ? 1 + below(g, 3) : 0; n > 0 && coder->statements < STATEMENTS; n--)
            write_statement(g);
        g->masks -= masks;
        g->depth--;
        if (is_kept)
            constructs[kind].parts[part](coder, &draws);
    }
}

void write_generated(Coder *coder, const AuditTrial *trial)
{
    Generator generator = {coder, {hash_string(coder->seed, trial->name)}};
    copy_registers(coder, vgpr(V_RESULT), vgpr(V_B), VECTORS);
    copy_registers(coder, sgpr(S_RESULT), sgpr(S_A), SCALARS);
    coder->shown[0] = coder->code.count;
    while (coder->statements < STATEMENTS)
        write_statement(&generator);
    coder->shown[1] = coder->code.count;
    keep_registers(coder, vgpr(V_RESULT), VECTORS);
    keep_registers(coder, sgpr(S_RESULT), SCALARS);
}

void plan_add_programs(Plan *plan)
{
    for (unsigned number = 1; number <= PROGRAMS; number++) {
        AuditTrial trial = plan_root(plan, alloc_printf("program.%u", number));
        trial.write = write_generated;
        trial.setup.addressing = ADDRESS_OFFSET;
        trial.share = 0.03F;
        trial.alone = true;
        plan_offer(plan, trial);
    }
}
