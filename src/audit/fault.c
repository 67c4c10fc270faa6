// Cuts a failed trial down, and says what is wrong with it.
#include "base/bits.h"
#include "bench.h"
#include "isa/measured.h"

typedef struct {
    const AuditBench *bench;
    const AuditTrial *trial;
    TrialStatus status;
    Cut cut;       // the least so far that fails
    unsigned lane; // of the whole trial, that went wrong in it
    Error *error;
} Shrinker;

// Takes the cut if the trial still fails with it.
static bool try_cut(Shrinker *s, Cut cut)
{
    if (s->error->kind)
        return false;
    Hearing hearing;
    bool fails = hearing_open(&hearing, s->bench, &s->trial, 1, cut, HEAR_QUICKLY, s->error) &&
                 hearing.status == s->status;
    if (fails) {
        uint64_t lanes = hearing.comparison.divergences.items->lanes;
        s->cut = cut;
        s->lane = cut.first_lane + (lanes ? __builtin_ctzll(lanes) : 0);
    }
    hearing_close(&hearing);
    return fails;
}

// Leaves out runs of statements, shorter and shorter.
static void drop_statements(Shrinker *s, unsigned statements)
{
    for (unsigned length = statements / 3; length; length /= 2)
        for (unsigned first = 0; first < statements; first += length) {
            Cut cut = s->cut;
            cut.dropped |= low_bits(length) << first;
            if (cut.dropped != s->cut.dropped)
                try_cut(s, cut);
        }
}

static void keep_one_round(Shrinker *s, const Divergence *first)
{
    Cut cut = s->cut;
    cut.first_round = first->group[0];
    cut.rounds = 1;
    cut.witnesses = false;
    if (s->trial->setup.stage != STAGE_COMPUTE || try_cut(s, cut))
        return;
    cut.witnesses = true;
    try_cut(s, cut);
}

static bool keep_lanes(Shrinker *s, unsigned threads)
{
    Cut cut = s->cut;
    cut.first_lane = s->lane / threads * threads;
    cut.threads = threads;
    return threads >= s->cut.threads || (s->trial->setup.stage == STAGE_COMPUTE && try_cut(s, cut));
}

// An instruction with many operands has descriptors among them, which the script shows.
static void add_values(const Divergence *d, Text *text)
{
    enum { MOST_OPERANDS = 4 };
    unsigned lane = d->lanes ? __builtin_ctzll(d->lanes) : 0, index = d->per_lane ? lane : 0;
    text_printf(text, "%s is ", d->place);
    value_print(d->at, d->show, d->actual[index], text);
    text_add(text, " and should be ");
    value_print(d->at, d->show, d->expected[index], text);
    const char *separator = ", from ";
    VEC_EACH (source, &d->operands) {
        if (d->at.in > IN_VECTOR ||
            (d->operands.count > MOST_OPERANDS && source->at.in != IN_VECTOR))
            continue;
        text_printf(text, "%s%s = ", separator, source->name);
        value_print(source->at, source->show, source->values[lane], text);
        separator = ", ";
    }
}

// A translator's last words mostly say why it died, so they join the first line.
static void describe_failure(const Divergence *d, Text *text)
{
    static const char lead[] = "\n    | ";
    const char *detail = d->detail ?: cause_words(d->cause), *output = strstr(detail, lead);
    text_append(text, detail, strcspn(detail, "\n"));
    const char *last[3] = {0};
    for (const char *line = output; line; line = strstr(line + 1, lead)) {
        memmove(last, last + 1, sizeof last - sizeof *last);
        last[COUNT_OF(last) - 1] = line + strlen(lead);
    }
    for (size_t i = 0; d->cause == CAUSE_CRASHED && i < COUNT_OF(last); i++)
        if (last[i])
            text_printf(text, " | %.*s", (int)strcspn(last[i], "\n"), last[i]);
    text_add(text, detail + strcspn(detail, "\n"));
}

// The first line says what is wrong. If that can be put in words, the values follow it.
static void describe(const Divergence *d, bool is_named, Text *text)
{
    if (d->cause >= CAUSE_REFUSED)
        return describe_failure(d, text);
    if (d->rule && is_named)
        text_printf(text, "on this hardware, %s\n", rule_info(d->rule)->words);
    else if (d->deed && is_named)
        text_printf(text, "%.*s %s: ", (int)strcspn(d->instruction, " "), d->instruction, d->deed);
    else if (d->detail && !starts_with(d->detail, "seen at"))
        text_printf(text, "%s: ", d->detail);
    add_values(d, text);
}

