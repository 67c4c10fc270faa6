// The commands that run the program on a Vulkan device, and choose how it's lowered.
#include <inttypes.h>

#include "base/bits.h"
#include "commands.h"
#include "debug/verdict.h"
#include "foreign/translator.h"

enum { MOST_DIFFERENCES_SHOWN = 12 };

// ---- `gpu`: what differs between two machines at one step.

typedef struct {
    Call *call;
    Scope cpu, gpu;
    size_t count;
} Differ;

static void note_difference(Differ *differ, Place place, uint64_t others, const char *unit)
{
    if (differ->count++ >= MOST_DIFFERENCES_SHOWN)
        return;
    Text text = {0};
    if (!place_is_memory(&place) && differ->cpu.machine->wave_count > 1)
        text_printf(&text, "wave %u, ", differ->cpu.wave->index);
    place_name(&place, differ->cpu.launch, &text);
    const Scope *sides[] = {&differ->cpu, &differ->gpu};
    for (int i = 0; i < 2; i++) {
        uint64_t bits = 0;
        place_read(&place, sides[i], &bits, differ->call->error);
        text_add(&text, i ? ", gpu " : ": cpu ");
        number_print_bits(bits, VIEW_NONE, place_width(&place), &text);
    }
    if (others)
        text_printf(&text, " (and %" PRIu64 " more %s%s)", others, unit, others == 1 ? "" : "s");
    styled_printf(differ->call->out, ROLE_WARNING, "    %s\n", text.chars);
    text_free(&text);
}

static void compare_waves(Differ *differ)
{
    const Wave *a = differ->cpu.wave, *b = differ->gpu.wave;
    if (a->address != b->address && (a->status != WAVE_ENDED || b->status != WAVE_ENDED))
        note_difference(differ, (Place){{IN_PC, 0, 2}, VIEW_NONE, NO_LANE}, 0, "");
    Differences found = {0};
    diff_registers(a, b, differ->cpu.launch->program->target.wave_size, &found);
    VEC_EACH (scalar, &found)
        if (scalar->at.in == IN_SCALAR && scalar->at.first <= REG_TRAPSTS)
            note_difference(differ, (Place){scalar->at, VIEW_NONE, NO_LANE}, 0, "");
    VEC_EACH (vector, &found)
        if (vector->lanes)
            note_difference(differ, (Place){vector->at, VIEW_NONE, __builtin_ctzll(vector->lanes)},
                            __builtin_popcountll(vector->lanes) - 1, "lane");
    VEC_FREE(&found);
}

// Of a buffer, only what a side has written is looked at.
static size_t next_to_compare(const Differ *differ, Storage in, uint64_t *address, uint64_t end)
{
    return in == IN_MEMORY ? memory_next_written(differ->cpu.machine->memory,
                                                 differ->gpu.machine->memory, address, end)
                           : end - *address;
}

static void compare_bytes(Differ *differ, Location at)
{
    size_t unit = at.count % 4 ? 1 : 4, count = 0, room;
    Place place = {{at.in, at.first, unit}, unit == 4 ? VIEW_U32 : VIEW_U8, NO_LANE};
    for (uint64_t end = at.first + at.count;
         (at.count = next_to_compare(differ, at.in, &at.first, end)); at.first += at.count) {
        size_t first = 0, more = diff_count(machine_bytes(differ->cpu.machine, at, &room),
                                            machine_bytes(differ->gpu.machine, at, &room), at.count,
                                            unit, &first);
        if (!count)
            place.at.first = at.first + first;
        count += more;
    }
    if (count)
        note_difference(differ, place, count - 1, "element");
}

static size_t print_differences(Call *call, const Machine *cpu, const Machine *gpu)
{
    Differ differ = {.call = call};
    for (unsigned wave = 0; wave < cpu->wave_count; wave++) {
        differ.cpu = scope_of(cpu, wave, NO_LANE);
        differ.gpu = scope_of(gpu, wave, NO_LANE);
        compare_waves(&differ);
    }
    compare_bytes(&differ, (Location){IN_LDS, 0, cpu->launch->lds_bytes});
    compare_bytes(&differ, (Location){IN_GDS, 0, GDS_BYTES});
    VEC_EACH (buffer, &cpu->launch->buffers)
        compare_bytes(&differ, (Location){IN_MEMORY, buffer->address, buffer->size});
    return differ.count;
}

