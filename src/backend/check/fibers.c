/* Runs a launch's threads as fibers, in an order shuffled from the seed. makecontext starts each
 * fiber once; switches use siglongjmp, which unlike swapcontext makes no system call. */
#undef _FORTIFY_SOURCE /* its longjmp refuses to change stacks */
#include "backend/check/fibers.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    FIBERS = TEFF_CHECK_BLOCKS * TEFF_BLOCK,
    SHARED_BYTES = TEFF_CHECK_SHARED_BYTES,
    PRIME = 1000003,
    STALL_DRAWS = 1 << 16 /* long enough for other blocks to get a tile ahead */
};

teff_fiber *teff_this_fiber;
const teff_check_launch *teff_this_launch;
uint64_t teff_check_seed, teff_check_launches;

static struct machine {
    teff_check_block blocks[TEFF_CHECK_BLOCKS];
    alignas(16) char shared[TEFF_CHECK_BLOCKS][SHARED_BYTES];
    char *stacks;
    teff_fiber *ready[FIBERS]; /* a ring */
    unsigned first_ready, ready_count;
    uint64_t random, first_block, block_step;
    unsigned blocks_started, draws;
    const teff_check_block *stalled;
    sigjmp_buf host;
    const teff_fiber *culprit;
    char *what;
    size_t capacity;
} *machine;

uint32_t teff_check_random(void) {
    machine->random = machine->random * 6364136223846793005U + 1442695040888963407U;
    return teff_check_seed ? (uint32_t)(machine->random >> 33) : 0;
}

void teff_fiber_wake(teff_fiber *fiber) {
    machine->ready[(machine->first_ready + machine->ready_count++) % FIBERS] = fiber;
}

void teff_fiber_fail(const teff_fiber *fiber, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(machine->what, machine->capacity, format, arguments);
    va_end(arguments);
    machine->culprit = fiber;
    siglongjmp(machine->host, 1);
}

/* Called when no fiber can run. */
static void find_deadlock(void) {
    for (const teff_check_block *b = machine->blocks; b < machine->blocks + TEFF_CHECK_BLOCKS; b++)
        for (const teff_fiber *f = b->fibers;
             b->running && f < b->fibers + teff_this_launch->plan.threads; f++)
            if (!f->done && (f->meeting == TEFF_MEET_BARRIER || !b->at_barrier))
                teff_fiber_fail(
                    f, "not every thread reaches this %s: %d of the block's %u are there",
                    b->at_barrier ? "barrier" : "step of its lanes",
                    b->at_barrier ? b->at_barrier : b->running, teff_this_launch->plan.threads);
}

/* Drawing evenly would keep blocks in step, which a GPU does not, so they take turns to stall. */
static teff_fiber **draw_ready(void) {
    for (;;) {
        if (teff_check_seed && machine->draws++ % STALL_DRAWS == 0)
            machine->stalled = &machine->blocks[teff_check_random() % TEFF_CHECK_BLOCKS];
        const unsigned place = machine->first_ready + teff_check_random() % machine->ready_count;
        teff_fiber **const drawn = &machine->ready[place % FIBERS];
        if ((*drawn)->block != machine->stalled)
            return drawn;
    }
}

[[noreturn]] static void run_another(void) {
    if (!machine->ready_count) {
        find_deadlock();
        siglongjmp(machine->host, 1);
    }
    teff_fiber **const first = &machine->ready[machine->first_ready % FIBERS];
    teff_fiber **const chosen = draw_ready();
    teff_this_fiber = *chosen;
    *chosen = *first;
    machine->first_ready++;
    machine->ready_count--;
    siglongjmp(teff_this_fiber->registers, 1);
}

void teff_fiber_wait(void) {
    if (!sigsetjmp(teff_this_fiber->registers, 0))
        run_another();
}

void teff_fiber_yield(void) {
    teff_fiber_wake(teff_this_fiber);
    teff_fiber_wait();
}

