// Telling of a fault: in a line, and as a script that shows it.
#include <inttypes.h>

#include "base/bits.h"
#include "batch.h"
#include "script/writer.h"

static bool is_vector(unsigned row)
{
    return row == ROW_THREAD || (row >= ROW_VGPRS && row < ROW_MASKS);
}

static Location row_location(const AuditBatch *batch, unsigned row)
{
    static const unsigned masks[] = {REG_VCC, S_MASK, REG_EXEC};
    if (is_vector(row))
        return (Location){IN_VECTOR, row == ROW_THREAD ? 0 : V_WINDOW + row - ROW_VGPRS, 1};
    if (row >= ROW_MASKS)
        return (Location){IN_SCALAR, masks[row - ROW_MASKS], batch->target.wave_size / 32};
    unsigned named = row == ROW_SCC ? REG_SCC : REG_M0;
    return (Location){IN_SCALAR, row >= ROW_SGPRS ? S_WINDOW + row - ROW_SGPRS : named, 1};
}

static Location word_location(const AuditBatch *batch, size_t slice, unsigned word)
{
    return batch->harness == HARNESS_LDS
               ? (Location){IN_LDS, 4 * word, 4}
               : (Location){IN_MEMORY, DATA_ADDRESS + slice * SLICE_BYTES + 4 * word, 4};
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

static Location location_of(const AuditBatch *batch, const Run *run, const Difference *difference)
{
    return difference->at.in == IN_MEMORY ? word_location(batch, run->slice, difference->at.first)
                                          : row_location(batch, difference->at.first);
}

static void name_place(const AuditBatch *batch, const Run *run, const Difference *difference,
                       Text *text)
{
    Location at = location_of(batch, run, difference);
    Buffer data = {"data", DATA_ADDRESS, .size = (run->slice + 1) * SLICE_BYTES};
    if (location_is_memory(at))
        location_name(at, &(Launch){.buffers = {&data, 1, 1}}, text);
    else
        register_name(at, batch->target.arch, text);
    if (at.in == IN_VECTOR)
        text_printf(text, "[%u]", lane_of(difference));
}

static bool is_lost_lane(const Difference *difference)
{
    return difference->at.in == IN_VECTOR && difference->at.first == ROW_TRIAL;
}

static void describe_input(const AuditBatch *batch, const Run *run, Rows *before, unsigned row,
                           unsigned lane, Text *text)
{
    register_name(row_location(batch, row), batch->target.arch, text);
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

static void set_row(const AuditBatch *batch, Rows *rows, unsigned row, ScriptWriter *writer)
{
    uint32_t values[MAX_LANES] = {0};
    for (unsigned lane = 0; lane < batch->threads; lane++)
        values[lane] = rows[lane][row];
    if (is_vector(row))
        script_set_list(writer, row_location(batch, row), values, batch->threads);
    else
        script_set(writer, row_location(batch, row), ALL_LANES,
                   row >= ROW_MASKS ? mask_of(batch, rows, row) : values[0]);
}

static void set_memory(const AuditBatch *batch, const Memories *before, const Run *run,
                       ScriptWriter *writer)
{
    size_t slice = run->used_first_slice ? 0 : run->slice;
    if (batch->harness == HARNESS_LDS) {
        text_printf(writer->text, "lds %u\n", SLICE_BYTES);
    } else {
        script_buffer(writer, "data", (slice + 2) * SLICE_BYTES, DATA_ADDRESS);
        script_set_text(writer, (Location){IN_SCALAR, S_DATA, 4}, "vsharp(data)");
    }
    for (unsigned first = 0, word = 0; word <= SLICE_WORDS; word++) {
        if (word < SLICE_WORDS && run->words_used[word / 64] >> word % 64 & 1)
            continue;
        if (word > first)
            script_set_list(writer, word_location(batch, slice, first),
                            slice_of(before, slice) + first, word - first);
        first = word + 1;
    }
}

static void expect(const AuditBatch *batch, const Run *run, const Difference *difference,
                   ScriptWriter *writer)
{
    const Inst *inst = &batch->trials.items[run->trial]->subject;
    unsigned row = difference->at.in == IN_MEMORY ? ROW_TRIAL : difference->at.first;
    unsigned lane = lane_of(difference);
    double error = run->error_bound[lane].error;
    if (row == ROW_VGPRS + (unsigned)inst->dst.reg - V_WINDOW && inst->dst.type == T_F32 &&
        error > 0) {
        text_printf(writer->text,
                    "expect v%u.f32[%u] == %.9g abs %.3g  # the translator gave %.9g\n",
                    inst->dst.reg, lane, f32_from_bits(difference->expected), error,
                    f32_from_bits(difference->actual));
        return;
    }
    char *gave = row >= ROW_MASKS
                     ? alloc_printf("the translator gave %u in bit %u", difference->actual, lane)
                     : alloc_printf("the translator gave 0x%x", difference->actual);
    script_expect(writer, location_of(batch, run, difference), lane,
                  row >= ROW_MASKS ? run->masks[row - ROW_MASKS] : difference->expected, gave);
    free(gave);
}

// With no wrong value to go by, the script expects all that the trial changes in lane 0.
static void expect_changes(const AuditBatch *batch, const Results *results, const Run *run,
                           ScriptWriter *writer)
{
    const uint32_t *rows = rows_of(batch, &results->expected, run)[0];
    for (unsigned row = ROW_SCC; row < ROW_MASKS && rows[ROW_AFTER + ROW_TRIAL]; row++)
        if (rows[ROW_AFTER + row] != rows[row])
            script_expect(writer, row_location(batch, row), 0, rows[ROW_AFTER + row], NULL);
}

void write_script(const AuditBatch *batch, const Results *results, const Run *run,
                  const AuditComparison *comparison, Text *script)
{
    const AuditTrial *trial = batch->trials.items[run->trial];
    Rows *before = rows_of(batch, &results->before, run);
    ScriptWriter writer = {script, batch->target, .all_hex = true};
    text_printf(script, "case %s\n", trial->name);
    script_target(&writer);
    text_printf(script, "threads %u\n", batch->threads);
    script_code(&writer, trial->code.items, 4 * trial->code.count, CODE_AS_ASSEMBLY);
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
        set_memory(batch, &results->before, &shown, &writer);
    EACH_BIT (row, shown.rows_read & ~(1U << ROW_TRIAL))
        set_row(batch, before, row, &writer);

    text_add(script, "run\n");
    if (!comparison->differences.count || is_lost_lane(comparison->differences.items))
        expect_changes(batch, results, run, &writer);
    else
        VEC_EACH (difference, &comparison->differences)
            expect(batch, run, difference, &writer);
    script_writer_free(&writer);
}
