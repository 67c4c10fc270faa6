// What the code was at another step, which a patch or an edit may have changed since or before.
#include "base/bits.h"
#include "debug/session.h"

bool session_edited_instruction(const Session *session, uint64_t address, uint64_t step, Inst *inst)
{
    const Program *program = session->program;
    uint64_t pc = program_pc(program, address);
    if (pc >= program->code_size || !session->machine)
        return false;
    uint8_t bytes[sizeof inst->words];
    size_t size = MIN(sizeof bytes, program->code_size - pc);
    memcpy(bytes, program->image.items + program->code_start + pc, size);
    bool edited = false;
    VEC_EACH (edit, &session->machine->edits)
        for (size_t i = 0; edit->at.in == IN_MEMORY && i < size; i++) {
            uint64_t offset = address + i - edit->at.first;
            edited |= offset < edit->bytes.count;
            if (offset < edit->bytes.count && edit->step <= step)
                bytes[i] = edit->bytes.items[offset];
        }
    if (edited)
        isa_decode(program->target, bytes, size, inst);
    return edited;
}
