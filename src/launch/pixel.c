// The rasterizer's part in starting a pixel wave: coverage, barycentrics and the other inputs.
#include "launch/pixel.h"

#include <float.h>

#include "launch/prepare.h"

// A wave's pixels, at their centres. With one sample, that is also their sample and their centroid.
// Each step takes all the lanes, as that compiles to vector instructions.
typedef struct {
    uint32_t pixels[MAX_LANES][2];
    double x[MAX_LANES], y[MAX_LANES];
    double weights[3][MAX_LANES];                            // of the corners, on the screen
    double i[MAX_LANES], j[MAX_LANES], inverse_w[MAX_LANES]; // the last two weights, and 1, over w
    uint64_t covered;
    uint32_t face;
} Fragments;

#define EACH_PIXEL(lane) for (unsigned lane = 0; lane < MAX_LANES; lane++)

static void move_within_tile(const uint32_t origin[2], unsigned lane, uint32_t pixel[2])
{
    unsigned quad = lane / 4, quads_in_row = TILE_WIDTH / 2;
    pixel[0] = origin[0] + quad % quads_in_row * 2 + (lane & 1);
    pixel[1] = origin[1] + quad / quads_in_row * 2 + (lane >> 1 & 1);
}

void launch_pixel(const Launch *launch, const Wave *wave, unsigned lane, uint32_t pixel[2])
{
    uint32_t height = launch->program->target.wave_size / TILE_WIDTH;
    uint32_t row = wave->group[1] * launch_waves_per_group(launch) + wave->index;
    const uint32_t *tile = launch->graphics.tile;
    move_within_tile((uint32_t[]){tile[0] + wave->group[0] * TILE_WIDTH, tile[1] + row * height},
                     lane, pixel);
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

static void rasterize(const Corner corners[3], Fragments *all)
{
    double area = triangle_area(corners), inside[MAX_LANES];
    EACH_PIXEL (lane)
        inside[lane] = 1;
    for (unsigned n = 0; n < 3; n++) {
        const Corner a = corners[(n + 1) % 3], b = corners[(n + 2) % 3];
        double least = owns_edge(&a, &b, area) ? 0 : DBL_TRUE_MIN;
        EACH_PIXEL (lane) {
            double weight = edge_area(&a, &b, all->x[lane], all->y[lane]) / area + 0.0; // never -0
            double was = inside[lane];
            all->weights[n][lane] = weight;
            inside[lane] = weight >= least ? was : 0;
        }
    }
    EACH_PIXEL (lane)
        if (!f64_bits(inside[lane]))
            all->covered &= ~(UINT64_C(1) << lane);
    const double w[] = {corners[0].w, corners[1].w, corners[2].w};
    EACH_PIXEL (lane) {
        all->i[lane] = all->weights[1][lane] / w[1];
        all->j[lane] = all->weights[2][lane] / w[2];
        all->inverse_w[lane] = all->weights[0][lane] / w[0] + all->i[lane] + all->j[lane];
    }
}

#define WORDS(...)                                                                                 \
    EACH_PIXEL (lane)                                                                              \
    row[lane] = __VA_ARGS__
#define FLOATS(...) WORDS(f32_bits((float)(__VA_ARGS__)))

// One of the VGPRs that an input takes.
static void input_row(PixelInput input, unsigned part, const Corner corners[3],
                      const Fragments *all, uint32_t *restrict row)
{
    const double *over_w = part == 0 ? all->i : part == 1 ? all->j : all->inverse_w;
    switch (input) {
    case PERSPECTIVE_SAMPLE ... PERSPECTIVE_CENTROID:
        FLOATS(over_w[lane] / all->inverse_w[lane]);
        break;
    case PERSPECTIVE_PULL_MODEL: FLOATS(over_w[lane]); break;
    case LINEAR_SAMPLE ... LINEAR_CENTROID: FLOATS(all->weights[1 + part][lane]); break;
    case POSITION_X: FLOATS(all->x[lane]); break;
    case POSITION_Y: FLOATS(all->y[lane]); break;
    case POSITION_Z:
        FLOATS(all->weights[0][lane] * corners[0].z + all->weights[1][lane] * corners[1].z +
               all->weights[2][lane] * corners[2].z);
        break;
    case POSITION_W: FLOATS(1 / all->inverse_w[lane]); break;
    case FRONT_FACE: WORDS(all->face); break;
    case SAMPLE_COVERAGE: WORDS(all->covered >> lane & 1); break;
    case POSITION_FIXED: WORDS((all->pixels[lane][0] & 0xFFFF) | all->pixels[lane][1] << 16); break;
    default: WORDS(0); break;
    }
}

// ADDR lays the VGPRs out, and ENA says which of them are loaded.
static void load_inputs(const Launch *launch, Wave *wave, const Corner corners[3],
                        const Fragments *all)
{
    const StageWords *words = &launch->entry.words;
    uint32_t enabled = words->known[STAGE_PS_INPUT_ENA] ? words->value[STAGE_PS_INPUT_ENA]
                                                        : 1U << PERSPECTIVE_CENTRE;
    uint32_t laid_out = enabled | words->value[STAGE_PS_INPUT_ADDR];
    EACH_BIT (input, enabled & low_bits(PIXEL_INPUT_COUNT)) {
        for (unsigned part = 0; part < pixel_input_vgprs(input); part++) {
            uint32_t row[MAX_LANES];
            input_row(input, part, corners, all, row);
            memcpy(wave->vector[pixel_input_vgpr(laid_out, input) + part], row,
                   launch->program->target.wave_size * sizeof *row);
        }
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

    Fragments all;
    EACH_PIXEL (lane) {
        move_within_tile(origin, lane, all.pixels[lane]);
        all.x[lane] = all.pixels[lane][0] + 0.5;
        all.y[lane] = all.pixels[lane][1] + 0.5;
    }
    bool front = triangle_area(corners) < 0; // anticlockwise as seen
    all.face = launch->entry.words.value[STAGE_BARYC_CNTL] & BARYC_FRONT_FACE_ALL_BITS
                   ? front
                   : f32_bits(front ? 1 : -1);
    all.covered = low_bits(launch->program->target.wave_size);
    rasterize(corners, &all);
    load_inputs(launch, wave, corners, &all);
    set_pair(wave, REG_EXEC, wave_pair(wave, REG_EXEC) & all.covered);
    return sgpr;
}

void apply_input_controls(const Launch *launch, Wave *wave)
{
    uint32_t any = 0;
    for (unsigned attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        any |= launch->graphics.input_control[attribute];
    for (unsigned attribute = 0;
         any & (INPUT_FLAT | INPUT_USE_DEFAULT) && attribute < ATTRIBUTE_COUNT; attribute++) {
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
