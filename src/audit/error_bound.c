// What a translator that uses Vulkan's own float operations can't be blamed for.
//
// Vulkan may flush denormals, need not keep NaNs or infinities through arithmetic, may round either
// way, may split or fuse a multiply-add, and states an accuracy for each function. The micro-ops
// that a lane's result really came from say which of these apply to it.
#include <math.h>

#include "base/bits.h"
#include "batch.h"
#include "compare/precision.h"

static bool is_special(FloatFormat format, double x)
{
    return !isfinite(x) || float_is_denormal(format, x);
}

static FloatFormat format_of_type(OperandType type)
{
    return type == T_F64 ? FLOAT_F64 : type == T_F32 ? FLOAT_F32 : FLOAT_F16;
}

typedef struct {
    const Step *step;
    unsigned threads, lane;
    bool *seen;
    ErrorBound *error_bound;
} Walk;

static uint64_t argument(const Walk *walk, const Uop *op, unsigned n)
{
    return step_value(walk->step, uop_arg(&walk->step->lifted->uops, op, n), walk->lane);
}

// Flushing moves a sum or product only a little, but changes a compare or a function outright.
static bool is_gentle(UopKind kind)
{
    return kind == UOP_FADD || kind == UOP_FMUL || kind == UOP_FMA || kind == UOP_FMAD ||
           kind == UOP_FMIN || kind == UOP_FMAX || kind == UOP_FCONVERT;
}

static bool is_unpromised(const Inst *inst, const Uop *op, double source, double least)
{
    // For a compare instruction, SPIR-V has an operation for each way to treat a NaN.
    if (op->kind == UOP_FCMP)
        return isnan(source) && opcode_info(inst->opcode)->encoding != ENC_VOPC;
    if ((op->kind == UOP_FSIN || op->kind == UOP_FCOS) && fabs(source) > 0.5)
        return true; // past half a turn, not even the driver is to blame
    // A driver may apply an output modifier to a source, and so take that out of range.
    return !isfinite(source) ||
           (inst->omod && source != 0 && (fabs(source) < 2 * least || fabs(source) * least >= 1));
}

static void weigh_float(const Walk *walk, const Uop *op, uint64_t bits)
{
    FloatFormat format = op->mode.format, source = op->kind == UOP_FCONVERT ? op->imm : format;
    unsigned floats = op->kind == UOP_FROM_INT ? 0 : op->kind == UOP_FLDEXP ? 1 : op->arg_count;
    bool fuses = op->kind == UOP_FMA || op->kind == UOP_FMAD, flushes = false;
    double x[3] = {0}, result = float_number(format, bits), least = float_least_normal(format);
    ErrorBound *error_bound = walk->error_bound;
    for (unsigned n = 0; n < floats; n++) {
        x[n] = float_number(source, argument(walk, op, n));
        flushes |= float_is_denormal(source, x[n]);
        error_bound->any |= is_unpromised(&walk->step->lifted->inst, op, x[n], least);
    }
    error_bound->any |= flushes && !is_gentle(op->kind);
    if (op->kind == UOP_FCMP || op->kind == UOP_TO_INT)
        return;
    error_bound->error += vulkan_error_bound(op, x, result);
    if (flushes)
        error_bound->error += float_least_normal(source) *
                              (fuses || op->kind == UOP_FMUL ? 1 + fabs(x[0]) + fabs(x[1]) : 2);
    if (fabs(result) < least || (fuses && fabs(x[0] * x[1]) < least))
        error_bound->error += least;
    // A product may overflow though the sum doesn't.
    error_bound->any |= !isfinite(result) || !isfinite(error_bound->error) ||
                        (fuses && fabs(x[0] * x[1]) * least >= 2);
}

// A function such as fract or clamp, whose insides aren't seen.
static void weigh_call(const Walk *walk, const Uop *op, uint64_t bits)
{
    const Inst *inst = &walk->step->lifted->inst;
    if (!type_is_float(inst->dst.type) && !type_is_float(inst->src[0].type))
        return;
    FloatFormat format =
        format_of_type(type_is_float(inst->dst.type) ? inst->dst.type : inst->src[0].type);
    for (unsigned n = 0; n < op->arg_count && !opcode_has(inst->opcode, OPF_CLASS); n++)
        walk->error_bound->any |= is_special(format, float_number(format, argument(walk, op, n)));
    if (strstr(op->function->name, "fract"))
        walk->error_bound->error += vulkan_error_bound(
            &(Uop){.kind = UOP_FADD, .mode.format = format}, NULL, float_number(format, bits));
}

