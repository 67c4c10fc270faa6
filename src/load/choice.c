// Picks one program from a file that holds several: a log, a listing of many, or C++ source.
#include <strings.h>

#include "loaders.h"

enum { NAMES_SHOWN = 20 };

static void choice_free(Choice *choice)
{
    free(choice->name);
    VEC_FREE(&choice->bytes);
}

// One past the limit is kept, to show that there are too many.
Bytes *choices_add(Choices *choices, unsigned line, char *name)
{
    if (choices->count > LIMIT_PROGRAMS)
        choice_free(&choices->items[--choices->count]);
    VEC_PUSH(choices, (Choice){name, line, {0}});
    return &VEC_LAST(choices).bytes;
}

void choices_free(Choices *choices)
{
    VEC_EACH (choice, choices)
        choice_free(choice);
    VEC_FREE(choices);
}

static bool hold_the_same(const Choice *a, const Choice *b)
{
    return a->bytes.count == b->bytes.count &&
           (!a->bytes.count || !memcmp(a->bytes.items, b->bytes.items, a->bytes.count));
}

static bool is_wanted(const Choice *choice, const char *wanted)
{
    char *end;
    return !wanted || !strcasecmp(choice->name, wanted) ||
           (strtoul(wanted, &end, 10) == choice->line && !*end);
}

static void refuse_choice(const Choices *choices, const char *wanted, bool found, Error *error)
{
    Text names = {0};
    for (size_t i = 0; i < MIN(choices->count, NAMES_SHOWN); i++)
        text_printf(&names, "%s%.60s (line %u)", i ? ", " : "", choices->items[i].name,
                    choices->items[i].line);
    if (choices->count > NAMES_SHOWN)
        text_printf(&names, " and %zu more", choices->count - NAMES_SHOWN);
    if (found)
        fail(error, ERROR_INPUT,
             "the file holds several programs; give the name or line of one with --kernel (`load "
             "FILE kernel NAME` in a script): %s",
             text_string(&names));
    else
        fail(error, ERROR_INPUT, "there is no program '%.100s'; pick one from: %s", wanted,
             text_string(&names));
    text_free(&names);
}

// Copies of one program, as each of umr's waves has, leave nothing to choose.
const Choice *loader_choose(Loader *loader, const Choices *choices)
{
    if (choices->count > LIMIT_PROGRAMS) {
        fail(loader->error, ERROR_INPUT,
             "the file holds more than %d programs; cut out the one that you want", LIMIT_PROGRAMS);
        return NULL;
    }
    const char *wanted = loader->options.kernel;
    const Choice *chosen = NULL;
    bool several = false;
    VEC_EACH (choice, choices) {
        if (!is_wanted(choice, wanted))
            continue;
        several |= chosen && !hold_the_same(chosen, choice);
        chosen = chosen ?: choice;
    }
    if (!choices->count)
        fail(loader->error, ERROR_INPUT, "the file holds no code");
    else if (!chosen || several)
        refuse_choice(choices, wanted, several, loader->error);
    loader->options.kernel = NULL; // it names no label
    return several ? NULL : chosen;
}

bool loader_choose_code(Loader *loader, Choices *choices)
{
    const Choice *chosen = loader_choose(loader, choices);
    if (chosen)
        VEC_APPEND(&loader->program->image, chosen->bytes.items, chosen->bytes.count);
    choices_free(choices);
    return chosen;
}
