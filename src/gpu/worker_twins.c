// Compiling ahead on a software device.
//
// lavapipe makes a pipeline's machine code only when it's first dispatched, on the one thread of
// its queue. So what is compiled ahead goes to a twin: the same device opened again, over the same
// buffers. A dispatch of no groups sets the twin compiling, and the real ones then run there too.
#include <sched.h>

#include "base/bits.h"
#include "worker.h"

enum { MOST_TWINS = 8, MOST_BINDINGS = 4 };
enum { UNUSED_BUFFER = 0 }; // no DeviceObject is 0

typedef struct {
    uint64_t key;
    Binding bindings[MOST_BINDINGS];
    size_t binding_count;
} ColdPipeline;

typedef struct Twin {
    Worker worker;
    VEC(ColdPipeline) cold; // never dispatched
} Twin;

static size_t twins_wanted(void)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) ? 1 : CPU_COUNT(&cores);
    return count > 1 ? MIN(count, MOST_TWINS) : 0;
}

static bool suits_a_twin(const Dispatch *dispatch)
{
    for (size_t i = 0; i < dispatch->binding_count; i++)
        if (dispatch->bindings[i].type != VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)
            return false;
    return dispatch->binding_count <= MOST_BINDINGS && !dispatch->push_size;
}

static Twin *next_twin(Worker *worker)
{
    size_t index = worker->compiled_ahead++ % twins_wanted();
    if (index >= worker->twins.count) {
        Twin *twin = NEW(Twin);
        worker_open_again(&twin->worker, worker);
        worker_make_buffer(&twin->worker, UNUSED_BUFFER, 0);
        VEC_PUSH(&worker->twins, twin);
        return twin;
    }
    return worker->twins.items[index];
}

void twins_compile(Worker *worker, uint64_t key, const Dispatch *dispatch)
{
    if (!worker_shares_memory(worker) || !twins_wanted() || !suits_a_twin(dispatch)) {
        worker_compile(worker, key, dispatch);
        return;
    }
    Twin *twin = next_twin(worker);
    worker_compile(&twin->worker, key, dispatch);
    ColdPipeline cold = {.key = key, .binding_count = dispatch->binding_count};
    for (size_t i = 0; i < dispatch->binding_count; i++) {
        memcpy(&cold.bindings[i], &dispatch->bindings[i], offsetof(Binding, object));
        cold.bindings[i].object = UNUSED_BUFFER;
    }
    VEC_PUSH(&twin->cold, cold);
}

static void warm(Twin *twin)
{
    if (!twin->cold.count || worker_is_running(&twin->worker))
        return;
    worker_submit(&twin->worker);
    VEC_EACH (cold, &twin->cold)
        worker_dispatch(
            &twin->worker, cold->key,
            &(Dispatch){.bindings = cold->bindings, .binding_count = cold->binding_count});
    twin->cold.count = 0;
    worker_start(&twin->worker);
}

static void warm_all_but(Worker *worker, const Twin *spared)
{
    VEC_EACH (twin, &worker->twins)
        if (*twin != spared)
            warm(*twin);
}

static Twin *twin_with(const Worker *worker, uint64_t key)
{
    VEC_EACH (twin, &worker->twins)
        if (map_get(&(*twin)->worker.pipelines, key))
            return *twin;
    return NULL;
}

void twins_dispatch(Worker *worker, uint64_t key, const Dispatch *dispatch)
{
    Twin *twin = twin_with(worker, key);
    warm_all_but(worker, twin);
    if (!twin) {
        worker_dispatch(worker, key, dispatch);
        return;
    }
    worker_submit(worker);
    worker_submit(&twin->worker);
    for (size_t i = 0; i < dispatch->binding_count; i++)
        worker_borrow_buffer(&twin->worker, worker, dispatch->bindings[i].object);
    worker_dispatch(&twin->worker, key, dispatch);
    worker_submit(&twin->worker);
    warm_all_but(worker, NULL);
}

// A twin that is still running uses none of the borrowed buffers.
void twins_release(Worker *worker, DeviceObject id)
{
    VEC_EACH (twin, &worker->twins) {
        worker_release(&(*twin)->worker, id);
        worker_destroy_released(&(*twin)->worker);
    }
    worker_release(worker, id);
}

void twins_forget_pipelines(Worker *worker)
{
    VEC_EACH (twin, &worker->twins) {
        (*twin)->cold.count = 0;
        worker_forget_pipelines(&(*twin)->worker);
    }
    worker_forget_pipelines(worker);
}
