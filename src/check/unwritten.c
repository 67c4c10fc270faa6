// Values from registers or LDS that were never written, where they reach an address, a branch or an
// output. Copying one, through LDS and scratch too, is no fault.
#include "taint.h"

typedef struct {
    uint32_t group; // for which the rest holds, plus 1
    uint32_t bits;  // unknown
    TaintSource source;
    bool counted; // in `known_words`
} Word;

typedef struct {
    uint64_t lanes[MAX_LANES]; // the unknown bits; valid only where `any` says
    uint64_t any;
    TaintSource source;
} OpTaint;

typedef struct {
    WaveTaint waves[MAX_WAVES];
    EntryTaint entries[MAX_WAVES];
    bool *preset_lds;
    ShadowMemory words;
    size_t known_words; // of this group's LDS, that stores have made wholly known
    size_t next_edit;
    VEC(OpTaint) ops;
} State;

typedef struct {
    State *state;
    Checker *checker;
    const Step *step;
    WaveTaint *wave;
    uint64_t lanes; // that matter: the active ones, unless the instruction looks across lanes
} Flow;

static void start_wave(void *context, Checker *checker, const Wave *wave)
{
    State *state = context;
    const Launch *launch = checker->machine->launch;
    EntryTaint *entry = &state->entries[wave->index];
    WaveTaint *taint = &state->waves[wave->index];
    if (!checker->machine->group_index) {
        find_entry_taint(launch, wave, entry);
        if (!wave->index)
            state->preset_lds = find_preset_lds(launch);
    }
    state->known_words = 0;
    memcpy(taint->scalars, entry->scalars, sizeof taint->scalars);
    memset(taint->scalar_sources, 0, sizeof taint->scalar_sources);
    memset(taint->touched, 0, sizeof taint->touched);
    for (unsigned reg = 0; reg < entry->vector_count; reg++)
        clean_lanes(taint, reg, entry->vectors[reg]);
}

// ---- Memory: LDS starts unknown, and scratch holds what was stored there.

static Word *word_at(const Flow *f, Space space, uint64_t dword)
{
    Word *word = shadow_at(&f->state->words, space, dword, sizeof *word);
    uint32_t group = f->step->machine->group_index % UINT32_MAX + 1;
    if (word->group == group)
        return word;
    *word = (Word){.group = group};
    for (uint64_t at = 4 * dword;
         space == SPACE_LDS && at < MIN(4 * dword + 4, f->step->machine->launch->lds_bytes); at++)
        if (!f->state->preset_lds || !f->state->preset_lds[at])
            word->bits |= 0xFFU << 8 * (at % 4);
    return word;
}

static bool is_followed(const Flow *f, Space space, uint64_t address)
{
    const Launch *launch = f->step->machine->launch;
    const Buffer *buffer =
        space == SPACE_GLOBAL && launch->scratch_bytes ? launch_buffer_at(launch, address) : NULL;
    return space == SPACE_LDS || (buffer && buffer->kind == BUFFER_SCRATCH);
}

static uint32_t load_taint(const Flow *f, Space space, uint64_t address, unsigned bytes,
                           TaintSource *source)
{
    uint64_t bits = 0;
    for (unsigned n = 0; 4 * n < address % 4 + bytes; n++) {
        const Word *word = word_at(f, space, address / 4 + n);
        if (word->bits && !word->source.at.count &&
            guess_may_have_written(f->checker->guesses, f->step, (Location){.in = IN_LDS}))
            continue;
        bits |= (uint64_t)word->bits << 32 * n;
        if (word->bits)
            *source = word->source.at.count
                          ? word->source
                          : (TaintSource){{IN_LDS, address, 1}, f->step->lifted->address};
    }
    return bits >> 8 * (address % 4) & low_bits(8 * bytes);
}

