// Recognises structured control flow in operations on EXEC, by following which register keeps which
// mask. The same instruction means different things by what is kept where:
//
//              LLVM                              ACO
//   if         s_and_saveexec s, cond            the same, or s_mov s, exec and v_cmpx
//   else       s_or_saveexec; s_xor exec         s_andn2 exec, s, exec
//   end if     s_or exec, exec, s                s_mov exec, s
//   break      s_andn2 exec, exec, done          s_andn2 s, s, exec and s_cbranch_scc0 out
//   end loop   s_or exec, exec, done             s_mov exec, s
#include "idioms.h"

#include "base/bits.h"

typedef struct {
    int16_t done;       // gathers the lanes that have left, or NO_REGISTER
    int16_t first_lane; // holds what v_readfirstlane read, or NO_REGISTER
    bool narrows;       // lanes leave it, and the mask saved before it brings them back
} Loop;

typedef struct {
    Outline *outline;
    const Gist *gists;
    Loop *loops; // by the entry that starts each
    bool pixel;
    int32_t at;
    uint32_t scope; // as the instruction changes it
} Finder;

const char *idiom_label(Idiom idiom)
{
    static const char *const labels[] = {
#define X(idiom, label) label,
        IDIOMS(X)
#undef X
    };
    return labels[idiom];
}

static OutlineEntry *entry_at(const Finder *finder, int32_t at)
{
    return &finder->outline->entries.items[at];
}

static MaskScope scope_at(const Finder *finder, uint32_t scope)
{
    return finder->outline->scopes.items[scope];
}

static void open_scope(Finder *finder, Idiom idiom, int reg)
{
    unsigned depth = scope_at(finder, finder->scope).depth + 1;
    if (depth > SCOPE_MAX_DEPTH)
        return;
    VEC_PUSH(&finder->outline->scopes,
             (MaskScope){.parent = finder->scope, .reg = reg, .idiom = idiom, .depth = depth});
    finder->scope = finder->outline->scopes.count - 1;
}

// The innermost scope whose mask is in `reg`, or 0.
static uint32_t scope_keeping(const Finder *finder, int reg)
{
    uint32_t scope = finder->scope;
    while (scope && scope_at(finder, scope).reg != reg)
        scope = scope_at(finder, scope).parent;
    return scope;
}

static Idiom label(Finder *finder, Idiom idiom, int reg)
{
    entry_at(finder, finder->at)->reg = reg;
    return idiom;
}

static Idiom begin(Finder *finder, Idiom idiom, int reg)
{
    open_scope(finder, idiom, reg);
    return label(finder, idiom, reg);
}

// Closes `scope` and those inside it, and opens another in its place.
static Idiom turn_into(Finder *finder, uint32_t scope, Idiom idiom, int reg)
{
    finder->outline->scopes.items[scope].has_else =
        idiom == IDIOM_ELSE || idiom == IDIOM_ELSE_LANES || idiom == IDIOM_END_THEN;
    finder->scope = scope_at(finder, scope).parent;
    return begin(finder, idiom, reg);
}

static Idiom end(Finder *finder, uint32_t scope)
{
    MaskScope ended = scope_at(finder, scope);
    finder->scope = ended.parent;
    switch (ended.idiom) {
    case IDIOM_SAVE: return label(finder, IDIOM_RESTORE, ended.reg);
    case IDIOM_LOOP: return label(finder, IDIOM_END_LOOP, ended.reg);
    case IDIOM_WATERFALL: return label(finder, IDIOM_END_WATERFALL, ended.reg);
    case IDIOM_WHOLE_QUADS: return label(finder, IDIOM_END_WHOLE_QUADS, ended.reg);
    case IDIOM_END_WHOLE_QUADS: return label(finder, IDIOM_WHOLE_QUADS, ended.reg);
    case IDIOM_ALL_LANES: return label(finder, IDIOM_END_ALL_LANES, ended.reg);
    default: return label(finder, IDIOM_END_IF, ended.reg);
    }
}

// EXEC changes, and if it has just been saved, that is what for.
static Idiom use_saved(Finder *finder, Idiom idiom, Idiom if_unsaved)
{
    MaskScope inner = scope_at(finder, finder->scope);
    return inner.idiom == IDIOM_SAVE ? turn_into(finder, finder->scope, idiom, inner.reg)
                                     : if_unsaved;
}

