// What a shader reads, writes and does, on one page.
#pragma once

#include "base/json.h"
#include "invent/invent.h"

enum { SUMMARY_LINES = 60 };

// The launch is prepared. `invention` is the search that gave it its state, or NULL to make one.
// The record's members are in wavestep-json(5).
json_t *shader_summary_make(const Launch *launch, const Invention *invention, Error *error);

// At most SUMMARY_LINES lines. What doesn't fit is counted.
void shader_summary_print(const json_t *summary, Text *text);
