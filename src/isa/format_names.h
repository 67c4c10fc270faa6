// AMD's names for buffer and image formats, by number. An unused number has NULL.
#pragma once

enum {
    UNIFIED_BUFFER_FORMATS = 78,
    UNIFIED_FORMATS = 183,
    GCN_DATA_FORMATS = 42,
    GCN_NUMBER_FORMATS = 10
};

extern const char *const unified_format_names[UNIFIED_FORMATS];
extern const char *const split_data_format_names[GCN_DATA_FORMATS];
extern const char *const split_number_format_names[GCN_NUMBER_FORMATS];
