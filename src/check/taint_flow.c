// Following unknown bits through one instruction, an op and a lane at a time.
#include "taint.h"

static OpTaint *argument(const TaintFlow *f, const Uop *op, unsigned n)
{
    return &f->ops[arg_of(f->step, op, n)];
}

static uint64_t bits_in(const OpTaint *taint, unsigned lane)
{
    return taint->any >> lane & 1 ? taint->lanes[lane] : 0;
}

static void set_lane(OpTaint *taint, unsigned lane, uint64_t bits)
{
    taint->lanes[lane] = bits;
    taint->any |= (uint64_t)(bits != 0) << lane;
}

static void set_uniform(OpTaint *taint, uint64_t bits)
{
    for (unsigned lane = 0; bits && lane < MAX_LANES; lane++)
        set_lane(taint, lane, bits);
}

// A register, or the instruction that read LDS.
static uint64_t cause_of(TaintSource source)
{
    return source.at.in == IN_LDS ? source.address : 2 * source.at.first + source.at.in;
}

static void reach(const TaintFlow *f, const OpTaint *taint, uint64_t lanes, uint64_t bits,
                  const char *what)
{
    EACH_BIT (lane, taint->any & lanes) {
        if (!(taint->lanes[lane] & bits) ||
            is_reported(f->checker, f->step->lifted, FINDING_UNWRITTEN))
            continue;
        Text name = {0};
        if (location_is_register(taint->source.at))
            location_name(taint->source.at, f->step->machine->launch, &name);
        else
            name_memory(f->checker, SPACE_LDS, taint->source.at.first, &name);
        Finding *finding =
            report(f->checker, f->step, FINDING_UNWRITTEN, cause_of(taint->source),
                   "%s depends on %s, which was never written", what, text_string(&name));
        if (taint->source.address != f->step->lifted->address)
            blame(finding, taint->source.address, "it was read at");
        text_free(&name);
    }
}

static uint64_t pair_taint(const WaveTaint *wave, unsigned reg)
{
    return scalar_taint(wave, reg) | (uint64_t)scalar_taint(wave, reg + 1) << 32;
}

static void read_register(const TaintFlow *f, const Uop *op, OpTaint *out)
{
    bool indexed = op->arg_count,
         scalar = op->kind == UOP_GET_SCALAR || op->kind == UOP_GET_SCALAR_AT;
    uint64_t reg = op->imm + (indexed ? step_value(f->step, arg_of(f->step, op, 0), 0) : 0);
    if (reg >= (scalar ? SGPR_COUNT + 1U - indexed : VGPR_COUNT))
        return;
    if (scalar) {
        uint64_t low = scalar_taint(f->wave, reg);
        unsigned width = uop_width(&f->step->lifted->uops, op->type);
        set_uniform(out, (width == 64 ? pair_taint(f->wave, reg) : low) & low_bits(width));
        reg += !low;
        if (out->any)
            out->source = f->wave->scalar_sources[reg];
    } else {
        const VectorTaint *vector = touch_vector(f->wave, reg);
        EACH_BIT (lane, (vector->whole | vector->partly) & f->lanes)
            set_lane(out, lane, vector->whole >> lane & 1 ? UINT32_MAX : vector->bits[lane]);
        out->source = vector->source;
    }
    if (!out->any || out->source.at.count)
        return;
    out->source = (TaintSource){register_location(!scalar, reg, 1), f->step->lifted->address};
    if (guess_may_have_written(f->checker->guesses, f->step, out->source.at))
        out->any = 0;
}

static void write_register(const TaintFlow *f, const Uop *op)
{
    const Step *step = f->step;
    const OpTaint *value = argument(f, op, 0);
    bool scalar = op->kind == UOP_SET_SCALAR || op->kind == UOP_SET_SCALAR_AT,
         indexed = op->arg_count > 2 - scalar;
    uint64_t reg =
        op->imm + (indexed ? step_value(step, arg_of(step, op, op->arg_count - 1), 0) : 0);
    if (scalar) {
        unsigned dwords =
            uop_width(&step->lifted->uops, op_of(step, arg_of(step, op, 0))->type) == 64 ? 2 : 1;
        for (unsigned n = 0; n < dwords && reg + n < SGPR_COUNT + 1U - indexed; n++) {
            f->wave->scalars[reg + n] = bits_in(value, 0) >> 32 * n;
            f->wave->scalar_sources[reg + n] = value->source;
            set_add(&f->wave->doubtful, FIRST_SCALAR + reg + n);
        }
        f->wave->has_scalar_sources = true;
        return;
    }
    uint64_t lanes = step_lanes(step, arg_of(step, op, 1)) & all_lanes(step);
    if (reg >= VGPR_COUNT) {
        if (!indexed)
            reach(f, value, lanes, UINT32_MAX, "an export");
        return;
    }
    clean_lanes(f->wave, reg, lanes);
    VectorTaint *vector = &f->wave->vectors[reg];
    vector->partly |= value->any & lanes;
    set_add(&f->wave->doubtful, reg);
    EACH_BIT (lane, value->any & lanes) {
        vector->bits[lane] = value->lanes[lane];
        vector->source = value->source;
    }
}

