// Reads a trace a line at a time.
#pragma once

#include <zlib.h>

#include "values.h"

typedef struct {
    enum { LINE_CONTENTS, LINE_START, LINE_EDIT, LINE_STEP, LINE_END } kind;
    unsigned number; // in the file
    int64_t offset;  // of its first byte
    bool has_step, has_group, has_wave, has_pc, has_exec;
    uint64_t step; // LINE_END: how many there were
    uint32_t group[3];
    uint64_t wave, pc, exec;
    enum { END_UNMARKED, END_STOPPED, END_FINISHED, END_FAULT } end;
    State state;
} Line;

typedef struct {
    const char *path;
    gzFile file;
    Text text;
    json_t *header;
    RegisterNames registers;
    bool needs_end;
    uint64_t step_lines;
    Line line; // the last that was read
} Reader;

// Reads the header's version and target. Close it in either case.
bool reader_open(Reader *reader, const char *path, Error *error);
void reader_close(Reader *reader);

// Not past LINE_END. A capture, which is a header alone, gets an end that says END_UNMARKED.
bool reader_next(Reader *reader, Error *error);

// Makes the next line one that was read before.
void reader_seek(Reader *reader, int64_t offset, unsigned number);

// Places the error at the line. Returns false.
static inline bool reader_locate(const Reader *reader, Error *error)
{
    return error_locate(error, reader->path, reader->line.number);
}

// Refuses a member that is neither "comment" nor among `names`, which NULL ends.
bool check_members(json_t *object, const char *what, const char *const names[], Error *error);
bool unpack_triple(json_t *array, const char *what, uint32_t triple[3], Error *error);

// ---- header.c

// The program, and a prepared launch of it but for the contents of memory and the entry states.
Program *header_program(Reader *reader, Error *error);
bool header_launch(Reader *reader, const Program *program, Launch *launch, Error *error);
json_t *header_json(const Launch *launch, const char *source);
