// A running worker process, seen from the program that started it.
#pragma once

#include <sys/types.h>

#include "protocol.h"

typedef struct {
    pid_t pid; // 0 while there's no worker
    int socket;
    int log; // what the driver has printed
} Link;

typedef struct {
    void *into;
    size_t size;
} PendingRead;

typedef struct {
    Bytes requests;
    VEC(PendingRead) reads;
    uint64_t read_bytes, write_bytes;
} RequestBatch;

void batch_add(RequestBatch *batch, const void *bytes, size_t size); // one part of a request
void batch_request(RequestBatch *batch, RequestKind kind, uint64_t object, const void *bytes,
                   size_t size);
void batch_free(RequestBatch *batch);

bool link_start(Link *link, Error *error);
void link_stop(Link *link); // takes one that isn't running

// Runs a batch and empties it. `answers` may be NULL. After a failure the worker is stopped.
bool link_exchange(Link *link, RequestBatch *batch, const char *what, double patience,
                   Bytes *answers, Error *error);
