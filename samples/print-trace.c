// How an emulator prints a trace for wavestep to check. This one knows two instructions, and gets
// the second wrong if it's given an argument. The format is in wavestep-trace(5).
//
//     cc print-trace.c -o print-trace && ./print-trace > mine.wtrace && wavestep run mine.wtrace
#include <stdint.h>
#include <stdio.h>

enum { LANES = 32 };

static void print_header(const uint8_t *code, size_t size, uint32_t s0)
{
    printf("{\"wtrace\":1, \"arch\":\"gfx1030\", \"wave_size\":%d, \"code\":\"", LANES);
    for (size_t i = 0; i < size; i++)
        printf("%02x", code[i]);
    printf("\", \"registers\":{\"s0\":\"%x\"}}\n", s0);
}

static void print_step(unsigned pc, unsigned vgpr, const uint32_t *lanes)
{
    printf("{\"wave\":0, \"pc\":\"%x\", \"registers\":{\"v%u\":\"", pc, vgpr);
    for (int lane = 0; lane < LANES; lane++)
        printf("%x ", lanes[lane]);
    printf("\"}}\n");
}

int main(int argc, char **argv)
{
    (void)argv;
    static const uint32_t code[] = {
        0x4A020000, // v_add_nc_u32 v1, s0, v0
        0x34040301, // v_lshlrev_b32 v2, v1, v1
        0xBF810000, // s_endpgm
    };
    uint32_t s0 = 5, v1[LANES], v2[LANES];
    print_header((const uint8_t *)code, sizeof code, s0);

    for (uint32_t lane = 0; lane < LANES; lane++)
        v1[lane] = s0 + lane;
    print_step(0, 1, v1);

    // The hardware uses only the low five bits of a shift's count.
    for (uint32_t lane = 0; lane < LANES; lane++)
        v2[lane] = argc > 1 && v1[lane] > 31 ? 0 : v1[lane] << v1[lane] % 32;
    print_step(4, 2, v2);

    printf("{\"end\":\"finished\"}\n");
    return 0;
}
