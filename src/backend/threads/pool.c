/* The caller publishes a job under a new epoch and starts on its own share. Workers join while
 * there is something to take, so nobody waits for a worker that never came.
 *
 * A share's cursor and a worker's tally each carry an epoch. One from another epoch reads as zero,
 * so a launch writes nothing but the job's cache line. A job ends only when all its units are
 * taken, so a successful claim proves that the job is still open and its context alive. */
#include "backend/threads/pool.h"

#include "core/arithmetic.h"
#include "core/clock.h"
#include "core/fail.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <teff/detail/atomic_host.h>
#include <unistd.h>

enum {
    APART = 128,        /* Intel processors fetch cache lines in pairs */
    FEWEST_PIECES = 8,  /* of a share that is worth dividing */
    FAN_OUT = 2,        /* each woken worker wakes this many more, off the caller's time */
    GRACE_NS = 1000,    /* an awake owner is faster on its warm share than a thief would be */
    SPIN_NS = 50000,    /* a waiter then starts to yield its processor */
    AWAKE_NS = 1000000, /* and then sleeps: waking costs about 50 us */
    CROWDED_AWAKE_NS = 50000,
    NAP_NS = 50000
};

typedef struct member {
    alignas(APART) uint64_t cursor; /* epoch, and how many units of this share are taken */
    alignas(APART) uint64_t tally;  /* epoch, and how many units this worker has finished */
    alignas(APART) teff_pool *pool;
    pthread_t thread;
} member;

struct teff_pool {
    alignas(APART) uint32_t epoch; /* odd while `work` is being rewritten */
    teff_work work;                /* with no task, tells the workers to exit */
    alignas(APART) int sleepers;
    alignas(APART) pthread_mutex_t turn;
    alignas(APART) teff_space space;
    teff_cpus cpus;
    int started; /* threads that exist, counting the caller */
    member members[];
};

thread_local teff_seat teff_this_seat;
static thread_local int depth __attribute__((tls_model("initial-exec")));

static uint64_t stamp(uint32_t epoch, uint32_t count) { return (uint64_t)epoch << 32 | count; }
static uint32_t count_in(uint64_t stamped, uint32_t epoch) {
    return stamped >> 32 == epoch ? (uint32_t)stamped : 0;
}

static bool is_current(const teff_pool *pool, uint32_t epoch) {
    return __atomic_load_n(&pool->epoch, __ATOMIC_ACQUIRE) == epoch;
}

/* A reader that gets any field of a later job also sees that the epoch has moved on, because each
 * field is released after the odd epoch and acquired before the check in drain. */
#define COPY_FIELD(to, from, field)                                                   \
    __atomic_store_n(&(to)->field, __atomic_load_n(&(from)->field, __ATOMIC_ACQUIRE), \
                     __ATOMIC_RELEASE)

static void copy_work(teff_work *to, const teff_work *from) {
    COPY_FIELD(to, from, task);
    COPY_FIELD(to, from, context);
    COPY_FIELD(to, from, also_read);
    COPY_FIELD(to, from, units);
    COPY_FIELD(to, from, grain);
    COPY_FIELD(to, from, fixed);
    COPY_FIELD(to, from, head_start);
}

/* A fraction of what is left of a share, small enough that all threads can end together on it. */
static uint32_t piece_of(const teff_work *work, uint32_t left, uint32_t threads) {
    const int64_t fraction = work->fixed ? 0 : left / max64(FEWEST_PIECES, 2 * (int64_t)threads);
    return (uint32_t)clamp64(fraction, min64(work->grain, left), left);
}

/* Runs what is left of one share, and returns how many units this thread did. */
static uint32_t drain(teff_pool *pool, const teff_work *work, uint32_t epoch, int share) {
    const uint32_t threads = (uint32_t)pool->cpus.threads, rank = (uint32_t)share;
    const uint32_t even = work->units / threads, longer = work->units % threads;
    const int64_t start = (int64_t)rank * even + min64(rank, longer);
    const uint32_t length = even + (rank < longer);
    uint64_t *const cursor = &pool->members[share].cursor;
    uint32_t done = 0;
    for (uint32_t taken = 0; taken < length;) {
        /* Acquire and release: whoever sees a later job's cursor sees its epoch too. */
        uint64_t seen = __atomic_load_n(cursor, __ATOMIC_ACQUIRE);
        taken = count_in(seen, epoch);
        if (taken >= length || !is_current(pool, epoch))
            break;
        const uint32_t piece = piece_of(work, length - taken, threads);
        if (!__atomic_compare_exchange_n(cursor, &seen, stamp(epoch, taken + piece), false,
                                         __ATOMIC_RELEASE, __ATOMIC_RELAXED))
            continue;
        work->task(work->context, start + taken, start + taken + piece);
        taken += piece;
        done += piece;
    }
    return done;
}

