// Refuses modules of shapes that would take the validator hours, however small they are.
#pragma once

#include "module/parse.h"

bool module_check_shape(const SpirvModule *module, Error *error);
