// NVIDIA's launch descriptor for compute work, the QMD.
#pragma once

#include "isa/fields.h"

typedef enum { QMD_0_6, QMD_2_1, QMD_2_2, QMD_3_0, QMD_VERSION_COUNT } QmdVersion;

enum { QMD_DWORDS = 64, QMD_CONSTANT_BUFFERS = 8 };

typedef struct {
    uint64_t grid[3], group[3];
    uint64_t program_address; // before 2.2, an offset from the code segment's base
    uint64_t registers, barriers;
    uint64_t local_bytes;  // of a thread; rounded up to 16
    uint64_t stack_bytes;  // rounded up to 512; 3.0 has none
    uint64_t shared_bytes; // rounded up to 256
    struct {
        uint64_t address, bytes; // not bound if `bytes` is 0; from 2.1, rounded up to 16
    } constants[QMD_CONSTANT_BUFFERS];
} QmdLaunch;

bool qmd_version_parse(const char *name, QmdVersion *version, Error *error);
bool qmd_version_of(const uint32_t words[QMD_DWORDS], QmdVersion *version, Error *error);

Record qmd_record(QmdVersion version);

// Fails, naming the field, on a value that the version can't hold.
bool qmd_encode(QmdVersion version, const QmdLaunch *launch, uint32_t words[QMD_DWORDS],
                Error *error);