static Idiom narrow(Finder *finder)
{
    // Straight after EXEC was copied back from a register, there's no need to save it again.
    const OutlineEntry *before = finder->at ? entry_at(finder, finder->at - 1) : NULL;
    if (before && before->idiom == IDIOM_END_IF && finder->gists[finder->at - 1].act == ACT_MOVE)
        return begin(finder, IDIOM_IF, before->reg);
    // The next test of a chain belongs to the same `if`, and its lanes come back with the first's.
    bool is_chained = before && before->idiom == IDIOM_IF &&
                      finder->gists[finder->at - 1].act == ACT_COMPARE_EXEC;
    return use_saved(finder, IDIOM_IF, finder->pixel && !is_chained ? IDIOM_KILL : IDIOM_IF);
}

// Where the branch after `at` goes when the operation left no lane; NO_ENTRY if there's no such.
static int32_t when_none_left(const Finder *finder, int32_t at)
{
    bool branches =
        at + 1u < finder->outline->entries.count && finder->gists[at + 1].act == ACT_BRANCH_IF_NONE;
    return branches ? entry_at(finder, at + 1)->target : NO_ENTRY;
}

// Whether the code at `at` only ends a wave that has no pixel left.
static bool gives_up(const Finder *finder, int32_t at)
{
    bool exported = false;
    for (size_t i = at; at != NO_ENTRY && i < MIN(at + 4u, finder->outline->entries.count); i++) {
        if (finder->gists[i].act == ACT_END)
            return exported || finder->pixel;
        exported |= finder->gists[i].act == ACT_EXPORT_NOTHING;
    }
    return false;
}

// ACO takes the lanes that are on from a saved mask, and branches if that empties it.
static Idiom leaving(const Finder *finder, int32_t at)
{
    const Gist *gist = &finder->gists[at];
    int32_t to = when_none_left(finder, at), loop = entry_at(finder, at)->loop;
    if (gist->act != ACT_AND_NOT || to == NO_ENTRY)
        return IDIOM_NONE;
    if (gives_up(finder, to) && (loop == NO_ENTRY || finder->pixel))
        return IDIOM_KILL;
    if (loop == NO_ENTRY || gist->sources[1] != REG_EXEC)
        return IDIOM_NONE;
    return entry_at(finder, to)->loop == loop ? IDIOM_CONTINUE : IDIOM_BREAK;
}

static void survey_loop(Finder *finder, int32_t at)
{
    int32_t start = entry_at(finder, at)->loop;
    const Gist *gist = &finder->gists[at];
    Loop *loop = &finder->loops[start];
    if (at == start)
        loop->done = loop->first_lane = NO_REGISTER;
    if (gist->act == ACT_FIRST_LANE && loop->first_lane == NO_REGISTER)
        loop->first_lane = gist->result;
    if (gist->compares_equal && loop->first_lane != NO_REGISTER &&
        (gist->sources[0] == loop->first_lane || gist->sources[1] == loop->first_lane))
        entry_at(finder, start)->starts = IDIOM_WATERFALL;
    if (gist->act == ACT_AND_NOT && gist->result == REG_EXEC && gist->sources[0] == REG_EXEC &&
        leaving(finder, at) != IDIOM_KILL)
        loop->done = gist->sources[1];
    loop->narrows |=
        leaving(finder, at) == IDIOM_BREAK || entry_at(finder, start)->starts == IDIOM_WATERFALL;
}

static void enter_loop(Finder *finder)
{
    const Loop *loop = &finder->loops[finder->at];
    Idiom idiom = entry_at(finder, finder->at)->starts;
    bool saved = scope_at(finder, finder->scope).idiom == IDIOM_SAVE;
    if (saved && (loop->narrows || loop->done != NO_REGISTER) &&
        (loop->done == NO_REGISTER || idiom == IDIOM_WATERFALL))
        use_saved(finder, idiom, IDIOM_NONE);
    else if (loop->done != NO_REGISTER)
        open_scope(finder, idiom, loop->done);
    entry_at(finder, finder->at)->reg = NO_REGISTER;
}

static bool in_waterfall(const Finder *finder)
{
    int32_t loop = entry_at(finder, finder->at)->loop;
    return loop != NO_ENTRY && entry_at(finder, loop)->starts == IDIOM_WATERFALL;
}

