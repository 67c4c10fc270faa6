// Gathers comparisons into a verdict.
#include "compare/verdict.h"

#include <inttypes.h>

#include "base/bits.h"
#include "isa/measured.h"

const char *const verdict_status_names[] = {"unchecked", "agrees", "differs"};

void verdict_free(Verdict *verdict)
{
    VEC_EACH (culprit, &verdict->culprits) {
        free(culprit->opcode);
        free(culprit->reason);
        free(culprit->summary);
        free(culprit->text);
        json_decref(culprit->json);
    }
    VEC_FREE(&verdict->culprits);
    strings_free(&verdict->assumed);
    strings_free(&verdict->notes);
    reach_free(&verdict->reach);
    output_tallies_free(&verdict->outputs);
    free(verdict->description);
    free(verdict->against);
    free(verdict->runs_on);
    free(verdict->gap);
    *verdict = (Verdict){0};
}

// An encoding's suffix is no part of it.
static char *opcode_of(const Divergence *divergence)
{
    static const char *const suffixes[] = {"_e32", "_e64", "_dpp", "_sdwa"};
    const char *text = divergence->instruction;
    if (*text == '(') // there is none
        return alloc_printf("%.*s", (int)strcspn(text + 1, ")"), text + 1);
    char *name = alloc_printf("%.*s", (int)strcspn(text, " "), text);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (ends_with(name, suffixes[i]))
            name[strlen(name) - strlen(suffixes[i])] = '\0';
    return name;
}

static char *reason_of(const Divergence *divergence, const char *opcode)
{
    static const char *const deeds[CAUSE_COUNT] = {
        [CAUSE_UNKNOWN] = "gives a wrong result",
        [CAUSE_NOT_FUSED] = "is computed as a multiply and then an add",
        [CAUSE_FUSED] = "is computed as a fused multiply-add",
        [CAUSE_DENORMAL_FLUSHED] = "flushes a denormal",
        [CAUSE_DENORMAL_KEPT] = "keeps a denormal",
        [CAUSE_ROUNDING_MODE] = "rounds in another direction",
        [CAUSE_NAN_BITS] = "gives a different NaN",
        [CAUSE_NAN_HANDLING] = "handles a NaN differently",
        [CAUSE_ZERO_SIGN] = "gives a zero of the wrong sign",
        [CAUSE_PRECISION] = "is less precise",
        [CAUSE_NOT_WRITTEN] = "doesn't write its result",
        [CAUSE_INACTIVE_LANES] = "writes inactive lanes",
        [CAUSE_STRAY_WRITE] = "writes where it shouldn't",
        [CAUSE_PARTIAL_MASK] = "sees only some of the wave's lanes",
        [CAUSE_WRONG_MASK] = "gives a wrong lane mask",
        [CAUSE_WRONG_FLAG] = "gives a wrong flag",
        [CAUSE_WRONG_STORE] = "stores a wrong value",
        [CAUSE_WRONG_BRANCH] = "goes the wrong way",
        [CAUSE_ONE_SIDED_FAULT] = "faults on only one side",
        [CAUSE_REFUSED] = "is refused by the translator",
        [CAUSE_CRASHED] = "crashes the translator",
        [CAUSE_HUNG] = "hangs the translator",
    };
    if (divergence->rule && !divergence->deed) {
        Text reason = {0};
        text_printf(&reason, "%s lacks the hardware's rule ", opcode);
        rule_name(divergence->rule, &reason);
        return text_take(&reason);
    }
    const char *deed = divergence->deed ?: deeds[divergence->cause];
    return deed ? alloc_printf("%s %s", opcode, deed)
                : alloc_printf("of %s: %s", opcode, cause_words(divergence->cause));
}

