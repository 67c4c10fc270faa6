// The first lines of `why`'s answer.
#pragma once

#include "cmd/command.h"
#include "debug/formula.h"

// The formula by name, and then by value. Nothing, if it would say no more than the tree's root.
void print_formula(Call *call, const WhyTree *tree, const Formula *formula);
