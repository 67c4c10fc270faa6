// The commands that decode descriptors, and that encode a dispatch for NVIDIA's hardware.
#include "describe.h"

#include <inttypes.h>

#include "base/bits.h"
#include "commands.h"
#include "cpu/memory.h"
#include "isa/bvh.h"
#include "isa/descriptor.h"
#include "isa/listing.h"
#include "launch/qmd.h"

typedef enum {
    SUBJECT_VSHARP,
    SUBJECT_TSHARP,
    SUBJECT_SSHARP,
    SUBJECT_RSRC1,
    SUBJECT_RSRC2,
    SUBJECT_PS_INPUT,
    SUBJECT_KERNEL,
    SUBJECT_BVH,
    SUBJECT_QMD,
} Subject;

static const char *const subjects[] = {"vsharp",   "tsharp", "ssharp", "rsrc1", "rsrc2",
                                       "ps_input", "kernel", "bvh",    "qmd",   NULL};

static bool show(Call *call, Text *text)
{
    styled_add(call->out, ROLE_PLAIN, text_string(text));
    text_free(text);
    return true;
}

static DescriptorKind kind_of(Subject subject, Stage stage)
{
    static const DescriptorKind kinds[] = {DESCRIPTOR_BUFFER,        DESCRIPTOR_IMAGE,
                                           DESCRIPTOR_SAMPLER,       DESCRIPTOR_COMPUTE_RSRC1,
                                           DESCRIPTOR_COMPUTE_RSRC2, DESCRIPTOR_PIXEL_INPUT,
                                           DESCRIPTOR_KERNEL,        DESCRIPTOR_BVH};
    if ((subject != SUBJECT_RSRC1 && subject != SUBJECT_RSRC2) || stage == STAGE_COMPUTE)
        return kinds[subject];
    return (stage == STAGE_PIXEL ? DESCRIPTOR_PIXEL_RSRC1 : DESCRIPTOR_VERTEX_RSRC1) +
           (subject == SUBJECT_RSRC2);
}

// Consecutive registers or dwords of memory.
static bool read_from(Call *call, Place place, unsigned count, Words *words)
{
    Scope scope;
    if (!call_scope(call, true, &scope))
        return false;
    bool in_memory = place_is_memory(&place);
    unsigned file = place.at.in == IN_SCALAR ? SGPR_COUNT : VGPR_COUNT;
    if (place.at.in == IN_PC || (!in_memory && place.at.first + count > file))
        return fail(call->error, ERROR_INPUT, "there aren't %u registers from there", count);
    place.view = VIEW_U32;
    place.at.count = 1;
    for (unsigned i = 0; i < count; i++, place.at.first += in_memory ? sizeof(uint32_t) : 1) {
        uint64_t bits = 0;
        if (!place_read(&place, &scope, &bits, call->error))
            return false;
        VEC_PUSH(words, (uint32_t)bits);
    }
    return true;
}

static bool add_word(Call *call, const Expr *item, Words *words)
{
    Scope scope;
    Number number;
    uint64_t bits = 0;
    if (item->kind == EXPR_SKIP)
        return call_usage(call, "`_` is no word");
    if (!call_scope(call, item->kind != EXPR_NUMBER, &scope) ||
        !expr_evaluate(item, &scope, &number, call->error) ||
        !number_encode(number, VIEW_NONE, 32, &bits, call->error))
        return false;
    VEC_PUSH(words, (uint32_t)bits);
    return true;
}

// A place where the words start, or some of the words themselves.
static bool take_some_words(Call *call, unsigned count, Words *words)
{
    Names names = call_names(call);
    ValueList values;
    if (!values_parse(&call->rest, &names, &values, call->error))
        return false;
    bool ok = true;
    if (!values.is_list && values.items.items[0].kind == EXPR_PLACE && !words->count) {
        Scope scope;
        Place place;
        ok = call_scope(call, true, &scope) &&
             expr_locate(values.items.items, &scope, &place, call->error) &&
             read_from(call, place, count, words);
    } else {
        VEC_EACH (item, &values.items)
            ok = ok && add_word(call, item, words);
    }
    values_free(&values);
    call_accept_sign(call, ",");
    return ok;
}

