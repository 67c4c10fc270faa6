// Telling of a fault: in a line, and as a script that shows it.
#include <inttypes.h>

#include "base/bits.h"
#include "batch.h"

static bool is_vector(unsigned row)
{
    return row == ROW_THREAD || (row >= ROW_VGPRS && row < ROW_MASKS);
}

static void name_row(const AuditBatch *batch, unsigned row, Text *text)
{
    bool is_wide = batch->target.wave_size == 64;
    if (is_vector(row))
        vector_name(row == ROW_THREAD ? 0 : V_WINDOW + row - ROW_VGPRS, text);
    else if (row == ROW_MASK)
        text_printf(text, is_wide ? "s[%u:%u]" : "s%u", S_MASK, S_MASK + 1);
    else if (row >= ROW_MASKS)
        text_printf(text, "%s%s", row == ROW_VCC ? "vcc" : "exec", is_wide ? "" : "_lo");
    else if (row >= ROW_SGPRS)
        scalar_name(batch->target.arch, S_WINDOW + row - ROW_SGPRS, text);
    else
        text_add(text, row == ROW_SCC ? "scc" : "m0");
}

static void name_word(const AuditBatch *batch, size_t slice, unsigned word, Text *text)
{
    if (batch->harness == HARNESS_LDS)
        text_printf(text, "lds.u32[%u]", word);
    else
        text_printf(text, "data.u32[%zu]", slice * SLICE_WORDS + word);
}

static uint64_t mask_of(const AuditBatch *batch, Rows *rows, unsigned row)
{
    uint64_t mask = 0;
    for (unsigned lane = 0; lane < batch->threads; lane++)
        mask |= (uint64_t)(rows[lane][row] & 1) << lane;
    return mask;
}

static unsigned lane_of(const Difference *difference)
{
    return __builtin_ctzll(difference->lanes);
}

static void name_place(const AuditBatch *batch, const Run *run, const Difference *difference,
                       Text *text)
{
    if (difference->at.in == IN_MEMORY)
        name_word(batch, run->slice, difference->at.first, text);
    else
        name_row(batch, difference->at.first, text);
    if (difference->at.in == IN_VECTOR && is_vector(difference->at.first))
        text_printf(text, "[%u]", lane_of(difference));
}

static bool is_lost_lane(const Difference *difference)
{
    return difference->at.in == IN_VECTOR && difference->at.first == ROW_TRIAL;
}

static void describe_input(const AuditBatch *batch, const Run *run, Rows *before, unsigned row,
                           unsigned lane, Text *text)
{
    name_row(batch, row, text);
    if (run->rows_fetched >> row & 1 && run->source[lane] < batch->threads) {
        lane = run->source[lane];
        text_printf(text, "[%u]", lane);
    }
    text_printf(text, " = 0x%" PRIx64,
                row >= ROW_MASKS ? mask_of(batch, before, row) : before[lane][row]);
}

void describe_fault(const AuditBatch *batch, const Results *results,
                    const AuditComparison *comparison, Text *text)
{
    const Run *run = comparison->run;
    const Difference *first = comparison->differences.items;
    Rows *before = rows_of(batch, &results->before, run);
    if (is_lost_lane(first)) {
        text_printf(text, "lane %u %s the end of the program", lane_of(first),
                    first->expected ? "didn't get to" : "got to");
    } else {
        uint32_t old = first->at.in == IN_MEMORY
                           ? slice_of(&results->before, run->slice)[first->at.first]
                           : before[lane_of(first)][first->at.first];
        if (first->at.in == IN_VECTOR && first->at.first >= ROW_MASKS)
            text_printf(text, "bit %u of ", lane_of(first));
        name_place(batch, run, first, text);
        text_printf(text, " is 0x%x and should %s 0x%x", first->actual,
                    old == first->expected ? "stay" : "be", first->expected);
    }
    const char *separator = ", from ";
    EACH_BIT (row, first->at.in == IN_MEMORY ? 0 : run->rows_read & ~(1U << ROW_TRIAL)) {
        text_add(text, separator);
        describe_input(batch, run, before, row, lane_of(first), text);
        separator = ", ";
    }
    if (mask_of(batch, before, ROW_EXEC) != low_bits(batch->threads))
        text_printf(text, ", under exec = 0x%" PRIx64, mask_of(batch, before, ROW_EXEC));
    text_printf(text, " (%zu of %zu runs)", comparison->wrong_runs, comparison->runs);
}

static void set_row(const AuditBatch *batch, Rows *rows, unsigned row, Text *script)
{
    text_add(script, "set ");
    name_row(batch, row, script);
    if (!is_vector(row)) {
        text_printf(script, " = 0x%" PRIx64 "\n",
                    row >= ROW_MASKS ? mask_of(batch, rows, row) : rows[0][row]);
        return;
    }
    for (unsigned lane = 0; lane < batch->threads; lane++)
        text_printf(script, "%s0x%x",
                    !lane      ? " = {"
                    : lane % 8 ? ", "
                               : ",\n    ",
                    rows[lane][row]);
    text_add(script, "}\n");
}

