/* The threads of the simulated GPU, as the primitives and the access checks see them. */
#pragma once

#include "backend/check/machine.h"

#include <setjmp.h>

/* The primitives and checks that instrumented kernels call are exported. */
#pragma GCC visibility push(default)
#include "device/check_calls.h"
#include "device/primitives.h"
#pragma GCC visibility pop

enum { TEFF_FIBER_STACK = 256 << 10 }; /* room for a kernel's locals and for the host's printf */

typedef enum teff_meeting {
    TEFF_MEET_NONE,
    TEFF_MEET_SYNC,
    TEFF_MEET_SHUFFLE,
    TEFF_MEET_BALLOT,
    TEFF_MEET_MATCH,
    TEFF_MEET_ACTIVE,
    TEFF_MEET_BARRIER
} teff_meeting;

typedef struct teff_fiber {
    sigjmp_buf registers;
    char *stack;
    struct teff_check_block *block;
    int thread;
    bool done;
    /* What it is waiting for, if anything. */
    teff_meeting meeting;
    uint32_t lanes, answer;
    uint64_t offer;
    int source;
    /* For reports. */
    const char *site;
    bool has_index;
    int64_t index[TEFF_BOX_MAX_RANK];
} teff_fiber;

typedef struct teff_check_block {
    int number, running, at_barrier;
    char *shared;
    teff_fiber fibers[TEFF_BLOCK];
} teff_check_block;

/* While a kernel runs. */
extern teff_fiber *teff_this_fiber;
extern const teff_check_launch *teff_this_launch;
extern uint64_t teff_check_seed, teff_check_launches;

uint32_t teff_check_random(void);

/* Each lets other fibers run: the first until this one is woken, the second for a while. */
void teff_fiber_wait(void);
void teff_fiber_yield(void);
void teff_fiber_wake(teff_fiber *fiber);

/* Ends the launch, and blames `fiber`. */
[[noreturn, gnu::format(printf, 2, 3)]] void teff_fiber_fail(const teff_fiber *fiber,
                                                             const char *format, ...);
