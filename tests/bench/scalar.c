// The baseline: the work of the kernels as plain loops. `scalar KERNEL` prints the index of one
// word of the result, and that word.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { N = 1 << 21 };
static union {
    uint32_t u[N];
    float f[N];
} out, a, b;
static volatile uint32_t limit = 256, rounds = 128, side = 128, count = 1 << 20;

static uint32_t mandel(void)
{
    for (uint32_t i = 0, n = limit; i < N; i++) {
        float cr = (float)(i & 127) * (3.0f / 128) - 2.0f;
        float ci = (float)(i >> 7 & 127) * (3.0f / 128) - 1.5f;
        float x = 0, y = 0;
        uint32_t k = 0;
        for (; k < n && x * x + y * y <= 4.0f; k++) {
            float t = x * x - y * y + cr;
            y = 2.0f * x * y + ci;
            x = t;
        }
        out.u[i] = k;
    }
    return N - 64 * 128 - 64;
}

static uint32_t hash(void)
{
    for (uint32_t i = 0, n = rounds; i < N / 2; i++) {
        uint32_t h = i;
        for (uint32_t k = 0; k < n; k++) {
            h = (h ^ h >> 16) * 0x7feb352du;
            h = (h ^ h >> 15) * 0x846ca68bu + k;
        }
        out.u[i] = h;
    }
    return N / 2 - 1;
}

static uint32_t matmul(void)
{
    uint32_t n = side;
    for (uint32_t row = 0; row < N / n; row++)
        for (uint32_t col = 0; col < n; col++) {
            float sum = 0;
            for (uint32_t k = 0; k < n; k++)
                sum += a.f[(row & (n - 1)) * n + k] * b.f[k * n + col];
            out.f[row * n + col] = sum;
        }
    return N - 1;
}

static uint32_t saxpy(void)
{
    for (int pass = 0; pass < 256; pass++)
        for (uint32_t i = 0, n = count; i < n; i++)
            out.f[i] = 3.0f * a.f[i] + b.f[i];
    return count - 1;
}

typedef uint8_t uchar;
typedef uint32_t uint;
typedef uint64_t ulong;
static uint group, thread;

#define KERNEL(x, y) static void
#define __global
#define GROUP_X group
#define THREAD_X thread
#define COUNT(pointer) (++*(pointer))
#define SQRT __builtin_sqrtf
#include "others.cl"

#define DISPATCH(name, groups, checked, ...)                                                       \
    static uint32_t all_of_##name(void)                                                            \
    {                                                                                              \
        for (group = 0; group < groups; group++)                                                   \
            for (thread = 0; thread < 64; thread++)                                                \
                name(__VA_ARGS__);                                                                 \
        return checked;                                                                            \
    }

DISPATCH(collatz, 16384, 837798, out.u)
DISPATCH(cipher, 16384, 1000000, out.u, rounds)
DISPATCH(gravity, 16384, 1000000, out.f, rounds)
DISPATCH(spring, 8192, 500000, out.f, rounds)
DISPATCH(blur, 32768, 2000000, out.u, (const uchar *)a.u)
DISPATCH(histogram, 16384, 12345, out.u, rounds)
DISPATCH(shuffle, 8192, 500000, out.u, rounds)

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        uint32_t (*run)(void);
    } kernels[] = {
        {"mandel", mandel},          {"hash", hash},
        {"matmul", matmul},          {"saxpy", saxpy},
        {"collatz", all_of_collatz}, {"cipher", all_of_cipher},
        {"gravity", all_of_gravity}, {"spring", all_of_spring},
        {"blur", all_of_blur},       {"histogram", all_of_histogram},
        {"shuffle", all_of_shuffle},
    };
    for (uint32_t i = 0; i < count; i++) {
        a.f[i] = 1.5f;
        b.f[i] = 0.25f;
    }
    for (size_t k = 0; k < sizeof kernels / sizeof kernels[0] && argc == 2; k++)
        if (!strcmp(argv[1], kernels[k].name)) {
            uint32_t at = kernels[k].run();
            printf("%u 0x%08X\n", at, out.u[at]);
            return 0;
        }
    return 2;
}
