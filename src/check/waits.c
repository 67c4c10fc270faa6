// A load's result, in a register or in LDS, used before an s_waitcnt has made sure that it has
// arrived.
//
// Vector memory results arrive in order, and so do LDS results. Scalar loads overtake each other,
// so only a count of 0 waits for them.
#include "checker.h"
#include "image/layout.h"
#include "isa/descriptor.h"
#include "isa/target_rules.h"

typedef enum { QUEUE_VECTOR, QUEUE_LDS, QUEUE_SCALAR, QUEUE_COUNT } Queue;

typedef struct {
    uint64_t tickets[QUEUE_COUNT]; // its place in each queue that it waits in, from 1
    uint64_t address;              // of the load
} Pending;

typedef struct {
    uint64_t issued[QUEUE_COUNT], arrived[QUEUE_COUNT];
} Counters;

typedef struct {
    Counters counters;
    RegisterSet loaded; // no other register has a load on its way
    Pending registers[FOLLOWED_REGISTERS];
} Waits;

// A dword of LDS that a buffer load was the last to write.
typedef struct {
    uint64_t ticket, address;
    unsigned wave;
} PendingDword;

typedef struct {
    Waits waves[MAX_WAVES];
    bool loads_to_lds;
    PendingDword lds[LIMIT_LDS_BYTES / 4];
} State;

// Tickets go on from the last wave's, so they needn't be cleared.
static void start_wave(void *state, Checker *checker, const Wave *wave)
{
    (void)checker;
    Waits *waits = &((State *)state)->waves[wave->index];
    memcpy(waits->counters.arrived, waits->counters.issued, sizeof waits->counters.arrived);
}

static void wait_until(Counters *counters, Queue queue, uint64_t outstanding)
{
    if (counters->issued[queue] - counters->arrived[queue] > outstanding)
        counters->arrived[queue] = counters->issued[queue] - outstanding;
    if (queue == QUEUE_LDS && !outstanding)
        counters->arrived[QUEUE_SCALAR] = counters->issued[QUEUE_SCALAR];
}

static void apply_wait(Counters *counters, Allowance allowance)
{
    wait_until(counters, QUEUE_VECTOR, allowance.vmcnt);
    wait_until(counters, QUEUE_LDS, allowance.lgkmcnt);
}

static bool waits_for_one_counter(const Inst *inst)
{
    return inst->opcode == OP_s_waitcnt_vmcnt || inst->opcode == OP_s_waitcnt_lgkmcnt;
}

static bool counts_by_register(const Inst *inst)
{
    return waits_for_one_counter(inst) && inst->src[0].kind == OPERAND_SGPR;
}

// `more` is what such a register holds. No counter reaches UINT8_MAX.
static Allowance allowance_of(const Inst *inst, Arch arch, uint32_t more)
{
    unsigned imm = (uint16_t)inst->simm16, count = (imm + more) & 63;
    switch (inst->opcode) {
    case OP_s_waitcnt:
        return (Allowance){wait_counts(arch, imm).vmcnt, wait_counts(arch, imm).lgkmcnt};
    case OP_s_waitcnt_vmcnt: return (Allowance){count, UINT8_MAX};
    case OP_s_waitcnt_lgkmcnt: return (Allowance){UINT8_MAX, count};
    case OP_s_wait_idle:
    case OP_s_endpgm: return (Allowance){0, 0};
    default: return (Allowance){UINT8_MAX, UINT8_MAX};
    }
}

// The queues that an instruction joins wherever its addresses lie, as bits.
static unsigned queues_of(const Inst *inst, const TargetRules *rules)
{
    bool returns = inst->dst.kind != OPERAND_NONE || inst->memory.lds;
    if (inst->encoding == ENC_SMEM || inst->encoding == ENC_DS)
        return 1 << (inst->encoding == ENC_DS ? QUEUE_LDS : QUEUE_SCALAR);
    if (inst->encoding < ENC_MUBUF || inst->encoding == ENC_EXP)
        return 0;
    return returns || !rules->counts_stores_apart ? 1 << QUEUE_VECTOR : 0;
}

static bool study(Summary *summary, Arch arch)
{
    const Inst *inst = &summary->lifted->inst;
    Allowance allowance = summary->waits.allowance = allowance_of(inst, arch, 0);
    summary->waits.is_wait = MIN(allowance.vmcnt, allowance.lgkmcnt) < UINT8_MAX;
    summary->waits.queues = queues_of(inst, target_rules(arch));
    summary->must_be_seen |= summary->waits.queues || counts_by_register(inst);
    return true;
}

static bool is_late(const Counters *counters, const Pending *pending)
{
    return pending->tickets[QUEUE_VECTOR] > counters->arrived[QUEUE_VECTOR] ||
           pending->tickets[QUEUE_LDS] > counters->arrived[QUEUE_LDS] ||
           pending->tickets[QUEUE_SCALAR] > counters->arrived[QUEUE_SCALAR];
}

