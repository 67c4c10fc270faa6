// The report of a batch run, as text, JSON or JUnit XML.
#include "base/bits.h"
#include "base/progress.h"
#include "batch.h"

static const char *status_of(const Job *job, const Verdict *verdict)
{
    return job->skip_reason ? "skipped" : verdict->kind ? "failed" : "passed";
}

static void print_text(const Report *report, const Job *job, Verdict *verdict)
{
    Styled heading = {0};
    char *label = job_label(job);
    if (job->skip_reason)
        styled_printf(&heading, ROLE_WARNING, "SKIP %s: %s\n", label, job->skip_reason);
    else if (verdict->kind)
        styled_printf(&heading, ROLE_ERROR, "FAIL %s\n", label);
    else if (report->options->verbose || (verdict->output.lines.count && job->name))
        styled_printf(&heading, ROLE_GOOD, "PASS %s\n", label);
    if (heading.lines.count || verdict->output.lines.count) {
        print_styled(stdout, &heading);
        print_styled(stdout, &verdict->output);
        fflush(stdout);
    }
    styled_free(&heading);
    free(label);
}

// NULL for NULL.
static json_t *printable(const char *string)
{
    if (!string)
        return json_null();
    Text text = {0};
    text_add_printable(&text, string);
    json_t *json = json_string(text_string(&text));
    text_free(&text);
    return json;
}

static void add_json(Report *report, const Job *job, const Verdict *verdict, const char *output)
{
    json_array_append_new(
        report->cases,
        json_pack("{so so sI ss si so so sf sO*}", "file", printable(job->file->path), "name",
                  printable(job->name), "line", (json_int_t)job->line, "status",
                  status_of(job, verdict), "code", (int)verdict->kind, "message",
                  printable(job->skip_reason ? job->skip_reason : verdict->message), "output",
                  printable(output), "seconds", (double)(int64_t)(verdict->seconds * 1e6) / 1e6,
                  "divergences", verdict->divergences));
}

static void add_attribute(Text *xml, const char *name, const char *value)
{
    text_printf(xml, " %s=\"", name);
    text_add_markup(xml, value);
    text_add(xml, "\"");
}

static void add_element(Text *xml, const char *tag, const char *message, const char *content)
{
    text_printf(xml, "\n      <%s", tag);
    if (message)
        add_attribute(xml, "message", message);
    text_add(xml, ">");
    text_add_markup(xml, content);
    text_printf(xml, "</%s>\n    ", tag);
}

static void add_junit(Text *xml, const Job *job, const Verdict *verdict, const char *output)
{
    const char *path = job->file->path ? job->file->path : "-e";
    text_add(xml, "    <testcase");
    add_attribute(xml, "classname", path);
    add_attribute(xml, "name", job->name ? job->name : basename(path));
    add_attribute(xml, "file", path);
    text_printf(xml, " line=\"%u\" time=\"%.6f\">", job->line, verdict->seconds);
    if (job->skip_reason)
        add_element(xml, "skipped", job->skip_reason, "");
    else if (verdict->kind)
        add_element(xml, verdict->kind == ERROR_FAILED ? "failure" : "error", verdict->message,
                    output);
    else if (*output)
        add_element(xml, "system-out", NULL, output);
    text_add(xml, "</testcase>\n");
}

void report_case(Report *report, const Job *job, Verdict *verdict)
{
    ++*(job->skip_reason ? &report->skipped : verdict->kind ? &report->failed : &report->passed);
    report->errors += verdict->kind > ERROR_FAILED;
    report->worst = MAX(report->worst, verdict->kind);

    Text output = {0};
    if (report->options->format == REPORT_TEXT)
        print_text(report, job, verdict);
    else
        styled_print(&verdict->output, (Printing){0}, &output);
    if (report->options->format == REPORT_JSON)
        add_json(report, job, verdict, text_string(&output));
    if (report->options->format == REPORT_JUNIT)
        add_junit(&report->elements, job, verdict, text_string(&output));
    text_free(&output);
    verdict_free(verdict);
}

void verdict_free(Verdict *verdict)
{
    free(verdict->message);
    styled_free(&verdict->output);
    json_decref(verdict->divergences);
    *verdict = (Verdict){0};
}

static void print_junit(const Report *report)
{
    char *counts = alloc_printf("name=\"wavestep\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
                                "skipped=\"%zu\" time=\"%.3f\"",
                                report->passed + report->failed + report->skipped,
                                report->failed - report->errors, report->errors, report->skipped,
                                clock_seconds() - report->started);
    printf("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n  <testsuite %s>\n%s  "
           "</testsuite>\n</testsuites>\n",
           counts, counts, text_string(&report->elements));
    free(counts);
}

void report_finish(Report *report)
{
    unsigned format = report->options->format;
    if (format == REPORT_JSON)
        print_json(json_pack("{sI sI sI sO}", "passed", (json_int_t)report->passed, "failed",
                             (json_int_t)report->failed, "skipped", (json_int_t)report->skipped,
                             "cases", report->cases));
    if (format == REPORT_JUNIT)
        print_junit(report);
    fflush(stdout);

    // A document is all that stdout may hold.
    FILE *stream = format == REPORT_TEXT ? stdout : stderr;
    fprintf(stream, "%zu passed, %zu failed", report->passed, report->failed);
    if (report->skipped)
        fprintf(stream, ", %zu skipped", report->skipped);
    fputc('\n', stream);
    json_decref(report->cases);
    text_free(&report->elements);
}
