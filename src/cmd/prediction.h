// A lesson's questions: reading answers, finding the true one, and explaining the difference.
#pragma once

#include "cmd/lesson.h"

// Takes lanes ("0-3, 8", "none", "0xF0") or a constant, whichever the prediction is of.
bool prediction_take_answer(Call *call, const Prediction *prediction, Number *answer);

// Makes the prediction's move, and asks the interpreter.
bool prediction_settle(Call *call, const Prediction *prediction, Number *truth);

bool answers_match(Number a, Number b);
void add_answer(const Prediction *prediction, Number answer, Text *text);

// Says where the given answer differs from the true one, and which step made it so.
void prediction_explain(Call *call, const Prediction *prediction, Number truth);
