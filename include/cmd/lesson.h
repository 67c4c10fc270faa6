// Lessons: scripts that stop after each page, and put questions to whoever runs them.
#pragma once

#include "cmd/command.h"

typedef struct {
    char *subject;  // the expression that it's about; NULL before the first
    Statement move; // the command that settles it; its text may be NULL
    bool of_lanes;  // the answer is a set of lanes, as a mask
    Number written; // the script's answer
    Number given;   // the learner's
} Prediction;

typedef struct {
    bool guided; // a person takes it; a batch run never stops, and gives the script's answers
    enum { LESSON_RUNS, LESSON_PAUSED, LESSON_ASKS, LESSON_ENDED } state;
    Prediction prediction;
    unsigned asked, right;
    bool after_verdict; // the next paragraph is set apart
    Styled page;        // the latest, to show again
    char *next;         // once it has ended, the path of the one that follows; may be NULL
    uint64_t step;      // that the page is about; the learner may wander from there
} Lesson;

void lesson_free(Lesson *lesson);

// Whether the opened script waits at the start of a lesson, or a person is taking one.
bool console_has_lesson(const Console *console);

// Runs the opened lesson to the end of its next page. With none to go on to, repeats this one.
bool lesson_go_on(Console *console, Styled *out, Error *error);

// What a line typed in a lesson stands for: Enter goes on, and a number is an answer. NULL if it's
// an ordinary command; the caller frees it.
char *lesson_command_for(const Console *console, const char *line);
