// Reads an image instruction's descriptors and address registers, and works out the mip level.
#include "image.h"
#include "image/sampler.h"

enum { LEVEL_ONE = 256 };

static const FloatMode f32 = {.format = FLOAT_F32};

// The level of detail is clamped well inside f32's normal range, so what a device makes of
// denormals and NaNs on the way can't show.
static const FloatMode plain = {.format = FLOAT_F32, .native = true};

static bool is(const Lift *l, uint32_t flags)
{
    return image_opcode_has(l->inst->opcode, flags);
}

typedef struct {
    Lift *l;
    unsigned halves; // of the address registers, taken so far
} Cursor;

static Value take(Cursor *cursor, bool half)
{
    unsigned at = half ? cursor->halves : round_up(cursor->halves, 2);
    cursor->halves = at + (half ? 1 : 2);
    Value dword = get_vector(cursor->l, cursor->l->inst->image.addresses[at / 2]);
    if (!half)
        return dword;
    Value bits = ubits(dword, 16 * (at % 2), 16);
    return is(cursor->l, IMG_SAMPLER) ? f_convert(f32, FLOAT_F16, bits) : bits;
}

static void end_register(Cursor *cursor)
{
    cursor->halves = round_up(cursor->halves, 2);
}

// The registers hold, in this order, whichever of these the opcode and the type call for.
static void take_address(Lift *l, TextureType type, ImageOperands *operands)
{
    static const struct {
        uint8_t filtered, coordinates; // bits for x, y and z
    } axes[] = {
        [TEXTURE_1D] = {1, 1},       [TEXTURE_2D] = {3, 3},
        [TEXTURE_3D] = {7, 7},       [TEXTURE_CUBE] = {3, 7},
        [TEXTURE_1D_ARRAY] = {1, 5}, [TEXTURE_2D_ARRAY] = {3, 7},
        [TEXTURE_2D_MSAA] = {3, 3},  [TEXTURE_2D_MSAA_ARRAY] = {3, 7},
    };
    Cursor cursor = {.l = l};
    bool a16 = l->inst->image.a16;
    Value zero = number(l, 0);
    operands->offsets = is(l, IMG_OFFSET) ? take(&cursor, false) : zero;
    operands->bias = is(l, IMG_BIAS) ? take(&cursor, a16) : zero;
    operands->reference = is(l, IMG_COMPARE) ? take(&cursor, false) : zero;
    for (unsigned way = 0; way < 2; way++) {
        end_register(&cursor);
        for (unsigned axis = 0; axis < 3; axis++)
            operands->gradients[way][axis] = is(l, IMG_GRADIENTS) && axes[type].filtered >> axis & 1
                                                 ? take(&cursor, is(l, IMG_G16))
                                                 : zero;
    }
    end_register(&cursor);
    bool has_place = l->inst->opcode != OP_image_get_resinfo;
    for (unsigned axis = 0; axis < 3; axis++)
        operands->at[axis] =
            has_place && axes[type].coordinates >> axis & 1 ? take(&cursor, a16) : zero;
    bool has_sample = type >= TEXTURE_2D_MSAA && !is(l, IMG_SAMPLER);
    operands->level =
        is(l, IMG_MIP | IMG_LOD | IMG_LOD_CLAMP) || has_sample ? take(&cursor, a16) : zero;
}

// Without DIM the T# says how many axes there are, and the instruction whether a layer follows
// them.
static TextureType declared_type(const Lift *l, TextureType type)
{
    bool layered = l->inst->image.da;
    switch (type) {
    case TEXTURE_1D:
    case TEXTURE_1D_ARRAY: return layered ? TEXTURE_1D_ARRAY : TEXTURE_1D;
    case TEXTURE_2D:
    case TEXTURE_2D_ARRAY: return layered ? TEXTURE_2D_ARRAY : TEXTURE_2D;
    case TEXTURE_2D_MSAA:
    case TEXTURE_2D_MSAA_ARRAY: return layered ? TEXTURE_2D_MSAA_ARRAY : TEXTURE_2D_MSAA;
    default: return type;
    }
}

