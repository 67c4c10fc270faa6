// A program that is opened by itself: what it is taken for, and changing that afterwards.
#pragma once

#include "commands.h"

void add_conclusion(const Session *session, Styled *out); // what its file was taken for, and why
