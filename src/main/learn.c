// `wavestep learn`: the list of lessons, and the file that remembers which are done.
#include "learn.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "cmd/help.h"
#include "samples.h"

enum { PROGRESS_VERSION = 1, TITLE_COLUMN = 5, SCORE_COLUMN = 58 };

static const char progress_name[] = "lessons.json";

// ---- Progress: {"version": 1, "lessons": {"FILE.ws": {"right": N, "asked": N}}}

static json_t *read_progress(const char *path, Error *error)
{
    if (!path || (access(path, F_OK) && errno == ENOENT))
        return json_pack("{s:i, s:{}}", "version", PROGRESS_VERSION, "lessons");
    json_error_t reason;
    json_t *progress = json_load_file(path, 0, &reason);
    json_int_t version = json_integer_value(json_object_get(progress, "version"));
    if (version == PROGRESS_VERSION && json_is_object(json_object_get(progress, "lessons")))
        return progress;
    if (version > PROGRESS_VERSION)
        fail(error, ERROR_INPUT, "a newer wavestep wrote this, so progress is not shown or saved");
    else
        fail(error, ERROR_INPUT, "can't read your progress (%s); delete the file to start afresh",
             progress ? "it has no version or no lessons" : reason.text);
    json_decref(progress);
    error_locate(error, path, 0);
    return NULL;
}

static bool add_to_progress(const char *path, const Console *console, Error *error)
{
    json_t *progress = read_progress(path, error);
    if (!progress)
        return false;
    json_object_set_new(json_object_get(progress, "lessons"), basename(console->path),
                        json_pack("{s:i, s:i}", "right", (int)console->lesson.right, "asked",
                                  (int)console->lesson.asked));
    char *json = json_dumps(progress, JSON_INDENT(2) | JSON_SORT_KEYS);
    char *text = alloc_printf("%s\n", json);
    bool ok = file_write(path, text, strlen(text), error);
    free(text);
    free(json);
    json_decref(progress);
    return ok;
}

static void save_progress(const Console *console, Styled *out)
{
    char *path = path_in_user_folder(FOLDER_STATE, progress_name, true);
    if (path) {
        // The lock keeps two copies from dropping each other's lessons.
        char *folder = path_beside(path, ".");
        int lock = open(folder, O_RDONLY | O_CLOEXEC);
        flock(lock, LOCK_EX);
        Error error;
        if (!add_to_progress(path, console, &error))
            styled_add_error(out, &error);
        close(lock);
        free(folder);
    }
    free(path);
}

// ---- The course: a folder's lessons, in the order of their names.

typedef struct {
    char *path, *title;
    const json_t *score; // NULL until it's done
} CourseEntry;

typedef VEC(CourseEntry) Course;

// NULL if the file is no lesson.
static char *read_title(const char *path)
{
    Script script;
    Error ignored;
    char *title = NULL;
    if (!path_is_script(path) || !script_read(path, false, &script, &ignored))
        return NULL;
    VEC_EACH (statement, &script.statements) {
        if (title || !statement_is(statement->text, "lesson"))
            continue;
        const char *rest = statement->text + strlen("lesson");
        title = alloc_string(rest + strspn(rest, " \t"));
    }
    script_free(&script);
    return title;
}

static bool read_course(const char *folder, const json_t *progress, Course *course, Error *error)
{
    struct dirent **names;
    int count = scandir(folder, &names, NULL, versionsort);
    if (count < 0)
        return fail(error, ERROR_INPUT, "can't read %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        char *path = alloc_printf("%s/%s", folder, names[i]->d_name), *title = read_title(path);
        const json_t *score =
            json_object_get(json_object_get(progress, "lessons"), names[i]->d_name);
        if (title)
            VEC_PUSH(course, (CourseEntry){path, title, score});
        else
            free(path);
        free(names[i]);
    }
    free(names);
    return course->count ||
           fail(error, ERROR_INPUT,
                "no script in %s has a `lesson` line; see `wavestep help lessons`", folder);
}

static void course_free(Course *course)
{
    VEC_EACH (entry, course) {
        free(entry->path);
        free(entry->title);
    }
    VEC_FREE(course);
}

