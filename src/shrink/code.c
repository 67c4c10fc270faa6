// Finds the fewest instructions that show the fault.
//
// Each register starts with the value that the first kept instruction to touch it met, so dropping
// an instruction seldom changes what the others see. The first try is the culprit alone. Then come
// the steps that fed it, then all the steps before it, both laid out with no branches, and at last
// the program as it is.
#include "base/bits.h"
#include "base/map.h"
#include "isa/rewrite.h"
#include "shrinker.h"

enum { WIDENING = 4, WIDEST_SLICE = 64, WIDEST_WINDOW = 1024 };

// Code to choose instructions from. `keep` has a flag for each entry of the listing.
typedef struct {
    Shrinker *shrinker;
    Bytes code;
    Listing listing;
    size_t *entry_of; // for each step of the history, or LISTING_NONE
    size_t culprit;   // an entry; it's always kept, and `fixed` more behind it
    size_t fixed;
    bool all_registers; // are set, and not only those that kept instructions name
    bool *keep;
} Stock;

static bool is_kept(const Stock *stock, const bool *keep, size_t entry)
{
    return entry != LISTING_NONE && (keep[entry] || entry - stock->culprit <= stock->fixed);
}

static void add_new_facts(const Facts *met, Map *seen, Facts *facts)
{
    VEC_EACH (fact, met) {
        uint64_t key = fact_home(fact) * MAX_LANES + fact->lane;
        if (!map_get(seen, key)) {
            map_put(seen, key, facts);
            VEC_PUSH(facts, *fact);
        }
    }
}

static Facts facts_of_kept(const Stock *stock, const bool *keep)
{
    const WaveHistory *history = &stock->shrinker->history;
    Facts facts = {0};
    Map seen = {0};
    for (size_t i = 0; i < history->steps.count; i++)
        if (is_kept(stock, keep, stock->entry_of[i]))
            add_new_facts(&history->steps.items[i].met, &seen, &facts);
    if (stock->all_registers)
        add_new_facts(&history->registers, &seen, &facts);
    map_free(&seen, NULL);
    return facts;
}

static bool try_kept(void *context, const bool *keep)
{
    const Stock *stock = context;
    Rewrite *rewrite = rewrite_start(&stock->listing);
    for (size_t entry = 0; entry + 1 < stock->listing.entries.count; entry++)
        if (!is_kept(stock, keep, entry))
            rewrite_replace(rewrite, entry, NULL, 0);
    TestCase test_case = stock->shrinker->best;
    test_case.code = (Bytes){0};
    test_case.facts = facts_of_kept(stock, keep);
    Error too_far;
    bool laid_out = rewrite_lay_out(rewrite, &test_case.code, &too_far);
    test_case.culprit = laid_out ? rewrite_new_pc(rewrite, stock->culprit) : 0;
    rewrite_free(rewrite);
    if (!laid_out)
        test_case_free(&test_case);
    return laid_out && try_test_case(stock->shrinker, test_case);
}

static void add_word(Bytes *code, uint32_t word)
{
    VEC_APPEND(code, &word, sizeof word);
}

static void list_stock(Stock *stock)
{
    add_word(&stock->code, S_ENDPGM_WORD);
    stock->listing =
        listing_make(stock->shrinker->best.target, stock->code.items, stock->code.count, 0);
    stock->keep = alloc_zeroed(stock->listing.entries.count, sizeof(bool));
}

static void stock_free(Stock *stock)
{
    listing_free(&stock->listing);
    VEC_FREE(&stock->code);
    free(stock->entry_of);
    free(stock->keep);
}

// The steps one after another, as they were executed.
static void stock_straight(Stock *stock)
{
    const WaveHistory *history = &stock->shrinker->history;
    const PastStep *last = &VEC_LAST(&history->steps);
    size_t entries = 0;
    VEC_EACH (step, &history->steps) {
        bool wanted = step == last || !step->changes_flow;
        stock->entry_of[step - history->steps.items] = wanted ? entries++ : LISTING_NONE;
        if (wanted)
            VEC_APPEND(&stock->code, step->words, step->size);
    }
    stock->culprit = entries - 1;
    Inst inst;
    uint64_t target;
    uint8_t *bytes = stock->code.items + stock->code.count - last->size;
    if (isa_decode(stock->shrinker->best.target, bytes, last->size, &inst) &&
        isa_branch_target(&inst, 0, &target))
        memcpy(bytes, &(int16_t){1}, sizeof(int16_t));
    const Divergence *fault = stock->shrinker->fault;
    if (last->changes_flow || (fault->at.in >= IN_PC && fault->cause < CAUSE_REFUSED)) {
        add_word(&stock->code, MARKER_WORD);
        stock->fixed = 1;
    }
    list_stock(stock);
}