// Bits may differ within a tolerance, which only `diverge` can tell. On the screen that is a key
// away.
static bool judge_differences(Call *call, size_t count)
{
    Session *session = call->session;
    const Divergences *found = &session->comparison.divergences;
    uint64_t step = session->machine->finished ? UINT64_MAX : session->machine->step;
    bool judges = !call->console->quiet || !session->settings.history;
    if (judges && !session_diverge(session, step, call->error))
        return false;
    if (judges && !found->count && session->comparison.tolerated) {
        styled_printf(call->out, ROLE_PLAIN, "Places that differ: %zu, within tolerance.\n", count);
        return true;
    }
    styled_printf(call->out, ROLE_WARNING, "Places that differ: %zu. `diverge` finds the cause.\n",
                  count);
    Text summary = {0};
    if (found->count)
        divergence_summary(found->items, &summary);
    call_count_failure(call, "the device diverges", summary.chars ?: "its state differs");
    text_free(&summary);
    session->verified = judges ? step : session->verified;
    return true;
}

// Its module runs whole, so the machines don't show all that is known.
static bool compare_with_translator(Call *call)
{
    Session *session = call->session;
    uint64_t step = session->machine->finished ? UINT64_MAX : session->machine->step;
    if (!session_diverge(session, step, call->error))
        return false;
    size_t count = session->gpu ? print_differences(call, session->machine, session->gpu) : 0;
    if (session->comparison.divergences.count)
        return judge_differences(call, MAX(count, 1));
    styled_add(
        call->out, ROLE_GOOD,
        session->machine->finished
            ? "The translator's results agree with the interpreter.\n"
            : "The translator's module ran whole, and no step up to here spoils a result.\n");
    return true;
}

static bool command_gpu(Call *call)
{
    Session *session = call->session;
    uint64_t step = 0;
    if (!call_at_end(call) && (!call_integer(call, "the step", 0, UINT64_MAX, &step) ||
                               !call_end(call) || !session_goto(session, step, call->error)))
        return false;
    if (session->module && !step && !session_goto(session, UINT64_MAX, call->error))
        return false;
    if (session->settings.translator)
        return compare_with_translator(call);
    step = session->machine->step;
    if (!session_run_gpu(session, step, call->error))
        return false;
    const DeviceInfo *info = device_info(session->settings.device, call->error);
    if (!info)
        return false;
    styled_printf(call->out, ROLE_PLAIN, "Ran %" PRIu64 " step%s on %s.\n", session->gpu->step,
                  session->gpu->step == 1 ? "" : "s", info->name);
    size_t count = print_differences(call, session->machine, session->gpu);
    if (count || session->gpu->step != step)
        return judge_differences(call, count);
    styled_printf(call->out, ROLE_GOOD, "%s with the interpreter.\n",
                  session->module ? "The buffers agree" : "Registers and memory agree");
    return true;
}

static bool command_mistranslate(Call *call)
{
    Session *session = call->session;
    PlantedFault fault = {0};
    uint64_t pc = 0;
    bool all = call_accept(call, "off");
    if (!all && !call_assembly_at(call, &pc, &fault.assembly))
        return false;
    fault.pc = pc;
    Bytes code = {0};
    size_t room;
    bool ok = all || !session->machine ||
              session_assemble_at(session, pc, &fault.assembly, &code, &room, call->error);
    VEC_FREE(&code);
    if (!ok) {
        free(fault.assembly.text);
        return false;
    }
    for (size_t i = session->faults.count; i-- > 0;) {
        if (all || session->faults.items[i].pc == pc) {
            free(session->faults.items[i].assembly.text);
            VEC_REMOVE(&session->faults, i);
        }
    }
    if (!all)
        VEC_PUSH(&session->faults, fault);
    session_forget_gpu(session);
    return true;
}

