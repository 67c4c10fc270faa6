// The layout of control-flow graphs, held against a plain walk along their edges.
#include "flow/cfg.h"

#include "base/bits.h"
#include "base/hash.h"
#include "support/machine_rig.h"
#include "support/unit.h"

enum { MAX_BLOCKS = 200, MAX_STEPS = 300, NOWHERE = -1 };

// Each row is a block's edges, NOWHERE for none.
static Cfg graph_of(const int (*edges)[2], size_t count)
{
    Cfg cfg = {0};
    for (size_t i = 0; i < count; i++) {
        CfgBlock block = {.address = i, .first_edge = cfg.edges.count};
        for (; block.edge_count < 2 && edges[i][block.edge_count] != NOWHERE; block.edge_count++)
            VEC_PUSH(&cfg.edges, edges[i][block.edge_count]);
        block.exit = (CfgExit[]){EXIT_STOP, EXIT_ONWARD, EXIT_BRANCH}[block.edge_count];
        VEC_PUSH(&cfg.blocks, block);
    }
    cfg_structure(&cfg);
    return cfg;
}

// Runs the layout as a driver would, and checks that each block run is the one that is due.
typedef struct {
    const Cfg *cfg;
    Random random;
    bool flags[MAX_BLOCKS];
    int due;
    unsigned steps;
} Walk;

static void run_block(Walk *walk, uint32_t at)
{
    const CfgBlock *block = &walk->cfg->blocks.items[at];
    assert_int_equal(walk->due, at);
    walk->flags[at] = false;
    walk->steps++;
    walk->due = NOWHERE;
    if (!block->edge_count)
        return;
    uint32_t to = cfg_edges(walk->cfg, block)[random_below(&walk->random, block->edge_count)];
    const CfgBlock *target = &walk->cfg->blocks.items[to];
    walk->flags[to] =
        target->is_dispatched || (to > at ? target->guard : target->repeat) == TEST_FLAG;
    walk->due = to;
}

static bool repeats(const Walk *walk, uint32_t start)
{
    const CfgBlock *blocks = walk->cfg->blocks.items;
    if (blocks[start].repeat == TEST_BRANCH)
        return walk->due == (int)start;
    bool flagged = walk->flags[start];
    for (uint32_t i = start; i < blocks[start].loop_end; i++)
        flagged |= blocks[i].is_dispatched && blocks[i].loop == start && walk->flags[i];
    return flagged;
}

static void run(Walk *walk, uint32_t start, uint32_t end, uint32_t inside, bool guarded)
{
    for (uint32_t at = start; at < end && walk->steps < MAX_STEPS;) {
        const CfgBlock *block = &walk->cfg->blocks.items[at];
        bool is_loop = block->loop_end && at != inside;
        if (block->guard && !(guarded && at == start) && !(is_loop && block->is_dispatched)) {
            if (block->guard == TEST_FLAG ? walk->flags[at] : walk->due == (int)at)
                run(walk, at, block->guard_end, inside, true);
            at = block->guard_end;
        } else if (is_loop) {
            do
                run(walk, at, block->loop_end, at, !block->is_dispatched);
            while (walk->steps < MAX_STEPS && repeats(walk, at));
            at = block->loop_end;
        } else {
            run_block(walk, at++);
        }
    }
}

static void check_walks(const Cfg *cfg, unsigned count)
{
    for (unsigned seed = 0; seed < count; seed++) {
        Walk walk = {.cfg = cfg, .random = {seed}};
        run(&walk, 0, cfg->blocks.count, UINT32_MAX, false);
        assert_true(walk.due == NOWHERE || walk.steps == MAX_STEPS);
    }
}

static void an_if_in_a_loop_needs_no_flag(void **state)
{
    (void)state;
    static const int edges[][2] = {{1, NOWHERE}, {3, 2}, {3, NOWHERE}, {1, 4}, {NOWHERE, NOWHERE}};
    Cfg cfg = graph_of(edges, COUNT_OF(edges));
    const CfgBlock *blocks = cfg.blocks.items;
    assert_int_equal(blocks[1].loop_end, 4);
    assert_int_equal(blocks[1].repeat, TEST_BRANCH);
    assert_int_equal(blocks[2].guard, TEST_BRANCH);
    assert_int_equal(blocks[2].guard_end, 3);
    assert_int_equal(blocks[3].guard | blocks[4].guard, TEST_NONE);
    assert_false(cfg.has_dispatcher);
    cfg_free(&cfg);
}