bool call_take_dwords(Call *call, unsigned count, Words *words)
{
    while (words->count < count && !call_at_end(call))
        if (!take_some_words(call, count, words))
            return false;
    return words->count == count || call_usage(call, "that takes %u dword%s, not %zu", count,
                                               count == 1 ? "" : "s", words->count);
}

// What the launch itself has.
static bool find_words(Call *call, Subject subject, unsigned count, Words *words)
{
    static const StageWord registers[] = {[SUBJECT_RSRC1] = STAGE_RSRC1,
                                          [SUBJECT_RSRC2] = STAGE_RSRC2,
                                          [SUBJECT_PS_INPUT] = STAGE_PS_INPUT_ENA};
    Session *session = call->session;
    if (subject >= SUBJECT_RSRC1 && subject <= SUBJECT_KERNEL && session_has_program(session)) {
        if (!session_start(session, call->error))
            return false;
        const Kernel *kernel = session->program->kernel;
        if (subject == SUBJECT_KERNEL && kernel)
            return read_from(call, (Place){.at = {IN_MEMORY, kernel_descriptor_address(kernel), 0}},
                             count, words);
        const StageWords *known = &session->launch.entry.words;
        if (subject != SUBJECT_KERNEL && known->known[registers[subject]]) {
            VEC_PUSH(words, known->value[registers[subject]]);
            return true;
        }
    }
    return call_usage(call, "say where the %s is, or give its words", subjects[subject]);
}

static bool describe_qmd(Call *call, const uint32_t *words, bool all, Text *text)
{
    QmdVersion version;
    if (!qmd_version_of(words, &version, call->error))
        return false;
    Record record = qmd_record(version);
    text_printf(text, "%s\n", record.name);
    record_describe(&record, words, all, text);
    return true;
}

static void describe_operand(const Session *session, DescriptorKind kind, const Operand *operand,
                             bool all, Text *text)
{
    if (operand->kind != OPERAND_SGPR || operand->dwords < 4)
        return;
    Target target = session->program->target;
    uint32_t words[DESCRIPTOR_MAX_DWORDS] = {0};
    memcpy(words, session_wave(session)->scalar + operand->reg, operand->dwords * sizeof *words);
    isa_print_operand(target, operand, text);
    text_add(text, kind == DESCRIPTOR_SAMPLER ? " is an " : " is a ");
    descriptor_describe(target.arch, kind, words, all, text);
}

static void describe_node(const Session *session, const uint32_t *descriptor, uint64_t pointer,
                          Text *text)
{
    unsigned kind = pointer & low_bits(BVH_KIND_BITS);
    uint64_t address = field_read(session->program->target.arch, BVH_base_address, descriptor) +
                       (pointer >> BVH_KIND_BITS) * BVH_NODE_BYTES;
    uint32_t node[BVH_FULL_BOX_DWORDS];
    text_printf(text, "node 0x%" PRIx64 ", at 0x%" PRIx64 ", is ", pointer, address);
    if (memory_read(session->machine->memory, address, node, 4 * bvh_node_dwords(kind)))
        bvh_describe_node(kind, node, text);
    else
        text_add(text, "outside every buffer\n");
}

// The node is the selected lane's, or the first active one's.
static void describe_ray(const Session *session, const Inst *inst, bool all, Text *text)
{
    const Wave *wave = session_wave(session);
    uint64_t active = wave_pair(wave, REG_EXEC) & low_bits(session->program->target.wave_size);
    unsigned lane = session->lane != NO_LANE ? session->lane : __builtin_ctzll(active ?: 1);
    uint64_t pointer = wave->vector[inst->image.addresses[0]][lane];
    if (inst->opcode == OP_image_bvh64_intersect_ray)
        pointer |= (uint64_t)wave->vector[inst->image.addresses[1]][lane] << 32;
    describe_operand(session, DESCRIPTOR_BVH, &inst->memory.base, all, text);
    if (inst->memory.base.kind != OPERAND_SGPR)
        return;
    text_printf(text, "lane %u's ", lane);
    describe_node(session, wave->scalar + inst->memory.base.reg, pointer, text);
}

