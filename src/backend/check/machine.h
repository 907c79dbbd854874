/* The simulated GPU of the check space. There is one, and it serves one thread at a time. */
#pragma once

#include "backend/gpu/gpu.h"

enum {
    TEFF_CHECK_BLOCKS = 4,             /* resident at once */
    TEFF_CHECK_SHARED_BYTES = 64 << 10 /* for each, as on sm_75 */
};

/* Memory. Its addresses cannot be followed by the host: the same pages are mapped a second time,
 * and kernels' accesses are sent there. Addresses are never reused. */

typedef struct teff_check_region {
    char *start;
    size_t bytes;
    bool freed;
    char label[64];
} teff_check_region;

/* Each returns false and leaves errno set if it fails. */
bool teff_check_memory_open(void);
bool teff_check_memory_allocate(teff_allocation *allocation, bool zero);
void teff_check_memory_release(const void *start);
void teff_check_memory_close(void);

bool teff_check_memory_holds(const void *address);

/* The allocation nearest to an address that the memory holds; nullptr if it was freed long ago. */
const teff_check_region *teff_check_memory_nearest(const void *address);

/* Where the host can reach an address. Any that the memory does not hold is unchanged. */
char *teff_check_memory_reach(const void *address);

/* Execution. */

typedef struct teff_check_launch {
    const teff_kernel *kernel;
    teff_gpu_plan plan;
    teff_gpu_globals globals;
    const char *args;
} teff_check_launch;

/* Seed 0 runs blocks and threads in order. */
bool teff_check_fibers_open(uint64_t seed);
void teff_check_fibers_close(void);

/* Returns false if the kernel stopped on a mistake, and then writes "at index ...: what". `what` is
 * left empty if the kernel trapped. */
bool teff_check_run(const teff_check_launch *launch, char *where, char *what, size_t capacity);
