// Gathers what went wrong into causes, and ranks them.
//
// A trial's cause is the first of these that it has: another opcode that is to blame and fails its
// own trial; a measured rule; a format; a variant that fails for several opcodes of a kind; a
// family in which two opcodes fail; its opcode.
#include <fnmatch.h>

#include "base/bits.h"
#include "base/hash.h"
#include "base/map.h"
#include "state.h"

enum { SEVERAL = 3 };

// clang-format off
// Opcodes that a translator mostly does with the same code. The first match counts.
static const char *const close_families[] = {
    "v_cmp*_class_*", "v_cmp*_n??_f*", "v_cmp*_f64", "v_cmp*_[iu]64", "v_cmp*16", "v_cmps*",
    "v_cmpx_*", "v_cmp_*", "s_*_saveexec_*", "s_*_wrexec_*", "s_cbranch_cdbg*", "s_cbranch_vcc*",
    "s_cmpk_*", "s_bitcmp*", "s_m[ai][xn]_*", "s_bfe_*", "s_load_*", "s_buffer_load_*",
    "[sv]_movrel*", "v_subb*", "v_align*", "v_mbcnt*", "v_cvt_f32_ubyte*", "v_cvt_pk_?16_?32",
    "v_*_legacy_f32", "v_*_clamp_*", "image_sample*_o*", "image_*_g16", "image_*_a", "image_*_cd*", "image_*_cl*",
    "image_*_pck*", NULL,
};

// These only gather what a translator lacks.
static const char *const loose_families[] = {
    "s_*atomic_*", "s_*store_*", "s_scratch_*", "s_*64", "s_*32*", "v_div_*", "v_pk_*", "v_dot*",
    "v_*sad_*", "v_interp_*_f16", "v_*_f64*", "v_*_f16*", "v_*_[iub]16", "ds_*_src2_*", "ds_*_d16*",
    "ds_*64", "ds_*_f32", "ds_*32", "ds_*", "*buffer_*_d16*", "buffer_atomic_*", "tbuffer_load_*",
    "tbuffer_store_*", "buffer_*_format_*", "flat_*", "global_atomic_*", "global_*", "scratch_*",
    "image_atomic_*", "image_gather*", "image_sample*", NULL,
};
// clang-format on

typedef struct {
    const AuditTrial *trial;
    const AuditFinding *finding;
    char *variant, *family, *name; // the first two may be NULL
    double weight;
} Suspect;

typedef VEC(Suspect) Suspects;

static const char *kind_of(Opcode opcode)
{
    Encoding encoding = opcode_info(opcode)->encoding;
    switch (encoding) {
    case ENC_DS: return "ds_*";
    case ENC_MUBUF:
    case ENC_MTBUF: return opcode_has(opcode, OPF_STORE) ? "*buffer_store*" : "*buffer_*";
    case ENC_FLAT: return "flat_*";
    case ENC_GLOBAL: return "global_*";
    case ENC_SCRATCH: return "scratch_*";
    case ENC_MIMG: return "image_*";
    default: return encoding <= ENC_SMEM ? "s_*" : "v_*";
    }
}

// What sets a trial apart from its opcode's plain one: "v_*_dpp", "ds_*.gds". Edge values and SCC
// show each opcode's own faults.
static char *variant_of(const AuditTrial *trial)
{
    Opcode opcode = trial->subject.opcode;
    const char *rest = opcode ? trial->name + strlen(opcode_info(opcode)->name) : "";
    const char *dot = strchr(rest, '.');
    if (!*rest || trial->idiom || !strcmp(rest, "_e64") || !strcmp(rest, ".edges") ||
        (!strcmp(rest, ".scc") && !trial->on_masks))
        return NULL;
    return alloc_printf("%s%s", kind_of(opcode), dot ?: rest);
}

static char *family_among(const char *const *families, const AuditTrial *trial)
{
    for (; trial->subject.opcode && *families; families++)
        if (!fnmatch(*families, opcode_info(trial->subject.opcode)->name, 0))
            return alloc_printf("%s%s", *families, strchr(trial->name, '.') ?: "");
    return NULL;
}

static char *family_of(const AuditTrial *trial, TrialStatus status)
{
    return family_among(close_families, trial)
               ?: (status == TRIAL_WRONG ? NULL : family_among(loose_families, trial));
}

