// The main loop: a key or a click becomes a command, and the screen is drawn again.
#include "ui/ui.h"

#include <locale.h>
#include <stdio.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/progress.h"
#include "cmd/help.h"
#include "screen.h"

enum { WHEEL_ROWS = 3, FRAME_ROWS = 4 + BOTTOM_ROWS }; // the frame is what a zoomed pane leaves

static void start_work(Screen *screen)
{
    progress_reset(0);
    screen->work_started = clock_seconds();
    screen->console->columns = MAX(terminal_box().width, SMALLEST_WIDTH);
    screen->console->rows = terminal_box().height - FRAME_ROWS;
}

static void refresh(Screen *screen)
{
    start_work(screen);
    screen_refresh(screen);
}

static bool is_about_screen(const char *line)
{
    for (const Command *command = screen_commands; command->name; command++)
        if (starts_with(line, command->name))
            return true;
    return false;
}

// A key's command is written to the output only if it has something to say.
static void run(Screen *screen, const char *command, bool typed)
{
    Styled text = {0};
    Error error;
    const Session *session = &screen->console->session;
    uint64_t moment = screen->viewer->moment;
    start_work(screen);
    if (!(typed ? console_type : console_execute)(screen->console, command, &text, &error))
        styled_add_error(&text, &error);
    terminal_forget_interrupt();
    bool moved = session->machine && viewer_update(screen->viewer, &error) &&
                 screen->viewer->moment != moment;
    if (text.lines.count || (typed && !is_about_screen(command))) {
        bool is_page = screen_has_lesson(screen) && !strcmp(command, "resume");
        output_add(screen, is_page ? NULL : command, &text,
                   moved && !viewer_device(screen->viewer));
    } else if (moved && screen->focus != PANE_OUTPUT) {
        output_put_away(screen);
    }
    styled_free(&text);
}

// ---- The prompt.

static uint32_t read_for_prompt(void *context, const char *line, size_t point)
{
    Screen *screen = context;
    screen_draw(screen, &(Typing){line, point});
    Input input = terminal_read();
    styled_clear(&screen->offers);
    if (input.key == INPUT_RESIZE)
        refresh(screen);
    return input.key;
}

// In columns, over no more than half of the screen.
static void list_offers(const Strings *words, Styled *out)
{
    Box all = terminal_box();
    size_t widest = 0;
    VEC_EACH (word, words)
        widest = MAX(widest, strlen(*word) + 2);
    size_t columns = MAX(all.width / widest, 1), room = columns * MAX(all.height / 2 - 1, 1);
    for (size_t i = 0; i < MIN(words->count, room); i++) {
        if (i % columns == 0)
            styled_finish(out);
        styled_pad(out, i % columns * widest);
        styled_printf(out, ROLE_PLAIN, " %s", words->items[i]);
    }
    if (words->count > room)
        styled_printf(out, ROLE_HEADING, "\n and %zu more", words->count - room);
}

static char *complete(void *context, const char *line, size_t point)
{
    Screen *screen = context;
    Strings words = {0};
    size_t typed = point - console_complete(screen->console, line, point, &words);
    size_t shared = words.count ? strlen(words.items[0]) : 0;
    VEC_EACH (word, &words)
        while (strncmp(*word, words.items[0], shared) != 0)
            shared--;
    if (words.count > 1)
        list_offers(&words, &screen->offers);
    char *more = NULL;
    if (words.count && shared >= typed)
        more = alloc_printf("%.*s%s", (int)(shared - typed), words.items[0] + typed,
                            words.count == 1 && !ends_with(words.items[0], "/") ? " " : "");
    strings_free(&words);
    return more;
}

static void ask(Screen *screen, const char *start)
{
    do {
        Question question = {read_for_prompt, complete, screen, start};
        char *line = prompt_ask(screen->prompt, &question);
        if (!line) {
            console_end_input(screen->console, &(Error){0});
            return;
        }
        run(screen, line, true);
        free(line);
        refresh(screen);
        start = "";
    } while (screen->console->typed.text.length);
}

// ---- Keys and the mouse.

// A question is shown again as it's answered, in case other output has taken its place.
static void turn_page(Screen *screen)
{
    bool asked = screen->console->lesson.state == LESSON_ASKS;
    run(screen, "dismiss", false);
    run(screen, "resume", false);
    if (!asked)
        return;
    refresh(screen);
    ask(screen, "answer ");
}

static void press(Screen *screen, uint32_t key)
{
    if (key == INPUT_ENTER && enter_turns_page(screen)) {
        turn_page(screen);
        return;
    }
    bool paging = screen_is_paging(screen);
    const KeyBinding *binding = binding_for(paging ? key_while_paging(key) : key);
    if (!binding)
        return;
    Error error;
    char *command = binding_command(screen, binding, &error);
    if (!command) {
        Styled text = {0};
        styled_add_error(&text, &error);
        output_add(screen, NULL, &text, false);
        styled_free(&text);
        return;
    }
    if (paging && !is_about_screen(command))
        run(screen, "dismiss", false);
    if (ends_with(command, "...")) {
        command[strlen(command) - strlen("...")] = '\0';
        refresh(screen);
        ask(screen, command);
    } else {
        run(screen, command, false);
    }
    free(command);
}

