// A harness's code: the prologue, the epilogue before each s_endpgm, and any stand-ins.
#include "isa/rewrite.h"
#include "isa/target_rules.h"
#include "launch/prepare.h"
#include "load/survey.h"
#include "trial.h"

enum { HW_REG_FLAT_SCRATCH = 20, WHOLE_HW_REG = 31 << 11, WHOLE_GDS = 0xFFFF };

typedef struct {
    Speller s;
    Trial *trial;
    Bytes code; // the program's, behind a branch to its entry
    Listing listing;
    Rewrite *rewrite;
    bool restores_exec;
} HarnessWriter;

// A run of free registers that is a little clear of the program's, where a stray write may land.
static bool find_spares(const RegisterUse *file, unsigned least, unsigned end, unsigned count,
                        unsigned *first)
{
    for (*first = round_up(least, 4); *first + count <= end; *first += 4) {
        unsigned clear = 0;
        while (clear <= count && !file[*first - 1 + clear].is_named)
            clear++;
        if (clear > count)
            return true;
    }
    return false;
}

static bool choose_spares(HarnessWriter *w, Error *error)
{
    enum { INPUT_VGPRS = 32 };
    Trial *trial = w->trial;
    const Footprint *footprint = trial->footprint;
    unsigned least = trial->job.stage == STAGE_COMPUTE ? 4 : INPUT_VGPRS;
    if (!find_spares(footprint->scalars, trial->job.user_sgprs.count + 4, REG_GCN_FLAT_SCRATCH,
                     SPARE_SGPRS, &w->s.spare_sgpr) ||
        !find_spares(footprint->vectors, least, VGPR_COUNT, SPARE_VGPRS, &w->s.spare_vgpr))
        return fail(error, ERROR_UNCHECKED,
                    "carrying registers to the module and back takes %d free SGPRs and %d free "
                    "VGPRs in a row, and this program leaves too few",
                    SPARE_SGPRS, SPARE_VGPRS);
    trial->job.vgprs =
        MIN(round_up(MAX(trial->job.vgprs + 1, w->s.spare_vgpr + SPARE_VGPRS), 4), VGPR_COUNT);
    return true;
}

static Operand load_slot(Speller *s, Operand to, unsigned slot)
{
    spell_load(s, to, spare_v(s, V_ROW), 4 * slot);
    return to;
}

static void add_constant(Speller *s, Operand vector, uint32_t value)
{
    spell_copy(s, spare_s(s, S_TEMP), immediate(value));
    spell_add(s, vector, spare_s(s, S_TEMP), vector);
}

static void copy_shared(HarnessWriter *w, Space space, bool inwards)
{
    Speller *s = &w->s;
    const Trial *trial = w->trial;
    unsigned dwords = trial->shared_dwords[space];
    if (!dwords)
        return;
    Operand shared = spare_v(s, V_SHARED), slot = spare_v(s, V_SLOT), data = spare_v(s, V_VALUE);
    bool has_barrier = launch_waves_per_group(trial->footprint->launch) > 1;
    if (has_barrier && !inwards)
        spell_inst(s, (Inst){.opcode = OP_s_barrier});
    if (space == SPACE_GDS || target_rules(s->target.arch)->m0_bounds_lds)
        spell_copy(s, sgpr(REG_M0), immediate(space == SPACE_GDS ? WHOLE_GDS : -1));
    spell_shift_left(s, shared, load_slot(s, shared, trial->thread_slot), 2);
    spell_copy(s, slot, spare_v(s, V_ROW));
    add_constant(s, slot, 4 * trial->shared_slots[space]);
    spell_copy(s, spare_s(s, S_COUNT), immediate(dwords - 1));
    size_t loop = s->code.count;
    if (inwards)
        spell_load(s, data, slot, 0);
    spell_shared(s, space, inwards, data, shared);
    if (!inwards)
        spell_store(s, data, slot, 0);
    if (dwords > 1) {
        add_constant(s, shared, 4 * group_threads(trial->footprint->launch));
        spell_add(s, slot, immediate(4), slot);
        spell_count_down(s, spare_s(s, S_COUNT), (int)loop - (int)s->code.count - 2);
    }
    if (has_barrier && inwards)
        spell_inst(s, (Inst){.opcode = OP_s_barrier});
}

