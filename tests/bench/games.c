// The baseline for games.cl, as plain loops. `games NAME GROUPS` prints the index of one word of
// the result, and that word.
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
#include "games.cl"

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
    __asm__ volatile("" : : "r"(table), "r"(image) : "memory"); // hides what they hold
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
    printf("%u 0x%08X\n", checked, out[checked]);
    free(out);
    free(image);
    free(table);
    return 0;
}