static bool all_have_arrived(const Counters *counters)
{
    return !memcmp(counters->arrived, counters->issued, sizeof counters->arrived);
}

// Whether any of `reads` is among `loaded` and hasn't arrived. Those that have may be taken out.
static inline bool reads_early(const Waits *waits, const Counters *counters, RegisterSet *loaded,
                               const RegisterSet *reads)
{
    if (all_have_arrived(counters))
        return false;
    EACH_SHARED (number, loaded, reads) {
        if (is_late(counters, &waits->registers[number]))
            return true;
        set_remove(loaded, number);
    }
    return false;
}

// The run goes on as if it had waited, so that one missing wait is one finding.
static void check_read(Waits *waits, Checker *checker, const Step *step, bool scalar, unsigned reg)
{
    const Pending *pending = &waits->registers[scalar ? FIRST_SCALAR + reg : reg];
    Counters *counters = &waits->counters;
    for (Queue queue = 0; queue < QUEUE_COUNT; queue++) {
        if (pending->tickets[queue] <= counters->arrived[queue])
            continue;
        Text name = {0};
        if (scalar)
            scalar_name(step->machine->context.target.arch, reg, &name);
        else
            vector_name(reg, &name);
        unsigned behind =
            queue == QUEUE_SCALAR ? 0 : counters->issued[queue] - pending->tickets[queue];
        blame(report(checker, step, FINDING_MISSING_WAIT, pending->address,
                     "%s may not have arrived; it needs s_waitcnt %s(%u)", text_string(&name),
                     queue == QUEUE_VECTOR ? "vmcnt" : "lgkmcnt", behind),
              pending->address, "it's loaded by");
        wait_until(counters, queue == QUEUE_SCALAR ? QUEUE_LDS : queue, 0);
        text_free(&name);
    }
}

// Without DIM, the micro-ops read as many address VGPRs as any type of image would need.
static bool is_spare_address(const Step *step, unsigned reg)
{
    const Inst *inst = &step->lifted->inst;
    Arch arch = step->machine->context.target.arch;
    if (inst->encoding != ENC_MIMG || target_rules(arch)->has_image_dim ||
        (inst->src[0].kind == OPERAND_VGPR && reg - inst->src[0].reg < inst->src[0].dwords))
        return false;
    TextureType type = field_read(arch, TSHARP_type, &step->wave->scalar[inst->memory.base.reg]);
    unsigned more_axes = type == TEXTURE_3D ? 2 : type != TEXTURE_1D && type != TEXTURE_1D_ARRAY;
    unsigned more = more_axes + (type == TEXTURE_CUBE || (inst->image.da && type != TEXTURE_3D));
    if (image_opcode_has(inst->opcode, IMG_GRADIENTS))
        more += 2 * more_axes;
    return reg - inst->image.addresses[0] >=
           inst->memory.address.dwords + (inst->opcode == OP_image_get_resinfo ? 0 : more);
}

OUT_OF_LINE static void check_reads(Waits *waits, Checker *checker, const Step *step,
                                    bool is_memory)
{
    const Inst *inst = &step->lifted->inst;
    VEC_EACH (op, &step->lifted->uops.ops) {
        // A load into half a register only seems to read the other half.
        bool merges = is_memory && opcode_has(inst->opcode, OPF_LOAD) &&
                      op->imm - inst->dst.reg < inst->dst.dwords &&
                      opcode_has(inst->opcode, OPF_D16);
        if (op->kind == UOP_GET_VECTOR && op->imm < VGPR_COUNT && !merges &&
            !is_spare_address(step, op->imm))
            check_read(waits, checker, step, false, op->imm);
        if (op->kind != UOP_GET_SCALAR)
            continue;
        unsigned dwords = register_dwords(&step->lifted->uops, op);
        for (unsigned reg = op->imm; reg < op->imm + dwords && reg < SGPR_COUNT; reg++)
            check_read(waits, checker, step, true, reg);
    }
}

static void issue(Waits *waits, const Step *step, unsigned queues)
{
    const TargetRules *rules = target_rules(step->machine->context.target.arch);
    const Operand *result = &step->lifted->inst.dst;
    Pending pending = {.address = step->lifted->address};
    if (all_have_arrived(&waits->counters))
        waits->loaded = (RegisterSet){0};
    EACH_BIT (queue, queues) {
        pending.tickets[queue] = ++waits->counters.issued[queue];
        if (queue != QUEUE_SCALAR) // a full counter stalls the wave
            wait_until(&waits->counters, queue,
                       queue == QUEUE_LDS ? rules->most_lgkmcnt : rules->most_vmcnt);
    }
    if (result->kind != OPERAND_SGPR && result->kind != OPERAND_VGPR)
        return;
    unsigned first = result->reg + (result->kind == OPERAND_SGPR ? FIRST_SCALAR : 0);
    for (unsigned number = first; number < first + result->dwords; number++) {
        waits->registers[number] = pending;
        set_add(&waits->loaded, number);
    }
}

