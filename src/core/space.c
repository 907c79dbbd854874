/* The list of back ends, and the choice among them. Each is opened when first asked for. */
#include "core/graph.h"
#include "core/settings.h"

#include "tools/tools.h"
#include <pthread.h>
#include <stdlib.h>
#include <teff/detail/image.h>
#include <teff/runtime.h>
#include <teff/token.h>

enum { SERIAL, THREADS, CUDA, CHECK, SPACES };

/* Static, so that a handle kept past teff_finalize is still safe to examine. */
static struct teff_instance spaces[SPACES] = {
    [SERIAL] = {.backend = &teff_serial_backend},
    [THREADS] = {.backend = &teff_threads_backend},
    [CUDA] = {.backend = &teff_cuda_backend},
    [CHECK] = {.backend = &teff_check_backend},
};
static pthread_mutex_t opening_lock = PTHREAD_MUTEX_INITIALIZER;
static bool has_gpu_code, has_check_code;

void teff_image_announce(bool with_check) {
    __atomic_store_n(&has_gpu_code, true, __ATOMIC_RELAXED);
    if (with_check)
        __atomic_store_n(&has_check_code, true, __ATOMIC_RELAXED);
}

bool teff_program_has_check_code(void) {
    return __atomic_load_n(&has_check_code, __ATOMIC_RELAXED);
}
bool teff_program_has_gpu_code(void) { return __atomic_load_n(&has_gpu_code, __ATOMIC_RELAXED); }

static teff_status check_initialized(const char *caller) {
    if (teff_is_initialized())
        return TEFF_OK;
    return teff_fail(TEFF_ERROR_STATE, "%s: called before teff_init or after teff_finalize",
                     caller);
}

teff_status teff_space_refuse(const struct teff_instance *space, const char *caller) {
    TEFF_TRY(check_initialized(caller));
    if (!space)
        return teff_fail(TEFF_ERROR_ARGUMENT, "%s: the space is NULL", caller);
    return teff_fail(TEFF_ERROR_STATE,
                     "%s: the space '%s' has been closed by teff_space_free or teff_finalize",
                     caller, space->backend->name);
}

static teff_opening try_open(teff_space space) {
    if (!__atomic_load_n(&space->tried, __ATOMIC_ACQUIRE)) {
        pthread_mutex_lock(&opening_lock);
        if (!space->tried) {
            space->root = space;
            space->opening = space->backend->open(space);
            __atomic_store_n(&space->tried, true, __ATOMIC_RELEASE);
        }
        pthread_mutex_unlock(&opening_lock);
    }
    return space->opening;
}

static teff_space require(int index) {
    teff_space space = &spaces[index];
    if (try_open(space) == TEFF_OPENED)
        return space;
    teff_fail(TEFF_ERROR_UNAVAILABLE, "the space '%s' is not available: %s", space->backend->name,
              space->missing);
    return nullptr;
}

int teff_default_index(void) {
    if (teff_chosen.space >= 0)
        return teff_chosen.space;
    return teff_program_has_gpu_code() && try_open(&spaces[CUDA]) != TEFF_ABSENT ? CUDA : THREADS;
}

teff_space teff_default_space(void) {
    return check_initialized(__func__) ? nullptr : require(teff_default_index());
}

teff_space teff_host_space(void) {
    return check_initialized(__func__) ? nullptr
                                       : require(teff_chosen.space == SERIAL ? SERIAL : THREADS);
}

static teff_status find(const char *caller, const char *name, int *index) {
    TEFF_TRY(check_initialized(caller));
    return teff_settings_parse_space(caller, name ? name : "(NULL)", index);
}

teff_space teff_get_space(const char *name) {
    int index;
    return find(__func__, name, &index) ? nullptr : require(index);
}

const char *teff_space_missing(const char *name) {
    int index;
    if (find(__func__, name, &index))
        return "the request was invalid";
    return try_open(&spaces[index]) == TEFF_OPENED ? nullptr : spaces[index].missing;
}

const char *teff_known_space(int index) {
    return index >= 0 && index < SPACES ? spaces[index].backend->name : nullptr;
}

const char *teff_space_name(teff_space space) {
    return teff_space_check(space, __func__) ? "" : space->backend->name;
}

int teff_space_concurrency(teff_space space) {
    return teff_space_check(space, __func__) ? 0 : space->concurrency;
}

bool teff_space_is_host(teff_space space) {
    return !teff_space_check(space, __func__) && space->backend->is_host;
}

teff_status teff_fence(teff_space space) {
    TEFF_TRY(teff_space_check(space, __func__));
    TEFF_TRY(teff_graph_refuse_wait(space, __func__));
    return TEFF_OBSERVED(space->backend->fence(space), .kind = TEFF_EVENT_FENCE,
                         .name = "teff_fence", .space = space);
}

void teff_space_free_tokens(teff_space space) {
    if (space->tokens)
        teff_tokens_free(space->tokens);
    free(space->tokens);
    space->tokens = nullptr;
}

teff_status teff_spaces_wait(void) {
    teff_status first = teff_instances_fence(nullptr);
    for (int k = 0; k < SPACES; k++) {
        const bool is_open = __atomic_load_n(&spaces[k].tried, __ATOMIC_ACQUIRE) && spaces[k].state;
        const teff_status status = is_open ? spaces[k].backend->fence(&spaces[k]) : TEFF_OK;
        first = first ? first : status;
    }
    return first;
}

teff_status teff_spaces_finish(void) {
    teff_recording = nullptr;
    const teff_status status = teff_spaces_wait();
    teff_instances_close();
    for (int k = 0; k < SPACES; k++)
        teff_space_free_tokens(&spaces[k]);
    return status;
}

void teff_spaces_close(void) {
    for (int k = SPACES - 1; k >= 0; k--) {
        if (spaces[k].state)
            spaces[k].backend->close(&spaces[k]);
        spaces[k] = (struct teff_instance){.backend = spaces[k].backend};
    }
}

/* A fork cannot wait for a space to open, because under a debugger the CUDA driver forks as it
 * starts. So the child forgets one that was half open. */
void teff_spaces_forked(void) {
    pthread_mutex_init(&opening_lock, nullptr);
    for (int k = 0; k < SPACES; k++)
        if (!spaces[k].tried)
            spaces[k] = (struct teff_instance){.backend = spaces[k].backend};
        else if (spaces[k].state)
            spaces[k].backend->forked(&spaces[k]);
    teff_instances_forked();
}