static void click(Screen *screen, Pane *pane, Input input)
{
    bool had_focus = pane == screen_focus(screen);
    size_t selected = pane->selected;
    screen->focus = pane - screen->panes;
    bool on_row = pane_select_at(pane, input.y);
    bool in_gutter = pane->type->traits & TIED && input.x - pane->box.x < 2;
    if (on_row && in_gutter)
        press(screen, 'b');
    else if (on_row && had_focus && pane->selected == selected)
        press(screen, INPUT_ENTER);
    else if (had_focus && input.y == pane->box.y)
        press(screen, 'z');
}

static void point(Screen *screen, Input input)
{
    bool wheel = input.key == INPUT_WHEEL_UP || input.key == INPUT_WHEEL_DOWN;
    Box bar = screen->time_bar;
    if (!wheel && box_holds(bar, input.x, input.y)) {
        char *command = alloc_printf("goto %llu", (unsigned long long)time_bar_step(
                                                      screen->viewer, bar.width, input.x - bar.x));
        run(screen, command, false);
        free(command);
    }
    for (Pane *pane = screen->panes; pane < screen->panes + PANE_COUNT; pane++) {
        if (!box_holds(pane->box, input.x, input.y))
            continue;
        if (wheel)
            pane_scroll(pane, input.key == INPUT_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS);
        else
            click(screen, pane, input);
        return;
    }
}

static void interact(Screen *screen)
{
    while (!screen->console->quit) {
        refresh(screen);
        screen_draw(screen, NULL);
        Input input = terminal_read();
        if (input.key == INPUT_CLOSED)
            return;
        if (input.key >= INPUT_CLICK)
            point(screen, input);
        else
            press(screen, input.key);
    }
}

void ui_attach(Console *console)
{
    Screen *screen = NEW(Screen);
    *screen = (Screen){.console = console, .viewer = console_viewer(console), .visitor = NO_PANE};
    for (PaneId pane = 0; pane < PANE_COUNT; pane++)
        screen->panes[pane] = (Pane){.type = &pane_types[pane], .screen = screen};
    console_add_commands(console, (CommandTable){"screen", "The screen", screen_commands, screen});
}

static Screen *screen_attached(const Console *console)
{
    VEC_EACH (table, &console->tables)
        if (table->commands == screen_commands)
            return table->context;
    return NULL;
}

void ui_detach(Console *console)
{
    Screen *screen = screen_attached(console);
    for (PaneId pane = 0; pane < PANE_COUNT; pane++)
        styled_free(&screen->panes[pane].content);
    styled_free(&screen->output.log);
    styled_free(&screen->masks);
    styled_free(&screen->offers);
    free(screen->match);
    free(screen);
}

static void add_greeting(const Console *console, Styled *out)
{
    if (console->session.invented && !path_is_script(console->path))
        add_marked_text(
            out, "A dump has no registers or memory, so they were invented.\n"
                 "`:invent 2` makes others, and `:save FILE` writes them as a script to edit.\n");
    if (console->session.pair)
        add_marked_text(out, "`d` looks for an instruction that the module gets wrong.\n");
    if (console->cases.count > 1) {
        styled_printf(out, ROLE_PLAIN, "This is %s, of %zu cases. ",
                      console->case_name ?: "the first", console->cases.count);
        add_marked_text(out, "`:case NAME` opens another.\n");
    }
    if (console->pending.count)
        add_marked_text(
            out, "The script waits before its run. `a` runs the rest of it, checks and all.\n");
    add_marked_text(out, "`?` lists the keys, and `:help` the commands.\n");
}

static void run_screen(Screen *screen, Styled *output)
{
    Console *console = screen->console;
    console->quiet = true;
    start_work(screen);
    progress_listen(screen_show_progress, screen);
    fence_ask_with(screen_confirm, NULL);
    // All that opening a program says is what it was taken for.
    bool is_dump = console->session.invented && !path_is_script(console->path);
    if (is_dump && output->lines.count == 1) // and the summary begins with that
        styled_clear(output);
    Error error;
    if (is_dump && !console_execute(console, "summary", output, &error))
        styled_add_error(output, &error);
    size_t opening = is_dump ? output->lines.count : 0;
    console_start_up(console, output);
    if (output->lines.count == opening)
        add_greeting(console, output);
    output_add(screen, NULL, output, false);
    interact(screen);
    fence_ask_with(NULL, NULL);
    progress_listen(NULL, NULL);
}

int ui_main(Console *console, Styled *output)
{
    setlocale(LC_CTYPE, "");
    Error error = {0};
    Screen *screen = screen_attached(console);
    screen->prompt = prompt_create(&error);
    if (screen->prompt && terminal_open(&error)) {
        run_screen(screen, output);
        terminal_close();
    }
    if (screen->prompt)
        prompt_free(screen->prompt);
    if (error.kind) {
        Text message = {0};
        text_add_printable(&message, error.message);
        fprintf(stderr, "wavestep: %s\n", message.chars);
        text_free(&message);
    }
    return error.kind;
}