static void take_address_by_type(Lift *l, ImageOperands *operands)
{
    take_address(l, declared_type(l, TEXTURE_2D_ARRAY), operands);
    const ImageOperands usual = *operands;
    for (TextureType type = TEXTURE_1D; type <= TEXTURE_2D_MSAA_ARRAY; type++) {
        ImageOperands other;
        take_address(l, declared_type(l, type), &other);
        Value chosen = eq(operands->type, type);
#define CHOOSE(field)                                                                              \
    if (other.field.id != usual.field.id)                                                          \
    operands->field = pick(chosen, other.field, operands->field)
        for (unsigned axis = 0; axis < 3; axis++) {
            CHOOSE(gradients[0][axis]);
            CHOOSE(gradients[1][axis]);
            CHOOSE(at[axis]);
        }
        CHOOSE(level);
#undef CHOOSE
    }
}

Value tsharp_field(Lift *l, const ImageOperands *operands, DescriptorField field)
{
    return field_value(l->context->target.arch, field, operands->tsharp);
}

Value ssharp_field(Lift *l, const ImageOperands *operands, DescriptorField field)
{
    return field_value(l->context->target.arch, field, operands->ssharp);
}

ElementFormat image_format(Lift *l, const ImageOperands *operands)
{
    if (has_unified_formats(l->rules))
        return format_from_image_code(tsharp_field(l, operands, TSHARP_format));
    return format_from_pair(tsharp_field(l, operands, TSHARP_data_format),
                            tsharp_field(l, operands, TSHARP_num_format));
}

static Value ignores_y(Lift *l, const ImageOperands *operands)
{
    return band(bor(eq(operands->type, TEXTURE_1D), eq(operands->type, TEXTURE_1D_ARRAY)),
                holds(l, RULE_LINE_IGNORES_Y));
}

ImageOperands image_operands(Lift *l)
{
    const Inst *inst = l->inst;
    ImageOperands operands;
    for (unsigned i = 0; i < COUNT_OF(operands.tsharp); i++)
        operands.tsharp[i] =
            i < inst->memory.base.dwords ? read_dword(l, &inst->memory.base, i) : number(l, 0);
    for (unsigned i = 0; i < COUNT_OF(operands.ssharp); i++)
        operands.ssharp[i] = read_dword(l, &inst->image.sampler, i);
    operands.type = tsharp_field(l, &operands, TSHARP_type);

    TextureType type = TEXTURE_1D + inst->image.dim;
    if (!l->rules->has_image_dim) {
        take_address_by_type(l, &operands);
        return operands;
    }
    take_address(l, type, &operands);
    if (is(l, IMG_SAMPLER))
        return operands;
    operands.at[1] = pick(ignores_y(l, &operands), 0, operands.at[1]);
    if (type >= TEXTURE_2D_MSAA && !is(l, IMG_MIP)) // AnyPS5 found that a plain image ignores it
        operands.level = pick(uge(operands.type, TEXTURE_2D_MSAA), operands.level, 0);
    return operands;
}

Value image_size(Lift *l, const ImageOperands *operands, TextureProperty property, Value level)
{
    return texture_property(l->context->target.arch, property, operands->tsharp, level);
}

static Value difference(Value a, Value b)
{
    return f_add(plain, a, bxor(b, float_sign_bit(FLOAT_F32)));
}

