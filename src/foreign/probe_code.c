// A probed job's code: its entry, what goes round each instruction, and its end.
#include "base/bits.h"
#include "isa/rewrite.h"
#include "isa/target_rules.h"
#include "probe.h"

enum { HW_REG_FLAT_SCRATCH = 20, WHOLE_HW_REG = 31 << 11 };

// A branch that waits for the layout. It lies `offset` dwords from entry `from`.
typedef struct {
    size_t from;
    int offset;
} Exit;

typedef struct {
    Speller s;
    Probe *probe;
    const Walk *walk;
    const Subject *subject;
    Rewrite *rewrite;
    VEC(Exit) exits; // to the end
    uint64_t lost;   // the user SGPRs that setting a mask has overwritten
    bool cuts, hashes, tapes, restores_exec;
} Writer;

size_t probe_user_quad(const Subject *subject)
{
    unsigned taken = 0, quad = USER_SGPRS - 4;
    VEC_EACH (reg, &subject->registers)
        if (reg->item.kind == ITEM_SCALAR && reg->item.reg < USER_SGPRS && reg->named && reg->value)
            taken |= 1U << reg->item.reg / 4 * 4;
    while (quad && taken >> quad & 1)
        quad -= 4;
    return taken >> quad & 1 ? USER_SGPRS - 4 : quad;
}

static unsigned slot_of(const Writer *w, const Register *reg)
{
    return SLOT_REGISTERS + (reg - w->subject->registers.items);
}

static Operand load_slot(Writer *w, Operand to, unsigned slot)
{
    spell_load(&w->s, to, spare_v(&w->s, V_ROW), 4 * slot);
    return to;
}

static void set_scalar(Writer *w, Operand to, bool varies, uint32_t value, unsigned slot)
{
    if (varies)
        spell_first_lane(&w->s, to, load_slot(w, spare_v(&w->s, V_VALUE), slot));
    else
        spell_copy(&w->s, to, immediate(value));
}

static void add_constant(Speller *s, Operand vector, uint32_t value)
{
    spell_copy(s, spare_s(s, S_TEMP), immediate(value));
    spell_add(s, vector, spare_s(s, S_TEMP), vector);
}

// Each thread takes every so many words, between LDS and the buffer. V_GATE has its index.
static void copy_lds(Writer *w, bool inwards)
{
    Speller *s = &w->s;
    unsigned threads = w->subject->threads;
    Operand in_lds = spare_v(s, V_GATE), in_buffer = spare_v(s, V_LEFT), data = spare_v(s, V_VALUE);
    Operand trips = spare_s(s, S_COUNT);
    if (target_rules(w->subject->target.arch)->m0_bounds_lds)
        spell_copy(s, sgpr(REG_M0), immediate(-1));
    spell_shift_left(s, in_lds, in_lds, 2);
    spell_copy(s, in_buffer, in_lds);
    add_constant(s, in_buffer, 4 * w->probe->lds_at);
    spell_copy(s, trips, immediate((w->subject->lds_words - 1) / threads));
    size_t loop = s->code.count;
    if (inwards)
        spell_load(s, data, in_buffer, 0);
    spell_lds(s, inwards, data, in_lds);
    if (!inwards)
        spell_store(s, data, in_buffer, 0);
    add_constant(s, in_lds, 4 * threads);
    add_constant(s, in_buffer, 4 * threads);
    if (w->subject->lds_words > threads)
        spell_count_down(s, trips, (int)loop - (int)s->code.count - 2);
}

// Some translators keep a mask apart from the number, and make one only of a compare, 0 or -1.
static void set_mask(Writer *w, const Register *reg, Operand to)
{
    Speller *s = &w->s;
    if (reg->varies)
        spell_vcc_of_bit(s, load_slot(w, spare_v(s, V_VALUE), slot_of(w, reg)));
    spell_copy_mask(s, to, reg->varies ? sgpr(REG_VCC) : immediate(-(uint64_t)reg->value));
}