// ---- The prologue.

static void find_row(HarnessWriter *w)
{
    Speller *s = &w->s;
    const Trial *trial = w->trial;
    const ForeignJob *job = &trial->job;
    Operand row = spare_v(s, V_ROW), first = spare_s(s, S_TEMP), thread = row;
    if (job->stage != STAGE_COMPUTE) {
        Operand above = s->target.wave_size == 64 ? row : immediate(0);
        if (s->target.wave_size == 64)
            spell_inst(s, (Inst){OP_v_mbcnt_hi_u32_b32, .dst = row,
                                 .src = {immediate(UINT32_MAX), immediate(0)}});
        spell_inst(
            s, (Inst){OP_v_mbcnt_lo_u32_b32, .dst = row, .src = {immediate(UINT32_MAX), above}});
    } else if (job->group_ids[0]) {
        spell_inst(s, (Inst){OP_s_mul_i32, .dst = first,
                             .src = {sgpr(job->user_sgprs.count), immediate(job->threads[0])}});
        spell_add(s, row, first, vgpr(0));
    } else {
        thread = vgpr(0);
    }
    spell_shift_left(s, row, thread, __builtin_ctz(4 * trial->row_dwords));
}

static void set_scalar(Speller *s, Operand to, const Passenger *passenger)
{
    if (passenger->varies)
        spell_first_lane(s, to, load_slot(s, spare_v(s, V_VALUE), passenger->slot));
    else
        spell_copy(s, to, immediate(passenger->value));
}

// Some translators keep a mask apart from the number, and make one only of a compare, 0 or -1.
static void set_mask(Speller *s, Operand to, const Passenger *passenger)
{
    if (passenger->varies)
        spell_vcc_of_bit(s, load_slot(s, spare_v(s, V_VALUE), passenger->slot));
    if (!passenger->varies || to.reg != REG_VCC)
        spell_copy_mask(s, to,
                        passenger->varies ? sgpr(REG_VCC) : immediate(-(uint64_t)passenger->value));
}

static void set_register(Speller *s, const Passenger *passenger)
{
    unsigned reg = passenger->item.reg;
    Operand value = spare_s(s, S_TEMP);
    if (passenger->item.kind == ITEM_BIT) {
        set_mask(s, sgpr(reg), passenger);
    } else if (passenger->item.kind == ITEM_VECTOR && passenger->varies) {
        load_slot(s, vgpr(reg), passenger->slot);
    } else if (passenger->item.kind == ITEM_VECTOR) {
        spell_copy(s, vgpr(reg), immediate(passenger->value));
    } else if (reg < REG_SCC) {
        set_scalar(s, sgpr(reg), passenger);
    } else {
        set_scalar(s, value, passenger);
        if (reg == REG_SCC)
            spell_set_scc(s, value);
        else
            spell_inst(
                s, (Inst){OP_s_setreg_b32, .src = {value},
                          .simm16 = WHOLE_HW_REG | (HW_REG_FLAT_SCRATCH + reg - REG_FLAT_SCRATCH)});
    }
}

static bool is_exec(const Passenger *passenger)
{
    return passenger->item.kind == ITEM_BIT && passenger->item.reg == REG_EXEC;
}

static bool has_exec(const Passengers *passengers)
{
    VEC_EACH (passenger, passengers)
        if (is_exec(passenger))
            return true;
    return false;
}

// As a compiler does, since some translators heed no move to EXEC.
static void narrow_exec(Speller *s, const Passenger *exec)
{
    Operand bit = spare_v(s, V_VALUE);
    if (exec->varies)
        load_slot(s, bit, exec->slot);
    else
        spell_copy(s, bit, immediate(0));
    spell_exec_of_bit(s, bit);
}

static bool sets_lanes(const Trial *trial)
{
    bool sets = trial->has_table;
    VEC_EACH (passenger, &trial->set)
        sets |= passenger->item.kind == ITEM_VECTOR;
    return sets;
}

