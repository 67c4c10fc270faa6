// What the commands of analysis.c share with other files.
#pragma once

#include "cmd/command.h"

bool command_why(Call *call);
bool check_so_far(Call *call); // for `run --check`