static void set_register(Writer *w, const Register *reg)
{
    Speller *s = &w->s;
    unsigned number = reg->item.reg;
    const Words *given = &w->probe->job.user_sgprs;
    if (reg->item.kind == ITEM_BIT) {
        set_mask(w, reg, sgpr(number));
        w->lost |= number < USER_SGPRS ? 3U << number : 0;
    } else if (reg->item.kind == ITEM_VECTOR) {
        if (reg->varies && !reg->is_thread_index && number < VGPR_COUNT)
            load_slot(w, vgpr(number), slot_of(w, reg));
        else if (!reg->varies && number < VGPR_COUNT)
            spell_copy(s, vgpr(number), immediate(reg->value));
    } else if (number >= REG_SCC) {
        Operand value = spare_s(s, S_TEMP);
        set_scalar(w, value, reg->varies, reg->value, slot_of(w, reg));
        if (number == REG_SCC)
            spell_set_scc(s, value);
        else
            spell_inst(s, (Inst){OP_s_setreg_b32, .src = {value},
                                 .simm16 = WHOLE_HW_REG |
                                           (HW_REG_FLAT_SCRATCH + number - REG_FLAT_SCRATCH)});
    } else if (number >= given->count || reg->varies || given->items[number] != reg->value ||
               w->lost >> number & 1) {
        set_scalar(w, sgpr(number), reg->varies, reg->value, slot_of(w, reg));
    }
}

// VCC carries the other masks in, so it's set after them, and EXEC last of all.
static void set_registers(Writer *w)
{
    const Register *exec = NULL;
    const Subject *subject = w->subject;
    VEC_EACH (reg, &subject->registers)
        if (reg->item.kind == ITEM_BIT && reg->item.reg == REG_EXEC)
            exec = reg;
    bool narrows = exec && (exec->varies || !exec->value);
    if (narrows)
        set_mask(w, exec, spare_s(&w->s, S_EXEC));
    VEC_EACH (reg, &subject->registers)
        if (reg != exec && (reg->item.kind != ITEM_BIT || probe_dumps(w->probe, subject, reg)))
            set_register(w, reg);
    if (narrows)
        spell_copy_mask(&w->s, sgpr(REG_EXEC), spare_s(&w->s, S_EXEC));
}

static void write_entry(Writer *w)
{
    Speller *s = &w->s;
    const Subject *subject = w->subject;
    spell_start(s);
    for (unsigned n = 0; n < 4; n++)
        spell_copy(s, spare_s(s, S_BUFFER + n), sgpr(probe_user_quad(subject) + n));
    if (w->restores_exec)
        spell_copy_mask(s, spare_s(s, S_ENTRY), sgpr(REG_EXEC));
    Operand row = spare_v(s, V_ROW);
    spell_add(s, row, immediate(1), vgpr(0));
    spell_shift_left(s, row, row, __builtin_ctzll(4 * w->probe->row_dwords));
    if (subject->lds_words) {
        spell_copy(s, spare_v(s, V_GATE), vgpr(0));
        copy_lds(w, true);
        spell_inst(s, (Inst){.opcode = OP_s_barrier});
    }
    if (w->hashes) {
        load_slot(w, spare_v(s, V_LEFT), SLOT_LEFT);
        load_slot(w, spare_v(s, V_HASH), SLOT_HASH);
    }
    if (w->tapes)
        load_slot(w, spare_v(s, V_TAPE), SLOT_TAPE);
    if (w->cuts) {
        uint32_t passes = probe_words(&w->probe->job)[probe_row(w->probe, 0) + SLOT_PASSES];
        spell_copy(s, spare_v(s, V_VISITS), immediate(0));
        set_scalar(w, spare_s(s, S_COUNT), subject->waves > 1, passes, SLOT_PASSES);
    }
    spell_copy(s, spare_s(s, S_SITE), immediate(SITE_END));
    set_registers(w);
}

// Stores VGPRs to consecutive slots, and empties the list. It's places that store that make a
// module slow to compile, so there's one, in a loop that shifts the values towards it.
static void store_run(Writer *w, Words *run, unsigned first_slot)
{
    Speller *s = &w->s;
    Operand address = spare_v(s, V_GATE), trips = spare_s(s, S_COUNT);
    spell_copy(s, address, spare_v(s, V_ROW));
    spell_copy(s, trips, immediate(run->count - 1));
    size_t loop = s->code.count;
    spell_store(s, vgpr(run->items[0]), address, 4 * first_slot);
    for (size_t i = 1; i < run->count; i++)
        spell_copy(s, vgpr(run->items[i - 1]), vgpr(run->items[i]));
    spell_add(s, address, immediate(4), address);
    spell_count_down(s, trips, (int)loop - (int)s->code.count - 2);
    run->count = 0;
}

// Once they're stored, the program's VGPRs are free to carry the rest.
static void add_to_run(Writer *w, Words *run, Operand value)
{
    unsigned reg = run->count + (run->count < w->subject->spare_vgpr ? 0 : SPARE_VGPRS);
    spell_copy(&w->s, vgpr(reg), value);
    VEC_PUSH(run, reg);
    w->probe->job.vgprs = MAX(w->probe->job.vgprs, reg + 1);
}

