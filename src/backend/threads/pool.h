/* The thread pool. The calling thread is rank 0, so a pool of one has no threads. */
#pragma once

#include "backend/threads/cpus.h"
#include "core/seat.h"

#include <pthread.h>

typedef struct teff_pool teff_pool;

enum { TEFF_POOL_MAX_UNITS = 1 << 30, TEFF_POOL_HEAD_START_NS = 4000 };

/* Does the units first <= u < last. */
typedef void teff_pool_task(const void *context, int64_t first, int64_t last);

typedef struct teff_work {
    teff_pool_task *task;
    const void *context;
    const void *also_read; /* memory that workers should start to fetch along with the context */
    uint32_t units;
    uint32_t grain;  /* the fewest units worth taking at a time; at least 1 */
    bool fixed;      /* take exactly the grain */
    bool head_start; /* workers join only if the caller has not done it all by then */
} teff_work;

/* Takes over cpus.bind_to. Workers start at the first work for two. nullptr for lack of memory. */
teff_pool *teff_pool_create(teff_space space, teff_cpus cpus);
void teff_pool_destroy(teff_pool *pool);

const teff_cpus *teff_pool_cpus(const teff_pool *pool);

/* Starts a thread on the processor of a rank. Returns 0 or an errno value. */
int teff_pool_start_thread(const teff_pool *pool, int rank, pthread_t *thread,
                           void *(*body)(void *), void *argument);

/* In a forked child: forgets the workers, so that new ones start. */
void teff_pool_forked(teff_pool *pool);

/* Waits for this thread's turn, and returns how many threads its work can use. A thread that is
 * already in a kernel neither waits nor gets help. */
int teff_pool_enter(teff_pool *pool);
void teff_pool_leave(teff_pool *pool);

/* Returns 0, and has not entered, if it would have to wait. */
int teff_pool_try_enter(teff_pool *pool);

/* Between enter and leave, and only if enter returned 2 or more. Does task(context, 0, units), in
 * pieces on several threads. Each thread starts on the same share for the same number of units. */
teff_status teff_pool_run(teff_pool *pool, const teff_work *work);