// A layout of bits goes wrong for every kind of number, and a limit for every layout.
static char *layout_name(const AuditTrial *trial)
{
    Opcode opcode = trial->subject.opcode;
    const char *number = strrchr(trial->format, '_'),
               *kind = trial->setup.texture ? opcode_info(opcode)->name : kind_of(opcode);
    if (trial->setup.draw == DRAW_EDGES)
        return alloc_printf("%s.*%s.edges", kind, number);
    return alloc_printf("%s.%.*s_*", kind, (int)(number - trial->format), trial->format);
}

// Where many layouts fail, it's the conversion as a whole.
static char *format_name(const Suspects *suspects, const Suspect *suspect)
{
    enum { MANY = 6 };
    char *name = layout_name(suspect->trial);
    size_t kind = strcspn(name, ".") + 1;
    Map layouts = {0};
    VEC_EACH (other, suspects) {
        char *others = other->trial->format ? layout_name(other->trial) : NULL;
        if (others && other->finding->status == suspect->finding->status &&
            !strncmp(name, others, kind) && others[kind] != '*')
            map_put(&layouts, hash_string(0, others), name);
        free(others);
    }
    char *whole = layouts.count >= MANY && name[kind] != '*'
                      ? alloc_printf("%.*sFORMAT", (int)kind, name)
                      : alloc_string(name);
    map_free(&layouts, NULL);
    free(name);
    return whole;
}

// Whether several opcodes fail in the same way, and have this text in the same member.
static bool is_shared(const Suspects *suspects, const Suspect *suspect, bool by_variant)
{
    const char *key = by_variant ? suspect->variant : suspect->family;
    Opcode seen[SEVERAL] = {0};
    size_t count = 0;
    for (size_t i = 0; key && i < suspects->count && count < SEVERAL; i++) {
        const Suspect *other = &suspects->items[i];
        const char *others = by_variant ? other->variant : other->family;
        Opcode opcode = other->trial->subject.opcode;
        if (others && other->finding->status == suspect->finding->status && opcode != seen[0] &&
            opcode != seen[1] && !strcmp(key, others))
            seen[count++] = opcode;
    }
    return count >= (by_variant ? SEVERAL : 2U);
}

// Whether each of a list's constructs is in the other.
static bool is_part_of(const char *constructs, const char *others)
{
    char *list = alloc_string(constructs), *rest = list, *padded = alloc_printf(" %s ", others);
    bool is_part = true;
    for (const char *word; is_part && (word = strsep(&rest, " "));) {
        char *sought = alloc_printf(" %s ", word);
        is_part = strstr(padded, sought);
        free(sought);
    }
    free(padded);
    free(list);
    return is_part;
}

// A program that has all the constructs of a simpler one is taken to fail for the same reason.
static char *program_name(const Suspects *suspects, const Suspect *suspect)
{
    const Text *least = &suspect->finding->topic;
    VEC_EACH (other, suspects) {
        const Text *topic = &other->finding->topic;
        if (other->trial->write == write_generated &&
            other->finding->status == suspect->finding->status && topic->length &&
            topic->length < least->length &&
            is_part_of(topic->chars, suspect->finding->topic.chars))
            least = topic;
    }
    return alloc_printf("program with %s", least->chars ?: "plain code");
}

static char *own_name(const Suspects *suspects, const Suspect *suspect)
{
    const AuditTrial *trial = suspect->trial;
    const AuditFinding *finding = suspect->finding;
    if (trial->write == write_generated)
        return program_name(suspects, suspect);
    if (finding->topic.length)
        return alloc_printf("rule %s", finding->topic.chars);
    if (trial->format)
        return format_name(suspects, suspect);
    if (is_shared(suspects, suspect, true))
        return alloc_string(suspect->variant);
    if (is_shared(suspects, suspect, false))
        return alloc_string(suspect->family);
    if (trial->parent < SERVICE_COUNT && !trial->idiom)
        return alloc_string(opcode_info(trial->subject.opcode)->name);
    return alloc_string(trial->name);
}

// The failed trial of another opcode that this one is blamed on, or NULL.
static const Suspect *find_source(const Suspects *suspects, const Suspect *suspect)
{
    Opcode culprit = opcode_find(text_string(&suspect->finding->culprit));
    if (!culprit || culprit == suspect->trial->subject.opcode)
        return NULL;
    VEC_EACH (other, suspects)
        if (other->trial->subject.opcode == culprit && other->trial->parent < SERVICE_COUNT &&
            other->finding->status == suspect->finding->status)
            return other;
    return NULL;
}

static AuditCause *cause_named(AuditCauses *causes, TrialStatus status, const char *name)
{
    VEC_EACH (cause, causes)
        if (cause->status == status && !strcmp(cause->name, name))
            return cause;
    VEC_PUSH(causes, (AuditCause){status, alloc_string(name)});
    return &VEC_LAST(causes);
}

