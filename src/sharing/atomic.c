/* The out-of-line parts of atomics on the CPU. */
#include "core/arithmetic.h"
#include "core/clock.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <teff/detail/atomic_host.h>

enum {
    FIRST_WAIT_NS = 250,     /* a few trips of a cache line between cores */
    LONGEST_WAIT_NS = 16000, /* enough for dozens of waiters not to disturb the one that works */
    CALM_NS = 20000          /* with no failure for this long, contention is over */
};

bool teff_atomic_locks[1 << TEFF_LOCK_BITS];

static void free_all_locks(void) { memset(teff_atomic_locks, 0, sizeof teff_atomic_locks); }

/* Atomics need no teff_init, and a lock's holder does not exist in a forked child. */
__attribute__((constructor)) static void handle_fork(void) {
    pthread_atfork(nullptr, nullptr, free_all_locks);
}

static thread_local struct {
    const void *object;
    uint64_t seen;
    int64_t wait, ended;
} failure __attribute__((tls_model("initial-exec")));

/* Twice as long as the last time, if that was lately. */
static void wait_longer(void) {
    const int64_t now = teff_nanoseconds();
    failure.wait =
        now - failure.ended > CALM_NS ? FIRST_WAIT_NS : min64(2 * failure.wait, LONGEST_WAIT_NS);
    do
        teff_cpu_pause();
    while ((failure.ended = teff_nanoseconds()) < now + failure.wait);
}

bool teff_atomic_back_off(const void *object, uint64_t seen) {
    const bool contended = failure.object == object && failure.seen != seen;
    failure.object = object;
    failure.seen = seen;
    if (contended)
        wait_longer();
    return contended;
}

void teff_atomic_wait_for(bool *lock) {
    int tries = 0;
    do {
        wait_longer();
        if (++tries % 8 == 0) /* the holder may not be running */
            sched_yield();
    } while (__atomic_exchange_n(lock, true, __ATOMIC_ACQUIRE));
}
