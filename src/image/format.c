// The tables of element formats.
#include "image/format.h"

uint32_t format_layout(DataFormat format)
{
    static const uint32_t layouts[] = {
#define X(name, x, y, z, w) (x) | (y) << 8 | (z) << 16 | (w) << 24,
        DATA_FORMATS(X)
#undef X
    };
    return format < DATA_FORMAT_COUNT ? layouts[format] : 0;
}

const FormatRun format_runs[FORMAT_RUNS] = {
    {1, DATA_8, NUMBER_UNORM},           {7, DATA_16, NUMBER_UNORM},
    {14, DATA_8_8, NUMBER_UNORM},        {20, DATA_32, NUMBER_UINT},
    {23, DATA_16_16, NUMBER_UNORM},      {30, DATA_10_11_11, NUMBER_UNORM},
    {37, DATA_11_11_10, NUMBER_UNORM},   {44, DATA_10_10_10_2, NUMBER_UNORM},
    {50, DATA_2_10_10_10, NUMBER_UNORM}, {56, DATA_8_8_8_8, NUMBER_UNORM},
    {62, DATA_32_32, NUMBER_UINT},       {65, DATA_16_16_16_16, NUMBER_UNORM},
    {72, DATA_32_32_32, NUMBER_UINT},    {75, DATA_32_32_32_32, NUMBER_UINT},
    {78, DATA_INVALID, NUMBER_UNORM},
};
