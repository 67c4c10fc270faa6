// The rasterizer's part in starting a pixel wave: coverage, barycentrics and the other inputs.
#include "launch/pixel.h"

#include "launch/prepare.h"

// One pixel, at its centre. With one sample, that is also its sample and its centroid.
typedef struct {
    uint32_t pixel[2];
    double weights[3]; // of the corners, on the screen
    bool covered, front, face_is_integer;
} Fragment;

void launch_pixel(const Launch *launch, const Wave *wave, unsigned lane, uint32_t pixel[2])
{
    unsigned quad = lane / 4, quads_in_row = TILE_WIDTH / 2;
    uint32_t height = launch->program->target.wave_size / TILE_WIDTH;
    uint32_t row = wave->group[1] * launch_waves_per_group(launch) + wave->index;
    const uint32_t *tile = launch->graphics.tile;
    pixel[0] = tile[0] + wave->group[0] * TILE_WIDTH + quad % quads_in_row * 2 + (lane & 1);
    pixel[1] = tile[1] + row * height + quad / quads_in_row * 2 + (lane >> 1 & 1);
}

// Twice the area of the triangle from `a` to `b` to the point; positive if that runs clockwise.
static double edge_area(const Corner *a, const Corner *b, double x, double y)
{
    return (b->x - a->x) * (y - a->y) - (b->y - a->y) * (x - a->x);
}

double triangle_area(const Corner corners[3])
{
    return edge_area(&corners[0], &corners[1], corners[2].x, corners[2].y);
}

// A centre right on an edge is inside only if that is a top or a left edge.
static bool owns_edge(const Corner *a, const Corner *b, double area)
{
    double across = (b->x - a->x) * area, down = (b->y - a->y) * area;
    return down < 0 || (down == 0 && across > 0);
}

static void rasterize(const Corner corners[3], Fragment *fragment)
{
    double area = triangle_area(corners);
    fragment->front = area < 0; // anticlockwise as seen
    fragment->covered = true;
    for (unsigned i = 0; i < 3; i++) {
        const Corner *a = &corners[(i + 1) % 3], *b = &corners[(i + 2) % 3];
        double weight = edge_area(a, b, fragment->pixel[0] + 0.5, fragment->pixel[1] + 0.5) / area;
        fragment->weights[i] = weight + 0.0; // never -0
        fragment->covered &= weight > 0 || (weight == 0 && owns_edge(a, b, area));
    }
}

static unsigned put_floats(uint32_t *words, unsigned count, double x, double y, double z)
{
    const double values[] = {x, y, z};
    for (unsigned i = 0; i < count; i++)
        words[i] = f32_bits((float)values[i]);
    return count;
}

static unsigned put_word(uint32_t *words, uint32_t value)
{
    *words = value;
    return 1;
}

// Gives the number of VGPRs that the input takes.
static unsigned input_values(PixelInput input, const Corner corners[3], const Fragment *fragment,
                             uint32_t words[3])
{
    const double *weights = fragment->weights;
    double i = weights[1] / corners[1].w, j = weights[2] / corners[2].w;
    double inverse_w = weights[0] / corners[0].w + i + j;
    double z = weights[0] * corners[0].z + weights[1] * corners[1].z + weights[2] * corners[2].z;
    switch (input) {
    case PERSPECTIVE_SAMPLE ... PERSPECTIVE_CENTROID:
        return put_floats(words, 2, i / inverse_w, j / inverse_w, 0);
    case PERSPECTIVE_PULL_MODEL: return put_floats(words, 3, i, j, inverse_w);
    case LINEAR_SAMPLE ... LINEAR_CENTROID: return put_floats(words, 2, weights[1], weights[2], 0);
    case POSITION_X: return put_floats(words, 1, fragment->pixel[0] + 0.5, 0, 0);
    case POSITION_Y: return put_floats(words, 1, fragment->pixel[1] + 0.5, 0, 0);
    case POSITION_Z: return put_floats(words, 1, z, 0, 0);
    case POSITION_W: return put_floats(words, 1, 1 / inverse_w, 0, 0);
    case FRONT_FACE:
        return fragment->face_is_integer ? put_word(words, fragment->front)
                                         : put_floats(words, 1, fragment->front ? 1 : -1, 0, 0);
    case SAMPLE_COVERAGE: return put_word(words, fragment->covered);
    case POSITION_FIXED:
        return put_word(words, (fragment->pixel[0] & 0xFFFF) | fragment->pixel[1] << 16);
    default: return put_word(words, 0);
    }
}

