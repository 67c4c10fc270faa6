// One self-contained web page of a run.
#pragma once

#include "view/viewer.h"

enum { REPORT_INSTRUCTIONS = 1000, REPORT_STEPS = 500, REPORT_LINES = 200 }; // the most shown

typedef struct {
    const char *title;
    const Styled *output; // what the run printed
    bool failed;
    bool is_unchecked; // the other side couldn't be compared
} ReportedRun;

// The session is at the end of its run, and is moved.
bool report_html(Viewer *viewer, const ReportedRun *run, Text *html, Error *error);