static void wake(teff_pool *pool, int count) {
    /* Sequentially consistent, as is the sleeper's count and the store of the epoch: either this
     * sees the sleeper, or the kernel sees the new epoch and does not let it sleep. */
    if (__atomic_load_n(&pool->sleepers, __ATOMIC_SEQ_CST))
        syscall(SYS_futex, &pool->epoch, FUTEX_WAKE_PRIVATE, count, nullptr, nullptr, 0);
}

static uint32_t await_job(teff_pool *pool, uint32_t last) {
    const bool crowded = pool->cpus.crowded;
    bool slept = false;
    for (teff_spin spin = {};;) {
        const uint32_t epoch = __atomic_load_n(&pool->epoch, __ATOMIC_ACQUIRE);
        if (epoch != last && epoch % 2 == 0) {
            if (slept)
                wake(pool, FAN_OUT);
            return epoch;
        }
        const int64_t waited = teff_spin_once(&spin);
        if (waited > (crowded ? CROWDED_AWAKE_NS : AWAKE_NS)) {
            __atomic_fetch_add(&pool->sleepers, 1, __ATOMIC_SEQ_CST);
            syscall(SYS_futex, &pool->epoch, FUTEX_WAIT_PRIVATE, epoch, nullptr, nullptr, 0);
            __atomic_fetch_sub(&pool->sleepers, 1, __ATOMIC_RELAXED);
            slept = true;
        } else if (crowded || waited > SPIN_NS) {
            sched_yield();
        }
    }
}

/* Does the worker's own share and then helps with the others. Each tally releases the work that it
 * counts to the caller. */
static void join_job(teff_pool *pool, const teff_work *work, uint32_t epoch, int rank) {
    const int threads = pool->cpus.threads;
    __builtin_prefetch(work->context);
    if (work->context) /* a late reader may have this field of the order to exit */
        __builtin_prefetch((const char *)work->context + 64);
    __builtin_prefetch(work->also_read);
    uint32_t done = 0;
    for (int k = 0; k < threads; k++) {
        const uint32_t more = drain(pool, work, epoch, (rank + k) % threads);
        done += more;
        if (more)
            __atomic_store_n(&pool->members[rank].tally, stamp(epoch, done), __ATOMIC_RELEASE);
        /* Shares that go in one piece have nothing to steal once their owners have come. */
        if (k == 0 && work->grain >= divide_up(work->units, threads))
            return;
    }
}

/* Returns whether the job is still the latest after the caller's head start. */
static bool hold_back(const teff_pool *pool, uint32_t epoch) {
    for (teff_spin spin = {}; is_current(pool, epoch);)
        if (teff_spin_once(&spin) > TEFF_POOL_HEAD_START_NS)
            return true;
    return false;
}

static void *serve(void *argument) {
    const member *const self = argument;
    teff_pool *const pool = self->pool;
    const int rank = (int)(self - pool->members);
    teff_this_seat = (teff_seat){pool->space, rank};
    depth = 1;
    for (uint32_t epoch = 0;;) {
        epoch = await_job(pool, epoch);
        teff_work work;
        copy_work(&work, &pool->work);
        if (!work.task)
            return nullptr;
        if (!work.head_start || hold_back(pool, epoch))
            join_job(pool, &work, epoch, rank);
    }
}

const teff_cpus *teff_pool_cpus(const teff_pool *pool) { return &pool->cpus; }

int teff_pool_start_thread(const teff_pool *pool, int rank, pthread_t *thread,
                           void *(*body)(void *), void *argument) {
    pthread_attr_t attributes;
    int error = pthread_attr_init(&attributes);
    if (error)
        return error;
    /* The program's signals go to its own threads. Faults stay deliverable. */
    sigset_t blocked;
    sigfillset(&blocked);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGPROF};
    for (size_t k = 0; k < sizeof faults / sizeof *faults; k++)
        sigdelset(&blocked, faults[k]);
    error = pthread_attr_setsigmask_np(&attributes, &blocked);
    if (!error)
        error = pthread_create(thread, &attributes, body, argument);
    pthread_attr_destroy(&attributes);
    if (error)
        return error;
    pthread_setname_np(*thread, "teff-worker");
    /* Binding only helps, so its failure is no error. The caller stays unbound, since the threads
     * and processes that it creates would inherit the binding. */
    if (pool->cpus.bind_to && pool->cpus.bind_to[rank] < CPU_SETSIZE) {
        cpu_set_t set;
        CPU_ZERO(&set);
        CPU_SET((size_t)pool->cpus.bind_to[rank], &set);
        pthread_setaffinity_np(*thread, sizeof set, &set);
    }
    return 0;
}

