// The walk through a program's blocks, and its loops.
//
// A wave repeats a loop while any lane needs it. An invocation may leave as soon as its own lane is
// off, if nothing that it goes on to use could change meanwhile. What could change becomes
// TERM_LOST, and if that is needed after all, the next attempt keeps the loop as the wave runs it.
#include "terms.h"

enum { SWITCH_ARMS_MAX = 256, SEARCH_DEPTH = 12 };

typedef struct {
    Decompiler *d;
    Logic *reaches; // each block, from the top of the loop that the edge leaves from
    Logic repeats;  // the innermost loop
} FlowWalk;

static void add_edge(FlowWalk *walk, uint32_t from, uint32_t to, Logic taken)
{
    Decompiler *d = walk->d;
    bool goes_back = to <= from && to == d->loops.items[d->loop].head && d->loop;
    if (to <= from && taken && hints_for(d, to) & HINT_RUNS_ONCE && !d->tries_again)
        refuse(d, "a loop isn't understood");
    Logic *reaches = goes_back ? &walk->repeats : &walk->reaches[to];
    *reaches = EITHER(*reaches, taken);
}

// The number, bounded by a minimum or a mask, that picks an entry of a jump table.
static Ref find_selector(const Decompiler *d, Ref ref, unsigned depth, uint64_t *most)
{
    const LaneTerm *term = term_at(d, ref);
    if (!ref || depth == SEARCH_DEPTH)
        return 0;
    if ((term->kind == UOP_UMIN || term->kind == UOP_AND) &&
        term_is_constant(d, term->args[1], most) && *most < SWITCH_ARMS_MAX)
        return ref;
    return find_selector(d, term->args[0], depth + 1, most)
               ?: find_selector(d, term->args[1], depth + 1, most);
}

// Whether it follows from the selector and the program's own bytes.
static bool is_from_code(const Decompiler *d, Ref ref, Ref selector, unsigned depth)
{
    const LaneTerm *term = term_at(d, ref);
    if (!ref || ref == selector || term->kind == UOP_CONST)
        return true;
    if (depth == SEARCH_DEPTH || (term->kind != UOP_LOAD && term->kind > UOP_HIGH) ||
        (term->resource &&
         term_at(d, d->resources.items[term->resource].words[0])->kind != UOP_CONST))
        return false;
    return is_from_code(d, term->args[0], selector, depth + 1) &&
           is_from_code(d, term->args[1], selector, depth + 1);
}

static void walk_jump(FlowWalk *walk, uint32_t from, Ref address)
{
    Decompiler *d = walk->d;
    const CfgBlock *block = &d->cfg.blocks.items[from];
    uint64_t most = 0, target;
    Ref selector = find_selector(d, address, 0, &most);
    most = selector ? most : 0;
    Logic left = d->path;
    for (uint64_t arm = 0; arm <= most; arm++) {
        bool is_known = is_from_code(d, address, selector, 0) &&
                        term_evaluate(d, address, selector, arm, &target);
        const uint32_t *to = cfg_edges(&d->cfg, block), *end = to + block->edge_count;
        while (is_known && to < end && d->cfg.blocks.items[*to].address != (target & ADDRESS_MASK))
            to++;
        if (!is_known || to == end) {
            refuse(d, "it jumps to an address that isn't known");
            return;
        }
        Logic is_it = arm == most ? ALWAYS : term_logic(d, term_op_by(d, UOP_EQ, selector, arm));
        add_edge(walk, from, *to, BOTH(left, is_it));
        left = BOTH(left, NOT(is_it));
    }
}

static void walk_block(FlowWalk *walk, uint32_t index)
{
    Decompiler *d = walk->d;
    const CfgBlock *block = &d->cfg.blocks.items[index];
    Ref decider = 0;
    for (uint32_t n = 0; n < block->inst_count && !d->refusal; n++)
        decider = walk_instruction(d, &d->cfg.insts.items[block->first_inst + n], block->mode);
    if (!block->inst_count || block->exit == EXIT_MODE)
        refuse(d, "it leaves the code, or sets MODE from a register");
    if (d->refusal)
        return;
    if (block->exit == EXIT_JUMP) {
        walk_jump(walk, index, decider);
        return;
    }
    Logic taken =
        block->exit == EXIT_BRANCH ? GIVEN(term_logic(d, decider), wave_knows(d)) : ALWAYS;
    for (uint32_t n = 0; n < block->edge_count; n++)
        add_edge(walk, index, cfg_edges(&d->cfg, block)[n], BOTH(d->path, n ? NOT(taken) : taken));
}

