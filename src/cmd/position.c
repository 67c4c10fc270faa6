// Says in a line where an instruction is, and where the run stands.
#include <inttypes.h>

#include "commands.h"
#include "view/pages.h"

static const Lifted *lifted_at(Session *session, uint64_t address)
{
    return session->machine ? machine_lifted(session->machine, address, MODE_DEFAULT) : NULL;
}

void add_bare_instruction(Session *session, uint64_t address, uint64_t step, Styled *out)
{
    const Program *program = session->program;
    uint64_t pc = program_pc(program, address);
    bool inside = pc < program->code_size;
    styled_link(out, LINK_PC, inside ? (int64_t)pc : NO_LINK);
    const Lifted *lifted = lifted_at(session, address);
    if (lifted) {
        Text text = {0};
        Inst then;
        bool edited = session_edited_instruction(session, address, step, &then);
        isa_print(program->target, edited ? &then : &lifted->inst, &text);
        render_code(SYNTAX_ASSEMBLY, text_string(&text), text.length, out);
        text_free(&text);
    }
    const LineRow *row = inside ? program_line_at(program, pc) : NULL;
    if (row && row->line && session->source.path)
        styled_printf(out, ROLE_COMMENT, "  ; %s:%u",
                      basename(program->source_files.items[row->file]), row->line);
}

void add_pc(const Session *session, uint64_t address, Styled *out)
{
    uint64_t pc = program_pc(session->program, address);
    bool inside = pc < session->program->code_size;
    styled_printf(out, ROLE_ADDRESS, inside ? "pc 0x%" PRIx64 : "address 0x%" PRIx64,
                  inside ? pc : address);
}

void add_instruction_at(Session *session, uint64_t address, uint64_t step, Styled *out)
{
    const Program *program = session->program;
    uint64_t pc = program_pc(program, address);
    add_pc(session, address, out);
    const Symbol *symbol = pc < program->code_size ? program_symbol_before(program, pc) : NULL;
    if (symbol && symbol->pc == pc)
        styled_printf(out, ROLE_LABEL, " <%s>", symbol->name);
    else if (symbol)
        styled_printf(out, ROLE_LABEL, " <%s+%" PRIu64 ">", symbol->name, pc - symbol->pc);
    styled_add(out, ROLE_PLAIN, lifted_at(session, address) ? ": " : "");
    add_bare_instruction(session, address, step, out);
}

void add_instruction(Session *session, uint64_t address, Styled *out)
{
    add_instruction_at(session, address, session->machine ? session->machine->step : 0, out);
}

bool print_instructions(Call *call, uint64_t count)
{
    Session *session = call->session;
    uint64_t pc;
    if (!session_start(session, call->error) ||
        !call_integer(call, "the pc", 0, session->program->code_size - 1, &pc))
        return false;
    for (; count && pc < session->program->code_size; count--) {
        uint64_t address = program_address(session->program, pc);
        const Lifted *lifted = lifted_at(session, address);
        uint32_t data_end = program_skip_data(session->program, pc);
        if (data_end != pc) {
            add_pc(session, address, call->out);
            styled_printf(call->out, ROLE_DIM, ": %u bytes of data\n", data_end - (uint32_t)pc);
            pc = data_end;
            continue;
        }
        pc += lifted && lifted->inst.size ? lifted->inst.size : 4;
        add_instruction(session, address, call->out);
        styled_end_line(call->out);
    }
    return true;
}

void console_print_position(Console *console, Styled *out)
{
    Session *session = &console->session;
    const Machine *machine = session->machine;
    const Wave *wave = session_wave(session);
    styled_link(out, LINK_STEP, (int64_t)machine->step);
    if (machine->finished) {
        styled_printf(out, ROLE_PLAIN, "The dispatch has ended, after %" PRIu64 " step%s.\n",
                      machine->step, machine->step == 1 ? "" : "s");
        return;
    }
    styled_printf(out, ROLE_PLAIN, "step %" PRIu64 ", ", machine->step);
    if (launch_group_count(machine->launch) > 1)
        styled_printf(out, ROLE_PLAIN, "group %" PRIu64 ", ", machine->group_index);
    if (machine->wave_count > 1)
        styled_printf(out, ROLE_PLAIN, "wave %u%s, ", wave->index,
                      wave->status == WAVE_AT_BARRIER ? " (at a barrier)" : "");
    if (wave->status == WAVE_ENDED)
        styled_add(out, ROLE_PLAIN, "which has ended");
    else
        add_instruction(session, wave->address, out);
    styled_end_line(out);
}
