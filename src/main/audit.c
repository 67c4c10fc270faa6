// `wavestep audit`: its progress, and its report.
#include "audit/audit.h"

#include <unistd.h>

#include "base/bits.h"
#include "base/progress.h"
#include "batch.h"

typedef struct {
    bool is_terminal, shown;
    double due;
} Meter;

// A terminal has one line that changes. A log gets a line now and then.
static void show_progress(void *context, const char *what, uint64_t done, uint64_t total)
{
    Meter *meter = context;
    if (!total || clock_seconds() < meter->due)
        return;
    fprintf(stderr, meter->is_terminal ? "\r%s: %zu of %zu\033[K" : "%s: %zu of %zu\n", what,
            (size_t)done, (size_t)total);
    meter->shown = true;
    meter->due = clock_seconds() + (meter->is_terminal ? 0.2 : 15);
}

static bool run_with_meter(Audit *audit, Error *error)
{
    bool is_terminal = isatty(STDERR_FILENO);
    Meter meter = {is_terminal, .due = clock_seconds() + (is_terminal ? 0.5 : 15)};
    progress_listen(show_progress, &meter);
    bool ok = audit_run(audit, error);
    progress_listen(NULL, NULL);
    if (meter.shown && is_terminal)
        fputs("\r\033[K", stderr);
    return ok;
}

static bool is_fault(TrialStatus status)
{
    return status == TRIAL_WRONG || status == TRIAL_CRASHED;
}

static Role role_of(TrialStatus status)
{
    return is_fault(status) ? ROLE_ERROR : status == TRIAL_RIGHT ? ROLE_GOOD : ROLE_WARNING;
}

static void add_finding(const AuditFinding *finding, Styled *out)
{
    styled_printf(out, role_of(finding->status), "%-12s", trial_status_name(finding->status));
    styled_printf(out, ROLE_PLAIN, "%s%s%s\n", finding->name, finding->message.length ? ": " : "",
                  text_string(&finding->message));
    if (finding->script.length)
        styled_printf(out, ROLE_DIM, "%12s%s\n%12s%s\n", "", text_string(&finding->code), "",
                      finding->script.chars);
}

static void add_cause(const AuditCause *cause, const Census *game, Styled *out)
{
    const AuditFinding *first = cause->trials.items[0];
    size_t count = cause->trials.count;
    if (cause->status != TRIAL_RIGHT)
        styled_printf(out, role_of(cause->status), "  %s:", count > 1 ? cause->name : first->name);
    styled_printf(out, ROLE_PLAIN, "%s%s", cause->status == TRIAL_RIGHT ? "  " : " ",
                  cause->message);
    styled_printf(out, ROLE_DIM, " (%zu trial%s", count, plural_s(count));
    if (cause->waiting)
        styled_printf(out, ROLE_DIM, ", %zu waiting", cause->waiting);
    if (game && cause->programs)
        styled_printf(out, ROLE_DIM, "; in %zu of %zu shaders", (size_t)cause->programs,
                      (size_t)game->programs);
    if (first->script.length || count > 1 || cause->status == TRIAL_RIGHT)
        styled_printf(out, ROLE_DIM, "; %s", first->script.chars ?: first->name);
    styled_printf(out, ROLE_DIM, ")\n");
}

static void print_text(const Audit *audit, const AuditCauses *causes, const size_t *counts,
                       const Census *game, bool verbose)
{
    static const struct {
        TrialStatus status;
        const char *heading;
    } parts[] = {{TRIAL_WRONG, "Faults, the likeliest to hurt a game first"},
                 {TRIAL_CRASHED, "Crashes"},
                 {TRIAL_UNSUPPORTED, "Refusals"},
                 {TRIAL_DRIVER, "Faults of the driver"},
                 {TRIAL_RIGHT, "Notes, on what Vulkan allows"}};
    Styled out = {0};
    for (size_t i = 0; verbose && i < audit_size(audit); i++)
        add_finding(audit_finding(audit, i), &out);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        size_t shown = 0;
        VEC_EACH (cause, causes) {
            if (cause->status != parts[i].status)
                continue;
            if (!shown++)
                styled_printf(&out, ROLE_PLAIN, "%s:\n", parts[i].heading);
            add_cause(cause, game, &out);
        }
    }
    for (TrialStatus status = TRIAL_RIGHT; status < TRIAL_STATUSES; status++)
        styled_printf(&out, ROLE_PLAIN, "%zu %s%s", counts[status], trial_status_name(status),
                      status + 1 < TRIAL_STATUSES ? ", " : "\n");
    print_styled(stdout, &out);
    styled_free(&out);
}