// Only a self-test puts the harness on trial. In any other, a change to that which happens to give
// the module's outputs explains nothing.
static bool is_convincing(const Shrinker *s, const Hearing *hearing, Inst *inst)
{
    const Divergence *d = hearing->comparison.divergences.items;
    const Program *program = hearing->scene.program;
    if (hearing->status != s->status || d->certainty > CERTAINTY_CONFIRMED || d->pc < 0 ||
        d->pc >= program->code_size || !program_decode(program, d->pc, inst))
        return false;
    if (s->trial->subject.size)
        return inst->opcode == s->trial->subject.opcode;
    bool keeps = inst->memory.base.kind && inst->memory.base.reg == S_OUT;
    return s->trial->is_self_test || (d->pc >= hearing->scene.spans.items->start && !keeps);
}

static bool find_culprit(Shrinker *s, const Hearing *whole, AuditFinding *finding)
{
    // One instruction that isn't translated needs no search, and one through an image is dear.
    const Divergence *d = whole->comparison.divergences.items;
    if (s->trial->subject.size && (s->status != TRIAL_WRONG || s->trial->setup.texture)) {
        describe(d, false, &finding->message);
        return true;
    }
    Hearing hearing;
    Inst inst;
    bool ok = hearing_open(&hearing, s->bench, &s->trial, 1, s->cut, HEAR_AND_NAME, s->error);
    bool is_named = ok && is_convincing(s, &hearing, &inst);
    if (is_named) {
        d = hearing.comparison.divergences.items;
        text_add(&finding->culprit, opcode_info(inst.opcode)->name);
    }
    if (d->rule && is_named)
        rule_name(d->rule, &finding->topic);
    describe(d, is_named, &finding->message);
    hearing_close(&hearing);
    return ok;
}

static void name_constructs(uint32_t constructs, Text *topic)
{
    text_free(topic);
    EACH_BIT (construct, constructs) {
        const char *idiom = construct_idiom(construct);
        text_printf(topic, "%s%s", topic->length ? " + " : "", strchr(idiom, '.') + 1);
    }
}

// Gives whether the trial still fails, and so has its script.
static bool try_script(Shrinker *s, Manner manner, AuditFinding *finding)
{
    Hearing hearing;
    bool fails = hearing_open(&hearing, s->bench, &s->trial, 1, s->cut, manner, s->error) &&
                 (hearing.status == s->status || manner != HEAR_PRUNED) &&
                 scene_write_script(&hearing.scene, s->trial->name, hearing.comparison.actual,
                                    &finding->script, s->error);
    if (fails && hearing.scene.statements)
        name_constructs(hearing.scene.constructs, &finding->topic);
    hearing_close(&hearing);
    return fails;
}

// What can't be translated seldom depends on values, so the least cut is tried at once.
static bool try_least_script(Shrinker s, AuditFinding *finding)
{
    s.cut = (Cut){0, 1, 0, s.trial->setup.stage == STAGE_COMPUTE ? 1 : s.cut.threads,
                  .dropped = s.cut.dropped};
    return try_script(&s, HEAR_PRUNED, finding);
}

bool explain_fault(const AuditBench *bench, const AuditTrial *trial, const Hearing *whole,
                   AuditFinding *finding, Error *error)
{
    enum { FEW_LANES = 16 };
    Shrinker s = {bench, trial, whole->status, whole->scene.cut, .error = error};
    bool ran = whole->comparison.divergences.items->cause < CAUSE_REFUSED;
    if (ran)
        keep_one_round(&s, whole->comparison.divergences.items);
    // The search for a culprit is quick on a few lanes, but one alone would fit too many.
    bool needs_few_lanes = ran && keep_lanes(&s, FEW_LANES);
    drop_statements(&s, whole->scene.statements);
    if (error->kind || !find_culprit(&s, whole, finding) || s.status == TRIAL_UNSUPPORTED ||
        (!ran && try_least_script(s, finding)))
        return !error->kind;
    if (needs_few_lanes)
        keep_lanes(&s, 1);
    if (!error->kind && !try_script(&s, HEAR_PRUNED, finding) && !error->kind)
        try_script(&s, HEAR_QUICKLY, finding);
    return !error->kind;
}
