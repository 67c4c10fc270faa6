// AMD's names for buffer and image formats, by number. An unused number has NULL.
#pragma once

enum {
    RDNA_BUFFER_FORMATS = 78,
    RDNA_FORMATS = 183,
    GCN_DATA_FORMATS = 42,
    GCN_NUMBER_FORMATS = 10
};

extern const char *const rdna_format_names[RDNA_FORMATS];
extern const char *const gcn_data_format_names[GCN_DATA_FORMATS];
extern const char *const gcn_number_format_names[GCN_NUMBER_FORMATS];