// EXEC becomes the lanes of a kept mask that were off.
static Idiom flip(Finder *finder, uint32_t scope, int reg)
{
    if (!scope)
        return IDIOM_NONE;
    MaskScope kept = scope_at(finder, scope);
    bool own_test = scope_at(finder, kept.parent).idiom == IDIOM_WATERFALL ||
                    scope_at(finder, kept.parent).idiom == IDIOM_NONE;
    if (!in_waterfall(finder) || !own_test || kept.idiom == IDIOM_END_THEN)
        return turn_into(finder, scope, IDIOM_ELSE, reg);
    finder->scope = kept.idiom == IDIOM_WATERFALL ? scope : kept.parent;
    return IDIOM_NEXT_VALUE;
}

// The source that goes with EXEC, or NO_REGISTER.
static int beside_exec(const Gist *gist)
{
    return gist->sources[0] == REG_EXEC   ? gist->sources[1]
           : gist->sources[1] == REG_EXEC ? gist->sources[0]
                                          : NO_REGISTER;
}

static Idiom exec_and_not(Finder *finder, const Gist *gist)
{
    int from = gist->sources[0], taken = gist->sources[1];
    uint32_t scope = scope_keeping(finder, from);
    if (taken == REG_EXEC)
        return flip(finder, scope, from);
    if (leaving(finder, finder->at) == IDIOM_KILL) {
        if (scope_at(finder, scope).idiom == IDIOM_WHOLE_QUADS)
            finder->scope = scope_at(finder, scope).parent;
        return IDIOM_KILL;
    }
    if (from == REG_EXEC && entry_at(finder, finder->at)->loop != NO_ENTRY)
        return label(finder, in_waterfall(finder) ? IDIOM_NEXT_VALUE : IDIOM_BREAK, taken);
    return narrow(finder);
}

static Idiom exec_written(Finder *finder, const Gist *gist)
{
    int other = gist->act == ACT_MOVE ? gist->sources[0] : beside_exec(gist);
    uint32_t scope = scope_keeping(finder, other);
    Idiom kept = scope_at(finder, scope).idiom, inner = scope_at(finder, finder->scope).idiom;
    switch (gist->act) {
    case ACT_MOVE:
        if (other == ALL_ONES)
            return use_saved(finder, IDIOM_ALL_LANES, IDIOM_NONE);
        return scope ? end(finder, scope) : use_saved(finder, IDIOM_IF, IDIOM_NONE);
    case ACT_OR:
        if (!scope && (inner == IDIOM_IF || inner == IDIOM_ELSE))
            scope = finder->scope; // the mask was spilled or copied
        return scope ? end(finder, scope) : IDIOM_NONE;
    case ACT_AND: return kept == IDIOM_WHOLE_QUADS ? end(finder, scope) : narrow(finder);
    case ACT_AND_NOT: return exec_and_not(finder, gist);
    case ACT_XOR: return flip(finder, scope, other);
    case ACT_NOT: return flip(finder, finder->scope, scope_at(finder, finder->scope).reg);
    case ACT_WHOLE_QUADS: return use_saved(finder, IDIOM_WHOLE_QUADS, IDIOM_WHOLE_QUADS);
    default: return IDIOM_NONE;
    }
}

static Idiom recognise(Finder *finder, const Gist *gist)
{
    uint32_t scope = scope_keeping(finder, gist->sources[0]);
    switch (gist->act) {
    case ACT_COMPARE_EXEC: return narrow(finder);
    case ACT_AND_SAVE: {
        bool live_pixels = scope_at(finder, scope).idiom == IDIOM_WHOLE_QUADS;
        return begin(finder, live_pixels ? IDIOM_END_WHOLE_QUADS : IDIOM_IF, gist->result);
    }
    case ACT_OR_SAVE:
        if (gist->sources[0] == ALL_ONES)
            return begin(finder, IDIOM_ALL_LANES, gist->result);
        return turn_into(finder, scope ? scope : finder->scope, IDIOM_END_THEN, gist->result);
    case ACT_AND_NOT_SAVE:
    case ACT_AND_NOT_WRITE: return flip(finder, scope, gist->result);
    default: break;
    }
    if (gist->result == REG_EXEC)
        return exec_written(finder, gist);
    if (gist->act == ACT_MOVE && gist->sources[0] == REG_EXEC)
        return begin(finder, IDIOM_SAVE, gist->result);
    MaskScope inner = scope_at(finder, finder->scope);
    if (gist->act == ACT_XOR && inner.idiom == IDIOM_IF && beside_exec(gist) == inner.reg) {
        turn_into(finder, finder->scope, IDIOM_ELSE_LANES, gist->result);
        return IDIOM_ELSE_LANES;
    }
    return label(finder, leaving(finder, finder->at), gist->result);
}

