// Says what the last step did, in a sentence made from the values that it left.
#include "base/bits.h"
#include "registers.h"

typedef struct {
    Viewer *viewer;
    const RecentSteps *recent;
    const OutlineEntry *entry; // NULL outside the code
    Target target;
    const char *name;
    uint64_t was, is; // EXEC
    Styled *out;
} Deed;

static int count(uint64_t mask)
{
    return __builtin_popcountll(mask);
}

void render_mask_name(Target target, int reg, Styled *out)
{
    Text name = {0};
    if (reg < 0)
        text_add(&name, "no register");
    else if (target.wave_size == 32)
        scalar_name(target.arch, reg, &name);
    else if (reg == REG_VCC || reg == REG_EXEC)
        text_add(&name, reg == REG_VCC ? "vcc" : "exec");
    else
        text_printf(&name, "s[%d:%d]", reg, reg + 1);
    styled_add(out, ROLE_SCALAR, name.chars);
    text_free(&name);
}

// Adds words, in which "#" takes a mask and counts its lanes, "@" does too and says "N lanes",
// "$" takes a mask's register, and "[one|several]" agrees with the last count.
static void say(const Deed *deed, const char *words, ...)
{
    va_list arguments;
    va_start(arguments, words);
    int last = 0;
    for (const char *at = words; *at; at++) {
        if (*at == '#' || *at == '@') {
            last = count(va_arg(arguments, uint64_t));
            styled_printf(deed->out, ROLE_HEADING, "%d", last);
            styled_add(deed->out, ROLE_PLAIN, *at == '#' ? "" : last == 1 ? " lane" : " lanes");
        } else if (*at == '$') {
            render_mask_name(deed->target, va_arg(arguments, int), deed->out);
        } else if (*at == '[') {
            const char *bar = strchr(at, '|'), *end = strchr(at, ']');
            const char *word = last == 1 ? at + 1 : bar + 1;
            styled_append(deed->out, ROLE_PLAIN, word, (last == 1 ? bar : end) - word);
            at = end;
        } else {
            styled_append(deed->out, ROLE_PLAIN, at, 1);
        }
    }
    va_end(arguments);
}

static uint64_t kept(const Deed *deed, int reg)
{
    return reg < 0 ? 0 : wave_mask(&deed->recent->after, deed->target, reg);
}

static void say_if(const Deed *deed)
{
    const MaskScope *scope = &deed->viewer->code.outline.scopes.items[deed->entry->scope_after];
    say(deed, "# of ", deed->is);
    say(deed, count(deed->is) == 1 ? "@ goes in" : "@ go in", deed->was);
    if (deed->is == deed->was)
        say(deed, ", so none has to wait");
    else if (deed->entry->reg == NO_REGISTER)
        say(deed, "; the other # [is|are] off", deed->was & ~deed->is);
    else
        say(deed,
            scope->has_else ? "; the other # [waits|wait] in $ for the else"
                            : "; the other # [waits|wait] in $ for the end if",
            deed->was & ~deed->is, deed->entry->reg);
}

// The lanes that it took out of EXEC, or out of a saved mask.
static void say_leaving(const Deed *deed, const char *words)
{
    const Operand *from = &deed->recent->inst.dst;
    bool saved = from->kind == OPERAND_SGPR && from->reg != REG_EXEC;
    uint64_t stay = saved ? kept(deed, from->reg) : deed->is;
    uint64_t before = saved ? wave_mask(&deed->recent->before, deed->target, from->reg) : deed->was;
    if (deed->entry->idiom == IDIOM_NEXT_VALUE)
        before = deed->was | deed->is;
    say(deed, words, before & ~stay, stay);
}