static void only_a_loop_with_two_entries_is_dispatched(void **state)
{
    (void)state;
    static const int edges[][2] = {{2, 1}, {2, NOWHERE}, {1, 3}, {3, 4}, {NOWHERE, NOWHERE}};
    Cfg cfg = graph_of(edges, COUNT_OF(edges));
    assert_true(cfg.has_dispatcher);
    VEC_EACH (block, &cfg.blocks)
        assert_int_equal(block->is_dispatched, block->address == 1 || block->address == 2);
    cfg_free(&cfg);
}

static void loops_nested_past_the_limit_still_run(void **state)
{
    (void)state;
    int edges[MAX_BLOCKS - 1][2];
    enum { DEPTH = MAX_BLOCKS / 2 - 1 };
    for (int i = 0; i < DEPTH; i++) {
        memcpy(edges[i], (int[]){i + 1, NOWHERE}, sizeof edges[i]);
        memcpy(edges[DEPTH + i], (int[]){DEPTH - 1 - i, DEPTH + i + 1}, sizeof edges[i]);
    }
    memcpy(edges[2 * DEPTH], (int[]){NOWHERE, NOWHERE}, sizeof edges[0]);
    Cfg cfg = graph_of(edges, COUNT_OF(edges));
    assert_true(cfg.has_dispatcher);
    check_walks(&cfg, 20);
    cfg_free(&cfg);
}

static void any_graph_runs_its_blocks_in_the_order_of_its_edges(void **state)
{
    (void)state;
    Random random = {1};
    for (unsigned trial = 0; trial < 3000; trial++) {
        int edges[24][2], count = 1 + random_below(&random, COUNT_OF(edges));
        // Each block is reached from the one before, or from the one before that if it's a dead
        // end.
        for (int i = 0; i < count; i++) {
            int other = random_below(&random, count);
            edges[i][0] = i + 1 < count ? i + 1 : NOWHERE;
            edges[i][1] = other != i + 1 && random_below(&random, 3) ? other : NOWHERE;
            if (i && i + 1 < count && edges[i - 1][0] == i && !random_below(&random, 4)) {
                edges[i - 1][1] = i + 1;
                edges[i][0] = other == i + 1 ? NOWHERE : edges[i][1];
                edges[i][1] = NOWHERE;
                i++, edges[i][0] = i + 1 < count ? i + 1 : NOWHERE, edges[i][1] = NOWHERE;
            }
        }
        Cfg cfg = graph_of(edges, count);
        check_walks(&cfg, 8);
        cfg_free(&cfg);
    }
}

// Gives a character for each instruction: 'B' if it still holds a ballot.
static void assert_ballots_left(const char *assembly, const char *expected)
{
    Rig rig;
    Cfg cfg;
    Error error;
    Text found = {0};
    rig_assemble(&rig, assembly, 1, 64);
    assert_true(launch_prepare(&rig.launch, rig.program, &error));
    Machine *machine = rig_machine(&rig, NULL);
    assert_true(cfg_build(machine, &cfg, &error));
    cfg_drop_unread_ballots(&cfg);
    VEC_EACH (inst, &cfg.insts) {
        UopList uops = cfg_uops(&cfg, inst);
        bool has_ballot = false;
        VEC_EACH (op, &uops.ops)
            has_ballot |= op->kind == UOP_BALLOT;
        text_add(&found, has_ballot ? "B" : ".");
    }
    assert_string_equal(found.chars, expected);
    text_free(&found);
    cfg_free(&cfg);
    machine_free(machine);
    rig_close(&rig);
}

static void only_ballots_that_no_path_reads_are_dropped(void **state)
{
    (void)state;
    assert_ballots_left("v_cmp_eq_u32 vcc, v0, v1\n v_cmp_lt_u32 vcc, v0, v1\n"
                        "s_cbranch_vccz 0\n v_cmpx_eq_u32 v0, v1\n s_endpgm",
                        ".B.B.");
    assert_ballots_left(
        "v_cmp_eq_u32 s[4:5], v0, v1\n s_mov_b32 s4, 0\n v_mov_b32 v1, s5\n s_endpgm", "B...");
    assert_ballots_left("v_cmp_eq_u32 s[4:5], v0, v1\n s_movrels_b32 s0, s0\n s_endpgm", "B..");
    assert_ballots_left("top: v_mov_b32 v1, s4\n s_cbranch_scc1 out\n v_cmp_eq_u32 s[4:5], v0, v1\n"
                        "v_cmp_eq_u32 s[6:7], v0, v1\n s_branch top\n out: s_endpgm",
                        "...B..");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_if_in_a_loop_needs_no_flag),
        cmocka_unit_test(only_a_loop_with_two_entries_is_dispatched),
        cmocka_unit_test(loops_nested_past_the_limit_still_run),
        cmocka_unit_test(any_graph_runs_its_blocks_in_the_order_of_its_edges),
        cmocka_unit_test(only_ballots_that_no_path_reads_are_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
