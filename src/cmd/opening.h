// A program that is opened by itself: what it is taken for, and changing that afterwards.
#pragma once

#include "commands.h"

void add_conclusion(const Session *session, Styled *out); // what its file was taken for, and why

// After its `load`: gives bare code its stage, says what was concluded, and invents what it lacks.
bool settle_opened_program(Console *console, Styled *out, Error *error);

// `open`, which forgets the changes made by the two below.
bool open_another(Call *call, const char *path, const char *case_name);

// At the prompt these work at any step, and start the program afresh.
bool change_target(Call *call, const LoadOptions *wanted);
bool change_stage(Call *call, Stage stage);