// Suspects come heaviest first, so the first of a cause speaks for it.
static void add_trial(AuditCause *cause, const Suspect *suspect, const char *message,
                      const Census *game)
{
    Opcode opcode = suspect->trial->subject.opcode;
    if (!cause->trials.count) {
        cause->message = alloc_printf("%.*s", (int)strcspn(message, "\n"), message);
        cause->weight = suspect->weight;
    }
    VEC_PUSH(&cause->trials, suspect->finding);
    if (game && opcode)
        cause->programs = MAX(cause->programs, game->opcodes[opcode].programs);
}

static void add_notes(AuditCauses *causes, const Suspect *suspect, const Census *game)
{
    char *notes = alloc_string(text_string(&suspect->finding->message)), *rest = notes;
    for (const char *note; (note = strsep(&rest, "\n"));)
        add_trial(cause_named(causes, TRIAL_RIGHT, note), suspect, note, game);
    free(notes);
}

static int by_weight(const void *a, const void *b)
{
    const Suspect *first = a, *second = b;
    if (first->weight != second->weight)
        return first->weight < second->weight ? 1 : -1;
    return first->trial < second->trial ? -1 : 1;
}

static Suspects list_suspects(const Audit *audit, const Census *game, bool notes)
{
    // The guess only breaks ties among what a game has no use for.
    const double tie = 1e-9;
    Suspects suspects = {0};
    VEC_EACH (index, &audit->chosen) {
        const AuditTrial *trial = &audit->plan.trials.items[*index];
        const AuditFinding *finding = &audit->entries[*index].finding;
        if (!finding->message.length || finding->status == TRIAL_UNTRIED ||
            notes != (finding->status == TRIAL_RIGHT))
            continue;
        double weight = trial_weight(audit->plan.target, trial, NULL);
        if (game)
            weight = trial_weight(audit->plan.target, trial, game) + tie * weight;
        VEC_PUSH(&suspects, (Suspect){trial, finding, variant_of(trial),
                                      family_of(trial, finding->status), NULL, weight});
    }
    if (suspects.count)
        qsort(suspects.items, suspects.count, sizeof(Suspect), by_weight);
    return suspects;
}

static void suspects_free(Suspects *suspects)
{
    VEC_EACH (suspect, suspects) {
        free(suspect->variant);
        free(suspect->family);
        free(suspect->name);
    }
    VEC_FREE(suspects);
}

static size_t count_waiting(const Audit *audit, const AuditTrial *trial)
{
    size_t count = 0;
    VEC_EACH (index, &audit->chosen)
        count += audit->entries[*index].blocker == trial - audit->plan.trials.items;
    return count;
}

AuditCauses audit_causes(const Audit *audit, const Census *game)
{
    AuditCauses causes = {0};
    Suspects suspects = list_suspects(audit, game, false), noted = list_suspects(audit, game, true);
    VEC_EACH (suspect, &suspects)
        suspect->name = own_name(&suspects, suspect);
    for (int is_blamed_elsewhere = 0; is_blamed_elsewhere < 2; is_blamed_elsewhere++)
        VEC_EACH (suspect, &suspects) {
            const Suspect *source = find_source(&suspects, suspect);
            if (is_blamed_elsewhere != (source != NULL))
                continue;
            AuditCause *cause =
                cause_named(&causes, suspect->finding->status, (source ?: suspect)->name);
            add_trial(cause, suspect, text_string(&suspect->finding->message), game);
            cause->waiting += count_waiting(audit, suspect->trial);
        }
    VEC_EACH (suspect, &noted)
        add_notes(&causes, suspect, game);
    suspects_free(&suspects);
    suspects_free(&noted);
    return causes;
}

void audit_causes_free(AuditCauses *causes)
{
    VEC_EACH (cause, causes) {
        free(cause->name);
        free(cause->message);
        VEC_FREE(&cause->trials);
    }
    VEC_FREE(causes);
}

json_t *audit_cause_json(const AuditCause *cause)
{
    json_t *names = json_array();
    VEC_EACH (finding, &cause->trials)
        json_array_append_new(names, json_string((*finding)->name));
    return json_pack("{ss ss ss ss? so sI sf}", "name", cause->name, "status",
                     cause->status == TRIAL_RIGHT ? "note" : trial_status_name(cause->status),
                     "message", cause->message, "script", cause->trials.items[0]->script.chars,
                     "trials", names, "waiting", (json_int_t)cause->waiting, "weight",
                     cause->weight);
}
