// The report of a batch run, as text, JSON or JUnit XML.
#include "base/bits.h"
#include "base/json.h"
#include "base/progress.h"
#include "batch.h"

static const char *status_of(const Job *job, const CaseResult *result)
{
    return job->skip_reason ? "skipped" : result->kind ? "failed" : "passed";
}

static void print_text(const Report *report, const Job *job, CaseResult *result)
{
    Styled heading = {0};
    char *label = job_label(job);
    if (job->skip_reason)
        styled_printf(&heading, ROLE_WARNING, "SKIP %s: %s\n", label, job->skip_reason);
    else if (result->kind)
        styled_printf(&heading, ROLE_ERROR, "FAIL %s\n", label);
    else if (report->options->verbose || (result->output.lines.count && job->name))
        styled_printf(&heading, ROLE_GOOD, "PASS %s\n", label);
    if (heading.lines.count || result->output.lines.count) {
        print_styled(stdout, &heading);
        print_styled(stdout, &result->output);
        fflush(stdout);
    }
    styled_free(&heading);
    free(label);
}

static void add_json(Report *report, const Job *job, const CaseResult *result, const char *output)
{
    json_array_append_new(
        report->cases,
        json_pack("{so so sI ss si so so sf sO*}", "file", json_printable(job->file->path), "name",
                  json_printable(job->name), "line", (json_int_t)job->line, "status",
                  status_of(job, result), "code", (int)result->kind, "message",
                  json_printable(job->skip_reason ? job->skip_reason : result->message), "output",
                  json_printable(output), "seconds", (double)(int64_t)(result->seconds * 1e6) / 1e6,
                  "divergences", result->divergences));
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

static void add_junit(Text *xml, const Job *job, const CaseResult *result, const char *output)
{
    const char *path = job->file->path ? job->file->path : "-e";
    text_add(xml, "    <testcase");
    add_attribute(xml, "classname", path);
    add_attribute(xml, "name", job->name ? job->name : basename(path));
    add_attribute(xml, "file", path);
    text_printf(xml, " line=\"%u\" time=\"%.6f\">", job->line, result->seconds);
    if (job->skip_reason)
        add_element(xml, "skipped", job->skip_reason, "");
    else if (result->kind)
        add_element(xml, result->kind == ERROR_FAILED ? "failure" : "error", result->message,
                    output);
    else if (*output)
        add_element(xml, "system-out", NULL, output);
    text_add(xml, "</testcase>\n");
}

void report_case(Report *report, const Job *job, CaseResult *result)
{
    ++*(job->skip_reason ? &report->skipped : result->kind ? &report->failed : &report->passed);
    report->errors += result->kind > ERROR_FAILED;
    report->worst = MAX(report->worst, result->kind);

    Text output = {0};
    if (report->options->format == REPORT_TEXT)
        print_text(report, job, result);
    else
        styled_print(&result->output, (Printing){0}, &output);
    if (report->options->format == REPORT_JSON)
        add_json(report, job, result, text_string(&output));
    if (report->options->format == REPORT_JUNIT)
        add_junit(&report->elements, job, result, text_string(&output));
    text_free(&output);
    case_result_free(result);
}

void case_result_free(CaseResult *result)
{
    free(result->message);
    styled_free(&result->output);
    json_decref(result->divergences);
    verdict_free(&result->verdict);
    *result = (CaseResult){0};
}

void report_print_junit(Report *report)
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
    text_free(&report->elements);
}

void report_finish(Report *report)
{
    unsigned format = report->options->format;
    if (format == REPORT_JSON)
        print_json(json_pack("{sI sI sI sO}", "passed", (json_int_t)report->passed, "failed",
                             (json_int_t)report->failed, "skipped", (json_int_t)report->skipped,
                             "cases", report->cases));
    if (format == REPORT_JUNIT)
        report_print_junit(report);
    fflush(stdout);

    // A document is all that stdout may hold.
    FILE *stream = format == REPORT_TEXT ? stdout : stderr;
    fprintf(stream, "%zu passed, %zu failed", report->passed, report->failed);
    if (report->skipped)
        fprintf(stream, ", %zu skipped", report->skipped);
    fputc('\n', stream);
    json_decref(report->cases);
}

void corpus_print(const Corpus *corpus)
{
    Styled out = {0};
    VEC_EACH (job, &corpus->jobs) {
        char *label = job_label(job);
        styled_printf(&out, ROLE_PLAIN, "%s\n", label);
        free(label);
    }
    print_styled(stdout, &out);
    styled_free(&out);
}