// ---- Loops.

typedef struct {
    unsigned reg;
    uint32_t carried;
    bool is_mask;
    Logic bound; // of a mask: it has no other lanes
    Ref top;     // the register's value at the top of a trip
} Changed;

typedef struct {
    uint32_t number, head;
    unsigned hints;
    Logic path, assumed, exec; // at entry
    Logic enters;              // an invocation
    VEC(Changed) changed;
    Ref before[REGISTER_COUNT];
} LoopWalk;

static void find_written(const Decompiler *d, uint32_t head, bool written[REGISTER_COUNT])
{
    for (uint32_t at = head; at < d->cfg.blocks.items[head].loop_end; at++) {
        const CfgBlock *block = &d->cfg.blocks.items[at];
        for (uint32_t n = 0; n < block->inst_count; n++) {
            UopList uops = cfg_uops(&d->cfg, &d->cfg.insts.items[block->first_inst + n]);
            VEC_EACH (op, &uops.ops) {
                if (op->kind == UOP_SET_VECTOR)
                    written[SCALAR_COUNT + op->imm] = true;
                if (op->kind != UOP_SET_SCALAR)
                    continue;
                written[op->imm] = true;
                written[op->imm + 1] |=
                    lane_count(d) == 64 && uops.ops.items[uop_arg(&uops, op, 0)].type == TYPE_MASK;
            }
        }
    }
}

static uint32_t add_carried(Decompiler *d, Ref first, bool uniform, unsigned reg)
{
    uint32_t number = d->carried.count;
    LaneTerm phi = {TERM_PHI, term_at(d, first)->type, .imm = number, .uniform = uniform,
                    .reg = reg + 1};
    TermLoop *loop = &d->loops.items[d->loop];
    VEC_PUSH(&d->carried, (Carried){term_add(d, phi), .first = first,
                                    .key = (loop->head + 1) * REGISTER_COUNT * 2 + reg});
    VEC_PUSH(&loop->carried, number);
    return number;
}

// Gives how many registers it took.
static unsigned open_register(Decompiler *d, LoopWalk *loop, unsigned reg, const bool *written)
{
    unsigned dwords = lane_count(d) / 32, key = (loop->head + 1) * REGISTER_COUNT * 2 + reg;
    Ref first = read_register(d, reg, d->assumed);
    Changed changed = {.reg = reg};
    changed.is_mask = reg < SGPR_COUNT && reg % dwords == 0 && written[reg + dwords - 1] &&
                      (reg == REG_EXEC || hints_for(d, key) & HINT_MASK);
    if (!changed.is_mask) {
        changed.carried = add_carried(d, first, reg < SCALAR_COUNT, reg);
        changed.top = d->registers[reg] = d->carried.items[changed.carried].phi;
        VEC_PUSH(&loop->changed, changed);
        return 1;
    }
    Logic lanes = GIVEN(mask_logic(d, read_mask(d, reg, d->assumed)), d->assumed);
    changed.bound = loop->hints & HINT_MASKS_GROW ? ALWAYS
                    : reg == REG_EXEC             ? lanes
                    : IMPLIES(lanes, d->present)  ? d->present
                                                  : ALWAYS;
    changed.carried = add_carried(d, term_of_logic(d, GIVEN(lanes, changed.bound)), false, reg);
    Logic top = BOTH(changed.bound, term_logic(d, d->carried.items[changed.carried].phi));
    changed.top = term_of_logic(d, top);
    write_mask(d, reg, term_ballot(d, top));
    VEC_PUSH(&loop->changed, changed);
    return dwords;
}

static void open_loop(Decompiler *d, LoopWalk *loop)
{
    bool written[REGISTER_COUNT + 1] = {0};
    find_written(d, loop->head, written);
    if (lane_count(d) == 64)
        written[REG_EXEC] = written[REG_EXEC + 1] |= written[REG_EXEC];
    if (loop->hints & HINT_KEEPS_EXEC && !(loop->hints & HINT_CHANGES_EXEC))
        written[REG_EXEC] = written[REG_EXEC + 1] = false;
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++)
        if (written[reg])
            read_register(d, reg, ALWAYS); // gives it its entry value
    memcpy(loop->before, d->registers, sizeof loop->before);
    bool by_lane = !(loop->hints & (HINT_WHOLE_WAVE | HINT_MASKS_GROW));
    loop->enters = acting(d, by_lane ? d->exec : d->present);
    VEC_PUSH(&d->loops, (TermLoop){d->loop, loop->head, by_lane, .first_term = d->terms.count});
    d->loop = loop->number;
    d->assumed = wave_knows(d);
    d->path = ALWAYS;
    d->exec = GIVEN(d->exec, d->assumed);
    d->epoch++;
    d->lds = LDS_WRITTEN;
    for (unsigned reg = 0; reg < REGISTER_COUNT;)
        reg += written[reg] ? open_register(d, loop, reg, written) : 1;
    d->loops.items[d->loop].alive = by_lane ? d->exec : d->present;
}