void note_lesson_done(Console *console, Styled *out)
{
    save_progress(console, out);
    char *folder = path_beside(console->path, ".");
    Course course = {0};
    Error ignored; // a lesson may stand alone
    read_course(folder, NULL, &course, &ignored);
    styled_add(out, ROLE_CURRENT, "› ");
    for (size_t i = 1; i < course.count; i++) {
        if (strcmp(basename(course.items[i - 1].path), basename(console->path)) != 0)
            continue;
        console->lesson.next = alloc_string(course.items[i].path);
        add_marked_text(out, "`Enter` opens ");
        styled_printf(out, ROLE_HEADING, "%s", course.items[i].title);
        styled_add(out, ROLE_PLAIN, "; ");
    }
    add_marked_text(out, "`q` quits.\n");
    course_free(&course);
    free(folder);
}

static const CourseEntry *first_not_done(const Course *course)
{
    VEC_EACH (entry, course)
        if (!entry->score)
            return entry;
    return NULL;
}

static void list_course(const Course *course, const char *folder, Styled *out)
{
    const CourseEntry *next = first_not_done(course);
    VEC_EACH (entry, course) {
        styled_add(out, ROLE_CURRENT, entry == next ? "▶" : " ");
        styled_printf(out, ROLE_KEY, "%2td", entry - course->items + 1);
        styled_pad(out, TITLE_COLUMN);
        styled_add(out, entry == next ? ROLE_HEADING : ROLE_PLAIN, entry->title);
        if (entry->score) {
            styled_pad(out, SCORE_COLUMN);
            styled_printf(out, ROLE_GOOD, " done, %lld of %lld right",
                          json_integer_value(json_object_get(entry->score, "right")),
                          json_integer_value(json_object_get(entry->score, "asked")));
        }
        styled_end_line(out);
    }
    styled_end_line(out);
    styled_add_paragraphs(out,
                          "Add a number or `next` to this command to open one. To write your own, "
                          "copy a script from this folder and see `wavestep help lessons`:",
                          0);
    styled_printf(out, ROLE_DIM, "%s\n", folder);
}

static const CourseEntry *choose(const Course *course, const char *choice, Error *error)
{
    char *end;
    unsigned long number = strtoul(choice, &end, 10);
    if (!*end && number >= 1 && number <= course->count)
        return &course->items[number - 1];
    const CourseEntry *next = first_not_done(course);
    if (strcmp(choice, "next") != 0)
        fail(error, ERROR_INPUT,
             "there is no lesson '%s'; give 1 to %zu, `next`, a file or a folder", choice,
             course->count);
    else if (!next)
        fail(error, ERROR_INPUT, "every lesson is done; give a number to take one again");
    else
        return next;
    return NULL;
}

static int take_lesson(const Options *given, char *path, Error *error)
{
    Options options = *given;
    options.operands = &path;
    options.operand_count = 1;
    options.settings.step_limit = 0;
    return debug_subcommand.run(&options, error);
}

static int list_or_take(const Options *options, const char *folder, const char *choice,
                        Error *error)
{
    Styled out = {0};
    char *path = path_in_user_folder(FOLDER_STATE, progress_name, false);
    Error unreadable;
    json_t *progress = read_progress(path, &unreadable);
    if (!progress)
        styled_add_error(&out, &unreadable);
    print_styled(stderr, &out);

    Course course = {0};
    int status = !read_course(folder, progress, &course, error);
    if (!status && choice) {
        const CourseEntry *entry = choose(&course, choice, error);
        status = entry ? take_lesson(options, entry->path, error) : 1;
    } else if (!status) {
        list_course(&course, folder, &out);
        print_styled(stdout, &out);
    }
    course_free(&course);
    json_decref(progress);
    free(path);
    styled_free(&out);
    return status;
}

static int run_learn(const Options *options, Error *error)
{
    char *first = options->operand_count ? options->operands[0] : NULL;
    if (options->operand_count == 1 && path_is_script(first))
        return take_lesson(options, first, error);
    if (options->operand_count == 2)
        return list_or_take(options, first, options->operands[1], error);
    bool chooses = !first || !strcmp(first, "next") || !first[strspn(first, "0123456789")];
    if (!chooses && !access(first, F_OK))
        return list_or_take(options, first, NULL, error);
    char *folder = sample_path("lessons");
    if (!folder)
        return !fail(error, ERROR_INPUT,
                     "the lessons are not beside the program; install it with `make install`, or "
                     "name their folder");
    int status = list_or_take(options, folder, first, error);
    free(folder);
    return status;
}

const Subcommand learn_subcommand = {
    "learn",
    "[FOLDER] [N | next] | FILE",
    0,
    2,
    "device allow plain no-start-up",
    "Lists the lessons on how EXEC masking becomes SPIR-V, with those that you have done, or opens "
    "one. A folder or a file gives a teacher's own.",
    run_learn,
};
