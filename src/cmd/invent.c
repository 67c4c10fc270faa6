// The `invent` command, and what `save` writes in its place.
#include "commands.h"
#include "debug/invented.h"

// What was done in the earlier state would go otherwise in this one.
static void forget_moves(Console *console)
{
    for (size_t i = console->log.count; i-- > console->opened_entries;) {
        LogEntry *entry = &console->log.items[i];
        if (!entry->kept) {
            log_entry_free(entry);
            VEC_REMOVE(&console->log, i);
        }
    }
}

bool command_invent(Call *call)
{
    uint64_t seed = 1;
    if ((!call_at_end(call) && !call_integer(call, "the seed", 0, UINT64_MAX, &seed)) ||
        !call_end(call))
        return false;
    bool starts_afresh = call->session->invention || !session_in_set_up(call->session);
    if (!session_invent(call->session, seed, call->error))
        return false;
    call->session->checked = call->session->verified = 0;
    if (starts_afresh && !call->origin.file)
        forget_moves(call->console);
    return true;
}

bool save_invented_state(const Console *console, const LogEntry *entry, Text *text)
{
    if (!statement_is(entry->text, "invent") || !console->session.invention)
        return false;
    const LogEntry *first = console->log.items;
    while (!statement_is(first->text, "invent"))
        first++;
    if (entry == first)
        invent_write_script(console->session.invention, text);
    else if (entry->origin.file)
        text_add(text, "restart\n");
    return true;
}