static teff_status start_workers(teff_pool *pool) {
    /* Leave free the processor that the caller is on. */
    int *const bind_to = pool->cpus.bind_to;
    const int here = sched_getcpu();
    for (int rank = 1; bind_to && pool->started == 1 && rank < pool->cpus.threads; rank++)
        if (bind_to[rank] == here) {
            bind_to[rank] = bind_to[0];
            bind_to[0] = here;
        }
    for (; pool->started < pool->cpus.threads; pool->started++) {
        member *const worker = &pool->members[pool->started];
        worker->pool = pool;
        const int error =
            teff_pool_start_thread(pool, pool->started, &worker->thread, serve, worker);
        if (error)
            return teff_fail(TEFF_ERROR_MEMORY,
                             "cannot start thread %d of %d: %s; set TEFF_THREADS lower",
                             pool->started + 1, pool->cpus.threads, strerror(error));
    }
    return TEFF_OK;
}

static uint32_t publish(teff_pool *pool, const teff_work *work) {
    const uint32_t last = __atomic_load_n(&pool->epoch, __ATOMIC_RELAXED);
    uint32_t epoch = last + 2;
    __atomic_store_n(&pool->epoch, last + 1, __ATOMIC_RELAXED);
    if (epoch == 0) { /* wrapped: an idle share's old stamp must not come true again */
        epoch = 2;
        for (int k = 0; k < pool->cpus.threads; k++) {
            __atomic_store_n(&pool->members[k].cursor, 0, __ATOMIC_RELEASE);
            __atomic_store_n(&pool->members[k].tally, 0, __ATOMIC_RELAXED);
        }
    }
    copy_work(&pool->work, work);
    __atomic_store_n(&pool->epoch, epoch, __ATOMIC_SEQ_CST);
    wake(pool, FAN_OUT);
    return epoch;
}

static uint32_t done_by_workers(const teff_pool *pool, uint32_t epoch) {
    uint32_t done = 0;
    for (int rank = 1; rank < pool->cpus.threads; rank++)
        done += count_in(__atomic_load_n(&pool->members[rank].tally, __ATOMIC_ACQUIRE), epoch);
    return done;
}

static uint32_t steal(teff_pool *pool, const teff_work *work, uint32_t epoch) {
    uint32_t done = 0;
    for (int share = pool->cpus.threads - 1; share > 0; share--)
        done += drain(pool, work, epoch, share);
    return done;
}

teff_status teff_pool_run(teff_pool *pool, const teff_work *work) {
    if (pool->started < pool->cpus.threads)
        TEFF_TRY(start_workers(pool));
    for (int share = 1; work->head_start && share < pool->cpus.threads; share++)
        teff_prefetch_to_write(&pool->members[share].cursor);
    const uint32_t epoch = publish(pool, work);
    uint32_t done = drain(pool, work, epoch, 0);
    const bool crowded = pool->cpus.crowded;
    bool stolen = crowded || work->head_start;
    done += stolen ? steal(pool, work, epoch) : 0;
    for (teff_spin spin = {};
         done < work->units && done + done_by_workers(pool, epoch) < work->units;) {
        const int64_t waited = teff_spin_once(&spin);
        if (!stolen && waited > GRACE_NS) {
            done += steal(pool, work, epoch);
            stolen = true;
            spin = (teff_spin){};
        } else if (waited > AWAKE_NS) {
            nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, nullptr);
        } else if (crowded || waited > SPIN_NS) {
            sched_yield();
        }
    }
    return TEFF_OK;
}

static int enter(teff_pool *pool, int (*lock)(pthread_mutex_t *)) {
    if (!depth && lock(&pool->turn))
        return 0;
    if (depth++)
        return 1;
    teff_this_seat = (teff_seat){pool->space, 0};
    return pool->cpus.threads;
}

int teff_pool_enter(teff_pool *pool) { return enter(pool, pthread_mutex_lock); }
int teff_pool_try_enter(teff_pool *pool) { return enter(pool, pthread_mutex_trylock); }

void teff_pool_leave(teff_pool *pool) {
    if (--depth)
        return;
    teff_this_seat.space = nullptr;
    pthread_mutex_unlock(&pool->turn);
}

void teff_pool_forked(teff_pool *pool) {
    pool->epoch = 0;
    pool->sleepers = 0;
    pool->started = 1;
    pthread_mutex_init(&pool->turn, nullptr);
    memset(pool->members, 0, (size_t)pool->cpus.threads * sizeof(member));
}

teff_pool *teff_pool_create(teff_space space, teff_cpus cpus) {
    teff_pool *const pool =
        aligned_alloc(APART, sizeof *pool + (size_t)cpus.threads * sizeof(member));
    if (!pool) {
        free(cpus.bind_to);
        return nullptr;
    }
    *pool = (teff_pool){.space = space, .cpus = cpus};
    teff_pool_forked(pool);
    return pool;
}

void teff_pool_destroy(teff_pool *pool) {
    publish(pool, &(teff_work){});
    wake(pool, INT32_MAX);
    for (int rank = 1; rank < pool->started; rank++)
        pthread_join(pool->members[rank].thread, nullptr);
    pthread_mutex_destroy(&pool->turn);
    free(pool->cpus.bind_to);
    free(pool);
}
