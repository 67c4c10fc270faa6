// The guest's blocks as ifs and loops, in the layout that the control-flow graph gives.
#include "base/progress.h"
#include "whole.h"

#define NO_LOOP UINT32_MAX

enum { USUAL_WORDS = 8 }; // of SPIR-V, for each micro-op

typedef struct {
    Whole *whole;
    SpvWriter *w;
    const CfgBlock *blocks;
    UopList uops; // of the last instruction
    SpvId *flags; // by block; made on first use
    // The condition of the branch that ended the last block, and its opposite if that's at hand.
    SpvId taken, not_taken;
    unsigned depth; // of ifs and loops. Outside them all, every wave is really here
    Error *error;
    bool interrupted;
} Flow;

static uint32_t pc_of(const Flow *f, uint64_t address)
{
    return program_pc(f->whole->launch->program, address) & INT32_MAX;
}

static SpvId flag(Flow *f, uint32_t block)
{
    SpvId *variable = &f->flags[block];
    if (!*variable) {
        char *name = alloc_printf("goto_%x", pc_of(f, f->blocks[block].address));
        *variable = spv_variable(f->w, SpvStorageClassFunction, f->w->bool_type, name,
                                 spv_bool(f->w, false));
        free(name);
    }
    return *variable;
}

static SpvId load_bool(Flow *f, SpvId variable)
{
    return variable ? spv_load(f->w, f->w->bool_type, variable) : 0;
}

// A bool, or 0 for true.
static SpvId wave_is_here(Flow *f)
{
    return f->depth ? load_bool(f, f->whole->wave_runs) : 0;
}

// Sets a variable in the waves that are really here.
static void assign(Flow *f, SpvId variable, SpvId type, SpvId value)
{
    SpvId runs = wave_is_here(f);
    if (runs)
        value = spv_select(f->w, type, runs, value, spv_load(f->w, type, variable));
    spv_store(f->w, variable, value);
}

static bool needs_flag(const Flow *f, uint32_t from, uint32_t to)
{
    const CfgBlock *target = &f->blocks[to];
    return target->is_dispatched || (to > from ? target->guard : target->repeat) == TEST_FLAG;
}

static SpvId branch_leads_to(Flow *f, uint32_t from, uint32_t to)
{
    if (cfg_edges(&f->whole->cfg, &f->blocks[from])[0] == to)
        return f->taken;
    return f->not_taken ? f->not_taken : spv_not(f->w, f->taken);
}

// `unless` is a bool, or 0 for false.
static void note_stop(Flow *f, ModuleStop reason, SpvId unless)
{
    SpvWriter *w = f->w;
    SpvConstruct stops = unless ? spv_if(w, spv_not(w, unless)) : (SpvConstruct){0};
    assign(f, f->whole->stop, w->u32, spv_u32(w, reason));
    assign(f, f->whole->stop_pc, w->u32, spv_u32(w, pc_of(f, f->whole->address)));
    if (unless)
        spv_end_if(w, stops);
}

// An exit whose target is only known when it runs.
static void write_choice(Flow *f, uint32_t from, SpvId address)
{
    SpvWriter *w = f->w;
    Emitter *e = f->whole->e;
    const CfgBlock *block = &f->blocks[from];
    bool jumps = block->exit == EXIT_JUMP;
    e->scalar_use[REG_MODE] |= jumps ? 0 : REGISTER_READ;
    SpvId key = jumps ? spv_op(w, SpvOpBitwiseAnd, emit_type(e, TYPE_B64), address,
                               spv_u64(w, ADDRESS_MASK))
                      : spv_math_by(w, SpvOpBitwiseAnd, emit_scalar(e, REG_MODE), LIFT_MODE_BITS);
    SpvId known = 0;
    for (uint32_t n = 0; n < block->edge_count; n++) {
        uint32_t to = cfg_edges(&f->whole->cfg, block)[n];
        const CfgBlock *target = &f->blocks[to];
        SpvId chosen = spv_test(w, SpvOpIEqual, key,
                                jumps ? spv_u64(w, target->address) : spv_u32(w, target->mode));
        assign(f, flag(f, to), w->bool_type, chosen);
        known = known ? spv_test(w, SpvOpLogicalOr, known, chosen) : chosen;
    }
    note_stop(f, jumps ? MODULE_UNKNOWN_JUMP : MODULE_UNKNOWN_MODE, known);
}

