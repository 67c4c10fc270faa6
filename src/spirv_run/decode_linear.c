// Decodes the instructions on whole vectors and matrices, by the formulas that define them.
#include <spirv/unified1/AMD_gcn_shader.h>

#include "decoder.h"

typedef struct {
    uint32_t count;
    RowRef at[4];
} RowVector;

typedef struct {
    uint32_t count;
    RowVector columns[4];
} RowMatrix;

static RowVector vector_within(SpirvDecoder *d, DecodedValue value, uint32_t first, uint32_t count)
{
    RowVector vector = {count};
    for (uint32_t i = 0; i < 4; i++)
        vector.at[i] = i < count ? part_of(d, value, first + i) : WORD(d, 0);
    return vector;
}

static RowVector vector_at(SpirvDecoder *d, uint32_t operand)
{
    DecodedValue value = value_at(d, operand);
    return vector_within(d, value, 0, components_of(d, value.type));
}

// A vector is a matrix of one column.
static RowMatrix matrix_at(SpirvDecoder *d, uint32_t operand)
{
    DecodedValue value = value_at(d, operand);
    bool is_matrix = value.type->op == SpvOpTypeMatrix;
    uint32_t rows = components_of(d, is_matrix ? value.type->element : value.type);
    RowMatrix matrix = {is_matrix ? value.type->length : 1};
    for (uint32_t i = 0; i < 4; i++)
        matrix.columns[i] = vector_within(d, value, i * rows, i < matrix.count ? rows : 0);
    return matrix;
}

static RowMatrix transposed(RowMatrix matrix)
{
    RowMatrix turned = {matrix.columns[0].count};
    for (unsigned i = 0; i < 4; i++) {
        turned.columns[i].count = matrix.count;
        for (unsigned j = 0; j < 4; j++)
            turned.columns[i].at[j] = matrix.columns[j].at[i];
    }
    return turned;
}

static void give_vector(SpirvDecoder *d, RowVector vector)
{
    VEC_APPEND(&d->made, vector.at, vector.count);
}

static RowVector combined(SpirvDecoder *d, LaneOperation operation, RowVector a, RowVector b)
{
    for (uint32_t i = 0; i < a.count; i++)
        a.at[i] = APPLY(d, operation, a.at[i], b.at[i]);
    return a;
}

static RowVector all_of(RowRef x)
{
    return (RowVector){4, {x, x, x, x}};
}

static RowRef reduced(SpirvDecoder *d, LaneOperation operation, RowVector vector)
{
    RowRef total = vector.at[0];
    for (uint32_t i = 1; i < vector.count; i++)
        total = APPLY(d, operation, total, vector.at[i]);
    return total;
}

static RowRef dot_of(SpirvDecoder *d, RowVector a, RowVector b)
{
    return reduced(d, DO_FADD, combined(d, DO_FMUL, a, b));
}

static RowRef length_of(SpirvDecoder *d, RowVector vector)
{
    return vector.count == 1 ? APPLY(d, DO_FABS, vector.at[0])
                             : APPLY(d, DO_SQRT, dot_of(d, vector, vector));
}

static RowRef number(SpirvDecoder *d, double value)
{
    return float_row(d, d->type->bits, value);
}

RULE(reduce)
{
    give_row(d, reduced(d, rule->operation, vector_at(d, 0)));
}

RULE(transpose)
{
    RowMatrix matrix = transposed(matrix_at(d, 0));
    for (uint32_t i = 0; i < matrix.count; i++)
        give_vector(d, matrix.columns[i]);
}

enum { LEFT_IS_ROW = 1, RIGHT_IS_ROW };

RULE(multiply)
{
    RowMatrix rows = matrix_at(d, 0), right = matrix_at(d, 1);
    if (rule->variant != LEFT_IS_ROW)
        rows = transposed(rows);
    if (rule->variant == RIGHT_IS_ROW)
        right = transposed(right);
    for (uint32_t column = 0; column < right.count; column++)
        for (uint32_t row = 0; row < rows.count; row++)
            give_row(d, dot_of(d, rows.columns[row], right.columns[column]));
}

