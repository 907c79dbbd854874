/* Makes each allocation and thread creation that teff asks for fail in turn. Every failure must be
 * reported, and nothing may be left afterwards. */
#include "scenario.h"
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t),
    *__libc_memalign(size_t, size_t), __libc_free(void *);

static const void *library;
static long countdown = -1;

enum { SLOTS = 4096 };
static void *live[SLOTS];

static bool is_teff(const void *caller) {
    Dl_info where;
    return library && dladdr(caller, &where) && where.dli_fbase == library;
}

#define FAILS()                              \
    (is_teff(__builtin_return_address(0)) && \
     __atomic_fetch_sub(&countdown, 1, __ATOMIC_RELAXED) == 0 && (errno = ENOMEM))

static void *replace(void *old, void *new) {
    for (int k = 0; old != new && k < SLOTS; k++)
        if (live[k] == old && __atomic_compare_exchange_n(&live[k], &(void *){old}, new, false,
                                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            break;
    return new;
}

#define TRACKED(block) (is_teff(__builtin_return_address(0)) ? replace(NULL, block) : (block))

void *malloc(size_t bytes) { return FAILS() ? NULL : TRACKED(__libc_malloc(bytes)); }
void *calloc(size_t count, size_t size) {
    return FAILS() ? NULL : TRACKED(__libc_calloc(count, size));
}
void *aligned_alloc(size_t align, size_t bytes) {
    return FAILS() ? NULL : TRACKED(__libc_memalign(align, bytes));
}
void *reallocarray(void *old, size_t count, size_t size) {
    return FAILS() ? NULL
           : old   ? replace(old, __libc_realloc(old, count * size))
                   : TRACKED(__libc_malloc(count * size));
}

void free(void *block) {
    replace(block, NULL);
    __libc_free(block);
}

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

void *mmap(void *at, size_t bytes, int access, int flags, int file, off_t offset) {
    return FAILS() ? MAP_FAILED : NEXT(mmap)(at, bytes, access, flags, file, offset);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                   void *argument) {
    return FAILS() ? EAGAIN : NEXT(pthread_create)(thread, attributes, body, argument);
}
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)

static void note(teff_status status, const char *message, void *context) {
    (void)context;
    __atomic_fetch_add(&failures, 1, __ATOMIC_RELAXED);
    if (status != TEFF_ERROR_MEMORY && !strstr(message, "memory"))
        printf("unclear: %s\n", message);
}

static int count_live(void) {
    int count = 0;
    for (int k = 0; k < SLOTS; k++)
        count += live[k] != NULL;
    return count;
}

int main(void) {
    Dl_info where;
    dladdr(dlsym(RTLD_DEFAULT, "teff_init"), &where);
    library = where.dli_fbase;
    teff_set_error_handler(note, NULL);
    for (long turn = 0;; turn++) {
        failures = 0;
        countdown = turn;
        if (!teff_init(NULL, NULL)) {
            scenario(true);
            teff_finalize();
        }
        if (count_live() || (countdown < 0) != (failures > 0))
            printf("turn %ld: %d blocks are left, after %d reports\n", turn, count_live(),
                   failures);
        memset((void *)live, 0, sizeof live);
        if (countdown >= 0)
            return printf(turn > 40 ? "done\n" : "too few turns\n") < 0;
    }
}