// A pixel's neighbours need their values too.
static void write_prologue(HarnessWriter *w)
{
    Speller *s = &w->s;
    const Trial *trial = w->trial;
    bool narrows = has_exec(&trial->set),
         widens = trial->job.stage == STAGE_PIXEL && sets_lanes(trial);
    w->restores_exec = narrows || trial->footprint->scalars[REG_EXEC].is_written ||
                       trial->footprint->scalars[REG_EXEC + 1].is_written;
    if (widens || (w->restores_exec && trial->has_table))
        spell_copy_mask(s, spare_s(s, S_ENTRY), sgpr(REG_EXEC));
    if (widens)
        spell_inst(s, (Inst){s->target.wave_size == 64 ? OP_s_wqm_b64 : OP_s_wqm_b32,
                             .dst = sgpr(REG_EXEC), .src = {sgpr(REG_EXEC)}});
    spell_start(s);
    for (unsigned n = 0; trial->has_table && n < 4; n++)
        spell_copy(s, spare_s(s, S_BUFFER + n), sgpr(trial->table_sgpr + n));
    if (trial->has_table)
        find_row(w);
    for (Space space = SPACE_LDS; space <= SPACE_GDS; space++)
        copy_shared(w, space, true);
    VEC_EACH (passenger, &trial->set)
        if (!is_exec(passenger))
            set_register(s, passenger);
    if (has_exec(&trial->watched))
        spell_copy(s, spare_v(s, V_ACTIVE), immediate(0));
    if (widens)
        spell_copy_mask(s, sgpr(REG_EXEC), spare_s(s, S_ENTRY));
    if (narrows)
        narrow_exec(s, trial->set.items);
}

// ---- The epilogue.

static void write_epilogue(HarnessWriter *w)
{
    Speller *s = &w->s;
    const Trial *trial = w->trial;
    bool shows_lds = trial->plan.watches || trial->plan.is_alone;
    if (!trial->watched.count && !trial->plan.carries_gds && !(shows_lds && trial->has_table))
        return;
    if (has_exec(&trial->watched))
        spell_copy(s, spare_v(s, V_ACTIVE), immediate(1));
    if (w->restores_exec)
        spell_copy_mask(s, sgpr(REG_EXEC), spare_s(s, S_ENTRY));
    VEC_EACH (passenger, &trial->watched)
        if (passenger->item.kind != ITEM_SCALAR || passenger->item.reg <= REG_SCC)
            spell_store(s,
                        is_exec(passenger) ? spare_v(s, V_ACTIVE) : spell_item(s, passenger->item),
                        spare_v(s, V_ROW), 4 * passenger->slot);
    for (Space space = shows_lds ? SPACE_LDS : SPACE_GDS; space <= SPACE_GDS; space++)
        copy_shared(w, space, false);
}

// ---- The whole.

typedef void Placer(Rewrite *rewrite, size_t index, const uint32_t *words, size_t count);

static void place(HarnessWriter *w, Placer *edit, size_t index)
{
    edit(w->rewrite, index, w->s.code.items, w->s.code.count);
    w->s.code.count = 0;
}

static void write_stand_in(HarnessWriter *w, uint64_t address)
{
    VEC_EACH (stand_in, &w->trial->stand_ins)
        if (stand_in->address == address)
            (stand_in->is_export ? spell_store : spell_load)(
                &w->s, vgpr(stand_in->reg), spare_v(&w->s, V_ROW), 4 * stand_in->slot);
}

// Data is kept only for code that can tell where it is.
static void edit_entry(HarnessWriter *w, size_t index, bool keeps_data)
{
    const TrialPlan *plan = &w->trial->plan;
    const Program *program = w->trial->footprint->launch->program;
    const ListingEntry *entry = &w->listing.entries.items[index];
    if (plan->is_alone || program_is_data(program, program_pc(program, entry->pc))) {
        if (plan->is_alone || !keeps_data)
            place(w, rewrite_replace, index);
    } else if (opcode_has(entry->opcode, OPF_END) && entry->opcode != OP_s_code_end) {
        write_epilogue(w);
        place(w, rewrite_insert_before, index);
    } else if (plan->stands_in && needs_graphics(entry->opcode)) {
        write_stand_in(w, entry->pc);
        place(w, rewrite_replace, index);
    }
}