static void print_as_json(const Audit *audit, const AuditCauses *causes, const size_t *counts,
                          Target target)
{
    json_t *report =
               json_pack("{ss si}", "arch", arch_name(target.arch), "wave_size", target.wave_size),
           *trials = json_array(), *list = json_array();
    for (TrialStatus status = TRIAL_RIGHT; status < TRIAL_STATUSES; status++)
        json_object_set_new(report, trial_status_name(status),
                            json_integer((json_int_t)counts[status]));
    VEC_EACH (cause, causes)
        json_array_append_new(list, audit_cause_json(cause));
    for (size_t i = 0; i < audit_size(audit); i++)
        json_array_append_new(trials, finding_json(audit_finding(audit, i)));
    json_object_set_new(report, "causes", list);
    json_object_set_new(report, "trials", trials);
    print_json(report);
}

static void print_as_junit(const Audit *audit, const Options *options, double started)
{
    Report report = {options, .started = started};
    CaseFile file = {.path = "audit"};
    for (size_t i = 0; i < audit_size(audit); i++) {
        const AuditFinding *finding = audit_finding(audit, i);
        bool failed = is_fault(finding->status);
        char *message = alloc_printf("%s: %s", trial_status_name(finding->status),
                                     text_string(&finding->message));
        Job job = {&file, finding->name,
                   .skip_reason = failed || finding->status == TRIAL_RIGHT ? NULL : message};
        CaseResult result = {failed ? ERROR_FAILED : ERROR_NONE, .message = message};
        if (finding->script.length)
            styled_printf(&result.output, ROLE_PLAIN, "%s\n%s\n", text_string(&finding->code),
                          finding->script.chars);
        report_case(&report, &job, &result);
    }
    report_finish(&report);
}

static int audit_and_report(Audit *audit, const Options *options, const Census *game, Error *error)
{
    double started = clock_seconds();
    if (options->resume)
        fputs("note: the journal's results are kept unless a file that the command names has "
              "changed; "
              "after any other change, leave out --resume\n",
              stderr);
    if (!run_with_meter(audit, error)) {
        if (progress_interrupted())
            fail(error, ERROR_FAILED, "interrupted; the same command with --resume carries on");
        return (int)error->kind;
    }
    size_t counts[TRIAL_STATUSES] = {0};
    for (size_t i = 0; i < audit_size(audit); i++)
        counts[audit_finding(audit, i)->status]++;
    AuditCauses causes = audit_causes(audit, game);
    if (options->format == REPORT_TEXT)
        print_text(audit, &causes, counts, game, options->verbose);
    else if (options->format == REPORT_JSON)
        print_as_json(audit, &causes, counts, options->settings.load.target);
    else
        print_as_junit(audit, options, started);
    audit_causes_free(&causes);

    if (audit_finding(audit, 0)->status != TRIAL_RIGHT)
        fail(error, ERROR_FAILED,
             "the self-test did not pass, so nothing else was tried; the translator must first "
             "run the few opcodes that wavestep-audit(7) lists");
    return counts[TRIAL_WRONG] || counts[TRIAL_CRASHED] || error->kind ? ERROR_FAILED : 0;
}

static bool count_game(const Options *options, Census *game, Error *error)
{
    for (size_t i = 0; i < options->operand_count; i++)
        if (!census_add(game, options->operands[i], &options->settings.load, error))
            return false;
    return !options->operand_count || game->programs ||
           fail(error, ERROR_INPUT, "%s holds no shader to rank by; name a folder of dumps",
                options->operands[0]);
}

static int run_audit(const Options *options, Error *error)
{
    const Settings *given = &options->settings;
    AuditSettings settings = {
        .target = given->load.target,
        .translator = given->translator,
        .device = options->device,
        .confirms = option_given_among(options, "gpu device") != NULL,
        .filter = options->filter,
        .folder = options->folder ? options->folder : "wavestep-audit",
        .seed = options->seed,
        .jobs = count_workers(options, SIZE_MAX),
        .patience = given->translator_seconds,
        .resume = options->resume,
    };
    Audit *audit = NULL;
    Census *game = NEW(Census);
    if (!given->load.arch_given)
        fail(error, ERROR_INPUT, "audit needs --arch, such as ps4 or ps5");
    else if (!given->translator && !options->list)
        fail(error, ERROR_INPUT, "audit needs --translator COMMAND; try 'wavestep adapter'");
    else if (target_check(settings.target, error) && count_game(options, game, error))
        audit = audit_plan(&settings, error);
    for (size_t i = 0; audit && options->list && i < audit_size(audit); i++)
        puts(audit_finding(audit, i)->name);
    int status = audit ? 0 : ERROR_INPUT;
    if (audit && !options->list)
        status = audit_and_report(audit, options, game->programs ? game : NULL, error);
    audit_free(audit);
    census_free(game);
    free(game);
    return status;
}

const Subcommand audit_subcommand = {
    "audit",
    "--arch ARCH --translator COMMAND [--filter PATTERN] [--resume] [DUMPS...]",
    0,
    SIZE_MAX,
    "arch wave translator translator-timeout gpu device format jobs filter seed list verbose "
    "folder resume",
    "Puts every opcode, encoding, modifier and format through a translator, with the usual idioms "
    "and generated programs. It gives a line and a script for each cause of a fault, the likeliest "
    "to hurt a game first, or the game whose DUMPS are named. `--verbose` also lists every trial.",
    run_audit,
};
