// The commands that lessons are written in, and taking a person through one a page at a time.
#include <ctype.h>

#include "base/progress.h"
#include "cmd/help.h"
#include "commands.h"
#include "prediction.h"

static void prediction_free(Prediction *prediction)
{
    free(prediction->subject);
    free(prediction->move.text);
    *prediction = (Prediction){0};
}

void lesson_free(Lesson *lesson)
{
    prediction_free(&lesson->prediction);
    styled_free(&lesson->page);
    free(lesson->next);
    *lesson = (Lesson){0};
}

// ---- Pages.

bool console_has_lesson(const Console *console)
{
    return console->lesson.guided ||
           (console->pending.count && statement_is(console->pending.items[0].text, "lesson"));
}

// Undoes whatever wandering the learner has done since the page was shown.
static bool return_to_page(Console *console, Error *error)
{
    Session *session = &console->session;
    if (!session_start(session, error) || (session->machine->step != console->lesson.step &&
                                           !session_goto(session, console->lesson.step, error)))
        return false;
    Viewer *viewer = console_viewer(console);
    viewer->cursor = 0; // no instruction's, so the selection goes back to the wave
    return viewer_update(viewer, error);
}

static void end_page(Console *console, Styled *page)
{
    Lesson *lesson = &console->lesson;
    const char *hint = "`Enter` goes on.";
    if (lesson->state == LESSON_ASKS && lesson->prediction.of_lanes)
        hint = "the lanes (`0-3, 8`, `none`, `0x10F`), or `?` to be told.";
    else if (lesson->state == LESSON_ASKS)
        hint = "a number, or `?` to be told.";
    if (lesson->state == LESSON_RUNS) {
        lesson->state = LESSON_ENDED;
        styled_printf(page, ROLE_GOOD, "The lesson is over, with %u of %u right.\n", lesson->right,
                      lesson->asked);
        if (console->on_lesson_end)
            console->on_lesson_end(console, page);
        return;
    }
    styled_add(page, ROLE_CURRENT, "› ");
    if (lesson->state == LESSON_ASKS)
        add_marked_text(page, console->quiet ? "`Enter`, then type " : "Type ");
    add_marked_text(page, hint);
    styled_end_line(page);
}

// Adds to the page what the script prints, up to where it next stops.
static bool finish_page(Console *console, Styled *out, Error *error)
{
    Lesson *lesson = &console->lesson;
    Styled page = lesson->page; // a statement may be `case`, which frees the lesson
    lesson->page = (Styled){0};
    lesson->state = LESSON_RUNS;
    bool ok = true;
    HeldBreakpoints held = hold_breakpoints(console);
    while (ok && lesson->state == LESSON_RUNS && console->pending.count && !console->quit) {
        Statement statement = console->pending.items[0];
        VEC_REMOVE(&console->pending, 0);
        ok = console_run_all(console, &statement, 1, &page, error);
        free(statement.text);
    }
    release_breakpoints(console, &held);
    if (ok)
        end_page(console, &page);
    else
        lesson->state = LESSON_PAUSED;
    lesson->step = console->session.machine ? console->session.machine->step : 0;
    styled_add_all(out, &page);
    styled_free(&lesson->page);
    lesson->page = page;
    return ok;
}

static bool open_next(Console *console, Styled *out, Error *error)
{
    Text command = {0};
    text_add(&command, "open ");
    script_add_quoted(&command, console->lesson.next);
    bool ok = console_execute(console, command.chars, out, error);
    text_free(&command);
    return ok;
}

bool lesson_go_on(Console *console, Styled *out, Error *error)
{
    Lesson *lesson = &console->lesson;
    if (lesson->guided && lesson->state == LESSON_RUNS)
        return fail(error, ERROR_INPUT, "a lesson goes on by itself; `pause` stops it");
    if (lesson->next)
        return open_next(console, out, error);
    if (lesson->state == LESSON_ASKS || lesson->state == LESSON_ENDED) {
        styled_add_all(out, &lesson->page);
        return true;
    }
    if (!return_to_page(console, error))
        return false;
    lesson->guided = true;
    lesson->after_verdict = false;
    styled_clear(&lesson->page);
    return finish_page(console, out, error);
}

char *lesson_command_for(const Console *console, const char *line)
{
    if (!console->lesson.guided || console->typed.text.length)
        return NULL;
    line += strspn(line, " \t\r\n");
    if (!*line)
        return alloc_string("resume");
    bool answers = isdigit((unsigned char)*line) || *line == '?' || *line == '-';
    for (const char *const *word =
             (const char *const[]){"all", "none", "even", "odd", "lanes", NULL};
         *word; word++)
        answers |= statement_is(line, *word);
    return answers ? alloc_printf("answer %s", line) : NULL;
}

// ---- Text.

