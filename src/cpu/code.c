// The cache of lifted instructions, which follows what guest memory holds.
#include "base/bits.h"
#include "engine.h"

static void free_chain(void *first)
{
    for (Cached *cached = first, *next; cached; cached = next) {
        next = cached->other_mode;
        uop_list_free(&cached->lifted.uops);
        free(cached);
    }
}

void code_free(Core *core)
{
    map_free(&core->code, free_chain);
}

static bool is_current(const Core *core, const Lifted *lifted)
{
    size_t size;
    const uint8_t *bytes = memory_view(core->machine.memory, lifted->address, &size);
    return lifted->inst.opcode != OP_INVALID &&
           memcmp(bytes, lifted->inst.words, lifted->inst.size) == 0;
}

// Going back to step 0 writes all the code again, as it was.
static void drop_overwritten(Core *core)
{
    core->machine.memory->code_written = false;
    bool any = false;
    MAP_EACH (entry, &core->code)
        any = any || !is_current(core, &((Cached *)entry->value)->lifted);
    if (!any)
        return;
    engine_forget(core->engine);
    memset(core->recent, 0, sizeof core->recent);
    Map kept = {0};
    MAP_EACH (entry, &core->code) {
        Cached *cached = entry->value;
        if (is_current(core, &cached->lifted))
            map_put(&kept, entry->key, cached);
        else
            free_chain(cached);
    }
    map_free(&core->code, NULL);
    core->code = kept;
}

void code_note_writes(Extent *written, const UopList *uops)
{
    VEC_EACH (op, &uops->ops) {
        if (op->kind == UOP_SET_VECTOR)
            extent_include_rows(written, op->imm, 1);
        else if (op->kind == UOP_SET_SCALAR)
            written->scalars = MAX(written->scalars, MIN(op->imm + 2, SCALAR_COUNT));
        else if (op->kind == UOP_SET_VECTOR_AT)
            written->vectors = VGPR_COUNT;
        else if (op->kind == UOP_STORE || op->kind == UOP_ATOMIC) {
            written->lds |= op->access.space == SPACE_LDS;
            written->gds |= op->access.space == SPACE_GDS;
        }
    }
}

static Cached *lift_anew(Core *core, uint64_t address, uint32_t mode)
{
    Machine *machine = &core->machine;
    Region *region = memory_region(machine->memory, address);
    if (!region)
        return NULL;
    uint64_t offset = (address & ADDRESS_MASK) - region->address, room = region->size - offset;
    Cached *cached = NEW(Cached);
    Lifted *lifted = &cached->lifted;
    lifted->address = address;
    lifted->mode = mode;
    bool valid = isa_decode(machine->context.target, region->bytes + offset, room, &lifted->inst);
    span_include(&region->code, offset,
                 valid ? lifted->inst.size : MIN(room, sizeof lifted->inst.words));
    lift(&machine->context, &lifted->inst, address, mode, &lifted->uops);
    code_note_writes(&core->written, &lifted->uops);
    return cached;
}

Cached *code_find(Core *core, uint64_t address, uint32_t mode)
{
    if (core->machine.memory->code_written)
        drop_overwritten(core);

    Cached *first = map_get(&core->code, address);
    for (Cached *cached = first; cached; cached = cached->other_mode)
        if (cached->lifted.mode == mode)
            return cached;
    Cached *cached = lift_anew(core, address, mode);
    if (cached) {
        cached->other_mode = first;
        map_put(&core->code, address, cached);
    }
    return cached;
}

const Lifted *machine_lifted(Machine *machine, uint64_t address, uint32_t mode)
{
    Cached *cached = code_at(core_of(machine), address, mode);
    return cached ? &cached->lifted : NULL;
}