// Says what each register comes to, and whether a lane that is off leaves it alone.
static bool end_trip(Decompiler *d, const LoopWalk *loop, const Changed *changed)
{
    const TermLoop *own = &d->loops.items[d->loop];
    Logic off = BOTH(d->assumed, NOT(own->alive)), on = BOTH(d->assumed, own->alive);
    Ref last;
    bool stays;
    if (changed->is_mask) {
        Logic lanes = mask_logic(d, read_mask(d, changed->reg, d->assumed));
        Logic top = term_logic(d, changed->top),
              differs = logic_choose(&d->logics, lanes, NOT(top), top);
        Logic within = changed->reg == REG_EXEC ? top : changed->bound;
        Logic goes_on = BOTH(BOTH(d->assumed, own->repeats), lanes);
        if (goes_on && !IMPLIES(goes_on, within))
            add_hint(d, loop->head, HINT_MASKS_GROW);
        stays = !off || GIVEN(differs, off) == NEVER;
        last = term_of_logic(d, lanes);
    } else {
        last = read_register(d, changed->reg, d->assumed);
        stays = !off || term_given(d, last, off) == changed->top;
    }
    Ref ending = term_given(d, last, on), next = term_given(d, last, BOTH(on, own->repeats));
    d->carried.items[changed->carried].last = ending;
    d->carried.items[changed->carried].next = next;
    return stays;
}

static Ref result_of(Decompiler *d, uint32_t number)
{
    LaneTerm result = *term_at(d, d->carried.items[number].phi);
    result.kind = TERM_RESULT;
    result.uniform &= !d->loops.items[result.loop].by_lane;
    result.is_float = term_at(d, d->carried.items[number].last)->is_float;
    return d->carried.items[number].result = term_add(d, result);
}

static Ref lost(Decompiler *d, const LoopWalk *loop, UopType type)
{
    return term_add(d, (LaneTerm){TERM_LOST, type, .imm = loop->number});
}

static void close_register(Decompiler *d, const LoopWalk *loop, const Changed *changed, bool stays)
{
    const TermLoop *own = &d->loops.items[loop->number];
    Ref value = result_of(d, changed->carried);
    UopType type = term_at(d, value)->type;
    Logic inside = own->by_lane ? loop->exec : d->present;
    if (!changed->is_mask && (stays || !own->by_lane)) {
        write_register(d, changed->reg, value, own->by_lane ? inside : ALWAYS);
        return;
    }
    // A lane that leaves early misses the later trips, and one that never enters misses them all.
    Ref outside = changed->is_mask
                      ? term_of_logic(d, mask_logic(d, read_mask(d, changed->reg, wave_knows(d))))
                      : 0;
    if (own->by_lane && !stays) {
        outside = lost(d, loop, type);
        inside = own->alive == GIVEN(loop->exec, wave_knows(d)) ? inside : NEVER;
    }
    value = term_select(d, inside, value, outside, true);
    if (changed->is_mask)
        write_mask(d, changed->reg, term_ballot(d, term_logic(d, value)));
    else
        write_register(d, changed->reg, value, ALWAYS);
}

static void walk_run(FlowWalk *walk, uint32_t start, uint32_t end, bool is_body);

// With several ways out, a carried bool for each tells which was taken.
static void carry_exits(FlowWalk *walk, const Words *exits, Words *flags)
{
    Decompiler *d = walk->d;
    for (size_t n = 0; n + 1 < exits->count; n++) {
        Ref taken = term_of_logic(d, walk->reaches[exits->items[n]]);
        uint32_t number = add_carried(d, term_of_logic(d, NEVER), true, REG_SCC);
        d->carried.items[number].last = d->carried.items[number].next = taken;
        VEC_PUSH(flags, number);
    }
    if (flags->count && d->loops.items[d->loop].by_lane)
        add_hint(d, d->loops.items[d->loop].head, HINT_WHOLE_WAVE);
}