// Dword n of a memory op: what it reads goes to `out`, and what it writes is followed or reported.
static void move_dword(const TaintFlow *f, const Uop *op, unsigned n, OpTaint *out)
{
    const Accessed *access = access_by(f->checker, op);
    unsigned bytes = MIN(op->access.bytes - 4 * n, 4);
    const OpTaint *data = op->kind == UOP_LOAD
                              ? NULL
                              : argument(f, op, ACCESS_DATA + (op->kind == UOP_STORE ? n : 0));
    EACH_BIT (lane, access->acting) {
        uint64_t address = address_in(access->rows, lane) + 4 * n;
        if (!is_followed(f, op->access.space, address)) {
            if (data && data->any)
                reach(f, data, UINT64_C(1) << lane, low_bits(8 * bytes), "the value that's stored");
            continue;
        }
        TaintSource source = {0};
        uint64_t old =
            op->kind == UOP_STORE ? 0 : load_taint(f, op->access.space, address, bytes, &source);
        if (old) {
            out->source = source;
            set_lane(out, lane,
                     bits_in(out, lane) | (op->kind == UOP_ATOMIC ? old << 32 * n : old));
        }
        if (data && op->kind == UOP_ATOMIC && op->imm != ATOMIC_SWAP && old)
            store_taint(f, op->access.space, address, bytes, UINT32_MAX, source);
        else if (data)
            store_taint(f, op->access.space, address, bytes, bits_in(data, lane), data->source);
    }
    if (op->uniform)
        set_uniform(out, bits_in(out, 0));
}

static void access_memory(const TaintFlow *f, const Uop *op, OpTaint *out)
{
    uint64_t asking = access_by(f->checker, op)->asking;
    reach(f, argument(f, op, ACCESS_ADDRESS), asking, ADDRESS_MASK, "an address");
    reach(f, argument(f, op, ACCESS_IN_RANGE), asking, 1, "an address's range");
    reach(f, argument(f, op, ACCESS_ACTIVE), all_lanes(f->step), 1, "which lanes access memory");
    bool followed = op->access.space == SPACE_LDS || f->step->machine->launch->scratch_bytes;
    for (unsigned n = 0; 4 * n < (op->kind == UOP_LOAD ? 1U : op->access.bytes); n++)
        if (followed || (op->kind != UOP_LOAD &&
                         argument(f, op, ACCESS_DATA + (op->kind == UOP_STORE ? n : 0))->any))
            move_dword(f, op, n, out);
}

static void cross_lanes(const TaintFlow *f, const Uop *op, OpTaint *out)
{
    const Step *step = f->step;
    const OpTaint *in = argument(f, op, 0);
    if (op->kind == UOP_BALLOT) {
        set_uniform(out, in->any & all_lanes(step));
        return;
    }
    EACH_BIT (lane, all_lanes(step)) {
        unsigned other = op->kind == UOP_LANE_BIT ? 0 : step_value(step, arg_of(step, op, 1), lane);
        if (op->kind == UOP_LANE_BIT)
            set_lane(out, lane, bits_in(in, 0) >> lane & 1);
        else if (op->kind == UOP_SHUFFLE)
            set_lane(out, lane,
                     bits_in(argument(f, op, 1), lane) ? UINT32_MAX : bits_in(in, other));
        else if (step_value(step, arg_of(step, op, 2), lane))
            set_lane(out, other, bits_in(in, lane));
    }
}

static void compute(const TaintFlow *f, const Uop *op, uint64_t lanes, OpTaint *out)
{
    uint64_t args[UINT8_MAX];
    EACH_BIT (lane, op->uniform ? 1 : lanes & f->lanes) {
        for (unsigned n = 0; n < op->arg_count; n++)
            args[n] = bits_in(argument(f, op, n), lane);
        set_lane(out, lane, propagate_taint(f->step, op, lane, args));
    }
    if (op->uniform)
        set_uniform(out, bits_in(out, 0));
}

static void follow(const TaintFlow *f, const Uop *op, OpTaint *out)
{
    uint64_t lanes = 0;
    out->any = 0;
    for (unsigned n = op->arg_count; n-- > 0;)
        if (argument(f, op, n)->any) {
            lanes |= argument(f, op, n)->any;
            out->source = argument(f, op, n)->source;
        }
    UopClass class = uop_class(op->kind);
    if (op->kind == UOP_ACTIVE) {
        EACH_BIT (lane, pair_taint(f->wave, REG_EXEC) & all_lanes(f->step))
            set_lane(out, lane, 1);
        out->source = f->wave->scalar_sources[REG_EXEC + !scalar_taint(f->wave, REG_EXEC)];
    } else if (class == CLASS_READ) {
        read_register(f, op, out);
    } else if (class == CLASS_WRITE) {
        write_register(f, op);
    } else if (is_access(op)) {
        access_memory(f, op, out);
    } else if (op->kind == UOP_PART) {
        const Uop *whole = op_of(f->step, arg_of(f->step, op, 0));
        if (whole->kind == UOP_LOAD &&
            (whole->access.space == SPACE_LDS || f->step->machine->launch->scratch_bytes))
            move_dword(f, whole, op->imm, out);
    } else if (!lanes) {
        return;
    } else if (op->kind == UOP_IMAGE) {
        for (unsigned n = 1; n < op->arg_count; n++)
            reach(f, argument(f, op, n), active_lanes(f->step), UINT32_MAX, "an image's address");
    } else if (class > CLASS_WRITE) {
        reach(f, argument(f, op, 0), 1, UINT64_MAX, class == CLASS_FLOW ? "a branch" : "a message");
    } else if (class == CLASS_LANES) {
        cross_lanes(f, op, out);
    } else {
        compute(f, op, lanes, out);
    }
}

void follow_taint(TaintFlow flow)
{
    const Lifted *lifted = flow.step->lifted;
    VEC_EACH (op, &lifted->uops.ops)
        if (op->kind == UOP_SHUFFLE || lifted->inst.opcode == OP_v_writelane_b32)
            flow.lanes = all_lanes(flow.step);
    for (size_t id = 0; id < lifted->uops.ops.count; id++)
        follow(&flow, &lifted->uops.ops.items[id], &flow.ops[id]);
}
