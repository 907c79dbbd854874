/* The check space: a driver for the simulated GPU. Work waits in a queue until something needs it
 * done, so a missing fence shows. */
#include "backend/check/machine.h"
#include "core/settings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PROCESSORS = 2, LONGEST_QUEUE = 1024 };

typedef struct task {
    struct task *next;
    enum { LAUNCH, COPY, RELEASE } kind;
    teff_check_launch launch;
    void *to;
    const void *from;
    size_t bytes;
    alignas(256) char payload[]; /* the arguments, or a copy's source if that is ordinary memory */
} task;

typedef struct check {
    teff_gpu gpu;
    task *first, **last;
    int queued;
} check;

/* The machine's, which every instance shares. */
static pthread_mutex_t machine_lock = PTHREAD_MUTEX_INITIALIZER;

static bool enter(teff_gpu *gpu TEFF_UNUSED) { return !pthread_mutex_lock(&machine_lock); }
static void leave(bool entered TEFF_UNUSED) { pthread_mutex_unlock(&machine_lock); }

static void run(teff_gpu *gpu, const task *t) {
    char where[TEFF_MESSAGE_BYTES / 3], what[sizeof where];
    if (t->kind == RELEASE) {
        teff_check_memory_release(t->from);
    } else if (gpu->fault[0]) {
        return;
    } else if (t->kind == COPY) {
        memmove(teff_check_memory_reach(t->to), teff_check_memory_reach(t->from), t->bytes);
    } else if (!teff_check_run(&t->launch, where, what, sizeof where)) {
        gpu->suspects[0] = t->launch.kernel->name;
        gpu->suspect_count = 1;
        gpu->more_suspects = false;
        teff_gpu_record_fault(gpu, where, what);
    }
}

static teff_status run_queue(teff_gpu *gpu) {
    check *const c = (check *)gpu;
    const bool reported = gpu->fault[0];
    for (task *next; c->first; c->first = next) {
        next = c->first->next;
        run(gpu, c->first);
        free(c->first);
    }
    c->last = &c->first;
    c->queued = 0;
    if (!gpu->fault[0])
        return TEFF_OK;
    return reported ? TEFF_ERROR_DEVICE : teff_fail(TEFF_ERROR_DEVICE, "%s", gpu->fault);
}

static teff_status enqueue(teff_gpu *gpu, const task *contents, const void *payload, size_t bytes) {
    check *const c = (check *)gpu;
    task *t;
    if (posix_memalign((void **)&t, alignof(task), sizeof *t + bytes))
        return teff_fail(TEFF_ERROR_MEMORY, "check: out of host memory");
    *t = *contents;
    if (payload)
        t->from = t->launch.args = memcpy(t->payload, payload, bytes);
    *c->last = t;
    c->last = &t->next;
    return ++c->queued < LONGEST_QUEUE ? TEFF_OK : run_queue(gpu);
}

static teff_status load(teff_gpu *gpu, const teff_kernel *kernel, size_t shared_bytes TEFF_UNUSED,
                        teff_gpu_fit *fit) {
    if (!kernel->entry->on_check)
        return teff_fail(TEFF_ERROR_UNAVAILABLE,
                         "%s: the kernel has no code for the space 'check': link its program or "
                         "library with teffcc --teff-check",
                         kernel->name);
    *fit = (teff_gpu_fit){TEFF_CHECK_BLOCKS, TEFF_BLOCK};
    teff_gpu_globals globals;
    return teff_gpu_get_globals(teff_gpu_root(gpu), &globals);
}

static teff_status launch(teff_gpu *gpu, const teff_kernel *kernel, const teff_gpu_plan *plan,
                          const void *args) {
    task t = {.kind = LAUNCH, .launch = {.kernel = kernel, .plan = *plan}};
    TEFF_TRY(teff_gpu_get_globals(teff_gpu_root(gpu), &t.launch.globals));
    return enqueue(gpu, &t, args, kernel->args_size);
}

static teff_status allocate(teff_gpu *gpu TEFF_UNUSED, teff_allocation *a, bool zero) {
    if (teff_check_memory_allocate(a, zero))
        return TEFF_OK;
    return teff_fail(TEFF_ERROR_MEMORY,
                     "cannot allocate '%s': the space 'check' does not have %zu bytes", a->label,
                     a->bytes);
}