// The program itself, with every instruction that the wave executed kept.
static void stock_program(Stock *stock)
{
    const WaveHistory *history = &stock->shrinker->history;
    const Program *program = stock->shrinker->session->program;
    VEC_APPEND(&stock->code, program->image.items + program->code_start, program->code_size & ~3U);
    list_stock(stock);
    for (size_t i = 0; i < history->steps.count; i++) {
        stock->culprit = listing_find(&stock->listing, history->steps.items[i].pc);
        stock->entry_of[i] = stock->culprit;
        if (stock->culprit != LISTING_NONE)
            stock->keep[stock->culprit] = true;
    }
}

static bool feeds(const PastStep *step, const Map *needed)
{
    VEC_EACH (fact, &step->met)
        if (fact->is_written && map_get(needed, fact_home(fact)))
            return true;
    return false;
}

// Keeps the `width` latest steps before the culprit, of those that feed it if `slice` is set.
// Returns how many there were.
static size_t keep_latest(Stock *stock, size_t width, bool slice)
{
    const WaveHistory *history = &stock->shrinker->history;
    memset(stock->keep, 0, stock->listing.entries.count);
    Map needed = {0};
    size_t kept = 0;
    for (size_t i = history->steps.count; i-- > 0 && kept < width;) {
        const PastStep *step = &history->steps.items[i];
        size_t entry = stock->entry_of[i];
        if (entry == LISTING_NONE || (entry != stock->culprit && slice && !feeds(step, &needed)))
            continue;
        VEC_EACH (fact, &step->met)
            if (fact->is_read)
                map_put(&needed, fact_home(fact), stock);
        stock->keep[entry] = entry != stock->culprit;
        kept += stock->keep[entry];
    }
    map_free(&needed, NULL);
    return kept;
}

static bool widen(Stock *stock, size_t widest, bool slice)
{
    for (size_t width = WIDENING, before = 0; width <= widest; width *= WIDENING) {
        size_t kept = keep_latest(stock, width, slice);
        if (kept > before && try_kept(stock, stock->keep))
            return true;
        before = kept;
    }
    return false;
}

// A faulty translation may read or write a register that the instruction doesn't name.
static bool find_straight(Stock *stock)
{
    stock_straight(stock);
    if (try_kept(stock, stock->keep))
        return true;
    stock->all_registers = true;
    return try_kept(stock, stock->keep) || widen(stock, WIDEST_SLICE, true) ||
           widen(stock, WIDEST_WINDOW, false);
}

static bool find_in_program(Stock *stock)
{
    stock_program(stock);
    if (!stock->shrinker->history.from_entry || stock->culprit == LISTING_NONE)
        return false;
    stock->keep[stock->culprit] = false;
    if (try_kept(stock, stock->keep))
        return true;
    // Even code that comes later, or never runs, may change how a translator treats the rest.
    for (size_t entry = stock->entry_of[0]; entry + 1 < stock->listing.entries.count; entry++)
        stock->keep[entry] = entry != stock->culprit;
    return try_kept(stock, stock->keep);
}

static bool shrink_from(Shrinker *shrinker, bool (*find)(Stock *stock))
{
    Stock stock = {shrinker,
                   .entry_of = alloc_zeroed(shrinker->history.steps.count, sizeof(size_t))};
    bool found = find(&stock);
    if (found)
        minimise(shrinker, stock.keep, stock.listing.entries.count, try_kept, &stock);
    stock_free(&stock);
    return found;
}

bool shrink_code(Shrinker *shrinker)
{
    return shrink_from(shrinker, find_straight) || shrink_from(shrinker, find_in_program);
}