static Operand final_value(Writer *w, const Register *reg)
{
    Speller *s = &w->s;
    if (!probe_dumps(w->probe, w->subject, reg))
        return immediate(0);
    if (reg->item.kind == ITEM_SCALAR)
        return reg->item.reg == REG_SCC ? spare_s(s, S_SCC) : sgpr(reg->item.reg);
    return spell_item(s, reg->item.reg == REG_EXEC ? (Item){ITEM_BIT, spare_s(s, S_EXEC).reg}
                                                   : reg->item);
}

static void store_registers(Writer *w)
{
    Speller *s = &w->s;
    Words run = {0};
    VEC_EACH (reg, &w->subject->registers)
        if (item_is_vgpr(reg->item))
            VEC_PUSH(&run, reg->item.reg);
    store_run(w, &run, SLOT_REGISTERS);
    VEC_EACH (reg, &w->subject->registers)
        if (reg->item.kind != ITEM_VECTOR)
            add_to_run(w, &run, final_value(w, reg));
    store_run(w, &run, SLOT_REGISTERS + w->subject->registers.count - run.count);
    add_to_run(w, &run, spare_s(s, S_SITE));
    add_to_run(w, &run, w->cuts ? spare_v(s, V_VISITS) : immediate(0));
    if (w->hashes) {
        add_to_run(w, &run, spare_v(s, V_LEFT));
        add_to_run(w, &run, spare_v(s, V_HASH));
    }
    store_run(w, &run, SLOT_SITE);
    VEC_FREE(&run);
}

static void write_end(Writer *w)
{
    Speller *s = &w->s;
    spell_get_scc(s, spare_s(s, S_SCC));
    if (w->restores_exec) {
        spell_copy_mask(s, spare_s(s, S_EXEC), sgpr(REG_EXEC));
        spell_copy_mask(s, sgpr(REG_EXEC), spare_s(s, S_ENTRY));
    }
    store_registers(w);
    if (w->probe->dumps_lds) {
        spell_inst(s, (Inst){.opcode = OP_s_barrier});
        load_slot(w, spare_v(s, V_GATE), SLOT_THREAD);
        copy_lds(w, false);
    }
}

// Gives the place in the code of its branch to the end.
static size_t write_cut(Writer *w, size_t site)
{
    enum { LEAVING_DWORDS = 4 };
    Speller *s = &w->s;
    Operand visits = spare_v(s, V_VISITS), scc = spare_s(s, S_SCC);
    spell_add(s, visits, immediate(1), visits);
    spell_get_scc(s, scc);
    spell_count_down(s, spare_s(s, S_COUNT), LEAVING_DWORDS);
    spell_set_scc(s, scc);
    spell_copy(s, spare_s(s, S_SITE), literal(site));
    size_t branch = s->code.count;
    spell_inst(s, (Inst){.opcode = OP_s_branch});
    spell_set_scc(s, scc);
    return branch;
}

static void write_exports(Writer *w, const Inst *inst)
{
    VEC_EACH (reg, &w->subject->registers) {
        unsigned channel = reg->item.reg - (REG_EXPORT + 4 * inst->export.target);
        if (reg->item.kind == ITEM_VECTOR && channel < 4 && inst->src[channel].kind == OPERAND_VGPR)
            spell_store(&w->s, vgpr(inst->src[channel].reg), spare_v(&w->s, V_ROW),
                        4 * slot_of(w, reg));
    }
}

static void write_results(Writer *w, size_t index)
{
    Speller *s = &w->s;
    const SubjectFacts *facts = &w->subject->facts[index];
    Operand tape = spare_v(s, V_TAPE);
    VEC_EACH (result, &facts->results) {
        if (is_taped(facts) && item_is_vgpr(*result)) {
            if (facts->logged)
                spell_store(s, vgpr(result->reg), tape, 4);
            spell_load(s, vgpr(result->reg), tape, 0);
            spell_add(s, tape, immediate(8), tape);
        }
        if (probe_hashes(w->probe, w->subject, index))
            spell_fold(s, spell_item(s, *result));
    }
}

typedef void Placer(Rewrite *rewrite, size_t index, const uint32_t *words, size_t count);

static void place(Writer *w, Placer *edit, size_t index)
{
    edit(w->rewrite, index, w->s.code.items, w->s.code.count);
    w->s.code.count = 0;
}

static void place_cut(Writer *w, size_t index, size_t site)
{
    size_t branch = write_cut(w, site);
    VEC_PUSH(&w->exits, (Exit){index, (int)branch - (int)w->s.code.count});
    place(w, rewrite_insert_before, index);
}