static void say_idiom(const Deed *deed)
{
    int reg = deed->entry->reg;
    uint64_t was = deed->was, is = deed->is;
    styled_printf(deed->out, ROLE_LABEL, "%s: ", idiom_label(deed->entry->idiom));
    switch (deed->entry->idiom) {
    case IDIOM_IF: say_if(deed); break;
    case IDIOM_SAVE: say(deed, "$ remembers the @ that [is|are] on", reg, is); break;
    case IDIOM_ELSE_LANES:
        say(deed, "$ now keeps just the @ that [waits|wait] for the else", reg, kept(deed, reg));
        break;
    case IDIOM_END_THEN:
        say(deed, "the @ that waited [is|are] on again; $ remembers the # that ran", is & ~was, reg,
            was);
        break;
    case IDIOM_ELSE:
        say(deed, "@ [takes|take] this side; the # that took the other [waits|wait] in $", is,
            kept(deed, reg) & ~is, reg);
        break;
    case IDIOM_BREAK: say_leaving(deed, "@ [leaves|leave] the loop; # [goes|go] on"); break;
    case IDIOM_CONTINUE:
        say_leaving(deed, "@ [skips|skip] to the next trip; # [goes|go] on");
        break;
    case IDIOM_NEXT_VALUE: say_leaving(deed, "@ [is|are] served; # [remains|remain]"); break;
    case IDIOM_KILL: say_leaving(deed, "@ [is|are] discarded; # [lives|live] on"); break;
    case IDIOM_WHOLE_QUADS:
        say(deed, "# helper [lane fills|lanes fill] out the quads of the @, for derivatives",
            is & ~was, was);
        break;
    case IDIOM_END_WHOLE_QUADS:
        say(deed, "# helper [lane turns|lanes turn] off, leaving @", was & ~is, is);
        break;
    case IDIOM_ALL_LANES:
        say(deed, "all @ run for a while; $ remembers the real #", is, reg, was);
        break;
    case IDIOM_END_ALL_LANES: say(deed, "only the @ in $ [stays|stay] on", is, reg); break;
    default: say(deed, "@ [comes|come] back from $, and now # [is|are] on", is & ~was, reg, is);
    }
}

static void say_branch(const Deed *deed)
{
    const Wave *before = &deed->recent->before;
    bool taken = deed->recent->after.address != before->address + deed->recent->inst.size;
    say(deed, taken ? " took the whole wave to " : " fell through");
    if (taken)
        styled_printf(deed->out, ROLE_LABEL, "0x%llx",
                      (unsigned long long)viewer_pc(deed->viewer, deed->recent->after.address));
    if (strstr(deed->name, "_exec"))
        say(deed, deed->is ? ", as @ [is|are] on" : ", as no lane is on", deed->is);
    else if (strstr(deed->name, "_vcc"))
        say(deed, ", as $ has @ set", REG_VCC, kept(deed, REG_VCC));
    else if (strstr(deed->name, "_scc"))
        say(deed, before->scalar[REG_SCC] ? ", as SCC is 1" : ", as SCC is 0");
}

static void say_value(const Deed *deed, const Operand *operand, uint32_t low, uint32_t high)
{
    DisplayFormat format = format_of_type(operand->type) ?: format_guess(&low, 1);
    styled_printf(deed->out, ROLE_NUMBER, "%s%s", format == FORMAT_HEX ? "0x" : "",
                  format_cell(format, (uint64_t)high << 32 | low, true).chars);
}

static void say_vector_write(const Deed *deed, const Operand *dst)
{
    int lane = deed->viewer->session->lane;
    lane = lane == NO_LANE ? __builtin_ctzll(deed->was) : lane;
    say(deed, " wrote ");
    if (dst->dwords == 1)
        styled_printf(deed->out, ROLE_VECTOR, "v%u", dst->reg);
    else
        styled_printf(deed->out, ROLE_VECTOR, "v[%u:%u]", dst->reg, dst->reg + dst->dwords - 1);
    uint64_t off = low_bits(deed->target.wave_size) & ~deed->was;
    say(deed, off ? " in @" : " in all @", deed->was);
    styled_printf(deed->out, ROLE_PLAIN, " (lane %d: ", lane);
    const Wave *after = &deed->recent->after;
    say_value(deed, dst, after->vector[dst->reg][lane], after->vector[dst->reg + 1][lane]);
    say(deed, off ? "); the # off [is|are] unchanged" : ")", off);
}

static void say_scalar_write(const Deed *deed, const Operand *dst)
{
    const OutlineEntry *next = disassembly_entry(&deed->viewer->code, deed->recent->after.address);
    if (dst->reg == REG_EXEC || (next && scalar_set_has(&next->masks, dst->reg))) {
        say(deed, " left @ set in $", kept(deed, dst->reg), (int)dst->reg);
        return;
    }
    Text name = {0};
    scalar_name(deed->target.arch, dst->reg, &name);
    say(deed, " ran once for the whole wave: ");
    styled_add(deed->out, ROLE_SCALAR, name.chars);
    say(deed, " = ");
    const uint32_t *values = &deed->recent->after.scalar[dst->reg];
    say_value(deed, dst, values[0], values[1]);
    if (dst->dwords > 1)
        styled_printf(deed->out, ROLE_PLAIN, ", and %u more", dst->dwords - 1);
    text_free(&name);
}

