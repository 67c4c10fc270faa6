// What each round of a trial starts from: operands that suit its types, addresses, masks and
// memory.
#include "base/bits.h"
#include "isa/edges.h"
#include "scene.h"

typedef struct {
    const Scene *scene;
    const Setup *setup;
    unsigned round, lane;
    Random random;
} Drawing;

static Drawing start_drawing(const Scene *scene, unsigned round, unsigned lane, unsigned purpose)
{
    uint64_t seed = hash_mix(scene->casting.seed) ^ hash_mix(round << 16 | lane << 8 | purpose);
    return (Drawing){scene, &scene->setup, round, lane, {seed}};
}

static unsigned below(Drawing *d, unsigned bound)
{
    return random_below(&d->random, bound);
}

static uint32_t draw_integer(Drawing *d)
{
    uint32_t bits = edge_bits(&d->random, OF_INTEGERS);
    switch (below(d, 8)) {
    case 0: return 1U << below(d, 10);                                              // a float class
    case 1: return (bits & 0x7F) << 16 | (edge_bits(&d->random, OF_INTEGERS) & 63); // a bit field
    case 2: return below(d, MAX_LANES);
    case 3: return random_next(&d->random);
    default: return bits;
    }
}

// An odd number of `steps` in [from, from + length), which no rounding has to choose a side of.
static float draw_between(Drawing *d, float from, float length, unsigned steps)
{
    return from + length * (float)(below(d, steps) | 1) / (float)steps;
}

static uint32_t draw_few(Drawing *d, OperandType type, bool is_high)
{
    float number = (float)below(d, 3) - 1.5F;
    if (type == T_F64)
        return is_high ? f64_bits(number) >> 32 : 0;
    return type == T_F32 ? f32_bits(number) : below(d, 2);
}

static uint32_t draw_word(Drawing *d, OperandType type, bool is_high)
{
    uint32_t bits = random_next(&d->random);
    ValueMix draw = d->setup->draw;
    bool edges = draw == DRAW_EDGES;
    if (draw == DRAW_SMALL)
        return bits & (type == T_2F16 ? 0x1F001F : 0x1F);
    if (draw == DRAW_FEW && (d->round + d->lane) % 2 == 0)
        return draw_few(d, type, is_high);
    if (draw == DRAW_FRACTIONS) {
        float fraction = draw_between(d, 0, 1, 16);
        return type == T_2F16 ? f16_bits(fraction) | (uint32_t)f16_bits(1 - fraction) << 16
                              : f32_bits(fraction);
    }
    switch (type) {
    case T_F32: return edges ? edge_bits(&d->random, OF_SINGLES) : (bits & 0x81FFFFFF) + 0x3E800000;
    case T_F16:
    case T_2F16: return edges ? edge_bits(&d->random, OF_HALVES) : (bits & 0x8FFF8FFF) + 0x34003400;
    case T_F64:
        if (edges)
            return edge_bits(&d->random, OF_DOUBLES);
        return is_high ? (bits & 0x803FFFFF) + 0x3FD00000 : bits;
    case T_2U16:
    case T_2I16: bits = draw_integer(d) << 16; return bits | (draw_integer(d) & 0xFFFF);
    default: return draw_integer(d);
    }
}

// Some rounds have every lane on, and some none.
static uint32_t draw_choice(Drawing *d, unsigned all_round, unsigned none_round)
{
    uint32_t bits = random_next(&d->random);
    if (d->lane != OF_THE_WAVE && d->round % 8 == all_round)
        return bits | 1U << 31;
    return d->lane != OF_THE_WAVE && d->round % 8 == none_round ? bits >> 1 : bits;
}

static void draw_address(Drawing *d, uint32_t address[2])
{
    enum { FAR = 1 << 24, SMALL_OFFSET = 8 };
    const Setup *setup = d->setup;
    bool is_wave = d->lane == OF_THE_WAVE, is_odd = (is_wave ? d->round : d->lane) % 2;
    unsigned lane = is_wave ? 0 : d->lane, number = d->round * setup->threads + lane;
    uint32_t skew = setup->unit < 4 ? setup->unit * (lane / 2) % 4 : setup->unit;
    if (is_odd && setup->stray)
        skew += setup->stray == STRAY_MISALIGNED     ? 1
                : setup->addressing == ADDRESS_LOCAL ? 4 * LOCAL_BYTES + lane * setup->span
                                                     : FAR;
    address[0] = number * setup->span + skew;
    address[1] = is_wave ? d->round % 2 * SMALL_OFFSET : 0;
    switch (setup->addressing) {
    case ADDRESS_NONE: address[0] = 2 * below(d, 2); break;
    case ADDRESS_INDEX:
        address[0] = number;
        address[1] = is_wave ? address[1] : SMALL_OFFSET + skew;
        break;
    case ADDRESS_POINTER:
        address[0] += (uint32_t)memory_address(MEMORY_DATA);
        address[1] = memory_address(MEMORY_DATA) >> 32;
        break;
    case ADDRESS_LOCAL:
        address[1] = lane * setup->span;
        address[0] = address[1] + skew;
        break;
    case ADDRESS_LANE: address[0] = 4 * ((5 * lane + 3) % setup->threads); break;
    default: break;
    }
}