// Some translators stop decoding at the first s_endpgm, so there is only the last.
static void write_instruction(Writer *w, size_t index)
{
    const ProbePlan *plan = &w->probe->plan;
    Inst inst = listing_inst(&w->subject->listing, index);
    bool dropped = plan->alone || (plan->dropped_from && index >= plan->dropped_from);
    if (dropped || inst.opcode == OP_s_code_end) {
        place(w, rewrite_replace, index);
        return;
    }
    if (probe_is_site(w->probe, w->walk, index))
        place_cut(w, index, index);
    if (opcode_has(inst.opcode, OPF_END) && index + 2 < w->subject->listing.entries.count) {
        if (plan->keeps_ends)
            return;
        spell_inst(&w->s, (Inst){.opcode = OP_s_branch});
        VEC_PUSH(&w->exits, (Exit){index, 0});
    }
    if (inst.opcode == OP_exp)
        write_exports(w, &inst);
    if (opcode_has(inst.opcode, OPF_END | OPF_INTERPOLATES) || inst.opcode == OP_exp ||
        inst.encoding == ENC_MIMG)
        place(w, rewrite_replace, index);
    write_results(w, index);
    place(w, rewrite_insert_after, index);
}

// Hashes something of each kind, goes by one cut and stops at the next.
static void write_self_test(Writer *w)
{
    static const Item items[] = {{ITEM_VECTOR, 0}, {ITEM_SCALAR, REG_SCC}, {ITEM_BIT, REG_VCC}};
    for (size_t i = 0; i < COUNT_OF(items); i++)
        spell_fold(&w->s, spell_item(&w->s, items[i]));
    place_cut(w, 1, 1);
    place_cut(w, 2, w->walk->waves[0].next);
}

static bool aim_branch(Bytes *code, uint64_t from, uint64_t to, Error *error)
{
    int64_t dwords = (int64_t)(to - from - 4) / 4;
    memcpy(code->items + from, &(int16_t){(int16_t)dwords}, sizeof(int16_t));
    return dwords == (int16_t)dwords ||
           fail(error, ERROR_INPUT,
                "with its probes the program is over 128 KiB, which is too far for a branch");
}

static bool lay_out(Writer *w, size_t end_bytes, Error *error)
{
    Probe *probe = w->probe;
    Bytes *code = &probe->job.code;
    rewrite_move(w->rewrite, probe->job.code_address);
    if (w->s.failed || !rewrite_lay_out(w->rewrite, code, error))
        return false;
    for (size_t i = 0; i < w->subject->listing.entries.count; i++)
        VEC_PUSH(&probe->pcs, rewrite_new_pc(w->rewrite, i) - probe->job.code_address);
    VEC_EACH (exit, &w->exits)
        if (!aim_branch(code, probe->pcs.items[exit->from] + 4 * exit->offset,
                        VEC_LAST(&probe->pcs) - end_bytes, error))
            return false;
    return true;
}

bool probe_write_code(Probe *probe, const Walk *walk, Error *error)
{
    const Subject *subject = walk->subject;
    const ProbePlan *plan = &probe->plan;
    size_t last = subject->listing.entries.count - 1;
    Writer w = {{subject, plan->dialect, .error = error},
                probe,
                walk,
                subject,
                rewrite_start(&subject->listing),
                .cuts = plan->alone,
                .hashes = plan->alone || plan->hash_to,
                .restores_exec = subject->writes_exec || !plan->discreet};
    for (size_t i = 1; i <= last; i++) {
        w.cuts |= probe_is_site(probe, walk, i);
        w.tapes |= is_taped(&subject->facts[i]);
    }
    write_entry(&w);
    place(&w,
          plan->alone || !subject->launch->program->entry ? rewrite_replace : rewrite_insert_before,
          0);
    for (size_t i = 1; i < last; i++)
        write_instruction(&w, i);
    if (plan->alone)
        write_self_test(&w);
    else if (probe_is_site(probe, walk, last))
        place_cut(&w, last, last);
    write_end(&w);
    size_t end_bytes = 4 * w.s.code.count;
    VEC_EACH (exit, &w.exits)
        exit->offset -= exit->from == last ? (int)w.s.code.count : 0;
    place(&w, rewrite_insert_before, last);
    bool written = lay_out(&w, end_bytes, error);
    rewrite_free(w.rewrite);
    VEC_FREE(&w.s.code);
    VEC_FREE(&w.exits);
    return written;
}