static void store_taint(const Flow *f, Space space, uint64_t address, unsigned bytes, uint64_t bits,
                        TaintSource source)
{
    uint64_t covered = low_bits(8 * bytes) << 8 * (address % 4);
    bits = bits << 8 * (address % 4) & covered;
    for (uint64_t dword = address / 4; covered; dword++, covered >>= 32, bits >>= 32) {
        Word *word = word_at(f, space, dword);
        word->bits = (word->bits & ~covered) | bits;
        if (space == SPACE_LDS && 4 * dword < f->step->machine->launch->lds_bytes) {
            f->state->known_words += !word->bits - word->counted;
            word->counted = !word->bits;
        }
        if ((uint32_t)bits)
            word->source = source;
    }
}

// ---- One instruction.

static OpTaint *argument(const Flow *f, const Uop *op, unsigned n)
{
    return &f->state->ops.items[arg_of(f->step, op, n)];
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

static void reach(const Flow *f, const OpTaint *taint, uint64_t lanes, uint64_t bits,
                  const char *what)
{
    EACH_BIT (lane, taint->any & lanes) {
        if (!(taint->lanes[lane] & bits) || is_reported(f->checker, f->step, FINDING_UNWRITTEN))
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

static void read_register(const Flow *f, const Uop *op, OpTaint *out)
{
    bool indexed = op->arg_count,
         scalar = op->kind == UOP_GET_SCALAR || op->kind == UOP_GET_SCALAR_AT;
    uint64_t reg = op->imm + (indexed ? step_value(f->step, arg_of(f->step, op, 0), 0) : 0);
    if (reg >= (scalar ? SGPR_COUNT + 1U - indexed : VGPR_COUNT))
        return;
    if (scalar) {
        const uint32_t *bits = &f->wave->scalars[reg];
        unsigned width = uop_width(&f->step->lifted->uops, op->type);
        set_uniform(out, (bits[0] | (width == 64 ? (uint64_t)bits[1] << 32 : 0)) & low_bits(width));
        reg += !bits[0];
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

static void write_register(const Flow *f, const Uop *op)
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
        }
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
    EACH_BIT (lane, value->any & lanes) {
        vector->bits[lane] = value->lanes[lane];
        vector->source = value->source;
    }
}

// Dword n of a memory op: what it reads goes to `out`, and what it writes is followed or reported.
static void move_dword(const Flow *f, const Uop *op, unsigned n, OpTaint *out)
{
    const Step *step = f->step;
    uint64_t addresses[MAX_LANES], lanes = acting_lanes(step, op);
    unsigned bytes = MIN(op->access.bytes - 4 * n, 4);
    const OpTaint *data = op->kind == UOP_LOAD
                              ? NULL
                              : argument(f, op, ACCESS_DATA + (op->kind == UOP_STORE ? n : 0));
    access_addresses(step, op, addresses);
    EACH_BIT (lane, lanes) {
        uint64_t address = addresses[lane] + 4 * n;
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

static void access_memory(const Flow *f, const Uop *op, OpTaint *out)
{
    uint64_t asking = asking_lanes(f->step, op);
    reach(f, argument(f, op, ACCESS_ADDRESS), asking, ADDRESS_MASK, "an address");
    reach(f, argument(f, op, ACCESS_IN_RANGE), asking, 1, "an address's range");
    reach(f, argument(f, op, ACCESS_ACTIVE), all_lanes(f->step), 1, "which lanes access memory");
    bool followed = op->access.space == SPACE_LDS || f->step->machine->launch->scratch_bytes;
    for (unsigned n = 0; 4 * n < (op->kind == UOP_LOAD ? 1U : op->access.bytes); n++)
        if (followed || (op->kind != UOP_LOAD &&
                         argument(f, op, ACCESS_DATA + (op->kind == UOP_STORE ? n : 0))->any))
            move_dword(f, op, n, out);
}

static void cross_lanes(const Flow *f, const Uop *op, OpTaint *out)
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

static void compute(const Flow *f, const Uop *op, uint64_t lanes, OpTaint *out)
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

static void follow(const Flow *f, const Uop *op, OpTaint *out)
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
        EACH_BIT (lane,
                  (f->wave->scalars[REG_EXEC] | (uint64_t)f->wave->scalars[REG_EXEC + 1] << 32) &
                      all_lanes(f->step))
            set_lane(out, lane, 1);
        out->source = f->wave->scalar_sources[REG_EXEC + !f->wave->scalars[REG_EXEC]];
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

static bool reads_only_known(const Flow *f, const Summary *summary)
{
    const WaveTaint *wave = f->wave;
    uint64_t unknown = wave->scalars[REG_EXEC] |
                       (f->step->lifted->uops.wave_size == 64 ? wave->scalars[REG_EXEC + 1] : 0);
    for (unsigned i = 0; i < summary->scalars_read.count; i++)
        unknown |= wave->scalars[summary->scalars_read.numbers[i]];
    for (unsigned i = 0; i < summary->vectors_read.count; i++) {
        const VectorTaint *vector = touch_vector(f->wave, summary->vectors_read.numbers[i]);
        unknown |= (vector->whole | vector->partly) & f->lanes;
    }
    return !unknown;
}

// Whether a memory op is sure to leave unknown bits as they are, given that its registers have
// none.
static bool moves_only_known(const Flow *f, const Uop *op)
{
    const Launch *launch = f->step->machine->launch;
    if (op->access.space != SPACE_LDS)
        return !launch->scratch_bytes;
    return op->kind == UOP_LOAD && f->state->known_words >= (launch->lds_bytes + 3) / 4;
}

// The usual step, in which nothing is unknown, only makes its results known.
static bool pass_quickly(const Flow *f, const Summary *summary)
{
    if (!summary->is_plain || !reads_only_known(f, summary))
        return false;
    if (summary->accesses_memory)
        VEC_EACH (op, &f->step->lifted->uops.ops)
            if (is_access(op) && !moves_only_known(f, op))
                return false;
    for (unsigned i = 0; i < summary->scalars_written.count; i++)
        f->wave->scalars[summary->scalars_written.numbers[i]] = 0;
    for (unsigned i = 0; i < summary->vectors_written.count; i++)
        clean_lanes(f->wave, summary->vectors_written.numbers[i], f->lanes);
    return true;
}

// What the user sets in mid-run is known from then on.
static void apply_edits(const Flow *f)
{
    const Machine *machine = f->step->machine;
    for (size_t *next = &f->state->next_edit;
         *next < machine->edits.count && machine->edits.items[*next].step <= f->step->step;
         ++*next) {
        const Edit *edit = &machine->edits.items[*next];
        WaveTaint *wave = &f->state->waves[edit->wave];
        for (size_t n = 0;
             edit->at.in == IN_SCALAR && n < edit->bytes.count / 4 && edit->at.first + n <= REG_SCC;
             n++)
            wave->scalars[edit->at.first + n] = 0;
        for (size_t n = 0; edit->at.in == IN_VECTOR && n * 4 * MAX_LANES < edit->bytes.count &&
                           edit->at.first + n < VGPR_COUNT;
             n++)
            clean_lanes(wave, edit->at.first + n, edit->lanes);
        for (size_t n = 0; edit->at.in == IN_LDS && n < edit->bytes.count; n++)
            store_taint(f, SPACE_LDS, edit->at.first + n, 1, 0, (TaintSource){0});
    }
}

static void after(void *context, Checker *checker, const Step *step)
{
    State *state = context;
    const UopList *uops = &step->lifted->uops;
    Flow flow = {state, checker, step, &state->waves[step->wave->index], active_lanes(step)};
    apply_edits(&flow);
    if (pass_quickly(&flow, checker->summary))
        return;
    VEC_RESERVE(&state->ops, uops->ops.count);
    VEC_EACH (op, &uops->ops)
        if (op->kind == UOP_SHUFFLE || step->lifted->inst.opcode == OP_v_writelane_b32)
            flow.lanes = all_lanes(step);
    for (size_t id = 0; id < uops->ops.count; id++)
        follow(&flow, &uops->ops.items[id], &state->ops.items[id]);
}

static void finish(void *context)
{
    State *state = context;
    free(state->preset_lds);
    shadow_free(&state->words);
    VEC_FREE(&state->ops);
}

const Listener unwritten_listener = {sizeof(State), start_wave, after, .finish = finish};
