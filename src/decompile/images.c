// An image instruction as one term, in place of the micro-ops that choose its level and channels.
#include "image/texture.h"
#include "isa/target_rules.h"
#include "terms.h"

unsigned shape_axes(TextureType shape)
{
    return shape == TEXTURE_1D ? 1 : shape == TEXTURE_2D || shape == TEXTURE_1D_ARRAY ? 2 : 3;
}

typedef struct {
    Decompiler *d;
    const Inst *inst;
    Logic known;
    unsigned taken; // address registers
} ImageWalk;

static bool has(const ImageWalk *walk, uint32_t flags)
{
    return image_opcode_has(walk->inst->opcode, flags);
}

static Ref next_address(ImageWalk *walk)
{
    unsigned reg = walk->inst->image.addresses[walk->taken++];
    return read_register(walk->d, SCALAR_COUNT + reg, walk->known);
}

// The T# that the state has tells what the instruction doesn't.
static void learn_from_state(ImageWalk *walk, ShaderResource *resource)
{
    Decompiler *d = walk->d;
    Arch arch = d->launch->program->target.arch;
    uint32_t words[12];
    Texture texture;
    bool is_known =
        resource_words(d, resource, 0, words) && texture_decode(&texture, arch, words, &(Error){0});
    if (is_known && texture.format.number == NUMBER_UINT)
        resource->texels = VIEW_UINT;
    if (is_known && texture.format.number == NUMBER_SINT)
        resource->texels = VIEW_INT;
    if (has(walk, IMG_SAMPLER) && (field_read(arch, SSHARP_force_unnormalized, words + 8) ||
                                   (is_known && has(walk, IMG_GATHER) && resource->texels)))
        refuse(d, "it samples by whole texels, or gathers integers");
    if (resource->shape)
        return;
    TextureType type = is_known && texture.type >= TEXTURE_1D ? texture.type : TEXTURE_2D;
    bool layered = walk->inst->image.da;
    resource->shape =
        type == TEXTURE_1D || type == TEXTURE_1D_ARRAY   ? (layered ? TEXTURE_1D_ARRAY : TEXTURE_1D)
        : type == TEXTURE_2D || type == TEXTURE_2D_ARRAY ? (layered ? TEXTURE_2D_ARRAY : TEXTURE_2D)
                                                         : type;
}

static uint32_t image_resource(ImageWalk *walk)
{
    Decompiler *d = walk->d;
    const Inst *inst = walk->inst;
    ShaderResource wanted = {opcode_has(inst->opcode, OPF_STORE) ? BOUND_IMAGE : BOUND_TEXTURE,
                             .compares = has(walk, IMG_COMPARE)};
    for (unsigned n = 0; n < inst->memory.base.dwords; n++)
        wanted.words[n] = read_operand(d, &inst->memory.base, n, lane_knows(d));
    for (unsigned n = 0; n < 4 && has(walk, IMG_SAMPLER); n++)
        wanted.words[8 + n] = read_operand(d, &inst->image.sampler, n, lane_knows(d));
    if (target_rules(d->launch->program->target.arch)->has_image_dim)
        wanted.shape = TEXTURE_1D + inst->image.dim;
    wanted.element = descriptor_element(d, &wanted);
    learn_from_state(walk, &wanted);
    VEC_EACH (other, &d->resources)
        if (other->kind == BOUND_IMAGE && wanted.kind == BOUND_TEXTURE &&
            other->words[0] == wanted.words[0])
            refuse(d, "it reads an image that it has stored to");
    return find_resource(d, wanted);
}

// The guest gives a place on a face, from 1 to 2, and GLSL takes a direction.
static void point_on_cube(Decompiler *d, Ref at[3])
{
    // For each face: its s, its t or its normal, from 1, and negative if that runs backwards.
    static const int sources[3][6] = {
        {3, -3, 1, 1, 1, -1}, {-2, -2, 3, -3, -2, -2}, {-1, 1, 2, -2, 3, -3}};
    Ref centre = term_number(d, f32_bits(1.5F));
    Ref s = term_float(d, TERM_FSUB, at[0], centre, 0),
        t = term_float(d, TERM_FSUB, at[1], centre, 0);
    Ref parts[] = {s, t, term_number(d, f32_bits(0.5F))};
    Ref face = term_add(d, (LaneTerm){UOP_TO_INT, TYPE_B32, .args = {at[2]}});
    for (unsigned axis = 0; axis < 3; axis++)
        for (unsigned n = 6; n-- > 0;) {
            int source = sources[axis][n];
            Ref part = term_op_by(d, UOP_XOR, parts[abs(source) - 1], source < 0 ? 1U << 31 : 0);
            Logic is_it = n == 5 ? ALWAYS : term_logic(d, term_op_by(d, UOP_ULE, face, n));
            at[axis] = term_select(d, is_it, part, at[axis], false);
        }
}

static TexelAction action_of(const ImageWalk *walk)
{
    return walk->inst->opcode == OP_image_get_resinfo  ? TEXEL_SIZE
           : opcode_has(walk->inst->opcode, OPF_STORE) ? TEXEL_STORE
           : !has(walk, IMG_SAMPLER)                   ? TEXEL_FETCH
           : has(walk, IMG_GATHER)                     ? TEXEL_GATHER
           : has(walk, IMG_GRADIENTS)                  ? TEXEL_GRADIENTS
           : has(walk, IMG_LOD | IMG_LOD_ZERO)         ? TEXEL_LEVEL
                                                       : TEXEL_SAMPLE;
}