static void visit(const Walk *walk, unsigned index)
{
    const UopList *uops = &walk->step->lifted->uops;
    const Uop *op = &uops->ops.items[index];
    if (walk->seen[index])
        return;
    walk->seen[index] = true;
    if (uop_class(op->kind) == CLASS_FLOAT)
        weigh_float(walk, op, step_value(walk->step, index, walk->lane));
    else if (op->kind == UOP_CALL)
        weigh_call(walk, op, step_value(walk->step, index, walk->lane));

    unsigned unused = op->kind == UOP_SELECT ? (argument(walk, op, 0) ? 2 : 1) : op->arg_count;
    if (op->kind == UOP_SET_VECTOR && !argument(walk, op, 1))
        unused = 0;
    for (unsigned n = 0; n < op->arg_count; n++)
        if (n != unused)
            visit(walk, uop_arg(uops, op, n));
}

// A lane that has no thread may be missing from the device. A shift out of the row reads none.
static bool reads_absent_lane(const Walk *walk, const Uop *op)
{
    enum { ROW_SHR = 0x11 };
    const Inst *inst = &walk->step->lifted->inst;
    return op->kind == UOP_SHUFFLE && argument(walk, op, 1) >= walk->threads &&
           !(inst->extension == EXTENSION_DPP16 && inst->dpp.control >> 4 == ROW_SHR);
}

void leeway_of_step(const Step *step, unsigned threads, ErrorBound error_bound[MAX_LANES])
{
    const UopList *uops = &step->lifted->uops;
    bool *seen = alloc_zeroed(threads * uops->ops.count + 1, sizeof *seen);
    for (unsigned lane = 0; lane < threads; lane++) {
        Walk walk = {step, threads, lane, seen + lane * uops->ops.count, &error_bound[lane]};
        VEC_EACH (op, &uops->ops) {
            error_bound[lane].any |= reads_absent_lane(&walk, op);
            if (uop_class(op->kind) == CLASS_WRITE && (op->uniform || step->exec >> lane & 1))
                visit(&walk, op - uops->ops.items);
        }
    }
    free(seen);
}

static bool is_near(FloatFormat format, double error, uint64_t expected_bits, uint64_t actual_bits)
{
    double expected = float_number(format, expected_bits),
           actual = float_number(format, actual_bits);
    return expected_bits == actual_bits || (isnan(expected) && isnan(actual)) ||
           fabs(expected - actual) <= error ||
           (expected == 0 && float_is_denormal(format, actual) && format == FLOAT_F32);
}

bool is_within_leeway(const Inst *inst, unsigned reg, ErrorBound error_bound,
                      const uint32_t *expected, const uint32_t *actual)
{
    OperandType type = inst->dst.type;
    if (inst->dst.kind != OPERAND_VGPR || reg < inst->dst.reg ||
        reg >= inst->dst.reg + inst->dst.dwords)
        return false;
    if (error_bound.any)
        return true;
    double error = error_bound.error * (inst->omod == 1 || inst->omod == 2 ? 2 * inst->omod : 1);
    if (opcode_has(inst->opcode, OPF_FORMAT) && error > 0)
        type = opcode_has(inst->opcode, OPF_D16) ? T_2F16 : T_F32;
    if (type == T_F64) {
        uint64_t pairs[2];
        memcpy(&pairs[0], expected - (reg - inst->dst.reg), sizeof *pairs);
        memcpy(&pairs[1], actual - (reg - inst->dst.reg), sizeof *pairs);
        return is_near(FLOAT_F64, error, pairs[0], pairs[1]);
    }
    if (type == T_F32)
        return is_near(FLOAT_F32, error, *expected, *actual);
    return type_is_float(type) && is_near(FLOAT_F16, error, *expected & 0xFFFF, *actual & 0xFFFF) &&
           is_near(FLOAT_F16, error, *expected >> 16, *actual >> 16);
}