static bool describe_next_instruction(Call *call, bool all)
{
    Session *session = call->session;
    if (!session_start(session, call->error))
        return false;
    const Wave *wave = session_wave(session);
    const Lifted *lifted = machine_lifted(session->machine, wave->address, wave->scalar[REG_MODE]);
    Text text = {0};
    if (lifted && image_opcode_has(lifted->inst.opcode, IMG_RAY)) {
        describe_ray(session, &lifted->inst, all, &text);
    } else if (lifted) {
        const Inst *inst = &lifted->inst;
        describe_operand(session, inst->encoding == ENC_MIMG ? DESCRIPTOR_IMAGE : DESCRIPTOR_BUFFER,
                         &inst->memory.base, all, &text);
        describe_operand(session, DESCRIPTOR_SAMPLER, &inst->image.sampler, all, &text);
    }
    return text.length ? show(call, &text)
                       : call_usage(call, "the next instruction uses no descriptor");
}

static bool command_describe(Call *call)
{
    bool all = call_accept(call, "all");
    if (call_at_end(call))
        return describe_next_instruction(call, all);
    unsigned subject = 0;
    const char *start = call->rest;
    if (!call_choice(call, "what to describe", subjects, &subject))
        return false;
    if (subject <= SUBJECT_SSHARP && *call->rest == '(')
        call->rest = start; // `describe vsharp(out)` names both the kind and the words

    Session *session = call->session;
    unsigned count = subject == SUBJECT_QMD
                         ? QMD_DWORDS
                         : descriptor_record(ARCH_DEFAULT, kind_of(subject, STAGE_COMPUTE)).dwords;
    Words words = {0};
    Text text = {0};
    bool ok = call_at_end(call) ? find_words(call, subject, count, &words)
                                : call_take_dwords(call, count, &words);
    uint64_t pointer = 0;
    bool has_node = ok && subject == SUBJECT_BVH && call_accept(call, "node");
    if (has_node)
        ok = session_start(session, call->error) &&
             call_integer(call, "the node's pointer", 0, UINT64_MAX, &pointer);
    ok = ok && call_end(call);
    if (ok && subject == SUBJECT_QMD)
        ok = describe_qmd(call, words.items, all, &text);
    else if (ok)
        descriptor_describe(session_names(session).arch, kind_of(subject, session->launch.stage),
                            words.items, all, &text);
    if (ok && has_node)
        describe_node(session, words.items, pointer, &text);
    VEC_FREE(&words);
    return ok && show(call, &text);
}

static uint64_t vgprs_reached(const Inst *inst)
{
    const Operand *operands[] = {&inst->dst,    &inst->src[0], &inst->src[1],
                                 &inst->src[2], &inst->src[3], &inst->memory.address};
    uint64_t count = 0;
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        if (operands[i]->kind == OPERAND_VGPR)
            count = MAX(count, (uint64_t)operands[i]->reg + operands[i]->dwords);
    return count;
}

// The registers, barrier and shared memory are those that the code uses.
static QmdLaunch launch_as_qmd(const Launch *launch, QmdVersion version)
{
    const Program *program = launch->program;
    QmdLaunch qmd = {
        .program_address =
            version >= QMD_2_2 ? program_address(program, program->entry) : program->entry,
        .local_bytes = launch->scratch_bytes,
        .shared_bytes = program->kernel ? launch->lds_bytes : 0,
    };
    for (unsigned axis = 0; axis < 3; axis++) {
        qmd.grid[axis] = launch->groups[axis];
        qmd.group[axis] = launch->threads[axis];
    }
    Listing listing = listing_make(program->target, program->image.items + program->code_start,
                                   program->code_size, 0);
    for (size_t i = 0; i < listing.entries.count; i++) {
        Inst inst = listing_inst(&listing, i);
        qmd.registers = MAX(qmd.registers, vgprs_reached(&inst));
        qmd.barriers |= inst.opcode == OP_s_barrier;
        if (inst.encoding == ENC_DS && opcode_has(inst.opcode, OPF_LOAD | OPF_STORE | OPF_ATOMIC))
            qmd.shared_bytes = launch->lds_bytes;
    }
    listing_free(&listing);
    return qmd;
}