static teff_status release(teff_gpu *gpu, const teff_allocation *a) {
    TEFF_TRY(enqueue(gpu, &(task){.kind = RELEASE, .from = a->start}, nullptr, 0));
    /* Large blocks go back at once, so that a loop of allocations does not pile them up. */
    return a->memory == TEFF_MEMORY_SPACE && a->bytes < 1 << 20 ? TEFF_OK : run_queue(gpu);
}

/* As the driver does, it has finished with ordinary host memory when it returns. */
static teff_status copy(teff_gpu *gpu, void *to, const void *from, size_t bytes) {
    const void *const sides[] = {to, from};
    for (int k = 0; k < 2; k++) {
        const teff_check_region *const r = teff_check_memory_nearest(sides[k]);
        if (teff_check_memory_holds(sides[k]) &&
            (!r || r->freed || (uintptr_t)sides[k] - (uintptr_t)r->start >= r->bytes))
            return teff_fail(
                TEFF_ERROR_ARGUMENT, "check: a copy's %s is %s '%s'", k ? "source" : "destination",
                r && !r->freed ? "outside" : "in the freed", r ? r->label : "(forgotten)");
    }
    const bool staged = teff_check_memory_holds(to) && !teff_check_memory_holds(from);
    TEFF_TRY(enqueue(gpu, &(task){.kind = COPY, .to = to, .from = from, .bytes = bytes},
                     staged ? from : nullptr, staged ? bytes : 0));
    return teff_check_memory_holds(to) ? TEFF_OK : run_queue(gpu);
}

static bool is_pageable(const void *address) { return !teff_check_memory_holds(address); }

static bool is_unreachable(teff_gpu *gpu TEFF_UNUSED, const void *address) {
    return is_pageable(address) && teff_is_host_readable(address);
}

static teff_status follow(teff_gpu *gpu TEFF_UNUSED, teff_gpu *other) { return run_queue(other); }

static const teff_gpu_driver driver = {enter,    leave,          load,       launch,
                                       allocate, release,        copy,       run_queue,
                                       follow,   is_unreachable, is_pageable};

static check *create(teff_space space) {
    check *const c = malloc(sizeof *c);
    if (c)
        *c = (check){.gpu = {.driver = &driver,
                             .space = space,
                             .processors = PROCESSORS,
                             .lock = PTHREAD_MUTEX_INITIALIZER},
                     .last = &c->first};
    snprintf(space->description, sizeof space->description, "a GPU simulated on one thread");
    space->concurrency = TEFF_CHECK_BLOCKS * TEFF_BLOCK;
    space->limits = teff_gpu_team_limits(TEFF_CHECK_SHARED_BYTES);
    return c;
}

static teff_opening open_check(teff_space space) {
    if (!teff_program_has_check_code()) {
        snprintf(space->missing, sizeof space->missing,
                 "the program was not linked with teffcc --teff-check");
        return TEFF_ABSENT;
    }
    check *const c = create(space);
    const bool has_memory = c && teff_check_memory_open();
    if (has_memory && teff_check_fibers_open((uint64_t)teff_chosen.seed)) {
        space->state = c;
        return TEFF_OPENED;
    }
    snprintf(space->missing, sizeof space->missing, "it cannot reserve its address space: %s",
             strerror(errno));
    if (has_memory)
        teff_check_memory_close();
    free(c);
    return TEFF_BROKEN;
}

static teff_status split(teff_space instance, teff_space parent TEFF_UNUSED,
                         const void *how TEFF_UNUSED) {
    instance->state = create(instance);
    return instance->state ? TEFF_OK : teff_fail(TEFF_ERROR_MEMORY, "check: out of host memory");
}

static void close_check(teff_space space) {
    check *const c = space->state;
    if (!c->gpu.in_forked_child) {
        enter(&c->gpu);
        teff_gpu_release_buffers(&c->gpu);
        run_queue(&c->gpu);
        leave(true);
    }
    for (task *next; c->first; c->first = next) {
        next = c->first->next;
        free(c->first);
    }
    if (space->root == space) {
        teff_check_fibers_close();
        teff_check_memory_close();
    }
    free(c);
}

const teff_backend teff_check_backend = {.name = "check",
                                         .open = open_check,
                                         .close = close_check,
                                         .split = split,
                                         TEFF_GPU_SPACE_OPERATIONS};