static void start_block(teff_check_block *b) {
    const teff_gpu_plan *const plan = &teff_this_launch->plan;
    if (machine->blocks_started == plan->blocks)
        return;
    b->number = (int)((machine->first_block + machine->blocks_started++ * machine->block_step) %
                      plan->blocks);
    b->running = (int)plan->threads;
    memset(b->shared, 0xff, plan->shared_bytes);
    for (teff_fiber *f = b->fibers; f < b->fibers + plan->threads; f++) {
        f->done = f->has_index = false;
        f->site = nullptr;
        teff_fiber_wake(f);
    }
}

static void serve(void) {
    if (!sigsetjmp(teff_this_fiber->registers, 0))
        siglongjmp(machine->host, 1);
    for (;;) {
        teff_this_launch->kernel->entry->on_check(&teff_this_launch->plan.launch,
                                                  teff_this_launch->args);
        teff_this_fiber->done = true;
        if (--teff_this_fiber->block->running == 0)
            start_block(teff_this_fiber->block);
        teff_fiber_wait();
    }
}

static void create(teff_fiber *f) {
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = f->stack, .ss_size = TEFF_FIBER_STACK};
    makecontext(&context, serve, 0);
    teff_this_fiber = f;
    if (!sigsetjmp(machine->host, 0))
        setcontext(&context);
}

static size_t stack_stride(void) { return TEFF_FIBER_STACK + (size_t)sysconf(_SC_PAGESIZE); }

bool teff_check_fibers_open(uint64_t seed) {
    char *const stacks = mmap(nullptr, FIBERS * stack_stride(), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stacks == MAP_FAILED)
        return false;
    if (!(machine = calloc(1, sizeof *machine))) {
        munmap(stacks, FIBERS * stack_stride());
        return false;
    }
    machine->stacks = stacks;
    machine->random = teff_check_seed = seed;
    for (size_t k = 0; k < FIBERS; k++) {
        teff_check_block *const b = &machine->blocks[k / TEFF_BLOCK];
        teff_fiber *const f = &b->fibers[k % TEFF_BLOCK];
        b->shared = machine->shared[k / TEFF_BLOCK];
        *f = (teff_fiber){.stack = stacks + (k + 1) * stack_stride() - TEFF_FIBER_STACK,
                          .block = b,
                          .thread = (int)(k % TEFF_BLOCK)};
        mprotect(stacks + k * stack_stride(), stack_stride() - TEFF_FIBER_STACK, PROT_NONE);
        create(f);
    }
    return true;
}

void teff_check_fibers_close(void) {
    munmap(machine->stacks, FIBERS * stack_stride());
    free(machine);
    machine = nullptr;
}

static void describe(const teff_fiber *f, char *where, size_t capacity) {
    where[0] = '\0';
    for (int d = 0; f->has_index && d < teff_this_launch->kernel->loop->rank; d++)
        snprintf(where + strlen(where), capacity - strlen(where), "%s%" PRId64,
                 d ? ", " : " at index ", f->index[d]);
    if (f->site)
        snprintf(where + strlen(where), capacity - strlen(where), ", in %s", f->site);
}

bool teff_check_run(const teff_check_launch *launch, char *where, char *what, size_t capacity) {
    if (machine->culprit) {
        snprintf(what, capacity, "an earlier kernel has faulted");
        where[0] = '\0';
        return false;
    }
    teff_this_launch = launch;
    teff_check_launches++;
    machine->what = what;
    machine->capacity = capacity;
    machine->blocks_started = 0;
    machine->first_block = teff_check_random();
    machine->block_step = teff_check_seed && launch->plan.blocks % PRIME ? PRIME : 1;
    for (int k = 0; k < TEFF_CHECK_BLOCKS; k++)
        start_block(&machine->blocks[k]);
    if (!sigsetjmp(machine->host, 0))
        run_another();
    if (machine->culprit)
        describe(machine->culprit, where, capacity);
    return !machine->culprit;
}
