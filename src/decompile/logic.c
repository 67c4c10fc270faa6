// Reduced, ordered binary decision diagrams.
#include "logic.h"

#include "base/bits.h"

// Three numbers make one key.
enum { KEY_BITS = 21, LOGIC_LIMIT = 1 << (KEY_BITS - 1) };

static uint64_t key_of(uint64_t a, uint64_t b, uint64_t c)
{
    return (a << KEY_BITS | b) << KEY_BITS | c;
}

static bool recall(const Map *map, uint64_t key, Logic *f)
{
    uintptr_t found = (uintptr_t)map_get(map, key);
    *f = found - 1;
    return found;
}

static Logic remember(Logics *logics, Map *map, uint64_t key, Logic f)
{
    map_put(map, key, (void *)((uintptr_t)f + 1));
    logics->overflowed |= map->count >= LOGIC_LIMIT;
    return f;
}

void logics_init(Logics *logics)
{
    *logics = (Logics){0};
    for (Logic f = NEVER; f <= ALWAYS; f++)
        VEC_PUSH(&logics->nodes, (LogicNode){UINT32_MAX, f, f, true, NEVER, ALWAYS});
}

void logics_free(Logics *logics)
{
    VEC_FREE(&logics->nodes);
    map_free(&logics->unique, NULL);
    map_free(&logics->choices, NULL);
    map_free(&logics->restrictions, NULL);
}

static Logic intern(Logics *logics, LogicNode node)
{
    Logic f;
    uint64_t key = key_of(node.atom, node.low, node.high);
    if (recall(&logics->unique, key, &f))
        return f;
    VEC_PUSH(&logics->nodes, node);
    return remember(logics, &logics->unique, key, logics->nodes.count - 1);
}

Logic logic_atom(Logics *logics, uint32_t atom, bool uniform, Logic cause)
{
    logics->overflowed |= atom >= LOGIC_LIMIT;
    return intern(logics, (LogicNode){atom, NEVER, ALWAYS, uniform, cause, NEVER});
}

Logic logic_top(Logics *logics, Logic f)
{
    return logic_atom(logics, logics->nodes.items[f].atom, false, NEVER);
}

static Logic branch(Logics *logics, uint32_t atom, Logic low, Logic high)
{
    if (low == high)
        return low;
    Logic alone = logic_atom(logics, atom, false, NEVER);
    const LogicNode *nodes = logics->nodes.items;
    bool uniform = nodes[alone].uniform && nodes[low].uniform && nodes[high].uniform;
    return intern(logics, (LogicNode){atom, low, high, uniform, nodes[alone].cause, NEVER});
}

static Logic side(const Logics *logics, Logic f, uint32_t atom, bool high)
{
    const LogicNode *node = &logics->nodes.items[f];
    return node->atom != atom ? f : high ? node->high : node->low;
}

Logic logic_choose(Logics *logics, Logic condition, Logic if_true, Logic if_false)
{
    if (condition <= ALWAYS || if_true == if_false || logics->overflowed)
        return condition ? if_true : if_false;
    if (if_true == ALWAYS && if_false == NEVER)
        return condition;
    Logic f, sides[2];
    uint64_t key = key_of(condition, if_true, if_false);
    if (recall(&logics->choices, key, &f))
        return f;
    const LogicNode *nodes = logics->nodes.items;
    uint32_t atom = MIN(nodes[condition].atom, MIN(nodes[if_true].atom, nodes[if_false].atom));
    for (int high = 0; high < 2; high++)
        sides[high] =
            logic_choose(logics, side(logics, condition, atom, high),
                         side(logics, if_true, atom, high), side(logics, if_false, atom, high));
    return remember(logics, &logics->choices, key, branch(logics, atom, sides[0], sides[1]));
}

static Logic axioms_of(Logics *logics, Logic f)
{
    LogicNode node = logics->nodes.items[f];
    if (node.axioms || logics->overflowed)
        return node.axioms;
    Logic own = logic_choose(logics, node.cause, logic_top(logics, f), ALWAYS);
    Logic below = logic_and(logics, axioms_of(logics, node.low), axioms_of(logics, node.high));
    Logic all = logic_and(logics, own, below);
    return logics->nodes.items[f].axioms = all;
}

// Coudert and Madre's operator, which brings in no new atom.
static Logic restricted(Logics *logics, Logic f, Logic care)
{
    if (f <= ALWAYS || care <= ALWAYS || logics->overflowed)
        return f;
    Logic result;
    if (recall(&logics->restrictions, key_of(0, f, care), &result))
        return result;
    LogicNode node = logics->nodes.items[f], known = logics->nodes.items[care];
    Logic cares[] = {side(logics, care, node.atom, false), side(logics, care, node.atom, true)};
    if (known.atom < node.atom) {
        result = restricted(logics, f, logic_or(logics, known.low, known.high));
    } else if (!cares[0] || !cares[1]) {
        result = restricted(logics, cares[0] ? node.low : node.high, cares[0] | cares[1]);
    } else {
        Logic low = restricted(logics, node.low, cares[0]);
        result = branch(logics, node.atom, low, restricted(logics, node.high, cares[1]));
    }
    return remember(logics, &logics->restrictions, key_of(0, f, care), result);
}

Logic logic_given(Logics *logics, Logic f, Logic known)
{
    if (f <= ALWAYS)
        return f;
    Logic care = logic_and(logics, known, axioms_of(logics, f));
    if (!logic_choose(logics, f, NEVER, care))
        return ALWAYS;
    return logic_and(logics, f, care) ? restricted(logics, f, care) : NEVER;
}

Logic logic_first_factor(Logics *logics, Logic f)
{
    LogicNode node = logics->nodes.items[f];
    if (f <= ALWAYS || (node.low && node.high))
        return f;
    return node.high ? logic_top(logics, f) : logic_not(logics, logic_top(logics, f));
}

static void visit(const Logics *logics, Logic f, Map *seen, Words *atoms)
{
    if (f <= ALWAYS || map_get(seen, f))
        return;
    map_put(seen, f, seen);
    const LogicNode *node = &logics->nodes.items[f];
    VEC_PUSH(atoms, 2 * node->atom + (node->high != NEVER && node->low != ALWAYS));
    visit(logics, node->low, seen, atoms);
    visit(logics, node->high, seen, atoms);
}

void logic_atoms(const Logics *logics, Logic f, Words *atoms)
{
    Map seen = {0};
    visit(logics, f, &seen, atoms);
    map_free(&seen, NULL);
}