static void write_exit(Flow *f, uint32_t from, EmitFlow flow)
{
    const CfgBlock *block = &f->blocks[from];
    const UopList *uops = &f->uops;
    const Uop *condition =
        block->exit == EXIT_BRANCH ? &uops->ops.items[uop_arg(uops, flow.op, 0)] : NULL;
    f->taken = flow.value;
    f->not_taken =
        condition && condition->kind == UOP_NOT ? emit_arg(f->whole->e, condition, 0) : 0;
    if (block->exit == EXIT_STOP && (!flow.op || flow.op->kind != UOP_END))
        note_stop(f, MODULE_UNSUPPORTED, 0);
    if (block->exit == EXIT_JUMP || block->exit == EXIT_MODE) {
        write_choice(f, from, flow.value);
        return;
    }
    for (uint32_t n = 0; n < block->edge_count; n++) {
        uint32_t to = cfg_edges(&f->whole->cfg, block)[n];
        if (needs_flag(f, from, to))
            assign(f, flag(f, to), f->w->bool_type,
                   block->exit == EXIT_BRANCH ? branch_leads_to(f, from, to)
                                              : spv_bool(f->w, true));
    }
}

// Whether it may hold a barrier, or gives a value that outlives it.
static bool needs_every_wave(const UopList *uops)
{
    VEC_EACH (op, &uops->ops)
        if ((op->kind >= UOP_BALLOT && op->kind <= UOP_SCATTER) ||
            (op->kind >= UOP_STORE && op->kind != UOP_END))
            return true;
    return false;
}

// Waves that aren't really here skip what they can, and go through the rest with no effect.
static EmitFlow write_instruction(Flow *f, const CfgInst *inst, SpvConstruct *skipped)
{
    Whole *whole = f->whole;
    cfg_borrow_uops(&whole->cfg, inst, &f->uops);
    bool skips = f->depth && whole->wave_runs && !needs_every_wave(&f->uops);
    if (skips != (skipped->merge != 0)) {
        emit_driver_line(whole->e);
        if (!skips)
            spv_end_if(f->w, *skipped);
        *skipped = skips ? spv_if(f->w, wave_is_here(f)) : (SpvConstruct){0};
    }
    whole->address = inst->address;
    whole->e->predicate = skips ? 0 : wave_is_here(f);
    EmitFlow flow = emit_instruction(whole->e, &f->uops, pc_of(f, inst->address));
    if (whole->options->is_input)
        note_export(whole, inst->address);
    if (flow.op && flow.op->kind == UOP_BARRIER)
        spv_barrier(f->w, whole->options->is_input ? SpvScopeSubgroup : SpvScopeWorkgroup);
    return flow;
}

static void write_block(Flow *f, uint32_t index)
{
    Whole *whole = f->whole;
    const CfgBlock *block = &f->blocks[index];
    if (block->guard == TEST_FLAG || block->repeat == TEST_FLAG)
        spv_store(f->w, flag(f, index), spv_bool(f->w, false));
    EmitFlow flow = {0};
    SpvConstruct skipped = {0};
    whole->address = block->address;
    for (uint32_t n = block->first_inst; n < block->first_inst + block->inst_count; n++) {
        if (n % 4096 == 4095 && !progress_tick("translating", n, whole->cfg.insts.count, f->error))
            f->interrupted = true;
        if (f->interrupted)
            return;
        flow = write_instruction(f, &whole->cfg.insts.items[n], &skipped);
    }
    if (skipped.merge)
        spv_end_if(f->w, skipped);
    write_exit(f, index, flow);
}