static void set_memory(const AuditBatch *batch, const Memories *before, const Run *run,
                       Text *script)
{
    size_t slice = run->used_first_slice ? 0 : run->slice;
    if (batch->harness == HARNESS_LDS)
        text_printf(script, "lds %u\n", SLICE_BYTES);
    else
        text_printf(script, "buffer data %zu at 0x%x\nset s[%u:%u] = vsharp(data)\n",
                    (slice + 2) * SLICE_BYTES, DATA_ADDRESS, S_DATA, S_DATA + 3);
    bool in_list = false;
    for (unsigned word = 0; word <= SLICE_WORDS; word++) {
        bool used = word < SLICE_WORDS && run->words_used[word / 64] >> word % 64 & 1;
        if (used && !in_list) {
            text_add(script, "set ");
            name_word(batch, slice, word, script);
        }
        if (used)
            text_printf(script, "%s0x%x", in_list ? ", " : " = {", slice_of(before, slice)[word]);
        else if (in_list)
            text_add(script, "}\n");
        in_list = used;
    }
}

static void expect(const AuditBatch *batch, const Run *run, const Difference *difference,
                   Text *script)
{
    const Inst *inst = &batch->trials.items[run->trial]->subject;
    unsigned row = difference->at.in == IN_MEMORY ? ROW_TRIAL : difference->at.first;
    double error = run->error_bound[lane_of(difference)].error;
    text_add(script, "expect ");
    if (row == ROW_VGPRS + (unsigned)inst->dst.reg - V_WINDOW && inst->dst.type == T_F32 &&
        error > 0) {
        name_row(batch, row, script);
        text_printf(script, ".f32[%u] == %.9g abs %.3g  # the translator gave %.9g\n",
                    lane_of(difference), f32_from_bits(difference->expected), error,
                    f32_from_bits(difference->actual));
        return;
    }
    name_place(batch, run, difference, script);
    if (row >= ROW_MASKS)
        text_printf(script, " == 0x%" PRIx64 "  # the translator gave %u in bit %u\n",
                    run->masks[row - ROW_MASKS], difference->actual, lane_of(difference));
    else
        text_printf(script, " == 0x%x  # the translator gave 0x%x\n", difference->expected,
                    difference->actual);
}

// With no wrong value to go by, the script expects all that the trial changes in lane 0.
static void expect_changes(const AuditBatch *batch, const Results *results, const Run *run,
                           Text *script)
{
    const uint32_t *rows = rows_of(batch, &results->expected, run)[0];
    for (unsigned row = ROW_SCC; row < ROW_MASKS && rows[ROW_AFTER + ROW_TRIAL]; row++) {
        if (rows[ROW_AFTER + row] == rows[row])
            continue;
        text_add(script, "expect ");
        name_place(batch, run, &(Difference){{IN_VECTOR, row, 1}, .lanes = 1}, script);
        text_printf(script, " == 0x%x\n", rows[ROW_AFTER + row]);
    }
}

void write_script(const AuditBatch *batch, const Results *results, const Run *run,
                  const AuditComparison *comparison, Text *script)
{
    const AuditTrial *trial = batch->trials.items[run->trial];
    Rows *before = rows_of(batch, &results->before, run);
    text_printf(script, "case %s\narch %s\nwave %u\nthreads %u\n", trial->name,
                arch_name(batch->target.arch), batch->target.wave_size, batch->threads);
    print_code(batch->target, &trial->code, "asm ", "\n", script);
    text_add(script, "asm s_endpgm\n");
    if (trial->subject.encoding == ENC_SCRATCH)
        text_printf(script, "scratch %u\n", SCRATCH_BYTES);

    Run shown = *run;
    if (mask_of(batch, before, ROW_EXEC) != low_bits(batch->threads))
        shown.rows_read |= 1U << ROW_EXEC;
    VEC_EACH (difference, &comparison->differences) {
        if (difference->at.in == IN_MEMORY)
            shown.words_used[difference->at.first / 64] |= UINT64_C(1) << difference->at.first % 64;
        else if (difference->at.first != ROW_EXEC)
            shown.rows_read |= 1U << difference->at.first;
    }
    if (run->slice)
        set_memory(batch, &results->before, &shown, script);
    EACH_BIT (row, shown.rows_read & ~(1U << ROW_TRIAL))
        set_row(batch, before, row, script);

    text_add(script, "run\n");
    if (!comparison->differences.count || is_lost_lane(comparison->differences.items))
        return expect_changes(batch, results, run, script);
    VEC_EACH (difference, &comparison->differences)
        expect(batch, run, difference, script);
}
