// What `image` and `view` share.
#pragma once

#include "cmd/command.h"

// Eight dwords: a list, or the SGPRs or the place in memory where they start.
bool take_tsharp(Call *call, uint32_t words[8]);

bool command_view(Call *call);