static bool take_constants(Call *call, QmdLaunch *qmd)
{
    unsigned slot = 0;
    while (slot < QMD_CONSTANT_BUFFERS && qmd->constants[slot].bytes)
        slot++;
    if (slot == QMD_CONSTANT_BUFFERS)
        return call_usage(call, "a QMD has at most %d constant buffers", QMD_CONSTANT_BUFFERS);
    char *name = call_word(call, "the buffer's name");
    if (!name)
        return false;
    const Buffer *buffer = launch_find_buffer(&call->session->launch, name);
    if (buffer) {
        qmd->constants[slot].address = buffer->address & ADDRESS_MASK;
        qmd->constants[slot].bytes = buffer->size;
    } else {
        call_usage(call, "there is no buffer '%s'", name);
    }
    free(name);
    return buffer;
}

static bool take_qmd_options(Call *call, QmdLaunch *qmd)
{
    static const char *const options[] = {"program", "registers", "barriers",  "local",
                                          "stack",   "shared",    "constants", NULL};
    uint64_t *const values[] = {&qmd->program_address, &qmd->registers,   &qmd->barriers,
                                &qmd->local_bytes,     &qmd->stack_bytes, &qmd->shared_bytes};
    while (!call_at_end(call)) {
        unsigned option = 0;
        if (!call_choice(call, "an option", options, &option) ||
            !(option < COUNT_OF(values)
                  ? call_integer(call, options[option], 0, UINT64_MAX, values[option])
                  : take_constants(call, qmd)))
            return false;
    }
    return true;
}

static bool command_qmd(Call *call)
{
    QmdVersion version = QMD_0_6;
    char *name = call_word(call, "the version");
    bool known = name && qmd_version_parse(name, &version, call->error);
    free(name);
    if (!known)
        return false;
    QmdLaunch qmd = launch_as_qmd(&call->session->launch, version);
    uint32_t words[QMD_DWORDS];
    Text text = {0};
    if (!take_qmd_options(call, &qmd) || !qmd_encode(version, &qmd, words, call->error) ||
        !describe_qmd(call, words, false, &text))
        return false;
    for (unsigned i = 0; i < QMD_DWORDS; i++)
        text_printf(&text, "%s0x%08x%s", i % 4 ? " " : (i ? " " : "{"), words[i],
                    i + 1 == QMD_DWORDS ? "}\n" : (i % 4 == 3 ? ",\n" : ","));
    return show(call, &text);
}

static const Command commands[] = {
    {"describe",
     "[all] [vsharp|tsharp|ssharp|rsrc1|rsrc2|ps_input|kernel|bvh|qmd [PLACE | WORD...] [node "
     "POINTER]]",
     command_describe, 0, COMPLETE_USAGE,
     "Decodes a descriptor into its fields. It is read from the registers or memory that start at "
     "PLACE, or from the words given. With neither, `rsrc1`, `rsrc2`, `ps_input` and `kernel` are "
     "the launch's own, and `describe` alone shows what the next instruction uses. Numbers that "
     "are 0 appear only under `all`. The fields' names and values also make descriptors: "
     "`vsharp(BUFFER, stride=16, format=32_32_32_32_float)`, `tsharp(BUFFER, width=64, height=32)` "
     "and `ssharp(clamp_x=mirror, max_lod=2.5)`. `describe bvh s[8:11] node 0x15` also shows that "
     "node's boxes or triangle, and at a ray instruction `describe` alone shows the lane's node.",
     NULL},
    {"qmd",
     "VERSION [program ADDRESS] [registers N] [barriers N] [local BYTES] [stack BYTES] "
     "[shared BYTES] [constants BUFFER]...",
     command_qmd, COMMAND_STARTS, COMPLETE_USAGE,
     "Encodes this dispatch as NVIDIA's launch descriptor. VERSION is 0.6, 2.1, 2.2 or 3.0. The "
     "grid, group, registers, barriers, scratch and LDS are the program's unless given, and each "
     "`constants` binds the next constant buffer. Local memory is rounded up to 16 bytes, the "
     "stack to 512 and shared memory to 256. A size that the version can't hold is an error.",
     NULL},
    {0},
};

const CommandTable descriptor_commands = {"descriptors", "Descriptors", commands, NULL};
