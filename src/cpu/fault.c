// What the user is told when the guest can't go on.
#include <inttypes.h>

#include "core.h"
#include "isa/target_rules.h"

static void add_pc(Text *text, const Program *program, uint64_t address)
{
    int64_t pc = program_pc(program, address);
    if (pc >= 0 && pc <= program->code_size)
        text_printf(text, "pc 0x%" PRIx64, (uint64_t)pc);
    else
        text_printf(text, "address 0x%" PRIx64, address);
}

static void add_nearest_buffer(Text *text, const Memory *memory, uint64_t address)
{
    const Region *region = memory_nearest(memory, address);
    if (!region->name)
        return;
    address &= ADDRESS_MASK;
    uint64_t end = region->address + region->size;
    if (address < region->address)
        text_printf(text, ": %" PRIu64 " bytes before ", region->address - address);
    else if (address > end)
        text_printf(text, ": %" PRIu64 " bytes past the end of ", address - end);
    else
        text_add(text, ": just past the end of ");
    text_printf(text, "'%s' (%" PRIu64 " bytes at 0x%" PRIx64 ")", region->name, region->size,
                region->address);
}

// "INSTRUCTION at pc N (step, group, wave): CAUSE". Frees `cause`.
static bool report(Core *core, const Lifted *lifted, Text *cause, Error *error)
{
    const Machine *machine = &core->machine;
    const Wave *wave = current_wave(core);
    Text text = {0};
    if (lifted)
        isa_print(machine->context.target, &lifted->inst, &text);
    text_add(&text, lifted ? " at " : "no instruction at ");
    add_pc(&text, machine->launch->program, wave->address);
    fail(error, ERROR_FAILED, "%s (step %" PRIu64 ", group %u,%u,%u, wave %u): %s",
         text_string(&text), machine->step, wave->group[0], wave->group[1], wave->group[2],
         wave->index, text_string(cause));
    text_free(&text);
    text_free(cause);
    return false;
}

bool fault_no_code(Core *core, Error *error)
{
    const Program *program = core->machine.launch->program;
    uint64_t address = current_wave(core)->address;
    Text cause = {0};
    if (program_pc(program, address) == program->code_size) {
        text_add(&cause, "the wave ran off the end of the code; end it with s_endpgm");
    } else {
        text_add(&cause, "the wave went outside every buffer");
        add_nearest_buffer(&cause, core->machine.memory, address);
    }
    return report(core, NULL, &cause, error);
}

// Words that are no instruction may be one of a later model's.
static bool name_added_instruction(const Machine *machine, uint64_t address, Text *cause)
{
    Target target = machine->context.target, wider = {arch_extended(target.arch), target.wave_size};
    size_t size;
    const uint8_t *bytes = memory_view(machine->memory, address, &size);
    Inst inst;
    if (!bytes || !isa_decode(wider, bytes, size, &inst))
        return false;
    isa_print(wider, &inst, cause);
    text_printf(cause, " is an instruction of %s, which %s lacks; use `arch %s`",
                arch_name(wider.arch), arch_name(target.arch), arch_name(wider.arch));
    return true;
}

bool fault_unsupported(Core *core, const Lifted *lifted, Error *error)
{
    Text cause = {0};
    if (lifted->inst.opcode != OP_INVALID)
        text_add(&cause, lifted->uops.name ? lifted->uops.name : "this instruction is unsupported");
    else if (!name_added_instruction(&core->machine, lifted->address, &cause))
        text_printf(&cause, "this is no %s instruction; check the arch, and that the code is whole",
                    arch_name(core->machine.context.target.arch));
    return report(core, lifted, &cause, error);
}

bool fault_image(Core *core, const Lifted *lifted, Error *error)
{
    Text cause = {0};
    text_add(&cause, error->message);
    return report(core, lifted, &cause, error);
}

bool fault_address(Core *core, const Lifted *lifted, const Uop *op, unsigned lane, uint64_t address,
                   Error *error)
{
    Text cause = {0};
    if (op->uniform)
        text_add(&cause, "it ");
    else
        text_printf(&cause, "lane %u ", lane);
    text_printf(&cause, "%s address 0x%" PRIx64 ", outside every buffer",
                op->kind == UOP_LOAD ? "reads" : "writes", address);
    add_nearest_buffer(&cause, core->machine.memory, address);
    return report(core, lifted, &cause, error);
}
