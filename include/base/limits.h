// The most that wavestep accepts. The manual states each of these.
#pragma once

#include <stdint.h>

#define MIB (UINT64_C(1) << 20)

#define LIMIT_CODE_BYTES (16 * MIB)       // of a program's machine code
#define LIMIT_FILE_BYTES (256 * MIB)      // of a script, source file, code object or module
#define LIMIT_LINE_BYTES (16 * MIB)       // of a line in a script
#define LIMIT_TRACE_LINE_BYTES (64 * MIB) // room for the largest program in hex
#define LIMIT_BUFFER_BYTES (4096 * MIB)   // of all buffers together
#define LIMIT_IMAGE_TEXELS (64 * MIB)     // of a picture, or of an image made or given to a device
#define LIMIT_BUFFERS 4096
#define LIMIT_GROUPS (UINT64_C(1) << 32) // in a dispatch
#define LIMIT_THREADS 1024               // in a group
#define LIMIT_LDS_BYTES 65536
#define LIMIT_SCRATCH_BYTES (128 * 1024) // of a lane
#define LIMIT_EXPRESSION_DEPTH 200
#define LIMIT_SOURCE_DEPTH 16
#define LIMIT_PROGRAMS 65536         // in one log, listing or source file
#define LIMIT_FOLDER_ENTRIES 1048576 // at all depths together
#define LIMIT_FOLDER_DEPTH 64
#define LIMIT_MODULE_TYPE_DEPTH 255
#define LIMIT_MODULE_TYPE_PARTS 4194304 // of all its types together
#define LIMIT_MODULE_CALL_DEPTH 255
#define LIMIT_MODULE_FLOW_DEPTH 1023            // which is SPIR-V's own
#define DEFAULT_STEP_LIMIT UINT64_C(1000000000) // of a case in a batch run