// One axis of a point on the cube's surface, so that a step onto another face has a length.
static Value cube_point_body(UopList *function, uint32_t axis)
{
    // For each face: its s, its t or its normal, from 1, and negative if that runs backwards.
    static const int sources[3][6] = {
        {3, -3, 1, 1, 1, -1}, {-2, -2, 3, -3, -2, -2}, {-1, 1, 2, -2, 3, -3}};
    function_name(function, "cube_point_%c", "xyz"[axis]);
    Value s = function_param(function, TYPE_B32, "s");
    Value t = function_param(function, TYPE_B32, "t");
    Value face = band(f_to_int(f32, false, function_param(function, TYPE_B32, "face")), 7);
    Value centre = constant(function, TYPE_B32, f32_bits(1.5f));
    Value parts[] = {difference(s, centre), difference(t, centre),
                     constant(function, TYPE_B32, f32_bits(0.5f))};
    Value point = parts[2];
    for (unsigned i = 6; i-- > 0;) {
        int source = sources[axis][i];
        point =
            pick(ule(face, i == 5 ? 7 : i),
                 bxor(parts[abs(source) - 1], source < 0 ? float_sign_bit(FLOAT_F32) : 0), point);
    }
    return point;
}

static Value square_texels_body(UopList *function, uint32_t variant)
{
    (void)variant;
    function_name(function, "texels_squared");
    Value from = function_param(function, TYPE_B32, "start");
    Value to = function_param(function, TYPE_B32, "end");
    Value size = function_param(function, TYPE_B32, "size");
    Value texels = f_mul(plain, difference(to, from), f_from_int(plain, true, size));
    return pick(eq(size, 0), 0, f_mul(plain, texels, texels));
}

// In 256ths. The variant of the functions that call this is whether they round.
static Value in_256ths(Value level, float scale, bool rounds)
{
    Value scaled = f_mul(plain, level, f32_bits(scale));
    return f_to_int(plain, true, rounds ? float_op(UOP_FROUND, f32, scaled) : scaled);
}

static uint32_t rounds_levels(const Lift *l)
{
    return holds(l, RULE_LEVEL_ROUNDING);
}

// log2 of the longer of the two steps, in 256ths, from their squares on each axis.
static Value log_step_body(UopList *function, uint32_t variant)
{
    static const char *const names[] = {"across_x", "across_y", "across_z",
                                        "down_x",   "down_y",   "down_z"};
    function_name(function, variant ? "nearest_level_of_detail" : "level_of_detail");
    Value squares[6];
    for (unsigned i = 0; i < 6; i++)
        squares[i] = function_param(function, TYPE_B32, names[i]);
    Value longest = constant(function, TYPE_B32, f32_bits(0x1p-64f));
    for (const Value *step = squares; step < squares + 6; step += 3)
        longest = umax(longest, f_add(plain, f_add(plain, step[0], step[1]), step[2]));
    Value twice = float_op(UOP_FLOG2, f32, umin(longest, f32_bits(0x1p64f)));
    return in_256ths(twice, LEVEL_ONE / 2.0f, variant);
}

Value image_scale(Lift *l, const ImageOperands *operands, unsigned axis, Value level)
{
    Value unnormalized = bor(truth(l, l->inst->image.unorm),
                             ne(ssharp_field(l, operands, SSHARP_force_unnormalized), 0));
    return pick(unnormalized, 1, image_size(l, operands, PROPERTY_WIDTH + axis, level));
}

// The first level's; 0 on an axis that isn't filtered.
static void scales_of(Lift *l, const ImageOperands *operands, Value scales[3])
{
    for (unsigned axis = 0; axis < 3; axis++)
        scales[axis] = image_scale(l, operands, axis, number(l, 0));
    scales[1] = pick(ignores_y(l, operands), 0, scales[1]);
    scales[2] = pick(eq(operands->type, TEXTURE_3D), scales[2], 0);
}

static Value from_quad(Lift *l, Value value, unsigned pixel)
{
    return shuffle(l, value, bor(band(lane_id(l), ~3u), pixel));
}

static Value detail_from_gradients(Lift *l, const ImageOperands *operands)
{
    Value scales[3], squares[6];
    scales_of(l, operands, scales);
    for (unsigned i = 0; i < 6; i++)
        squares[i] = call(square_texels_body, 0, number(l, 0), operands->gradients[i / 3][i % 3],
                          scales[i % 3]);
    Value detail = uop_call(uop_function(log_step_body, rounds_levels(l)), 6, squares);
    return is(l, IMG_COARSE) ? from_quad(l, detail, 0) : detail;
}

