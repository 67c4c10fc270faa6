// vsharp(...), tsharp(...) and ssharp(...): descriptors as lists of dwords.
#pragma once

#include "parser.h"

bool is_descriptor_function(Name name);

// Parses what follows the function's name, and appends an EXPR_VSHARP for each dword.
bool parse_descriptor(Parser *parser, Name function, ValueList *values);

bool descriptor_dword(const Expr *expr, Arch arch, uint64_t *value, Error *error);