// ADDR lays the VGPRs out, and ENA says which of them are loaded.
static void load_inputs(const Launch *launch, Wave *wave, unsigned lane, const Corner corners[3],
                        const Fragment *fragment)
{
    const StageWords *words = &launch->entry.words;
    uint32_t enabled = words->known[STAGE_PS_INPUT_ENA] ? words->value[STAGE_PS_INPUT_ENA]
                                                        : 1U << PERSPECTIVE_CENTRE;
    uint32_t laid_out = enabled | words->value[STAGE_PS_INPUT_ADDR];
    unsigned vgpr = 0;
    EACH_BIT (input, laid_out & low_bits(PIXEL_INPUT_COUNT)) {
        uint32_t values[3];
        unsigned count = input_values(input, corners, fragment, values);
        for (unsigned i = 0; i < count && enabled >> input & 1; i++)
            wave->vector[vgpr + i][lane] = values[i];
        vgpr += count;
    }
}

// Neither 1.0 nor -1.0 is 0, so code that asks whether the face is 0 expects an integer.
static bool tests_for_zero(const Program *program, unsigned vgpr)
{
    Inst inst;
    for (uint32_t pc = program_skip_data(program, program->entry); pc < program->code_size;
         pc = program_next_instruction(program, pc)) {
        program_decode(program, pc, &inst);
        uint64_t relation = opcode_info(inst.opcode)->flags & (OPF_LESS | OPF_EQUAL | OPF_GREATER);
        bool equality = relation == OPF_EQUAL || relation == (OPF_LESS | OPF_GREATER);
        for (unsigned i = 0; i < 2 && equality; i++)
            if (inst.src[i].kind == OPERAND_VGPR && inst.src[i].reg == vgpr &&
                inst.src[!i].kind == OPERAND_CONSTANT && !inst.src[!i].value)
                return true;
        if (inst.dst.kind == OPERAND_VGPR && vgpr - inst.dst.reg < inst.dst.dwords)
            break;
    }
    return false;
}

void prepare_pixel_inputs(Launch *launch)
{
    StageWords *words = &launch->entry.words;
    uint32_t laid_out = words->value[STAGE_PS_INPUT_ENA] | words->value[STAGE_PS_INPUT_ADDR];
    unsigned vgpr = pixel_input_vgpr(laid_out, FRONT_FACE);
    if (!words->known[STAGE_BARYC_CNTL] && laid_out >> FRONT_FACE & 1 &&
        tests_for_zero(launch->program, vgpr))
        stage_words_set(words, STAGE_BARYC_CNTL, BARYC_FRONT_FACE_ALL_BITS);
}

unsigned start_pixel_wave(const Launch *launch, Wave *wave, unsigned sgpr)
{
    const Graphics *graphics = &launch->graphics;
    sgpr++; // the word for M0, which is 0: one primitive, whose parameters come first
    if (!graphics->has_triangle && !launch->entry.words.known[STAGE_PS_INPUT_ENA])
        return sgpr;

    // With no triangle given, each wave has one that just covers its tile.
    uint32_t origin[2];
    launch_pixel(launch, wave, 0, origin);
    double x = origin[0], y = origin[1], side = 2 * TILE_WIDTH;
    const Corner covering[3] = {{x, y, 0.5, 1}, {x, y + side, 0.5, 1}, {x + side, y, 0.5, 1}};
    const Corner *corners = graphics->has_triangle ? graphics->triangle : covering;

    uint64_t coverage = 0;
    for (unsigned lane = 0; lane < launch->program->target.wave_size; lane++) {
        Fragment fragment = {.face_is_integer = launch->entry.words.value[STAGE_BARYC_CNTL] &
                                                BARYC_FRONT_FACE_ALL_BITS};
        launch_pixel(launch, wave, lane, fragment.pixel);
        rasterize(corners, &fragment);
        load_inputs(launch, wave, lane, corners, &fragment);
        coverage |= (uint64_t)fragment.covered << lane;
    }
    set_pair(wave, REG_EXEC, wave_pair(wave, REG_EXEC) & coverage);
    return sgpr;
}

void apply_input_controls(const Launch *launch, Wave *wave)
{
    for (unsigned attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
        uint32_t control = launch->graphics.input_control[attribute];
        // With both, the attribute passes through: its parameters are the three vertices' values.
        bool is_constant = !(control & INPUT_FLAT) != !(control & INPUT_USE_DEFAULT);
        for (unsigned channel = 0; channel < 4 && is_constant; channel++) {
            uint32_t *parameters = &wave->scalar[REG_ATTRIBUTE + (attribute * 4 + channel) * 3];
            // The default's low bit is w, and its high bit is x, y and z.
            if (control & INPUT_USE_DEFAULT)
                parameters[0] = f32_bits(control >> (INPUT_DEFAULT_SHIFT + (channel < 3)) & 1);
            parameters[1] = parameters[2] = 0;
        }
    }
}