// Whether the workgroup goes on, given whether this wave does.
static SpvId anyone(Flow *f, SpvId goes)
{
    if (!f->whole->wave_runs)
        return goes;
    spv_store(f->w, f->whole->wave_runs, goes);
    return emit_any_in_group(f->whole->e, load_bool(f, f->whole->wave_runs));
}

static void restore_wave(Flow *f, SpvId ran)
{
    emit_driver_line(f->whole->e);
    f->depth--;
    if (f->whole->wave_runs)
        spv_store(f->w, f->whole->wave_runs, ran ? ran : spv_bool(f->w, true));
}

static void write_run(Flow *f, uint32_t start, uint32_t end, uint32_t inside, bool guarded);

static SpvId any_entry_is_flagged(Flow *f, uint32_t start)
{
    SpvId any = load_bool(f, flag(f, start));
    for (uint32_t i = start + 1; i < f->blocks[start].loop_end; i++)
        if (f->blocks[i].is_dispatched && f->blocks[i].loop == start)
            any = spv_test(f->w, SpvOpLogicalOr, any, load_bool(f, flag(f, i)));
    return any;
}

static void write_loop(Flow *f, uint32_t start)
{
    const CfgBlock *head = &f->blocks[start];
    SpvId ran = wave_is_here(f);
    f->depth++;
    SpvConstruct loop = spv_plain_loop(f->w);
    write_run(f, start, head->loop_end, start, !head->is_dispatched);
    SpvId again =
        head->repeat == TEST_FLAG
            ? any_entry_is_flagged(f, start)
            : spv_both(f->w, wave_is_here(f), branch_leads_to(f, head->loop_end - 1, start));
    spv_end_loop_while(f->w, loop, anyone(f, again));
    restore_wave(f, ran);
}

static void write_guarded(Flow *f, uint32_t start, uint32_t inside)
{
    const CfgBlock *first = &f->blocks[start];
    SpvId ran = wave_is_here(f);
    SpvId goes = first->guard == TEST_FLAG
                     ? load_bool(f, flag(f, start))
                     : spv_both(f->w, ran, branch_leads_to(f, start - 1, start));
    f->depth++;
    SpvConstruct guard = spv_if(f->w, anyone(f, goes));
    write_run(f, start, first->guard_end, inside, true);
    spv_end_if(f->w, guard);
    restore_wave(f, ran);
}

// `inside` is the loop that is open, and `guarded` says that the first block's guard has been dealt
// with.
static void write_run(Flow *f, uint32_t start, uint32_t end, uint32_t inside, bool guarded)
{
    for (uint32_t at = start; at < end && !f->interrupted;) {
        const CfgBlock *block = &f->blocks[at];
        bool is_loop = block->loop_end && at != inside;
        if (block->guard && !(guarded && at == start) && !(is_loop && block->is_dispatched)) {
            write_guarded(f, at, inside);
            at = block->guard_end;
        } else if (is_loop) {
            write_loop(f, at);
            at = block->loop_end;
        } else {
            write_block(f, at++);
        }
    }
}

SpvId write_program(Whole *whole, Error *error)
{
    SpvWriter *w = whole->e->w;
    Flow f = {.whole = whole, .w = w, .blocks = whole->cfg.blocks.items, .error = error};
    f.flags = alloc_zeroed(whole->cfg.blocks.count, sizeof(SpvId));
    spv_begin_function(w, "program", w->void_type, NULL, 0);
    VEC_EXPECT(&w->function->body, USUAL_WORDS * whole->cfg.pool.ops.count);
    emit_driver_line(whole->e);
    write_run(&f, 0, whole->cfg.blocks.count, NO_LOOP, false);
    emit_driver_line(whole->e);
    free(f.flags);
    SpvId function = spv_end_function(w, 0);
    return f.interrupted ? 0 : function;
}
