#include "mpi/stage.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <teff/runtime.h>

/* Open MPI and MPICH have this extension. Cray's MPICH is told by its own variable. Open MPI 4
 * answers only how it was built, and crashes on GPU memory if its switch is off. */
bool teff_mpi_takes_gpu_memory(void) {
    int (*const query)(void) =
        __extension__(int (*)(void)) dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
    const char *const cray = getenv("MPICH_GPU_SUPPORT_ENABLED");
    const bool *const open_mpi_switch = dlsym(RTLD_DEFAULT, "opal_cuda_support");
    if (open_mpi_switch && !*open_mpi_switch)
        return false;
    return query ? query() == 1 : cray && strcmp(cray, "1") == 0;
}

/* MPI passes GPU memory between a node's ranks by cuIpcGetMemHandle, which refuses a pool's. */
static teff_view allocate(teff_space space, int64_t bytes) {
    const bool is_direct =
        teff_space_is_host(space) ||
        (strcmp(teff_space_name(space), "cuda") == 0 && teff_mpi_takes_gpu_memory());
    return teff_view_create(
        space, 1, 1, &bytes,
        &(teff_view_options){.label = "an MPI buffer",
                             .memory = is_direct ? TEFF_MEMORY_SPACE : TEFF_MEMORY_PINNED,
                             .uninitialized = true,
                             .unpooled = true});
}

/* A GPU's stage takes far longer to allocate than a message takes to send, so some are kept. */
enum { KEPT = 16, MOST_KEPT_BYTES = 64 << 20 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static teff_view kept[KEPT];
static bool is_hooked;

static void drop_kept(void *context TEFF_UNUSED) {
    for (int k = 0; k < KEPT; k++)
        teff_owner_release(kept[k].head.owner);
    memset(kept, 0, sizeof kept);
    is_hooked = false;
}

teff_view teff_stage_get(teff_space space, int64_t bytes) {
    if (teff_space_is_host(space))
        return allocate(space, bytes);
    teff_view found = {.data = nullptr};
    pthread_mutex_lock(&lock);
    for (int k = 0; k < KEPT && !found.data; k++)
        if (kept[k].head.space == space && kept[k].dim[0].extent >= bytes &&
            kept[k].dim[0].extent / 2 <= bytes && teff_owner_count(kept[k].head.owner) == 1)
            found = teff_view_retained(kept[k]);
    pthread_mutex_unlock(&lock);
    if (found.data)
        return found;
    found = allocate(space, bytes);
    pthread_mutex_lock(&lock);
    static int next;
    if (found.data && bytes <= MOST_KEPT_BYTES &&
        (is_hooked || (is_hooked = !teff_at_finalize(drop_kept, nullptr)))) {
        teff_owner_release(kept[next].head.owner);
        kept[next] = teff_view_retained(found);
        next = (next + 1) % KEPT;
    }
    pthread_mutex_unlock(&lock);
    return found;
}
