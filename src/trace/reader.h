// Reads a trace a line at a time.
#pragma once

#include <zlib.h>

#include "values.h"

typedef struct {
    enum { LINE_CONTENTS, LINE_START, LINE_EDIT, LINE_STEP, LINE_END } kind;
    unsigned number; // in the file
    bool has_step, has_group, has_wave, has_pc, has_exec;
    uint64_t step; // LINE_END: how many there were
    uint32_t group[3], wave;
    uint64_t pc, exec;
    enum { END_OPEN, END_FINISHED, END_FAULT } end;
    State state;
} Line;

typedef struct {
    const char *path;
    gzFile file;
    Text text;
    json_t *header; // less what has been taken from it
    Target target;
    bool needs_end;
    uint64_t step_lines;
    uint64_t skip_to; // earlier steps may be passed over unparsed
    Line line;        // the last that was read
} Reader;

// Reads the header's version and target. Close it in either case.
bool reader_open(Reader *reader, const char *path, Error *error);
void reader_close(Reader *reader);

// Not past LINE_END. A capture, which is a header alone, gets an end that says END_OPEN.
bool reader_next(Reader *reader, Error *error);

// Places the error at the line. Returns false.
static inline bool reader_locate(const Reader *reader, Error *error)
{
    return error_locate(error, reader->path, reader->line.number);
}

// ---- header.c

// The program, and a prepared launch of it but for the contents of memory and the entry states.
Program *header_program(Reader *reader, Error *error);
bool header_launch(Reader *reader, const Program *program, Launch *launch, Error *error);
json_t *header_json(const Launch *launch, const char *source);

bool unpack_triple(json_t *array, const char *what, uint32_t triple[3], Error *error);