static bool command_lowering(Call *call)
{
    Session *session = call->session;
    Lowering *lowering = &session->settings.lowering;
    bool floats = !strcmp(call->command->name, "float");
    const char *const *choices = floats ? float_lowering_names : mask_lowering_names;
    unsigned choice = floats ? lowering->floats : lowering->masks;
    if (!call_at_end(call) &&
        (!call_choice(call, "the lowering", choices, &choice) || !call_end(call)))
        return false;
    if (!floats && choice == MASKS_BOOL && !call->origin.file && session->program &&
        session->program->target.wave_size != 64)
        return fail(call->error, ERROR_INPUT,
                    "`masks bool` is for wave64 only; try `masks subgroup`");
    if (floats)
        lowering->floats = choice;
    else
        lowering->masks = choice;
    session_forget_gpu(session);
    session->code_version++;
    if (!call->origin.file)
        styled_printf(call->out, ROLE_PLAIN, "The lowering is float %s, masks %s.\n",
                      float_lowering_names[lowering->floats], mask_lowering_names[lowering->masks]);
    return true;
}

static bool choose_translator(Call *call)
{
    Session *session = call->session;
    const char *command = call_take_rest(call);
    bool own = strcmp(command, "off") == 0;
    Strings words = {0};
    bool ok = own || (call_check_trust(call) && command_split(command, &words, call->error));
    strings_free(&words);
    if (!ok || !call_may_choose_side(call))
        return ok;
    forget_side(session);
    session->settings.translator = session->translator = own ? NULL : alloc_string(command);
    return true;
}

static bool command_translator(Call *call)
{
    if (!call_at_end(call) && !choose_translator(call))
        return false;
    const char *command = call->session->settings.translator;
    if (!call->origin.file)
        styled_printf(call->out, ROLE_PLAIN, "The translator is %s.\n",
                      command ? command : "wavestep's own");
    return true;
}

static const Command commands[] = {
    {"gpu", "[N]", command_gpu, COMMAND_STARTS | COMMAND_LOWERS, COMPLETE_NOTHING,
     "Runs the first N steps on the device, and compares. The default is up to here; with N, the "
     "interpreter goes there too. A difference beyond the tolerances fails the case.",
     NULL},
    {"diverge", "[N]", command_diverge, COMMAND_STARTS | COMMAND_LOWERS, COMPLETE_NOTHING,
     "Names each step at which the other side parts from the interpreter. It compares the whole "
     "run, or its first N steps, says how much of the code that reached, and goes to just after "
     "the first "
     "divergence. One fails the case.",
     NULL},
    {"against", "[own | MODULE]", command_against, COMMAND_KEPT, COMPLETE_FILE,
     "Chooses the other side of `gpu` and `diverge`. `own` is wavestep's own SPIR-V, which is the "
     "default unless an emulator's module lies beside the dump. Alone, it says what the other side "
     "is.",
     NULL},
    {"mistranslate", "PC ASSEMBLY | off", command_mistranslate, COMMAND_RAW | COMMAND_KEPT,
     COMPLETE_OPCODE,
     "Plants a fault on the GPU side. The device runs this instruction in place of the one at byte "
     "PC. `off` removes them all.",
     NULL},
    {"float", "[exact | host]", command_lowering, COMMAND_KEPT, COMPLETE_USAGE,
     "Chooses how floats are lowered. `exact` gives the guest's bits on any device; `host` uses "
     "the plain SPIR-V operation, whatever the device makes of it.",
     NULL},
    {"masks", "[wave | subgroup | bool]", command_lowering, COMMAND_KEPT, COMPLETE_USAGE,
     "Chooses how lane masks are lowered. With `wave` they are real numbers, with `subgroup` a "
     "ballot sees only the device's subgroup, and with `bool` each lane has one bool, and its own "
     "PC and SGPRs. `bool` needs wave64.",
     NULL},
    {"translator", "[COMMAND | off]", command_translator, COMMAND_RAW | COMMAND_KEPT, COMPLETE_FILE,
     "Puts another translator behind `gpu` and `diverge`. The command speaks the protocol of "
     "wavestep-translator(7), and a script needs `--trust` to give one. `off` goes back to "
     "wavestep's own.",
     NULL},
    {0},
};

const CommandTable device_commands = {"device", "The device", commands, NULL};
