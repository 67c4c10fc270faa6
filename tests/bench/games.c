// The baseline for games.cl and pixels.cl, as plain loops. `games NAME GROUPS` prints the index of
// one word of the result, and that word.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 256, TABLE_FLOATS = 65536 };

typedef uint32_t uint;
typedef struct {
    float x, y, z, w;
} Texel;
static uint group, thread;

// Bilinear and repeating, from RGBA8.
static Texel sample(const uint32_t *image, float u, float v)
{
    float x = u * SIDE - 0.5f, y = v * SIDE - 0.5f, left = floorf(x), top = floorf(y), sum[4] = {0};
    for (int corner = 0; corner < 4; corner++) {
        int right = corner % 2, below = corner / 2;
        uint32_t texel =
            image[((int)top + below & SIDE - 1) * SIDE + ((int)left + right & SIDE - 1)];
        float weight = (right ? x - left : 1 - x + left) * (below ? y - top : 1 - y + top) / 255;
        for (int c = 0; c < 4; c++)
            sum[c] += weight * (float)(texel >> 8 * c & 255);
    }
    return (Texel){sum[0], sum[1], sum[2], sum[3]};
}

#define KERNEL(x, y) static void
#define __global
#define GROUP_X group
#define THREAD_X thread
#define IMAGE const uint32_t *
#define SAMPLE sample
#define ABS fabsf
#define LESSER(a, b)                                                                               \
    ({                                                                                             \
        float p = (a), q = (b);                                                                    \
        p < q ? p : q;                                                                             \
    })
#define GREATER(a, b)                                                                              \
    ({                                                                                             \
        float r = (a), s = (b);                                                                    \
        r > s ? r : s;                                                                             \
    })
#define ROOT sqrtf
#define RCP(x) (1 / (x))
#define RSQ(x) (1 / sqrtf(x))
#define EXP2 exp2f
#define LOG2 log2f
#define SIN(turns) sinf((turns)*6.2831853f)
#define COS(turns) cosf((turns)*6.2831853f)
#include "shading.cl"

#include "games.cl"

// Towards zero, for a value that is normal as a half.
static uint half(float x)
{
    uint bits;
    memcpy(&bits, &x, sizeof bits);
    return (bits >> 16 & 0x8000) | ((bits >> 13) - ((127 - 15) << 10) & 0x7FFF);
}

// games.py has the same triangle and attributes.
enum { WIDTH = 1024, TRIANGLE_SIDE = 4096 };
static const float inverse_w[] = {1, 0.5f, 0.25f};
static float attributes[3][4][3];

#define PIXEL(name) static void name(uint *out, const float *in, IMAGE image, float i, float j)
#define INPUT(n, channel)                                                                          \
    (attributes[n][channel][0] + i * attributes[n][channel][1] + j * attributes[n][channel][2])
#define TEXTURE sample
#define EXPORT(c, a) out[0] = half((c).x) | half((c).y) << 16, out[1] = half((c).z) | half(a) << 16
#include "pixels.cl"

// Each pixel overwrites its fellow in the tile before, as each wave's exports do.
#define SHADE(name)                                                                                \
    if (!strcmp(argv[1], #name)) {                                                                 \
        for (uint pixel = groups * 64; pixel--;) {                                                 \
            uint column = pixel % WIDTH, row = pixel / WIDTH;                                      \
            float x = ((float)column + 0.5f) / TRIANGLE_SIDE;                                      \
            float y = ((float)row + 0.5f) / TRIANGLE_SIDE;                                         \
            float w = 1 / ((1 - x - y) * inverse_w[0] + y * inverse_w[1] + x * inverse_w[2]);      \
            name(out + pixel % 64 * 2, table, image, y * inverse_w[1] * w, x * inverse_w[2] * w);  \
            __asm__ volatile("" : : : "memory");                                                   \
        }                                                                                          \
        checked = 0;                                                                               \
    }

#define RUN(name)                                                                                  \
    if (!strcmp(argv[1], #name))                                                                   \
        for (group = 0; group < groups; group++)                                                   \
            for (thread = 0; thread < 64; thread++)                                                \
    name(out, table, image)

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    uint groups = strtoul(argv[2], NULL, 10), checked = groups * 64 - 345;
    uint *out = calloc(groups, 64 * sizeof *out), *image = malloc(SIDE * SIDE * sizeof *image);
    float *table = malloc(TABLE_FLOATS * sizeof *table);
    for (uint i = 0; i < TABLE_FLOATS; i++)
        table[i] = 1.5f;
    for (uint i = 0; i < SIDE * SIDE; i++)
        image[i] = 0xFF3060C0;
    for (uint i = 0; i < 3 * 4 * 3; i++)
        attributes[i / 12][i / 3 % 4][i % 3] = 0.25f + (float)(i % 7) / 8;
    // This hides what they hold.
    __asm__ volatile("" : : "r"(table), "r"(image), "r"(attributes) : "memory");
    RUN(skinning);
    RUN(particles);
    RUN(culling);
    RUN(lighting);
    RUN(tonemap);
    RUN(bloom);
    RUN(normals);
    RUN(ocean);
    RUN(terrain);
    RUN(raymarch);
    RUN(material);
    RUN(occlusion);
    RUN(cloth);
    RUN(binning);
    RUN(animation);
    SHADE(sprite);
    SHADE(wall);
    SHADE(sky);
    SHADE(water);
    SHADE(glyph);
    printf("%u 0x%08X\n", checked, out[checked]);
    free(out);
    free(image);
    free(table);
    return 0;
}