void verdict_add_fault(Verdict *verdict, const Divergence *divergence, uint64_t seed)
{
    Culprit culprit = {.step = divergence->step,
                       .seed = seed,
                       .pc = divergence->pc,
                       .cause = divergence->cause,
                       .opcode = opcode_of(divergence),
                       .json = divergence_json(divergence)};
    culprit.reason = reason_of(divergence, culprit.opcode);
    json_object_set_new(culprit.json, "opcode", json_string(culprit.opcode));
    Text text = {0};
    divergence_summary(divergence, &text);
    culprit.summary = text_take(&text);
    divergence_print(divergence, divergence->certainty == CERTAINTY_SEEN ? "gpu" : "module", &text);
    if (verdict->invented) {
        text_printf(&text, "  in the state of `invent %" PRIu64 "`\n", seed);
        json_object_set_new(culprit.json, "seed", json_integer((json_int_t)seed));
    }
    culprit.text = text_take(&text);
    VEC_PUSH(&verdict->culprits, culprit);
}

static bool is_among(const Culprit *culprits, size_t count, const Divergence *divergence)
{
    for (size_t i = 0; i < count; i++)
        if (culprits[i].pc == divergence->pc && culprits[i].cause == divergence->cause)
            return true;
    return false;
}

static void add_notes(Verdict *verdict, const char *lines)
{
    for (size_t length; *lines; lines += length + (lines[length] == '\n')) {
        length = strcspn(lines, "\n");
        bool known = !length;
        VEC_EACH (note, &verdict->notes)
            known |= strlen(*note) == length && !memcmp(*note, lines, length);
        if (!known)
            VEC_PUSH(&verdict->notes, alloc_printf("%.*s", (int)length, lines));
    }
}

// An invented state is no fault of the user's, so what stops it only leaves the program unchecked.
static void add_early_end(Verdict *verdict, const Comparison *comparison, uint64_t seed)
{
    static const char *const endings[] = {
        [COMPARED_TO_STEP] = "; the rest was not compared",
        [COMPARED_TO_FAULT] = ", up to a fault",
        [COMPARED_TOO_UNLIKE] =
            "; the sides are too unlike to compare further, so mend these first",
        [COMPARED_TO_FINDING] = "; the rest was not compared",
    };
    verdict->ending = verdict->ending ?: endings[comparison->end];
    Error why = comparison->fault;
    if (!why.kind) {
        fail(&why, ERROR_UNCHECKED, "the comparison stopped after %" PRIu64 " steps",
             comparison->steps);
    } else if (verdict->invented) {
        error_prefix(&why, "in the state of `invent %" PRIu64 "`", seed);
        why.kind = ERROR_UNCHECKED;
    }
    if (comparison->fault.kind || !comparison->divergences.count)
        verdict_add_gap(verdict, &why);
}

void verdict_add(Verdict *verdict, const Comparison *comparison, uint64_t seed)
{
    size_t earlier = verdict->culprits.count;
    VEC_EACH (divergence, &comparison->divergences)
        if (!is_among(verdict->culprits.items, earlier, divergence))
            verdict_add_fault(verdict, divergence, seed);
    add_notes(verdict, text_string(&comparison->notes));
    output_tallies_add(&verdict->outputs, &comparison->outputs);
    verdict->states++;
    verdict->steps += comparison->steps;
    verdict->tolerated += comparison->tolerated;
    if (comparison->end != COMPARED_TO_END)
        add_early_end(verdict, comparison, seed);
}

void verdict_add_gap(Verdict *verdict, const Error *why)
{
    if (verdict->gap)
        return;
    Text text = {0};
    text_add_error(&text, why);
    verdict->gap = text_take(&text);
    verdict->gap_kind = why->kind;
    verdict->gap_has_place = *why->place;
}

VerdictStatus verdict_status(const Verdict *verdict)
{
    if (verdict->culprits.count)
        return STATUS_DIFFERS;
    return verdict->gap || !verdict->reach.executed ? STATUS_UNCHECKED : STATUS_AGREES;
}

ErrorKind verdict_exit_status(const Verdict *verdict)
{
    VerdictStatus status = verdict_status(verdict);
    if (status == STATUS_UNCHECKED)
        return verdict->gap_kind ?: ERROR_UNCHECKED;
    return status == STATUS_DIFFERS ? ERROR_FAILED : ERROR_NONE;
}
