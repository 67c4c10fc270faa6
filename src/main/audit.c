// `wavestep audit`: its progress, and its report.
#include "audit/audit.h"

#include <unistd.h>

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

static void print_finding(const AuditFinding *finding)
{
    TrialStatus status = finding->status;
    Styled out = {0};
    styled_printf(&out,
                  is_fault(status)        ? ROLE_ERROR
                  : status == TRIAL_RIGHT ? ROLE_GOOD
                                          : ROLE_WARNING,
                  "%-12s", trial_status_name(status));
    styled_printf(&out, ROLE_PLAIN, "%s%s%s\n", finding->name, finding->message.length ? ": " : "",
                  text_string(&finding->message));
    if (finding->script.length)
        styled_printf(&out, ROLE_DIM, "%12s%s\n%12s%s\n", "", text_string(&finding->code), "",
                      finding->script.chars);
    print_styled(stdout, &out);
    styled_free(&out);
}

// What follows the opcode's name, or NULL: "clamp" for a wrong "v_add_f32_e64.clamp".
static const char *wrong_variant(const Audit *audit, size_t index)
{
    const AuditFinding *finding = audit_finding(audit, index);
    const char *dot = strchr(finding->name, '.');
    return finding->status == TRIAL_WRONG && dot ? dot + 1 : NULL;
}

static size_t count_alike(const Audit *audit, const char *variant, size_t end)
{
    size_t count = 0;
    for (size_t i = 0; i < end; i++) {
        const char *other = wrong_variant(audit, i);
        count += other && !strcmp(other, variant);
    }
    return count;
}

// One mistake in the code that opcodes share makes many findings.
static void print_repeats(const Audit *audit)
{
    const char *heading = "Wrong for several opcodes, so each may be one mistake:\n";
    for (size_t i = 0; i < audit_size(audit); i++) {
        const char *variant = wrong_variant(audit, i);
        size_t count = variant ? count_alike(audit, variant, audit_size(audit)) : 0;
        if (count < 2 || count_alike(audit, variant, i))
            continue;
        printf("%s%10zu  *.%s\n", heading, count, variant);
        heading = "";
    }
}

// The faults come last, where a terminal leaves them in view.
static void print_text(const Audit *audit, const size_t *counts, bool verbose)
{
    static const TrialStatus order[] = {TRIAL_UNTRIED, TRIAL_RIGHT,   TRIAL_UNSUPPORTED,
                                        TRIAL_DRIVER,  TRIAL_CRASHED, TRIAL_WRONG};
    for (size_t rank = !verbose; rank < sizeof order / sizeof *order; rank++)
        for (size_t i = 0; i < audit_size(audit); i++)
            if (audit_finding(audit, i)->status == order[rank])
                print_finding(audit_finding(audit, i));
    print_repeats(audit);
    for (TrialStatus status = TRIAL_RIGHT; status < TRIAL_STATUSES; status++)
        printf("%zu %s%s", counts[status], trial_status_name(status),
               status + 1 < TRIAL_STATUSES ? ", " : "\n");
}

static void print_as_json(const Audit *audit, const size_t *counts, Target target)
{
    json_t *report =
               json_pack("{ss si}", "arch", arch_name(target.arch), "wave_size", target.wave_size),
           *trials = json_array();
    for (TrialStatus status = TRIAL_RIGHT; status < TRIAL_STATUSES; status++)
        json_object_set_new(report, trial_status_name(status),
                            json_integer((json_int_t)counts[status]));
    for (size_t i = 0; i < audit_size(audit); i++)
        json_array_append_new(trials, finding_json(audit_finding(audit, i)));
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

static int audit_and_report(Audit *audit, const Options *options, Error *error)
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
    if (options->format == REPORT_TEXT)
        print_text(audit, counts, options->verbose);
    else if (options->format == REPORT_JSON)
        print_as_json(audit, counts, options->settings.load.target);
    else
        print_as_junit(audit, options, started);

    if (audit_finding(audit, 0)->status != TRIAL_RIGHT)
        fail(error, ERROR_FAILED,
             "the self-test did not pass, so nothing else was tried; the translator must first "
             "run the few opcodes that wavestep(1) lists under AUDITS");
    return counts[TRIAL_WRONG] || counts[TRIAL_CRASHED] || error->kind ? ERROR_FAILED : 0;
}

static int run_audit(const Options *options, Error *error)
{
    const Settings *given = &options->settings;
    AuditSettings settings = {
        .target = given->load.target,
        .translator = given->translator,
        .device = options->device,
        .filter = options->filter,
        .folder = options->folder ? options->folder : "wavestep-audit",
        .seed = options->seed,
        .jobs = count_workers(options, SIZE_MAX),
        .patience = given->translator_seconds,
        .resume = options->resume,
    };
    Audit *audit = NULL;
    if (!given->load.arch_given)
        fail(error, ERROR_INPUT, "audit needs --arch, such as ps4 or ps5");
    else if (!given->translator && !options->list)
        fail(error, ERROR_INPUT, "audit needs --translator COMMAND; try 'wavestep adapter'");
    else if (target_check(settings.target, error))
        audit = audit_plan(&settings, error);
    if (!audit)
        return ERROR_INPUT;
    for (size_t i = 0; options->list && i < audit_size(audit); i++)
        puts(audit_finding(audit, i)->name);
    int status = options->list ? 0 : audit_and_report(audit, options, error);
    audit_free(audit);
    return status;
}

const Subcommand audit_subcommand = {
    "audit",
    "--arch ARCH --translator COMMAND [--filter PATTERN] [--resume]",
    0,
    0,
    "arch wave translator translator-timeout device format jobs filter seed list verbose folder "
    "resume",
    "Puts every opcode, encoding and modifier through a translator, and then the usual idioms. It "
    "says which are right, wrong or unsupported and which crash it, and writes a script for each "
    "fault. `--verbose` also says why the rest were not tried.",
    run_audit,
};
