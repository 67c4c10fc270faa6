// The parts of a summary. Each is an array of rows.
#pragma once

#include "summary/summary.h"

json_t *summary_row(const char *where, const char *name, Text *what); // takes the text
void add_clause(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

json_t *summarise_resources(const Launch *launch, const Usage *usage);
json_t *summarise_paths(const Launch *launch);