static void say_store(const Deed *deed, const Touch *touch)
{
    const Buffer *buffer = touch->space == SPACE_GLOBAL
                               ? launch_buffer_at(&deed->viewer->session->launch, touch->address)
                               : NULL;
    say(deed, " wrote to ");
    styled_add(deed->out, ROLE_LABEL,
               buffer                      ? buffer->name
               : touch->space == SPACE_LDS ? "LDS"
                                           : "GDS");
    say(deed, " with @ on", deed->was);
    styled_printf(
        deed->out, ROLE_PLAIN, " (the first at byte %llu)",
        (unsigned long long)((touch->address - (buffer ? buffer->address : 0)) & ADDRESS_MASK));
}

static const Touch *first_store(const RecentSteps *recent)
{
    VEC_EACH (touch, &recent->touches)
        if (touch->writes)
            return touch;
    return NULL;
}

static void say_plain(const Deed *deed)
{
    const Inst *inst = &deed->recent->inst;
    bool vector = inst->encoding > ENC_SMEM;
    styled_add(deed->out, ROLE_KEYWORD, deed->name);
    if (strstr(deed->name, "branch") || inst->opcode == OP_s_setpc_b64 ||
        inst->opcode == OP_s_swappc_b64)
        say_branch(deed);
    else if (inst->dst.kind == OPERAND_SGPR)
        say_scalar_write(deed, &inst->dst);
    else if (inst->opcode == OP_v_writelane_b32)
        say(deed, " wrote one lane, whatever EXEC says");
    else if (vector && !deed->was)
        say(deed, " did nothing in any lane, as none is on");
    else if (inst->dst.kind == OPERAND_VGPR)
        say_vector_write(deed, &inst->dst);
    else if (inst->sdst.kind == OPERAND_SGPR)
        say(deed, " set # of the @ that [is|are] on, in $", kept(deed, inst->sdst.reg), deed->was,
            (int)inst->sdst.reg);
    else if (inst->encoding == ENC_SOPC)
        say(deed, deed->recent->after.scalar[REG_SCC] ? " set SCC to 1" : " set SCC to 0");
    else if (vector && first_store(deed->recent))
        say_store(deed, first_store(deed->recent));
    else if (vector)
        say(deed, inst->encoding == ENC_EXP ? " exported @" : " wrote nothing, with @ on",
            deed->was);
    else if (inst->opcode == OP_s_barrier)
        say(deed, " holds the wave until the rest of its group arrives");
    else if (starts_with(deed->name, "s_waitcnt"))
        say(deed, " waits for memory on hardware; here every access is already done");
    else if (inst->opcode == OP_s_endpgm)
        say(deed, " ended the wave");
    else
        say(deed, " changed no register");
}

void render_sentence(Viewer *viewer, Styled *out)
{
    const Session *session = viewer->session;
    const RecentSteps *recent = viewer_trail(viewer);
    Deed deed = {viewer, recent, .target = viewer->code.target, .out = out};
    const Divergence *fault = viewer_divergence_before(viewer, session->machine->step);
    if (fault && fault->deed && recent->took_last) {
        styled_printf(out, ROLE_ERROR, "In the module, %s %s",
                      opcode_info(recent->inst.opcode)->name, fault->deed);
    } else if (session->machine->finished && !recent->took_last) {
        styled_printf(out, ROLE_PLAIN,
                      "The dispatch has ended; this is wave %u of group 0, as it ended",
                      session->wave);
    } else if (!recent->took_last) {
        static const char *const states[] = {" is ready, with @ on",
                                             " waits at a barrier, with @ on", " has ended"};
        styled_printf(out, ROLE_PLAIN, "Wave %u", session->wave);
        say(&deed, states[session_wave(session)->status], viewer_exec(viewer));
    } else {
        deed.entry = disassembly_entry(&viewer->code, recent->before.address);
        deed.name = opcode_info(recent->inst.opcode)->name;
        deed.was = wave_mask(&recent->before, deed.target, REG_EXEC);
        deed.is = wave_mask(&recent->after, deed.target, REG_EXEC);
        (deed.entry && deed.entry->idiom ? say_idiom : say_plain)(&deed);
    }
    styled_add(out, ROLE_PLAIN, ".");
}
