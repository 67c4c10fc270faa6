// AMD's names for buffer and image formats.
#include "format_names.h"

// clang-format off
#define INTEGERS(bits) bits "_UINT", bits "_SINT"
#define FIXED(bits) bits "_UNORM", bits "_SNORM", bits "_USCALED", bits "_SSCALED", INTEGERS(bits)
#define ALL(bits) FIXED(bits), bits "_FLOAT"
#define WIDE(bits) INTEGERS(bits), bits "_FLOAT"

const char *const unified_format_names[UNIFIED_FORMATS] = {
    "INVALID", FIXED("8"), ALL("16"), FIXED("8_8"), WIDE("32"), ALL("16_16"), ALL("10_11_11"),
    ALL("11_11_10"), FIXED("10_10_10_2"), FIXED("2_10_10_10"), FIXED("8_8_8_8"), WIDE("32_32"),
    ALL("16_16_16_16"), WIDE("32_32_32"), WIDE("32_32_32_32"),
    [128] = "8_SRGB", "8_8_SRGB", "8_8_8_8_SRGB", "6E4_FLOAT", "5_9_9_9_FLOAT", "5_6_5_UNORM",
    "1_5_5_5_UNORM", "5_5_5_1_UNORM", "4_4_4_4_UNORM", "4_4_UNORM", "1_UNORM", "1_REVERSED_UNORM",
    "32_FLOAT_CLAMP", "8_24_UNORM", "8_24_UINT", "24_8_UNORM", "24_8_UINT", "X24_8_32_UINT",
    "X24_8_32_FLOAT",
    [169] = "BC1_UNORM", "BC1_SRGB", "BC2_UNORM", "BC2_SRGB", "BC3_UNORM", "BC3_SRGB", "BC4_UNORM",
    "BC4_SNORM", "BC5_UNORM", "BC5_SNORM", "BC6_UFLOAT", "BC6_SFLOAT", "BC7_UNORM", "BC7_SRGB",
};

const char *const split_data_format_names[GCN_DATA_FORMATS] = {
    "INVALID", "8", "16", "8_8", "32", "16_16", "10_11_11", "11_11_10", "10_10_10_2", "2_10_10_10",
    "8_8_8_8", "32_32", "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15",
    "5_6_5", "1_5_5_5", "5_5_5_1", "4_4_4_4", "8_24", "24_8", "X24_8_32",
    [32] = "GB_GR", "BG_RG", "5_9_9_9", "BC1", "BC2", "BC3", "BC4", "BC5", "BC6", "BC7",
};

const char *const split_number_format_names[GCN_NUMBER_FORMATS] = {
    "UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "SNORM_OGL", "FLOAT", [9] = "SRGB",
};