static void after(void *state, Checker *checker, const Step *step)
{
    Waits *waits = &((State *)state)->waves[step->wave->index];
    const Summary *summary = checker->summary;
    const Inst *inst = &step->lifted->inst;
    unsigned queues = summary->waits.queues;
    if (inst->encoding == ENC_FLAT)
        VEC_EACH (access, &checker->accesses)
            if (access->op->access.space == SPACE_LDS && access->acting)
                queues |= 1 << QUEUE_LDS;
    if (reads_early(waits, &waits->counters, &waits->loaded, &summary->reads))
        check_reads(waits, checker, step, queues);
    if (counts_by_register(inst))
        apply_wait(&waits->counters, allowance_of(inst, step->machine->context.target.arch,
                                                  step->wave->scalar[inst->src[0].reg]));
    else if (summary->waits.is_wait)
        apply_wait(&waits->counters, summary->waits.allowance);
    if (queues)
        issue(waits, step, queues);
}

// ---- A stretch loads nothing, but it may wait.

OUT_OF_LINE static unsigned first_early_read(const Waits *waits, const Stretch *stretch)
{
    Counters counters = waits->counters;
    RegisterSet loaded = waits->loaded;
    for (unsigned i = 0; i < stretch->members.count; i++) {
        const Summary *summary = stretch->members.items[i].summary;
        if (reads_early(waits, &counters, &loaded, &summary->reads))
            return i;
        if (!summary->waits.is_wait)
            continue;
        apply_wait(&counters, summary->waits.allowance);
        if (all_have_arrived(&counters) || !sets_meet(&loaded, &stretch->reads))
            break;
    }
    return stretch->members.count;
}

static unsigned admit(void *state, Checker *checker, Stretch *stretch, const Step *first)
{
    (void)checker;
    const Waits *waits = &((State *)state)->waves[first->wave->index];
    return all_have_arrived(&waits->counters) || !sets_meet(&waits->loaded, &stretch->reads)
               ? stretch->members.count
               : first_early_read(waits, stretch);
}

static void pass(void *state, const Stretch *stretch, const Step *first, unsigned steps)
{
    Waits *waits = &((State *)state)->waves[first->wave->index];
    apply_wait(&waits->counters, stretch->members.items[steps - 1].allowance);
}

// ---- Loads to LDS.

static void check_lds_dword(const State *state, Checker *checker, const Step *step, uint64_t dword)
{
    const PendingDword *pending = &state->lds[dword];
    const Counters *loader = &state->waves[pending->wave].counters;
    if (pending->ticket <= loader->arrived[QUEUE_VECTOR] ||
        is_reported(checker, step->lifted, FINDING_MISSING_WAIT))
        return;
    blame(report(checker, step, FINDING_MISSING_WAIT, pending->address,
                 "lds.u32[%u] may not have arrived; it needs s_waitcnt vmcnt(%u)%s",
                 (unsigned)dword, (unsigned)(loader->issued[QUEUE_VECTOR] - pending->ticket),
                 pending->wave == step->wave->index ? "" : " in the wave that loads it"),
          pending->address, "it's loaded by");
}

OUT_OF_LINE static void follow_lds(State *state, Checker *checker, const Accessed *access,
                                   bool is_delivery)
{
    const Step *step = access->step;
    unsigned wave = step->wave->index;
    EACH_BIT (lane, access->acting) {
        uint64_t address = address_in(access->rows, lane);
        uint64_t end = MIN(address + access->op->access.bytes, LIMIT_LDS_BYTES);
        for (uint64_t dword = address / 4; 4 * dword < end; dword++)
            if (is_delivery)
                state->lds[dword] = (PendingDword){state->waves[wave].counters.issued[QUEUE_VECTOR],
                                                   step->lifted->address, wave};
            else if (access->op->kind != UOP_STORE)
                check_lds_dword(state, checker, step, dword);
    }
}

// This follows `after`, so a load to LDS has the newest ticket.
static void access_lds(void *context, Checker *checker, const Accessed *access)
{
    State *state = context;
    const Inst *inst = &access->step->lifted->inst;
    bool is_delivery = inst->encoding != ENC_DS && inst->memory.lds;
    if (access->op->access.space == SPACE_LDS && (state->loads_to_lds |= is_delivery))
        follow_lds(state, checker, access, is_delivery);
}

const Listener wait_listener = {sizeof(State),        start_wave,     .after = after,
                                .access = access_lds, .study = study, .admit = admit,
                                .pass = pass};