// The rest of the arguments, less the braces that let them span lines, as one paragraph.
static void add_paragraph(Call *call)
{
    const char *rest = call_take_rest(call);
    bool braced = *rest == '{' && ends_with(rest, "}");
    char *text = alloc_printf("%.*s", (int)strlen(rest) - 2 * braced, rest + braced);
    for (char *at = text; (at = strchr(at, '\n'));)
        *at = ' ';
    add_lesson_text(call, text);
    free(text);
}

static bool command_shader(Call *call)
{
    // One space ends the command's name, and any more indent the line.
    const char *line = call->rest + (*call->rest != '\0');
    VEC_PUSH(&call->session->source.shader, (Statement){alloc_string(line), call->origin});
    call_take_rest(call);
    return true;
}

static bool command_lesson(Call *call)
{
    Console *console = call->console;
    if (call_at_end(call))
        return call_usage(call, "the title is missing");
    styled_printf(call->out, ROLE_HEADING, "%s\n", call_take_rest(call));
    return console->quiet || ((!call->session->source.shader.count ||
                               console_query(console, "list all", call->out, call->error)) &&
                              console_query(console, "disassemble all", call->out, call->error));
}

static bool command_say(Call *call)
{
    if (call->console->lesson.after_verdict)
        styled_end_line(call->out);
    call->console->lesson.after_verdict = false;
    add_paragraph(call);
    return true;
}

// A script that the lesson sources can't be left and come back to.
static bool can_stop(const Call *call)
{
    const Lesson *lesson = &call->console->lesson;
    return lesson->guided && lesson->state == LESSON_RUNS && !call->console->depth;
}

static bool command_pause(Call *call)
{
    if (can_stop(call))
        call->console->lesson.state = LESSON_PAUSED;
    return true;
}

// A divergence is what the lesson came to show, and a missing device costs only this much of it.
static bool command_on_device(Call *call)
{
    Console *console = call->console;
    Statement statement = {(char *)call_take_rest(call), call->origin};
    if (!statement_is(statement.text, "gpu") && !statement_is(statement.text, "diverge"))
        return call_usage(call, "only `gpu` and `diverge` run on the device");
    bool history = call->session->settings.history;
    unsigned failures = console->failures; // a divergence is what the lesson shows, and no failure
    call->session->settings.history = true;
    bool ok = console_run(console, &statement, call->out, call->error);
    console->failures = failures;
    call->session->settings.history = history;
    if (ok || call->error->kind != ERROR_DEVICE)
        return ok;
    styled_printf(call->out, ROLE_WARNING, "`%s` is left out: %s\n", statement.text,
                  call->error->message);
    return true;
}

// ---- Questions.

static bool take_prediction(Call *call, Prediction *prediction)
{
    prediction->of_lanes = call_accept(call, "lanes");
    const char *is = call_at_end(call) ? NULL : strstr(call->rest, " is ");
    if (!is)
        return call_usage(call, "the answer is missing");
    prediction->subject = alloc_printf("%.*s", (int)(is - call->rest), call->rest);
    call->rest = is + strlen(" is ");
    if (!prediction_take_answer(call, prediction, &prediction->written))
        return false;
    prediction->given = prediction->written;
    if (!call_accept(call, "after"))
        return call_end(call);
    prediction->move = (Statement){alloc_string(call_take_rest(call)), call->origin};
    return !statement_is(prediction->move.text, "predict") ||
           call_usage(call, "a question can't wait for another");
}

// The prediction is held aside, since its move may be a command that resets the lesson.
static bool settle(Call *call, Number *truth)
{
    Prediction prediction = call->console->lesson.prediction;
    call->console->lesson.prediction = (Prediction){0};
    HeldBreakpoints held = hold_breakpoints(call->console);
    bool ok = prediction_settle(call, &prediction, truth);
    release_breakpoints(call->console, &held);
    prediction_free(&call->console->lesson.prediction);
    call->console->lesson.prediction = prediction;
    return ok;
}

static bool check_written_answer(Call *call)
{
    const Prediction *prediction = &call->console->lesson.prediction;
    Number truth;
    if (!settle(call, &truth))
        return false;
    call->console->checks++;
    Text answer = {0};
    add_answer(prediction, truth, &answer);
    if (answers_match(truth, prediction->written))
        styled_printf(call->out, ROLE_GOOD, "The answer: %s.\n", answer.chars);
    else
        call_fail_check(call, "the script's answer is wrong; the interpreter has %s", answer.chars);
    text_free(&answer);
    return true;
}

static bool command_predict(Call *call)
{
    Console *console = call->console;
    if (console->lesson.state == LESSON_ASKS)
        return fail(call->error, ERROR_INPUT, "a question is waiting; `answer` it first");
    prediction_free(&console->lesson.prediction);
    if (!take_prediction(call, &console->lesson.prediction))
        return false;
    if (!can_stop(call))
        return check_written_answer(call);
    console->lesson.state = LESSON_ASKS;
    if (console->quiet)
        return true;
    styled_add(call->out, ROLE_DIM, "Next is ");
    console_print_position(console, call->out);
    return console_query(console, "info masks", call->out, call->error);
}