static void leave_loop(FlowWalk *walk, uint32_t last, const Words *exits, const Words *flags)
{
    Decompiler *d = walk->d;
    Logic left = d->path;
    for (size_t n = 0; n < exits->count; n++) {
        Logic taken = n < flags->count ? term_logic(d, result_of(d, flags->items[n])) : ALWAYS;
        add_edge(walk, last, exits->items[n], BOTH(left, taken));
        left = BOTH(left, NOT(taken));
    }
}

static void walk_loop(FlowWalk *outer, uint32_t head)
{
    Decompiler *d = outer->d;
    uint32_t end = d->cfg.blocks.items[head].loop_end, pc;
    LoopWalk *loop = NEW(LoopWalk);
    *loop = (LoopWalk){
        .number = d->loops.count, head, hints_for(d, head), d->path, d->assumed, d->exec};
    pc = d->pc = program_pc(d->launch->program, d->cfg.blocks.items[head].address);
    open_loop(d, loop);
    Logic top = d->exec;
    FlowWalk walk = {.d = d, alloc_zeroed(d->cfg.blocks.count, sizeof(Logic))};
    walk.reaches[head] = ALWAYS;
    walk_run(&walk, head, end, true);

    d->path = ALWAYS;
    TermLoop *own = &d->loops.items[d->loop];
    own->repeats = walk.repeats;
    if (!walk.repeats && !d->refusal)
        add_hint(d, head, HINT_RUNS_ONCE);
    Logic first = GIVEN(loop->exec, d->assumed), last = GIVEN(d->exec, d->assumed);
    Logic held = BOTH(d->assumed, top);
    if (top != first && (last == first || IMPLIES(held, last)) &&
        !(loop->hints & HINT_CHANGES_EXEC))
        add_hint(d, head, HINT_KEEPS_EXEC);
    if (top == first && last != top)
        add_hint(d, head, HINT_CHANGES_EXEC);
    Bytes stays = {0};
    VEC_EACH (changed, &loop->changed)
        VEC_PUSH(&stays, end_trip(d, loop, changed));
    own->repeats = GIVEN(own->by_lane ? BOTH(walk.repeats, d->exec) : walk.repeats, d->assumed);
    Words exits = {0}, flags = {0};
    for (uint32_t at = 0; at < d->cfg.blocks.count; at++)
        if ((at < head || at >= end) && walk.reaches[at])
            VEC_PUSH(&exits, at);
    carry_exits(&walk, &exits, &flags);

    d->loop = own->parent;
    d->path = loop->path;
    d->assumed = loop->assumed;
    d->exec = loop->exec;
    d->pc = pc;
    d->lds = LDS_WRITTEN;
    memcpy(d->registers, loop->before, sizeof loop->before);
    term_add(d,
             (LaneTerm){TERM_LOOP, .when = loop->enters, .epoch = d->epoch++, .imm = loop->number});
    VEC_EACH (changed, &loop->changed)
        close_register(d, loop, changed, stays.items[changed - loop->changed.items]);
    leave_loop(outer, end - 1, &exits, &flags);
    VEC_FREE(&exits);
    VEC_FREE(&flags);
    VEC_FREE(&stays);
    VEC_FREE(&loop->changed);
    free(walk.reaches);
    free(loop);
}

static void walk_run(FlowWalk *walk, uint32_t start, uint32_t end, bool is_body)
{
    Decompiler *d = walk->d;
    for (uint32_t at = start; at < end && !d->refusal && !d->logics.overflowed;) {
        bool is_plain = (is_body && at == start) || hints_for(d, at) & HINT_RUNS_ONCE;
        uint32_t loop_end = is_plain ? 0 : d->cfg.blocks.items[at].loop_end;
        d->path = walk->reaches[at];
        if (wave_knows(d) != NEVER)
            (loop_end ? walk_loop : walk_block)(walk, at);
        at = loop_end ?: at + 1;
    }
}

void walk_program(Decompiler *d)
{
    enter_program(d);
    if (d->cfg.has_dispatcher)
        refuse(d, "a loop has several entries");
    FlowWalk walk = {.d = d, alloc_zeroed(d->cfg.blocks.count, sizeof(Logic))};
    walk.reaches[0] = ALWAYS;
    walk_run(&walk, 0, d->cfg.blocks.count, false);
    d->path = ALWAYS;
    free(walk.reaches);
}
