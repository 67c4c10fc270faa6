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
    Pending scalars[SGPR_COUNT], vectors[VGPR_COUNT];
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

// Tickets go on from the last wave's, so nothing needs clearing.
static void start_wave(void *state, Checker *checker, const Wave *wave)
{
    (void)checker;
    Waits *waits = &((State *)state)->waves[wave->index];
    memcpy(waits->arrived, waits->issued, sizeof waits->arrived);
}

static void wait_until(Waits *waits, Queue queue, uint64_t outstanding)
{
    if (waits->issued[queue] - waits->arrived[queue] > outstanding)
        waits->arrived[queue] = waits->issued[queue] - outstanding;
    if (queue == QUEUE_LDS && !outstanding)
        waits->arrived[QUEUE_SCALAR] = waits->issued[QUEUE_SCALAR];
}

static void apply_wait(Waits *waits, const Step *step, Arch arch)
{
    const Inst *inst = &step->lifted->inst;
    unsigned imm = (uint16_t)inst->simm16;
    if (inst->opcode == OP_s_waitcnt) {
        wait_until(waits, QUEUE_VECTOR, wait_counts(arch, imm).vmcnt);
        wait_until(waits, QUEUE_LDS, wait_counts(arch, imm).lgkmcnt);
    } else if (inst->opcode == OP_s_waitcnt_vmcnt || inst->opcode == OP_s_waitcnt_lgkmcnt) {
        uint64_t more =
            inst->src[0].kind == OPERAND_SGPR ? step->wave->scalar[inst->src[0].reg] : 0;
        wait_until(waits, inst->opcode == OP_s_waitcnt_vmcnt ? QUEUE_VECTOR : QUEUE_LDS,
                   (imm + more) & 63);
    } else if (inst->opcode == OP_s_wait_idle || inst->opcode == OP_s_endpgm) {
        memcpy(waits->arrived, waits->issued, sizeof waits->arrived);
    }
}

// The queues that an instruction joins, as bits.
static unsigned queues_of(const Step *step, const TargetRules *rules)
{
    const Inst *inst = &step->lifted->inst;
    bool returns = inst->dst.kind != OPERAND_NONE || inst->memory.lds;
    if (inst->encoding == ENC_SMEM || inst->encoding == ENC_DS)
        return 1 << (inst->encoding == ENC_DS ? QUEUE_LDS : QUEUE_SCALAR);
    if (inst->encoding < ENC_MUBUF || inst->encoding == ENC_EXP)
        return 0;
    unsigned queues = returns || !rules->counts_stores_apart ? 1 << QUEUE_VECTOR : 0;
    if (inst->encoding == ENC_FLAT)
        VEC_EACH (op, &step->lifted->uops.ops)
            if (is_access(op) && op->access.space == SPACE_LDS && acting_lanes(step, op))
                queues |= 1 << QUEUE_LDS;
    return queues;
}

// The run goes on as if it had waited, so that one missing wait is one finding.
static void check_read(Waits *waits, Checker *checker, const Step *step, bool scalar, unsigned reg)
{
    const Pending *pending = scalar ? &waits->scalars[reg] : &waits->vectors[reg];
    for (Queue queue = 0; queue < QUEUE_COUNT; queue++) {
        if (pending->tickets[queue] <= waits->arrived[queue])
            continue;
        Text name = {0};
        if (scalar)
            scalar_name(step->machine->context.target.arch, reg, &name);
        else
            vector_name(reg, &name);
        unsigned behind =
            queue == QUEUE_SCALAR ? 0 : waits->issued[queue] - pending->tickets[queue];
        blame(report(checker, step, FINDING_MISSING_WAIT, pending->address,
                     "%s may not have arrived; it needs s_waitcnt %s(%u)", text_string(&name),
                     queue == QUEUE_VECTOR ? "vmcnt" : "lgkmcnt", behind),
              pending->address, "it's loaded by");
        wait_until(waits, queue == QUEUE_SCALAR ? QUEUE_LDS : queue, 0);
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

static void check_reads(Waits *waits, Checker *checker, const Step *step, bool is_memory)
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
        unsigned dwords = uop_width(&step->lifted->uops, op->type) == 64 ? 2 : 1;
        for (unsigned reg = op->imm; reg < op->imm + dwords && reg < SGPR_COUNT; reg++)
            check_read(waits, checker, step, true, reg);
    }
}

static void after(void *state, Checker *checker, const Step *step)
{
    Waits *waits = &((State *)state)->waves[step->wave->index];
    const Inst *inst = &step->lifted->inst;
    Arch arch = step->machine->context.target.arch;
    const TargetRules *rules = target_rules(arch);
    unsigned queues = queues_of(step, rules);
    if (memcmp(waits->arrived, waits->issued, sizeof waits->arrived) != 0) {
        check_reads(waits, checker, step, queues);
        apply_wait(waits, step, arch);
    }
    if (!queues)
        return;
    Pending pending = {.address = step->lifted->address};
    EACH_BIT (queue, queues) {
        pending.tickets[queue] = ++waits->issued[queue];
        if (queue != QUEUE_SCALAR) // a full counter stalls the wave
            wait_until(waits, queue, queue == QUEUE_LDS ? rules->most_lgkmcnt : rules->most_vmcnt);
    }
    for (unsigned n = 0; n < inst->dst.dwords; n++)
        if (inst->dst.kind == OPERAND_SGPR)
            waits->scalars[inst->dst.reg + n] = pending;
        else if (inst->dst.kind == OPERAND_VGPR)
            waits->vectors[inst->dst.reg + n] = pending;
}

static void check_lds_dword(const State *state, Checker *checker, const Step *step, uint64_t dword)
{
    const PendingDword *pending = &state->lds[dword];
    const Waits *loader = &state->waves[pending->wave];
    if (pending->ticket <= loader->arrived[QUEUE_VECTOR] ||
        is_reported(checker, step, FINDING_MISSING_WAIT))
        return;
    blame(report(checker, step, FINDING_MISSING_WAIT, pending->address,
                 "lds.u32[%u] may not have arrived; it needs s_waitcnt vmcnt(%u)%s",
                 (unsigned)dword, (unsigned)(loader->issued[QUEUE_VECTOR] - pending->ticket),
                 pending->wave == step->wave->index ? "" : " in the wave that loads it"),
          pending->address, "it's loaded by");
}

// This follows `after`, so a load to LDS has the newest ticket.
static void access_lds(void *context, Checker *checker, const Accessed *access)
{
    State *state = context;
    const Step *step = access->step;
    const Inst *inst = &step->lifted->inst;
    bool is_delivery = inst->encoding != ENC_DS && inst->memory.lds;
    if (access->op->access.space != SPACE_LDS || !(state->loads_to_lds |= is_delivery))
        return;
    unsigned wave = step->wave->index;
    EACH_BIT (lane, access->acting) {
        uint64_t end = MIN(access->addresses[lane] + access->op->access.bytes, LIMIT_LDS_BYTES);
        for (uint64_t dword = access->addresses[lane] / 4; 4 * dword < end; dword++)
            if (is_delivery)
                state->lds[dword] = (PendingDword){state->waves[wave].issued[QUEUE_VECTOR],
                                                   step->lifted->address, wave};
            else if (access->op->kind != UOP_STORE)
                check_lds_dword(state, checker, step, dword);
    }
}

const Listener wait_listener = {sizeof(State), start_wave, .after = after, .access = access_lds};
