// What the emulators' conventions say of a module's inputs.
//
// A module doesn't record which guest buffer a binding stands for. Both emulators number them in
// the order in which the code first names them, so a trial run of the first group finds them here.
#include "base/bits.h"
#include "isa/descriptor.h"
#include "module/module.h"

enum {
    MOST_TRIAL_STEPS = 1000000,
    SHARPEMU_SGPRS = 256, // in its buffer of entry state, before a byte bias for each guest buffer
    SHADPS4_USER_SGPRS = 16,
    SHADPS4_PUSH_BYTES = 120,
    SHADPS4_PUSH_SGPRS = 16, // where they start, in bytes
};

const char *const module_layout_names[] = {"sharpemu", "shadps4", "none"};

// Guest memory that the code reaches through a V# or a scalar pointer.
typedef struct {
    uint64_t first_use; // an instruction's address
    unsigned reg;
    uint64_t address, size;
    bool is_pointer;
} Resource;

typedef struct {
    const Module *module;
    const Launch *launch;
    ModuleInputs *inputs;
    uint32_t entry_sgprs[SGPR_COUNT];
    VEC(Resource) resources;    // by first use
    uint64_t read, overwritten; // user SGPRs, a bit each; `read` as numbers and still as at entry
} Filler;

static uint64_t user_sgprs_of(const Operand *operand)
{
    bool is_user = operand->kind == OPERAND_SGPR && operand->reg < SHADPS4_USER_SGPRS;
    return is_user ? low_bits(operand->dwords) << operand->reg & low_bits(SHADPS4_USER_SGPRS) : 0;
}

static Resource resource_of(const Machine *machine, const Wave *wave, const Lifted *lifted)
{
    const Operand *base = &lifted->inst.memory.base;
    Resource resource = {lifted->address, base->reg, wave_pair(wave, base->reg) & ADDRESS_MASK,
                         .is_pointer = base->dwords == 2};
    size_t room;
    if (memory_view(machine->memory, resource.address, &room))
        resource.size = room;
    if (!resource.is_pointer) {
        Arch arch = machine->context.target.arch;
        const uint32_t *words = &wave->scalar[base->reg];
        uint64_t size = field_read(arch, VSHARP_num_records, words) *
                        MAX(field_read(arch, VSHARP_stride, words), 1);
        resource.size = MIN(resource.size, size);
    }
    return resource;
}

static void note_resource(Filler *filler, Resource resource)
{
    bool by_register = filler->module->layout == LAYOUT_SHARPEMU;
    VEC_EACH (known, &filler->resources)
        if (known->address == resource.address &&
            (by_register ? known->reg == resource.reg : known->is_pointer == resource.is_pointer)) {
            known->first_use = MIN(known->first_use, resource.first_use);
            return;
        }
    VEC_PUSH(&filler->resources, resource);
}

static bool see_instruction(void *context, const Machine *machine, const Wave *wave,
                            const Lifted *lifted)
{
    Filler *filler = context;
    const Inst *inst = &lifted->inst;
    uint64_t read = user_sgprs_of(&inst->memory.soffset);
    for (size_t i = 0; i < COUNT_OF(inst->src); i++)
        read |= user_sgprs_of(&inst->src[i]);
    filler->read |= read & ~filler->overwritten;
    filler->overwritten |= user_sgprs_of(&inst->dst) | user_sgprs_of(&inst->sdst);
    const Operand *base = &inst->memory.base;
    if (base->kind == OPERAND_SGPR && base->dwords > 1 && inst->encoding != ENC_MIMG)
        note_resource(filler, resource_of(machine, wave, lifted));
    return machine->group_index == 0;
}

static int by_first_use(const void *a, const void *b)
{
    uint64_t first = ((const Resource *)a)->first_use, second = ((const Resource *)b)->first_use;
    return (first > second) - (first < second);
}

static bool try_program(Filler *filler, Error *error)
{
    Machine *machine = machine_create(filler->launch, error);
    if (!machine)
        return false;
    memcpy(filler->entry_sgprs, machine->waves[0].scalar, sizeof filler->entry_sgprs);
    Observer observer = {.before = see_instruction, .context = filler};
    RunPlan plan = {.until_step = MOST_TRIAL_STEPS, .observers = &observer, .observer_count = 1};
    bool ok = machine_run(machine, &plan, error).reason != STOP_INTERRUPTED;
    machine_free(machine);
    if (filler->resources.count)
        qsort(filler->resources.items, filler->resources.count, sizeof(Resource), by_first_use);
    return ok;
}

// Adds an element unless the user has bound it. `data` is what a buffer of its own starts with.
static void supply(Filler *filler, const BufferSlot *slot, ReplyElement element, const void *data,
                   size_t size)
{
    if (module_inputs_find(filler->inputs, slot, element.index))
        return;
    element.set = slot->set;
    element.binding = slot->binding;
    element.is_uniform = slot->is_uniform;
    VEC_APPEND(&element.data, data, size);
    VEC_PUSH(&filler->inputs->buffers, element);
}

