#include "core/backend.h"
#include "core/ledger.h"
#include "core/owner.h"
#include "core/settings.h"

#include "tools/tools.h"
#include <pthread.h>
#include <stdlib.h>
#include <teff/runtime.h>

static bool initialized;
static unsigned lifetime;

unsigned teff_lifetime(void) { return lifetime; }

static void after_fork_in_child(void) {
    teff_ledger_unlock();
    teff_spaces_forked();
    teff_tools_forked();
}

bool teff_is_initialized(void) { return __atomic_load_n(&initialized, __ATOMIC_ACQUIRE); }

teff_status teff_init(int *argc, char **argv) {
    static bool handles_fork;
    if (teff_is_initialized())
        return teff_fail(TEFF_ERROR_STATE, "teff_init: called twice with no teff_finalize between");
    if (!handles_fork && pthread_atfork(teff_ledger_lock, teff_ledger_unlock, after_fork_in_child))
        return teff_fail(TEFF_ERROR_MEMORY, "teff_init: out of memory");
    handles_fork = true;
    TEFF_TRY(teff_settings_read(&teff_chosen, argc, argv));
    TEFF_TRY(teff_tools_open());
    __atomic_store_n(&initialized, true, __ATOMIC_RELEASE);
    return TEFF_OK;
}

typedef struct hook {
    void (*function)(void *context), *context;
    struct hook *earlier;
} hook;

static hook *last_hook;

teff_status teff_at_finalize(void (*function)(void *context), void *context) {
    if (!teff_is_initialized())
        return teff_space_refuse(nullptr, __func__);
    hook *const h = malloc(sizeof *h);
    if (!h)
        return teff_fail(TEFF_ERROR_MEMORY, "teff_at_finalize: out of host memory");
    teff_ledger_lock();
    *h = (hook){function, context, last_hook};
    last_hook = h;
    teff_ledger_unlock();
    return TEFF_OK;
}

teff_status teff_finalize(void) {
    if (!teff_is_initialized())
        return teff_space_refuse(nullptr, __func__);
    while (last_hook) {
        const hook h = *last_hook;
        free(last_hook);
        last_hook = h.earlier;
        h.function(h.context);
    }
    const teff_status status = teff_spaces_finish(), written = teff_tools_close();
    teff_ledger_close();
    teff_spaces_close();
    lifetime++;
    __atomic_store_n(&initialized, false, __ATOMIC_RELEASE);
    return status ? status : written;
}
