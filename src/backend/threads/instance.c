/* An instance of threads: a pool on some of the cores, whose rank 0 is a thread that serves a
 * queue. */
#include "backend/host/host.h"
#include "core/clock.h"
#include "core/task.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { SPIN_NS = 20000, LONGEST_QUEUE = 1024 };

typedef struct teff_queue {
    pthread_mutex_t lock;
    pthread_cond_t arrived, advanced;
    teff_task *first, *last;
    uint64_t submitted, finished; /* written under the lock */
    bool started, closing;
    pthread_t thread;
} queue;

static uint64_t peek(const uint64_t *counter) { return __atomic_load_n(counter, __ATOMIC_ACQUIRE); }

static void await(queue *q, const uint64_t *counter, pthread_cond_t *change, uint64_t wanted) {
    for (teff_spin spin = {}; peek(counter) < wanted && teff_spin_once(&spin) < SPIN_NS;) {
    }
    pthread_mutex_lock(&q->lock);
    while (peek(counter) < wanted && !q->closing)
        pthread_cond_wait(change, &q->lock);
    pthread_mutex_unlock(&q->lock);
}

/* A task with neither a kernel nor a source waits until the queue `to` has finished `bytes` tasks.
 */
static void run(teff_space space, const teff_task *t) {
    queue *const other = t->to;
    if (t->job.kernel)
        teff_host_launch(space, &t->job, false);
    else if (t->from)
        teff_host_copy(space, t->to, t->from, t->bytes, true);
    else
        await(other, &other->finished, &other->advanced, t->bytes);
}

static void *serve(void *argument) {
    teff_space space = argument;
    queue *const q = space->queue;
    for (;;) {
        await(q, &q->submitted, &q->arrived, peek(&q->finished) + 1);
        pthread_mutex_lock(&q->lock);
        teff_task *const t = q->first;
        q->first = t ? t->next : nullptr;
        pthread_mutex_unlock(&q->lock);
        if (!t)
            return nullptr;
        run(space, t);
        free(t);
        pthread_mutex_lock(&q->lock);
        __atomic_fetch_add(&q->finished, 1, __ATOMIC_RELEASE);
        pthread_cond_broadcast(&q->advanced);
        pthread_mutex_unlock(&q->lock);
    }
}

static teff_status submit(teff_space space, teff_task *t, bool wait) {
    if (!t)
        return TEFF_ERROR_MEMORY;
    queue *const q = space->queue;
    pthread_mutex_lock(&q->lock);
    const int error =
        q->started ? 0 : teff_pool_start_thread(space->state, 0, &q->thread, serve, space);
    uint64_t ticket = 0;
    if (!error) {
        q->started = true;
        *(q->first ? &q->last->next : &q->first) = t;
        q->last = t;
        ticket = __atomic_add_fetch(&q->submitted, 1, __ATOMIC_RELEASE);
        pthread_cond_signal(&q->arrived);
    }
    pthread_mutex_unlock(&q->lock);
    if (error) {
        free(t);
        return teff_fail(TEFF_ERROR_MEMORY, "cannot start an instance's thread: %s",
                         strerror(error));
    }
    if (wait || ticket - peek(&q->finished) > LONGEST_QUEUE)
        await(q, &q->finished, &q->advanced, wait ? ticket : ticket - LONGEST_QUEUE / 2);
    return TEFF_OK;
}

/* From inside a kernel, everything happens at once, as on the parent. */
static bool is_nested(void) { return teff_this_seat.space != nullptr; }

static teff_status launch(teff_space space, const teff_job *job) {
    return is_nested()
               ? teff_host_launch(space, job, false)
               : submit(space, teff_task_of_launch(job), job->result && !job->result_in_space);
}

static teff_status copy(teff_space space, void *to, const void *from, size_t bytes, bool wait) {
    return is_nested() ? teff_host_copy(space, to, from, bytes, true)
                       : submit(space, teff_task_of_copy(to, from, bytes), wait);
}

static teff_status fence(teff_space space) {
    queue *const q = space->queue;
    if (!is_nested())
        await(q, &q->finished, &q->advanced, peek(&q->submitted));
    return TEFF_OK;
}

static teff_status follow(teff_space waiter, teff_space other) {
    return is_nested()
               ? TEFF_OK
               : submit(waiter,
                        teff_task_of_copy(other->queue, nullptr, peek(&other->queue->submitted)),
                        false);
}

static const queue empty = {.lock = PTHREAD_MUTEX_INITIALIZER,
                            .arrived = PTHREAD_COND_INITIALIZER,
                            .advanced = PTHREAD_COND_INITIALIZER};

/* The work that was queued is the parent's to do. */
static void forked(teff_space space) {
    *space->queue = empty;
    teff_host_forked(space);
}

static void close_instance(teff_space space) {
    queue *const q = space->queue;
    fence(space);
    pthread_mutex_lock(&q->lock);
    q->closing = true;
    pthread_cond_signal(&q->arrived);
    pthread_mutex_unlock(&q->lock);
    if (q->started)
        pthread_join(q->thread, nullptr);
    free(q);
    teff_host_close(space);
}

static const teff_backend backend = {
    .name = "threads",
    .is_host = true,
    .close = close_instance,
    .forked = forked,
    .allocate = teff_host_allocate,
    .release = teff_host_release,
    .copy = copy,
    .launch = launch,
    .fence = fence,
    .split = teff_threads_split,
    .follow = follow,
};

teff_status teff_threads_split(teff_space instance, teff_space parent, const void *how) {
    const teff_part *const part = how;
    const teff_cpus *const all = teff_pool_cpus(parent->state);
    const int first = part->index * all->threads / part->count,
              count = (part->index + 1) * all->threads / part->count - first;
    teff_cpus cpus = {.threads = count ? count : 1,
                      .crowded = all->crowded || part->count > all->threads};
    if (all->bind_to && !cpus.crowded && (cpus.bind_to = calloc((size_t)cpus.threads, sizeof(int))))
        memcpy(cpus.bind_to, all->bind_to + first, (size_t)cpus.threads * sizeof(int));
    instance->backend = &backend;
    if (teff_host_open(instance, cpus) == TEFF_OPENED && (instance->queue = malloc(sizeof empty))) {
        *instance->queue = empty;
        return TEFF_OK;
    }
    if (instance->state)
        teff_host_close(instance);
    return teff_fail(TEFF_ERROR_MEMORY, "cannot make an instance: out of host memory");
}