static void supply_window(Filler *filler, const BufferSlot *slot, uint32_t index,
                          const Resource *resource)
{
    supply(filler, slot,
           (ReplyElement){.index = index,
                          .is_window = true,
                          .address = resource->address,
                          .size = resource->size},
           NULL, 0);
}

static void supply_push(Filler *filler, const void *bytes, size_t size)
{
    Bytes *push = &filler->inputs->push;
    if (filler->module->interface.has_push && push->count < size)
        VEC_APPEND(push, (const uint8_t *)bytes + push->count, size - push->count);
}

static bool mentions(const Module *module, const char *name)
{
    return memmem(module->words.items, 4 * module->words.count, name, strlen(name) + 1);
}

// Guest buffers are one array. Behind them are the entry SGPRs, unless those were compiled in.
static void fill_sharpemu(Filler *filler)
{
    const Launch *launch = filler->launch;
    uint32_t limits[3];
    for (int axis = 0; axis < 3; axis++)
        limits[axis] = MIN((uint64_t)launch->groups[axis] * launch->threads[axis], UINT32_MAX);
    supply_push(filler, limits, sizeof limits);

    const BufferSlot *slot = interface_slot(&filler->module->interface, 0, 0);
    if (!slot || !slot->elements)
        return;
    bool has_state = mentions(filler->module, "guestBufferByteBias");
    uint32_t guests = slot->elements - has_state;
    for (uint32_t i = 0; guests == filler->resources.count && i < guests; i++)
        supply_window(filler, slot, i, &filler->resources.items[i]);
    if (has_state)
        supply(filler, slot,
               (ReplyElement){.index = guests, .size = 4 * ((uint64_t)SHARPEMU_SGPRS + guests)},
               filler->entry_sgprs, sizeof filler->entry_sgprs);
}

static bool is_shadps4_guest_buffer(const BufferSlot *slot)
{
    return starts_with(slot->name, "ssbo_") && strcmp(slot->name, "ssbo_shmem") != 0;
}

static void fill_shadps4_buffers(Filler *filler)
{
    const Interface *interface = &filler->module->interface;
    size_t slots = 0, descriptors = 0;
    VEC_EACH (slot, &interface->buffers)
        slots += is_shadps4_guest_buffer(slot);
    VEC_EACH (resource, &filler->resources)
        descriptors += !resource->is_pointer;

    const Resource *next = filler->resources.items;
    uint64_t all_lds = filler->launch->lds_bytes * launch_group_count(filler->launch);
    VEC_EACH (slot, &interface->buffers) {
        if (is_shadps4_guest_buffer(slot) && slots == descriptors) {
            while (next->is_pointer)
                next++;
            supply_window(filler, slot, 0, next++);
        } else if (!strcmp(slot->name, "gds_buffer")) {
            supply(filler, slot, (ReplyElement){.size = GDS_BYTES}, NULL, 0);
        } else if (!strcmp(slot->name, "ssbo_shmem")) {
            supply(filler, slot, (ReplyElement){.size = all_lds}, NULL, 0);
        } else if (!strcmp(slot->name, "srt_flatbuf") && descriptors == filler->resources.count) {
            // What s_load fetches would follow, in an order that the module doesn't tell.
            size_t size = sizeof(uint32_t) * SHADPS4_USER_SGPRS;
            supply(filler, slot, (ReplyElement){.size = size}, filler->entry_sgprs, size);
        }
    }
}

static void fill_shadps4(Filler *filler)
{
    uint32_t push[SHADPS4_PUSH_BYTES / 4] = {0}, *next = push + SHADPS4_PUSH_SGPRS / 4;
    EACH_BIT (reg, filler->read)
        *next++ = filler->entry_sgprs[reg];
    supply_push(filler, push, sizeof push);
    fill_shadps4_buffers(filler);
}

static bool check_threads(const uint32_t *own, const uint32_t *given, Error *error)
{
    return !own[0] || !memcmp(own, given, 3 * sizeof *own) ||
           fail(error, ERROR_INPUT,
                "the module was made for `threads %u %u %u`, but the case has %u %u %u", own[0],
                own[1], own[2], given[0], given[1], given[2]);
}

bool module_gather_inputs(const Module *module, const Launch *launch, ModuleInputs *inputs,
                          Error *error)
{
    *inputs = (ModuleInputs){0};
    VEC_APPEND(&inputs->buffers, module->inputs.buffers.items, module->inputs.buffers.count);
    VEC_APPEND(&inputs->push, module->inputs.push.items, module->inputs.push.count);
    if (module->layout == LAYOUT_NONE)
        return true;
    Filler filler = {.module = module, .launch = launch, .inputs = inputs};
    bool ok = check_threads(module->interface.threads, launch->threads, error) &&
              try_program(&filler, error);
    if (ok)
        (module->layout == LAYOUT_SHARPEMU ? fill_sharpemu : fill_shadps4)(&filler);
    VEC_FREE(&filler.resources);
    return ok;
}
