// A summary as a page of text.
#include "base/bits.h"
#include "summary/summary.h"

enum { PAGE_WIDTH = 80, MARGIN = 7, WHERE_WIDTH = 12, NAME_WIDTH = 10, ROW_LINES = 4 };

static const char *member(const json_t *row, const char *key)
{
    return json_string_value(json_object_get(row, key)) ?: "";
}

// Breaks at spaces. What would pass ROW_LINES is left to the JSON.
static void add_wrapped(Strings *lines, const char *lead, const char *rest)
{
    int indent = (int)MIN(strlen(lead), (size_t)PAGE_WIDTH / 2);
    for (unsigned n = 0; n < ROW_LINES && (!n || *rest); n++) {
        size_t length = strlen(rest), room = PAGE_WIDTH - MARGIN - indent;
        const char *space = length > room ? memrchr(rest, ' ', room) : NULL;
        length = space ? (size_t)(space - rest) : length;
        char *line = alloc_printf("%-*s%.*s%s", indent, n ? "" : lead, (int)length, rest,
                                  space && n == ROW_LINES - 1 ? " ..." : "");
        for (char *end = line + strlen(line); end > line && end[-1] == ' ';)
            *--end = 0;
        VEC_PUSH(lines, line);
        rest = skip_blanks(rest + length);
    }
}

static void add_list(Strings *lines, const json_t *rows)
{
    Text list = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *name = member(row, "name"), *where = member(row, "where");
        const char *aside = *name && *where ? where : member(row, "what");
        text_printf(&list, *aside ? "%s%s (%s)" : "%s%s", i ? ", " : "", *name ? name : where,
                    aside);
    }
    if (list.length)
        add_wrapped(lines, "", list.chars);
    text_free(&list);
}

static void add_tree(Strings *lines, const json_t *rows, int depth)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        char *lead = alloc_printf("%*s%-*s %-*s ", 2 * depth, "", MAX(WHERE_WIDTH - 2 * depth, 0),
                                  member(row, "where"), NAME_WIDTH, member(row, "name"));
        add_wrapped(lines, lead, member(row, "what"));
        free(lead);
        add_tree(lines, json_object_get(row, "children"), depth + 1);
    }
}

enum { HEAD, GROUP, INPUTS, RESOURCES, OUTPUTS, PATHS, SECTIONS };

// The longest section gives up lines until they all fit.
static void share_lines(const Strings sections[SECTIONS], size_t shown[SECTIONS])
{
    size_t total = 0;
    for (int i = 0; i < SECTIONS; i++)
        total += shown[i] = MIN(sections[i].count, (size_t)SUMMARY_LINES);
    for (; total > SUMMARY_LINES; total--)
        shown[shown[PATHS] > shown[RESOURCES] ? PATHS : RESOURCES]--;
}

void shader_summary_print(const json_t *summary, Text *text)
{
    static const char *const titles[SECTIONS] = {"", "group", "in", "uses", "out", "paths"};
    Strings sections[SECTIONS] = {0};
    add_wrapped(&sections[HEAD], "", member(summary, "description"));
    if (*member(summary, "group"))
        add_wrapped(&sections[GROUP], "", member(summary, "group"));
    add_list(&sections[INPUTS], json_object_get(summary, "inputs"));
    add_tree(&sections[RESOURCES], json_object_get(summary, "resources"), 0);
    add_list(&sections[OUTPUTS], json_object_get(summary, "outputs"));
    add_tree(&sections[PATHS], json_object_get(summary, "paths"), 0);

    size_t shown[SECTIONS];
    share_lines(sections, shown);
    for (int i = 0; i < SECTIONS; i++) {
        for (size_t n = 0; n < shown[i]; n++) {
            text_printf(text, "%-*s", i == HEAD ? 0 : MARGIN, n ? "" : titles[i]);
            if (n + 1 == shown[i] && shown[i] < sections[i].count)
                text_printf(text, "and %zu more lines, which `--format json` has\n",
                            sections[i].count - n);
            else
                text_printf(text, "%s\n", sections[i].items[n]);
        }
        strings_free(&sections[i]);
    }
}
