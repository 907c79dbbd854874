/* All that device code knows of the hardware. Scalars and pointers only, so that the calling
 * convention of the host, for which the callers are compiled, does not matter. */
#pragma once

#include <stdint.h>

#define TEFF_ALL_LANES 0xffffffffU

int teff_gpu_thread(void);
int teff_gpu_threads(void);
int teff_gpu_block(void);
int teff_gpu_blocks(void);

/* The block's shared memory, aligned to 16 bytes. */
char *teff_gpu_shared(void);

/* Whether it is in this thread's local variables, whose addresses are the same for every thread. */
bool teff_gpu_is_private(const void *address);

const struct teff_gpu_globals *teff_gpu_globals_address(void);

/* Each orders memory among the threads that take part. */
void teff_gpu_barrier(void);
void teff_gpu_sync_lanes(uint32_t lanes);

/* Every lane in `lanes` must make the same call. */
uint32_t teff_gpu_shuffle(uint32_t lanes, uint32_t word, int from);
uint32_t teff_gpu_ballot(uint32_t lanes, bool vote);

/* The lanes that have the same low byte. All must call it. */
uint32_t teff_gpu_match_byte(uint32_t word);

/* Acquire-release fences: for the GPU's threads, and for the host's as well. */
void teff_gpu_fence(void);
void teff_gpu_fence_system(void);

/* Relaxed atomic accesses to global memory: for the GPU's threads, and for the host's as well. */
uint64_t teff_gpu_load(const uint64_t *from);
void teff_gpu_store(uint64_t *to, uint64_t word);
void teff_gpu_store_system(uint64_t *to, uint64_t word);

/* The same, but it releases. */
void teff_gpu_release_system(uint64_t *to, uint64_t word);

/* Loads that acquire, for the GPU's threads. Only teffcc calls them. */
uint32_t teff_gpu_acquire32(const uint32_t *from);
uint64_t teff_gpu_acquire64(const uint64_t *from);

/* Every loop that waits for another thread calls this on each turn. */
void teff_gpu_yield(uint32_t nanoseconds);

/* A fence that also takes part in one total order of such fences. */
void teff_gpu_fence_sequential(void);

/* Keeps the compiler from moving memory accesses across it. */
void teff_gpu_compiler_barrier(void);

/* printf, with the values packed as in a struct. */
void teff_gpu_print(const char *format, const void *values);

/* Prints a failed assertion and stops the GPU. */
[[noreturn]] void teff_gpu_abort(const char *message, const char *file, unsigned line,
                                 const char *function);

/* Marks the start of an iteration that reads nothing that the previous ones store plainly, so that
 * teffcc can start its loads early. */
void teff_gpu_iteration(void);

/* Marks a kernel that gains more from starting its loads together than from saving registers. */
void teff_gpu_favour_loads(void);

/* The lanes that happen to be here together, and those of `lanes` that have the same key. */
uint32_t teff_gpu_active(void);
uint32_t teff_gpu_match(uint32_t lanes, uint64_t key);

/* A number that no other running thread has, and that is not 0. */
uint64_t teff_gpu_identity(void);

/* A hint: where the thread is in the hardware, below the space's concurrency as a rule. */
uint32_t teff_gpu_place(void);

/* A lock: claiming changes 0 to `holder` and acquires, and unclaiming stores 0 and releases. */
bool teff_gpu_claim(uint32_t *word, uint32_t holder);
void teff_gpu_unclaim(uint32_t *word);

/* Such as 75 or 90. teffcc makes it a constant, and then compiles the code for each architecture.
 */
int teff_gpu_architecture(void);

/* Relaxed 16-byte atomics, from sm_90. The swap replaces the expected value with what it found. */
void teff_gpu_load16(const void *from, uint64_t *low, uint64_t *high);
void teff_gpu_swap16_if(void *object, uint64_t *low, uint64_t *high, uint64_t new_low,
                        uint64_t new_high);