// A copy of EXEC that's overwritten before EXEC changes was only a number.
static void forget_overwritten(Finder *finder, const Gist *gist)
{
    MaskScope inner = scope_at(finder, finder->scope);
    bool overwritten = inner.reg == gist->result || inner.reg == gist->mask_result;
    if (inner.idiom == IDIOM_SAVE && overwritten && gist->act != ACT_AND_NOT)
        finder->scope = inner.parent;
}

static void put(ScalarSet *set, int reg, bool member)
{
    if (reg >= 0 && reg < SGPR_COUNT)
        set->bits[reg / 64] = (set->bits[reg / 64] & ~(UINT64_C(1) << reg % 64)) | (uint64_t)member
                                                                                       << reg % 64;
}

static ScalarSet masks_after(ScalarSet masks, const Gist *gist)
{
    put(&masks, REG_EXEC, true);
    bool of_masks =
        scalar_set_has(&masks, gist->sources[0]) || scalar_set_has(&masks, gist->sources[1]);
    bool is_mask = (gist->act >= ACT_MOVE && gist->act <= ACT_WHOLE_QUADS && of_masks) ||
                   (gist->act >= ACT_AND_SAVE && gist->act <= ACT_AND_NOT_WRITE);
    for (int i = 0; gist->result >= 0 && i < gist->result_dwords; i++)
        put(&masks, gist->result + i, is_mask && !i);
    put(&masks, gist->mask_result, true);
    return masks;
}

// Where two paths meet, only the scopes that both are in go on.
static uint32_t common_scope(const Finder *finder, uint32_t a, uint32_t b)
{
    for (MaskScope x, y; x = scope_at(finder, a), y = scope_at(finder, b), a != b;) {
        if (x.depth == y.depth && x.reg == y.reg)
            return MAX(a, b);
        if (x.depth >= y.depth)
            a = x.parent;
        else
            b = y.parent;
    }
    return a;
}

enum { UNREACHED, REACHED, LABELLED };

static void pass_on(Finder *finder, const Graph *graph, uint8_t *stages)
{
    ScalarSet masks = masks_after(entry_at(finder, finder->at)->masks, &finder->gists[finder->at]);
    const GraphNode *node = &graph->nodes.items[finder->at];
    for (unsigned n = node->edge_count; n--;) {
        uint32_t next = graph->edges.items[node->first_edge + n];
        OutlineEntry *to = entry_at(finder, next);
        if (stages[next] == LABELLED)
            continue;
        to->scope_before = stages[next] == REACHED
                               ? common_scope(finder, to->scope_before, finder->scope)
                               : finder->scope;
        for (size_t i = 0; i < COUNT_OF(masks.bits); i++)
            to->masks.bits[i] |= masks.bits[i];
        stages[next] = REACHED;
    }
}

void idioms_find(Outline *outline, const Gist *gists, const Graph *graph, bool pixel)
{
    const Words *order = &graph->order;
    Finder finder = {outline, gists, alloc_zeroed(order->count, sizeof(Loop)), .pixel = pixel};
    uint8_t *stages = alloc_zeroed(order->count, 1);
    for (size_t i = 0; i < order->count; i++)
        if (entry_at(&finder, order->items[i])->loop != NO_ENTRY)
            survey_loop(&finder, order->items[i]);
    for (size_t i = 0; i < order->count; i++) {
        OutlineEntry *entry = entry_at(&finder, finder.at = order->items[i]);
        finder.scope = entry->scope_before;
        if (entry->starts)
            enter_loop(&finder);
        entry->scope_before = finder.scope;
        forget_overwritten(&finder, &gists[finder.at]);
        entry->idiom = recognise(&finder, &gists[finder.at]);
        entry->scope_after = finder.scope;
        stages[finder.at] = LABELLED;
        pass_on(&finder, graph, stages);
    }
    free(stages);
    free(finder.loops);
}