static void map_pcs(HarnessWriter *w)
{
    Trial *trial = w->trial;
    const Program *old = trial->footprint->launch->program;
    for (size_t i = 1; !trial->plan.is_alone && i < w->listing.entries.count; i++) {
        const ListingEntry *entry = &w->listing.entries.items[i];
        uintptr_t from = program_pc(old, entry->pc),
                  to = program_pc(trial->program, rewrite_new_pc(w->rewrite, i));
        if (program_is_data(old, from) || (trial->plan.stands_in && needs_graphics(entry->opcode)))
            continue;
        map_put(&trial->old_pcs, to, (void *)(from + 1)); // NOLINT
        map_put(&trial->new_pcs, from, (void *)(to + 1)); // NOLINT
    }
}

// Code that comes in two parts is handed the other's address in a pair of user SGPRs.
static uint32_t move_part(Trial *trial, uint32_t pc)
{
    uintptr_t moved = pc ? (uintptr_t)map_get(&trial->new_pcs, pc) : 0;
    uint64_t from = program_address(trial->footprint->launch->program, pc),
             to = program_address(trial->program, moved - 1);
    Words *user = &trial->job.user_sgprs;
    for (size_t reg = 0; moved && reg + 1 < user->count; reg++)
        if (!memcmp(user->items + reg, &from, sizeof from))
            memcpy(user->items + reg, &to, sizeof to);
    return moved ? moved - 1 : 0;
}

static bool lay_out(HarnessWriter *w, Error *error)
{
    Trial *trial = w->trial;
    const Program *old = trial->footprint->launch->program;
    uint64_t address = launch_free_address(&trial->launch, IMAGE_BYTES_MAX, 1 << 16);
    Bytes code = {0};
    rewrite_move(w->rewrite, address);
    bool ok = !w->s.failed && rewrite_lay_out(w->rewrite, &code, error);
    if (ok) {
        trial->program = program_from_code(old->target, code.items, code.count);
        trial->program->address = address;
        trial->program->stage = trial->job.stage;
        map_pcs(w);
        trial->program->fetch_pc = move_part(trial, old->fetch_pc);
        trial->program->main_pc = move_part(trial, old->main_pc);
    }
    VEC_FREE(&code);
    return ok;
}

static bool list_code(HarnessWriter *w, Error *error)
{
    const Program *program = w->trial->footprint->launch->program;
    Inst first = {OP_s_branch, .simm16 = (int32_t)program->entry / 4};
    if (!isa_build(program->target, &first, error))
        return false;
    VEC_APPEND(&w->code, (const uint8_t *)first.words, first.size);
    VEC_APPEND(&w->code, program->image.items + program->code_start, program->code_size / 4 * 4);
    w->listing = listing_make(program->target, w->code.items, w->code.count,
                              program_address(program, 0) - first.size);
    w->rewrite = rewrite_start(&w->listing);
    return true;
}

static bool write_code(HarnessWriter *w, Error *error)
{
    const Program *program = w->trial->footprint->launch->program;
    bool is_alone = w->trial->plan.is_alone, keeps_data = survey_program(program).knows_own_address;
    write_prologue(w);
    if (is_alone) {
        write_epilogue(w);
        spell_inst(&w->s, (Inst){.opcode = OP_s_endpgm});
    }
    place(w, is_alone || !program->entry ? rewrite_replace : rewrite_insert_before, 0);
    for (size_t i = 1; i < w->listing.entries.count; i++)
        edit_entry(w, i, keeps_data);
    return lay_out(w, error);
}

bool trial_write_harness(Trial *trial, Error *error)
{
    HarnessWriter w = {{trial->job.target, .dialect = trial->plan.dialect, .error = error},
                       .trial = trial};
    bool ok = choose_spares(&w, error) && list_code(&w, error) && write_code(&w, error);
    if (w.rewrite)
        rewrite_free(w.rewrite);
    listing_free(&w.listing);
    VEC_FREE(&w.code);
    VEC_FREE(&w.s.code);
    if (!ok)
        error->kind = ERROR_UNCHECKED;
    return ok;
}