static void add_verdict(Call *call, Number truth, bool tried)
{
    Lesson *lesson = &call->console->lesson;
    bool right = tried && answers_match(truth, lesson->prediction.given);
    lesson->after_verdict = true;
    lesson->asked++;
    lesson->right += right;
    Text answer = {0};
    add_answer(&lesson->prediction, truth, &answer);
    styled_add(call->out, right ? ROLE_GOOD : ROLE_WARNING,
               right   ? "Right: "
               : tried ? "Not quite. The answer: "
                       : "The answer: ");
    styled_printf(call->out, ROLE_HEADING, "%s.\n", answer.chars);
    text_free(&answer);
    if (tried && !right)
        prediction_explain(call, &lesson->prediction, truth);
}

static bool command_answer(Call *call)
{
    Console *console = call->console;
    Lesson *lesson = &console->lesson;
    if (lesson->state != LESSON_ASKS)
        return fail(call->error, ERROR_INPUT, "no question is waiting; `resume` goes on");
    if (call_at_end(call))
        return lesson_go_on(console, call->out, call->error);
    bool tried = !call_accept_sign(call, "?");
    Number given = lesson->prediction.written, truth;
    if ((tried && !prediction_take_answer(call, &lesson->prediction, &given)) || !call_end(call) ||
        !return_to_page(console, call->error))
        return false;
    lesson->state = LESSON_PAUSED;
    lesson->prediction.given = given;
    if (!settle(call, &truth))
        return false;
    Call on_page = *call;
    on_page.out = &lesson->page;
    styled_clear(&lesson->page);
    add_verdict(&on_page, truth, tried);
    return finish_page(console, call->out, call->error);
}

static bool command_mistake(Call *call)
{
    const Prediction *prediction = &call->console->lesson.prediction;
    Number answer;
    if (!prediction->subject)
        return fail(call->error, ERROR_INPUT, "`mistake` belongs after a `predict`");
    if (!prediction_take_answer(call, prediction, &answer))
        return false;
    if (call_at_end(call) || *call->rest != '{')
        return call_usage(call, "the text goes in braces");
    if (answers_match(answer, prediction->written))
        return fail(call->error, ERROR_INPUT, "that is the right answer, not a mistake");
    if (answers_match(answer, prediction->given))
        add_paragraph(call);
    call_take_rest(call);
    return true;
}

static const Command commands[] = {
    {"shader", "[LINE]", command_shader, COMMAND_SET_UP | COMMAND_RAW, COMPLETE_NOTHING,
     "Adds a line of high-level source. The `asm` lines that follow it are its code, and `list`, "
     "the source pane and a report show it for them. It is never compiled.",
     NULL},
    {"lesson", "TITLE", command_lesson, COMMAND_STARTS | COMMAND_RAW | COMMAND_UNSAVED,
     COMPLETE_NOTHING,
     "Ends the set-up, and starts a lesson. The debugger shows the rest of the script a page at a "
     "time; `wavestep run` goes straight through, and checks the script's answers.",
     NULL},
    {"say", "TEXT | {TEXT}", command_say, COMMAND_RAW | COMMAND_UNSAVED, COMPLETE_NOTHING,
     "Prints a paragraph. In braces it may span lines.", NULL},
    {"pause", "", command_pause, COMMAND_UNSAVED, COMPLETE_NOTHING,
     "Ends a page. The learner may step and look around, and Enter or `resume` comes back and goes "
     "on.",
     NULL},
    {"predict", "[lanes] EXPR is ANSWER [after COMMAND]", command_predict,
     COMMAND_STARTS | COMMAND_UNSAVED, COMPLETE_PLACE,
     "Ends a page with a question. Once the learner has answered, COMMAND runs and the interpreter "
     "judges. With `lanes` the answer is a mask's lanes, or those in which EXPR is true. A wrong "
     "one is explained by what made the first place in EXPR. A batch run fails if ANSWER is wrong.",
     NULL},
    {"answer", "[VALUE | LANES | ?]", command_answer, COMMAND_STARTS | COMMAND_UNSAVED,
     COMPLETE_NOTHING,
     "Answers a lesson's question. Lanes are as in `0-3, 8`, `all`, `none`, `even`, `odd` or "
     "`0x10F`, and `?` gives up. At the prompt, the word `answer` may be left out.",
     NULL},
    {"mistake", "ANSWER {TEXT}", command_mistake, COMMAND_STARTS | COMMAND_UNSAVED,
     COMPLETE_NOTHING, "Prints a paragraph if the learner has just given this wrong answer.", NULL},
    {"on-device", "gpu [N] | diverge [N]", command_on_device, COMMAND_UNSAVED, COMPLETE_USAGE,
     "Shows what the device does. A divergence fails nothing, and with no device the lesson says "
     "so and goes on.",
     NULL},
    {0},
};

const CommandTable lesson_commands = {"lessons", "Lessons", commands, NULL};
