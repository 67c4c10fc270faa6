// What the parts of the printer share.
#pragma once

#include "isa/inst.h"

typedef struct {
    Target target;
    const Inst *inst;
    const OpcodeInfo *info;
    Text *text;
    unsigned operands; // printed so far
} Printer;

// Each of these starts with the space or comma that it needs.
Text *print_next(Printer *p);                           // the caller adds the operand
void print_operand(Printer *p, const Operand *operand); // nothing if it's absent
void print_operand_or_off(Printer *p, const Operand *operand);
void print_flag(Printer *p, bool set, const char *name);

void print_scalar(Printer *p);
void print_vector(Printer *p);
void print_scalar_memory(Printer *p);
void print_data_share(Printer *p);
void print_buffer(Printer *p);
void print_flat(Printer *p);
void print_image(Printer *p);
void print_export(Printer *p);

// Appends DPP16's control, if `text` isn't NULL. False if the number means nothing.
bool print_dpp_control(unsigned control, Text *text);

// The VGPRs that LLVM wants named as an image instruction's contiguous address.
unsigned image_address_span(Arch arch, const Inst *inst);

extern const char *const sdwa_select_names[SEL_DWORD + 1],
    *const sdwa_unused_names[UNUSED_PRESERVE + 1], *const omod_names[4];