// A quad has one level of detail, from its top left pixel's steps to the next across and down.
static Value detail_from_quad(Lift *l, const ImageOperands *operands)
{
    TextureType stated = TEXTURE_1D + l->inst->image.dim;
    Value cube = l->rules->has_image_dim ? truth(l, stated == TEXTURE_CUBE)
                                         : eq(operands->type, TEXTURE_CUBE);
    const Value *at = operands->at;
    Value scales[3], squares[6];
    scales_of(l, operands, scales);
    for (unsigned axis = 0; axis < 3; axis++) {
        Value place = pick(cube, call(cube_point_body, axis, at[0], at[1], at[2]), at[axis]);
        for (unsigned way = 0; way < 2; way++)
            squares[3 * way + axis] =
                call(square_texels_body, 0, from_quad(l, place, 0), from_quad(l, place, way + 1),
                     pick(cube, scales[0], scales[axis]));
    }
    return uop_call(uop_function(log_step_body, rounds_levels(l)), 6, squares);
}

static Value fixed_level_body(UopList *function, uint32_t variant)
{
    function_name(function, variant ? "level_in_nearest_256ths" : "level_in_256ths");
    Value level = function_param(function, TYPE_B32, "level");
    Value sign = band(level, float_sign_bit(FLOAT_F32));
    Value bounded = bor(sign, umin(bxor(level, sign), f32_bits(64)));
    return pick(float_is_nan(FLOAT_F32, level), 0, in_256ths(bounded, LEVEL_ONE, variant));
}

Value image_detail(Lift *l, const ImageOperands *operands)
{
    Value detail = is(l, IMG_LOD_ZERO) ? number(l, 0)
                   : is(l, IMG_LOD)    ? call(fixed_level_body, rounds_levels(l), operands->level)
                   : is(l, IMG_GRADIENTS) ? detail_from_gradients(l, operands)
                                          : detail_from_quad(l, operands);
    detail = add(detail, call(fixed_level_body, rounds_levels(l), operands->bias));
    return add(detail, ssharp_field(l, operands, SSHARP_lod_bias));
}

static Value choose_level_body(UopList *function, uint32_t variant)
{
    Arch arch = variant;
    function_name(function, "mip_level");
    Value detail = function_param(function, TYPE_B32, "detail"), ssharp[4];
    ssharp[1] = function_param(function, TYPE_B32, "sampler1");
    ssharp[2] = function_param(function, TYPE_B32, "sampler2");
    Value least = function_param(function, TYPE_B32, "least");
    Value levels = function_param(function, TYPE_B32, "levels");

    detail = smax(detail, field_value(arch, SSHARP_min_lod, ssharp));
    detail = smax(smin(detail, field_value(arch, SSHARP_max_lod, ssharp)), least);
    Value filter = field_value(arch, SSHARP_mip_filter, ssharp);
    Value nearest = band(add(detail, LEVEL_ONE / 2), -LEVEL_ONE);
    Value level =
        pick(eq(filter, MIP_FILTER_NONE), 0, pick(eq(filter, MIP_FILTER_POINT), nearest, detail));
    level = smin(level, mul(sub(levels, 1), LEVEL_ONE));
    return pick(eq(detail, 0), 0, smax(level, 1));
}

Value image_level(Lift *l, const ImageOperands *operands, Value detail)
{
    if (is(l, IMG_LOD_CLAMP))
        detail = smax(detail, call(fixed_level_body, rounds_levels(l), operands->level));
    // The T#'s own least level counts from the image's first, not from the base.
    Value least = sub(tsharp_field(l, operands, TSHARP_min_lod),
                      mul(tsharp_field(l, operands, TSHARP_base_level), LEVEL_ONE));
    return call(choose_level_body, l->context->target.arch, detail, operands->ssharp[1],
                operands->ssharp[2], least, image_size(l, operands, PROPERTY_LEVELS, number(l, 0)));
}
