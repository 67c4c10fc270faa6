// `wavestep census`: which opcodes a folder of dumps uses, and what in it can't be run.
#include "load/census.h"

#include <inttypes.h>

#include "options.h"

static int by_uses(const void *left, const void *right, void *context)
{
    const Tally *tallies = context;
    Opcode a = *(const Opcode *)left, b = *(const Opcode *)right;
    if (tallies[a].uses != tallies[b].uses)
        return tallies[a].uses > tallies[b].uses ? -1 : 1;
    return (a > b) - (a < b);
}

static void add_table(const Census *census, const Opcode order[OP_COUNT], bool runnable,
                      Styled *out)
{
    const char *heading = runnable ? "opcode" : "can't be run";
    for (size_t i = 0; i < OP_COUNT; i++) {
        Opcode opcode = order[i];
        const Tally *tally = &census->opcodes[opcode];
        if (!tally->uses || census_can_run(opcode) != runnable)
            continue;
        if (heading)
            styled_printf(out, ROLE_HEADING, "%10s %8s  %s\n", "uses", "programs", heading);
        heading = NULL;
        styled_printf(out, ROLE_NUMBER, "%10" PRIu64 " %8" PRIu64 "  ", tally->uses,
                      tally->programs);
        styled_add(out, runnable ? ROLE_KEYWORD : ROLE_ERROR,
                   opcode == OP_INVALID ? "unknown words" : opcode_info(opcode)->name);
        if (!runnable)
            styled_printf(out, ROLE_DIM, ", first at 0x%x in %s", tally->first_pc,
                          tally->first_file);
        styled_end_line(out);
    }
    if (!heading)
        styled_end_line(out);
}

static void print_census(Census *census)
{
    Opcode order[OP_COUNT];
    for (Opcode opcode = 0; opcode < OP_COUNT; opcode++)
        order[opcode] = opcode;
    qsort_r(order, OP_COUNT, sizeof *order, by_uses, census->opcodes);

    Styled out = {0};
    add_table(census, order, true, &out);
    add_table(census, order, false, &out);
    VEC_EACH (reason, &census->unreadable)
        styled_printf(&out, ROLE_WARNING, "%s\n", *reason);
    styled_printf(&out, ROLE_PLAIN, "%" PRIu64 " can be run, %" PRIu64 " can't, %zu unreadable\n",
                  census->runnable, census->programs - census->runnable, census->unreadable.count);
    print_styled(stdout, &out);
    styled_free(&out);
}

static int run_census(const Options *options, Error *error)
{
    Census *census = NEW(Census);
    bool ok = true;
    for (size_t i = 0; ok && i < options->operand_count; i++)
        ok = census_add(census, options->operands[i], &options->settings.load, error);
    if (ok && !census->programs && !census->unreadable.count)
        ok = fail(error, ERROR_INPUT,
                  "there is no shader there; name a folder of dumps, or the files themselves");
    if (ok)
        print_census(census);
    bool all_read = ok && !census->unreadable.count;
    census_free(census);
    free(census);
    return all_read ? 0 : ERROR_INPUT;
}

const Subcommand census_subcommand = {
    "census",
    "[--arch ARCH] PATH...",
    1,
    SIZE_MAX,
    "arch wave",
    "Counts the opcodes in dumps and code objects, and lists those that can't be run. A folder "
    "means every such file below it. The exit status is 0 unless a file can't be read.",
    run_census,
};