// No two lanes have the same texel, on either of the first two levels.
static void draw_texel_place(Drawing *d, uint32_t *record)
{
    bool is_line = d->scene->shape.size[1] == 1;
    record[INPUT_PLACE] = is_line ? d->lane : d->lane % 8;
    record[INPUT_PLACE] += d->setup->stray && d->lane % 2 ? d->scene->shape.size[0] : 0;
    record[INPUT_PLACE + 1] = d->lane / 8;
    record[INPUT_PLACE + 2] = below(d, 2);
    record[INPUT_LEVEL] = below(d, 2);
}

// Every value is an f16 too.
static void draw_sample_place(Drawing *d, uint32_t *record)
{
    TextureType type = d->setup->texture;
    for (unsigned axis = 0; axis < 3; axis++) {
        float place = type == TEXTURE_CUBE ? draw_between(d, 1.25F, 0.5F, 256)
                      : d->setup->unit     ? draw_between(d, 0, 16, 256)
                                           : draw_between(d, -0.25F, 1.5F, 768);
        if (axis == 2 && type != TEXTURE_3D)
            place = (float)below(d, d->scene->shape.size[2]);
        record[INPUT_PLACE + axis] = f32_bits(place);
        record[INPUT_GRADIENTS + axis] = f32_bits(draw_between(d, -0.125F, 0.25F, 64));
    }
    record[INPUT_LEVEL] = f32_bits(draw_between(d, 0, 2, 16));
    record[INPUT_REFERENCE] = f32_bits(draw_between(d, 0, 1, 64));
}

void draw_record(const Scene *scene, unsigned round, unsigned lane, uint32_t record[INPUT_COUNT])
{
    Drawing d = start_drawing(scene, round, lane, 0);
    for (unsigned i = 0; i < INPUT_COUNT; i++)
        record[i] = draw_word(&d, d.setup->types[MIN(i / 2, 3U)], i % 2);
    if (!below(&d, 6) && d.setup->types[0] == d.setup->types[1])
        memcpy(&record[INPUT_B], &record[INPUT_A], 2 * sizeof *record);
    if (d.setup->clears_half)
        record[INPUT_OLD] &= UINT16_MAX;
    record[INPUT_PICK] = draw_choice(&d, 5, 3);
    record[INPUT_ON] = draw_choice(&d, 6, 2);
    if (d.setup->addressing == ADDRESS_TEXELS)
        draw_texel_place(&d, record);
    else if (d.setup->addressing == ADDRESS_SAMPLES)
        draw_sample_place(&d, record);
    else
        draw_address(&d, &record[INPUT_ADDRESS]);
}

void draw_memory(const Scene *scene, Words *words)
{
    enum { LANE_WORDS = LANE_SPAN / 4 };
    Setup setup = scene->setup;
    if (setup.draw == DRAW_SMALL || setup.draw == DRAW_FRACTIONS)
        setup = (Setup){.threads = setup.threads};
    Drawing d = start_drawing(scene, 0, 0, 1);
    d.setup = &setup;
    for (size_t i = 0; i < words->count; i++) {
        d.lane = setup.texture ? i : i / LANE_WORDS;
        d.round = setup.texture ? 0 : d.lane / setup.threads;
        words->items[i] = draw_word(&d, setup.types[0], i % 2);
    }
}

// Only an image's coordinates change across the triangle; any other trial's inputs all do.
void draw_attributes(Scene *scene)
{
    const Setup *setup = &scene->setup;
    Drawing d = start_drawing(scene, 0, 0, 2);
    uint32_t record[INPUT_COUNT];
    draw_record(scene, 0, 0, record);
    for (unsigned input = 0; input < INPUT_COUNT; input++) {
        uint32_t *parameters = scene->attributes[input];
        bool changes = !setup->texture || input < 2U + (setup->texture == TEXTURE_3D);
        float slope = setup->texture == TEXTURE_CUBE ? 0.4F : setup->texture ? 4 : 1;
        parameters[0] = setup->texture ? record[input] : f32_bits(draw_between(&d, 0.3F, 0.4F, 64));
        for (unsigned i = 1; i < 3; i++)
            parameters[i] = changes ? f32_bits(draw_between(&d, -slope / 2, slope, 64)) : 0;
        for (unsigned i = 0; i < 3 && setup->types[0] == T_2F16; i++)
            parameters[i] = f16_bits(f32_from_bits(parameters[i]));
    }
}