// Of the columns and rows whose bits are set, which are as many.
static RowRef minor_of(SpirvDecoder *d, const RowMatrix *matrix, unsigned columns, unsigned rows)
{
    if (!columns)
        return float_row(d, 64, 1);
    const RowVector *column = &matrix->columns[__builtin_ctz(columns)];
    RowRef sum = column->at[__builtin_ctz(rows)];
    unsigned term = 0, others = columns & (columns - 1);
    EACH_BIT (row, others ? rows : 0) {
        RowRef product =
            APPLY(d, DO_FMUL, column->at[row], minor_of(d, matrix, others, rows & ~(1U << row)));
        sum = term ? APPLY(d, term % 2 ? DO_FSUB : DO_FADD, sum, product) : product;
        term++;
    }
    return sum;
}

// The variant says to go on to the inverse. Terms cancel, so they're summed as doubles.
RULE(determinant)
{
    RowMatrix matrix = matrix_at(d, 0);
    for (unsigned column = 0; column < matrix.count; column++)
        for (unsigned row = 0; row < matrix.count; row++)
            matrix.columns[column].at[row] =
                APPLY_TO(d, 64, DO_FCONVERT, matrix.columns[column].at[row]);
    unsigned all = low_bits(matrix.count);
    RowRef whole = minor_of(d, &matrix, all, all);
    if (!rule->variant) {
        give_row(d, APPLY_TO(d, d->type->bits, DO_FCONVERT, whole));
        return;
    }
    for (unsigned column = 0; column < matrix.count; column++)
        for (unsigned row = 0; row < matrix.count; row++) {
            RowRef minor = minor_of(d, &matrix, all & ~(1U << row), all & ~(1U << column));
            give_row(d, APPLY_TO(d, d->type->bits, DO_FDIV,
                                 (row + column) % 2 ? APPLY(d, DO_FNEGATE, minor) : minor, whole));
        }
}

RULE(distance)
{
    RowVector vector = vector_at(d, 0);
    give_row(d,
             length_of(d, d->count > 1 ? combined(d, DO_FSUB, vector, vector_at(d, 1)) : vector));
}

RULE(normalize)
{
    RowVector vector = vector_at(d, 0);
    give_vector(d, combined(d, DO_FDIV, vector, all_of(length_of(d, vector))));
}

RULE(cross)
{
    RowVector a = vector_at(d, 0), b = vector_at(d, 1);
    for (unsigned i = 1; i <= 3; i++)
        give_row(d, APPLY(d, DO_FSUB, APPLY(d, DO_FMUL, a.at[i % 3], b.at[(i + 1) % 3]),
                          APPLY(d, DO_FMUL, b.at[i % 3], a.at[(i + 1) % 3])));
}

RULE(face_forward)
{
    RowVector normal = vector_at(d, 0);
    RowRef faces = APPLY(d, DO_FLT, dot_of(d, vector_at(d, 2), vector_at(d, 1)), number(d, 0));
    for (uint32_t i = 0; i < normal.count; i++)
        give_row(d, APPLY_TO(d, d->type->bits, DO_SELECT, faces, normal.at[i],
                             APPLY(d, DO_FNEGATE, normal.at[i])));
}

RULE(reflect)
{
    RowVector incident = vector_at(d, 0), normal = vector_at(d, 1);
    RowRef twice = APPLY(d, DO_FMUL, number(d, 2), dot_of(d, normal, incident));
    give_vector(d, combined(d, DO_FSUB, incident, combined(d, DO_FMUL, normal, all_of(twice))));
}

RULE(refract)
{
    RowVector incident = vector_at(d, 0), normal = vector_at(d, 1);
    RowRef eta = APPLY_TO(d, d->type->bits, DO_FCONVERT, scalar_at(d, 2));
    RowRef cosine = dot_of(d, normal, incident), one = number(d, 1), zero = number(d, 0);
    RowRef sine_squared = APPLY(d, DO_FSUB, one, APPLY(d, DO_FMUL, cosine, cosine));
    RowRef k = APPLY(d, DO_FSUB, one, APPLY(d, DO_FMUL, APPLY(d, DO_FMUL, eta, eta), sine_squared));
    RowRef is_total = APPLY(d, DO_FLT, k, zero);
    RowRef bend = APPLY(d, DO_FADD, APPLY(d, DO_FMUL, eta, cosine),
                        APPLY(d, DO_SQRT, APPLY(d, DO_NMAX, k, zero)));
    RowVector ray = combined(d, DO_FSUB, combined(d, DO_FMUL, incident, all_of(eta)),
                             combined(d, DO_FMUL, normal, all_of(bend)));
    for (uint32_t i = 0; i < ray.count; i++)
        give_row(d, APPLY_TO(d, d->type->bits, DO_SELECT, is_total, zero, ray.at[i]));
}