static void take_addresses(ImageWalk *walk, TextureType shape, LaneTerm *term)
{
    Decompiler *d = walk->d;
    unsigned axes = shape_axes(shape), filtered = axes - (shape >= TEXTURE_1D_ARRAY);
    if (has(walk, IMG_OFFSET) && !term_is_constant(d, next_address(walk), &term->imm))
        refuse(d, "its texel offsets vary");
    term->imm = has(walk, IMG_OFFSET) ? term->imm & 0x3F3F3F : 0;
    if (has(walk, IMG_BIAS))
        term->args[ARG_LEVEL] = next_address(walk);
    if (has(walk, IMG_COMPARE))
        term->args[ARG_REFERENCE] = next_address(walk);
    for (unsigned n = 0; n < 2 * filtered && has(walk, IMG_GRADIENTS); n++)
        term->args[ARG_EXTRA + n / filtered * 3 + n % filtered] = next_address(walk);
    for (unsigned n = 0; n < axes && term->action != TEXEL_SIZE; n++)
        term->args[ARG_X + n] = next_address(walk);
    if (has(walk, IMG_MIP | IMG_LOD))
        term->args[ARG_LEVEL] = next_address(walk);
    else if (term->action == TEXEL_LEVEL || term->action == TEXEL_FETCH)
        term->args[ARG_LEVEL] = term_number(d, 0);
    if (shape == TEXTURE_CUBE && term->action != TEXEL_SIZE)
        point_on_cube(d, &term->args[ARG_X]);
}

static bool glsl_has(const ImageWalk *walk, TextureType shape, TexelAction action)
{
    const Inst *inst = walk->inst;
    bool is_sampled = action == TEXEL_SAMPLE || action == TEXEL_LEVEL;
    if (has(walk, IMG_GET_LOD | IMG_RAY | IMG_PACKED | IMG_COARSE | IMG_G16 | IMG_LOD_CLAMP |
                      IMG_ADJUST | IMG_ROW | IMG_SEVERAL) ||
        opcode_has(inst->opcode, OPF_ATOMIC) || inst->image.a16 || inst->image.d16 ||
        !inst->image.dmask || (inst->image.unorm && has(walk, IMG_SAMPLER)))
        return false;
    if (shape >= TEXTURE_2D_MSAA ||
        (shape == TEXTURE_CUBE && (!is_sampled || has(walk, IMG_OFFSET))))
        return false;
    if (has(walk, IMG_COMPARE) && shape != TEXTURE_2D &&
        !(shape == TEXTURE_2D_ARRAY && has(walk, IMG_LOD_ZERO) && !has(walk, IMG_OFFSET)))
        return false;
    if (action == TEXEL_GATHER)
        return has(walk, IMG_LOD_ZERO) && (shape == TEXTURE_2D || shape == TEXTURE_2D_ARRAY);
    if (action == TEXEL_STORE)
        return !has(walk, IMG_MIP) && !(inst->image.dmask & (inst->image.dmask + 1));
    return action != TEXEL_SAMPLE || walk->d->launch->stage == STAGE_PIXEL;
}

static Ref channel_of(Decompiler *d, LaneTerm term, unsigned channel)
{
    const ShaderResource *resource = &d->resources.items[term.resource];
    bool is_float = term.action != TEXEL_SIZE && resource->texels == VIEW_FLOAT;
    if (term.action == TEXEL_SIZE && channel == 3) {
        term.action = TEXEL_LEVELS;
        channel = 0;
    } else if ((term.action == TEXEL_SIZE && channel >= shape_axes(resource->shape)) ||
               (resource->compares && term.action != TEXEL_GATHER && channel)) {
        return term_add(d, (LaneTerm){.kind = TERM_LOST, TYPE_B32});
    }
    Ref texel = term_add(d, term);
    return term_add(
        d, (LaneTerm){UOP_PART, TYPE_B32, .imm = channel, .args = {texel}, .is_float = is_float});
}

void walk_image(Decompiler *d, const Inst *inst)
{
    ImageWalk walk = {.d = d, inst};
    LaneTerm term = {.kind = UOP_IMAGE, TYPE_B32, action_of(&walk), ALWAYS, image_resource(&walk)};
    TextureType shape = d->resources.items[term.resource].shape;
    if (!glsl_has(&walk, shape, term.action)) {
        refuse(d, "GLSL has no such image function");
        return;
    }
    // Derivatives come from neighbours that may be off.
    walk.known = term.action == TEXEL_SAMPLE ? BOTH(wave_knows(d), d->present) : lane_knows(d);
    term.args[ARG_ELEMENT] = d->resources.items[term.resource].element;
    take_addresses(&walk, shape, &term);
    unsigned channels = term.action == TEXEL_GATHER ? 15 : inst->image.dmask, n = 0;
    if (term.action == TEXEL_GATHER)
        term.imm |= (uint64_t)__builtin_ctz(inst->image.dmask) << 32;
    if (term.action == TEXEL_STORE) {
        for (n = 0; n < 4; n++)
            term.args[ARG_EXTRA + n] = channels >> n & 1
                                           ? read_operand(d, &inst->src[0], n, walk.known)
                                           : term_number(d, 0);
        term.when = acting(d, d->exec);
        add_effect(d, term);
        return;
    }
    term.epoch = d->epoch;
    EACH_BIT (channel, channels)
        write_register(d, SCALAR_COUNT + inst->dst.reg + n++, channel_of(d, term, channel),
                       d->exec);
}
