// Collects findings: one for each cause, with the other instructions where that cause shows.
#include "checker.h"

static const struct {
    const char *name;
    bool is_note;
} kinds[] = {
#define X(kind, name, is_note) {name, is_note},
    FINDING_KINDS(X)
#undef X
};

const char *finding_name(FindingKind kind)
{
    return kinds[kind].name;
}

bool finding_is_note(FindingKind kind)
{
    return kinds[kind].is_note;
}

static uint64_t report_key(const Lifted *lifted, FindingKind kind)
{
    return (lifted->address & ADDRESS_MASK) * FINDING_KIND_COUNT + kind;
}

bool is_reported(const Checker *checker, const Lifted *lifted, FindingKind kind)
{
    return checker->findings->count >= MAX_FINDINGS ||
           map_get(&checker->reported, report_key(lifted, kind));
}

static bool shows_at(const Finding *finding, uint64_t address)
{
    VEC_EACH (also, &finding->also)
        if (*also == address)
            return true;
    return finding->address == address;
}

// Another state may show at the same instruction what looks like another cause.
static Finding *find_cause(const Findings *findings, FindingKind kind, uint64_t cause,
                           uint64_t address)
{
    VEC_EACH (finding, findings)
        if (finding->kind == kind && (finding->cause == cause || finding->address == address))
            return finding;
    return NULL;
}

Finding *report(Checker *checker, const Step *step, FindingKind kind, uint64_t cause,
                const char *format, ...)
{
    if (is_reported(checker, step->lifted, kind))
        return NULL;
    map_put(&checker->reported, report_key(step->lifted, kind), checker);
    uint64_t address = step->lifted->address;
    Finding *known = find_cause(checker->findings, kind, cause, address);
    if (known && (!checker->is_repeat || !shows_at(known, address)) && known->address != address)
        VEC_PUSH(&known->also, address);
    if (known)
        return NULL;
    Text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    VEC_PUSH(checker->findings, (Finding){kind, step->step, step->machine->group_index, address,
                                          step->wave->index, text_take(&message), .cause = cause});
    return &VEC_LAST(checker->findings);
}

void blame(Finding *finding, uint64_t address, const char *format, ...)
{
    if (!finding)
        return;
    Text words = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&words, format, arguments);
    va_end(arguments);
    finding->other = text_take(&words);
    finding->other_address = address;
}

static void finding_free(Finding *finding)
{
    free(finding->message);
    free(finding->other);
    VEC_FREE(&finding->also);
}

// A read that comes before the write that it races with finds nothing there.
void drop_consequences(Checker *checker, size_t first)
{
    for (size_t i = checker->findings->count; i-- > first;) {
        Finding *finding = &checker->findings->items[i];
        if (finding->kind == FINDING_UNWRITTEN && map_get(&checker->racing, finding->cause)) {
            finding_free(finding);
            VEC_REMOVE(checker->findings, i);
        }
    }
}

void drop_findings(Findings *findings, size_t first)
{
    while (findings->count > first)
        finding_free(&findings->items[--findings->count]);
}

void findings_free(Findings *findings)
{
    drop_findings(findings, 0);
    VEC_FREE(findings);
}