RULE(on_cube)
{
    RowVector direction = vector_at(d, 0);
    give_row(d, emit_operation(d, rule->operation, 0, 3, direction.at));
    if (rule->variant)
        give_row(d, emit_operation(d, rule->variant, 0, 3, direction.at));
}

// A lone word is four bytes.
static RowVector widened_at(SpirvDecoder *d, uint32_t operand, bool is_signed)
{
    RowVector vector = vector_at(d, operand);
    if (vector.count == 1) {
        RowRef packed = vector.at[0];
        for (vector.count = 0; vector.count < 4; vector.count++)
            vector.at[vector.count] =
                APPLY_TO(d, 8, DO_PART, packed, WORD(d, 8 * (uint64_t)vector.count));
    }
    for (uint32_t i = 0; i < vector.count; i++)
        vector.at[i] =
            APPLY_TO(d, d->type->bits, is_signed ? DO_SIGN_EXTEND : DO_COPY, vector.at[i]);
    return vector;
}

static RowRef unless_it_wraps(SpirvDecoder *d, LaneOperation operation, RowRef a, RowRef b,
                              unsigned ways)
{
    RowRef result = APPLY(d, operation, a, b);
    return remarked_if(d, result, emit_wraps(d, operation, a, b, ways), REMARK_NO_RESULT);
}

// The variant counts the signed operands. The operation adds the accumulator, and then nothing
// before it may overflow.
RULE(integer_dot)
{
    RowVector a = widened_at(d, 0, rule->variant > 0), b = widened_at(d, 1, rule->variant > 1);
    unsigned forbidden = !rule->operation ? 0 : rule->variant ? WRAPS_SIGNED : WRAPS_UNSIGNED;
    RowRef sum = constant_row(d, d->type->bits, 0);
    for (uint32_t i = 0; i < a.count; i++)
        sum = unless_it_wraps(d, DO_ADD, sum,
                              unless_it_wraps(d, DO_MUL, a.at[i], b.at[i], forbidden), forbidden);
    give_row(d, rule->operation ? APPLY(d, rule->operation, sum, scalar_at(d, 2)) : sum);
}

const DecodeRule linear_rules[] = {
    {SpvOpAny, reduce, DO_OR},
    {SpvOpAll, reduce, DO_AND},
    {SpvOpTranspose, transpose},
    {SpvOpDot, multiply, .variant = LEFT_IS_ROW},
    {SpvOpVectorTimesMatrix, multiply, .variant = LEFT_IS_ROW},
    {SpvOpMatrixTimesVector, multiply},
    {SpvOpMatrixTimesMatrix, multiply},
    {SpvOpOuterProduct, multiply, .variant = RIGHT_IS_ROW},
    {SpvOpUDot, integer_dot, .variant = 0},
    {SpvOpSUDot, integer_dot, .variant = 1},
    {SpvOpSDot, integer_dot, .variant = 2},
    {SpvOpUDotAccSat, integer_dot, DO_UADD_SATURATED, 0},
    {SpvOpSUDotAccSat, integer_dot, DO_SADD_SATURATED, 1},
    {SpvOpSDotAccSat, integer_dot, DO_SADD_SATURATED, 2},
    {GLSL(Determinant), determinant},
    {GLSL(MatrixInverse), determinant, .variant = true},
    {GLSL(Length), distance},
    {GLSL(Distance), distance},
    {GLSL(Normalize), normalize},
    {GLSL(Cross), cross},
    {GLSL(FaceForward), face_forward},
    {GLSL(Reflect), reflect},
    {GLSL(Refract), refract},
    {EXTENDED(SET_GCN, AMD_gcn_shaderCubeFaceIndexAMD), on_cube, DO_CUBE_FACE},
    {EXTENDED(SET_GCN, AMD_gcn_shaderCubeFaceCoordAMD), on_cube, DO_CUBE_S, DO_CUBE_T},
    {0},
};
