/* The list of instances. One that has been freed is kept, closed, so that a view that still names
 * it gets an error, until so many have followed it that it is used again. */
#include "core/graph.h"
#include "core/seat.h"

#include <pthread.h>
#include <stdlib.h>
#include <teff/instance.h>
#include <teff/team.h>

enum { MOST_PARTS = 1024, KEPT_CLOSED = 4096 };

static teff_space instances, oldest_closed, newest_closed;
static int closed_count;
static unsigned made;

/* Guards the lists. It is held while waiting, so that no instance is closed under a fence. */
static pthread_rwlock_t closing = PTHREAD_RWLOCK_INITIALIZER;

static void put_away(teff_space instance) {
    instance->state = nullptr;
    instance->next = nullptr;
    *(closed_count++ ? &newest_closed->next : &oldest_closed) = instance;
    newest_closed = instance;
}

teff_space teff_instance_create(teff_space parent,
                                teff_status (*open)(teff_space instance, teff_space parent,
                                                    const void *how),
                                const void *how) {
    pthread_rwlock_wrlock(&closing);
    teff_space instance = closed_count > KEPT_CLOSED ? oldest_closed : malloc(sizeof *instance);
    if (closed_count > KEPT_CLOSED) {
        oldest_closed = instance->next;
        closed_count--;
    }
    const unsigned number = ++made;
    pthread_rwlock_unlock(&closing);
    if (!instance) {
        teff_fail(TEFF_ERROR_MEMORY, "cannot make an instance: out of host memory");
        return nullptr;
    }
    *instance = (struct teff_instance){.backend = parent->backend,
                                       .device = parent->device,
                                       .number = number,
                                       .root = parent->root,
                                       .concurrency = parent->concurrency,
                                       .limits = parent->limits};
    const teff_status status = open(instance, parent, how);
    pthread_rwlock_wrlock(&closing);
    if (status) {
        put_away(instance);
    } else {
        __atomic_fetch_add(&parent->root->instances, 1, __ATOMIC_RELAXED);
        instance->next = instances;
        instances = instance;
    }
    pthread_rwlock_unlock(&closing);
    return status ? nullptr : instance;
}

teff_status teff_space_split(teff_space space, int count, teff_space *parts) {
    TEFF_TRY(teff_space_check(space, __func__));
    if (count < 1 || count > MOST_PARTS)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "teff_space_split: the count must be from 1 to %d, not %d", MOST_PARTS,
                         count);
    TEFF_TRY(teff_fence(space));
    for (int k = 0; k < count; k++) {
        parts[k] = space->backend->split
                       ? teff_instance_create(space, space->backend->split, &(teff_part){k, count})
                       : space;
        if (parts[k])
            continue;
        const teff_status status = teff_last_failure();
        while (k--)
            teff_space_free(parts[k]);
        return status;
    }
    return TEFF_OK;
}

teff_status teff_instances_fence(const struct teff_instance *root) {
    teff_status first = TEFF_OK;
    /* A kernel cannot wait for work that may be waiting for it. */
    if (teff_this_seat.space || (root && !__atomic_load_n(&root->instances, __ATOMIC_RELAXED)))
        return first;
    pthread_rwlock_rdlock(&closing);
    for (teff_space s = instances; s; s = s->next) {
        const teff_status status = !root || s->root == root ? s->backend->fence(s) : TEFF_OK;
        first = first ? first : status;
    }
    pthread_rwlock_unlock(&closing);
    return first;
}

static void close_instance(teff_space instance) {
    teff_space_free_tokens(instance);
    pthread_rwlock_wrlock(&closing);
    instance->backend->close(instance);
    teff_space *link = &instances;
    while (*link != instance)
        link = &(*link)->next;
    *link = instance->next;
    __atomic_fetch_sub(&instance->root->instances, 1, __ATOMIC_RELAXED);
    put_away(instance);
    pthread_rwlock_unlock(&closing);
}

/* Waits for the others too, since they may have been told to wait for this one. */
teff_status teff_space_free(teff_space instance) {
    TEFF_TRY(teff_space_check(instance, __func__));
    if (instance->root == instance)
        return TEFF_OK;
    const teff_status status = teff_instances_fence(instance->root);
    close_instance(instance);
    return status;
}

void teff_instances_close(void) {
    while (instances)
        close_instance(instances);
    for (teff_space next; closed_count; closed_count--, oldest_closed = next) {
        next = oldest_closed->next;
        free(oldest_closed);
    }
}

void teff_instances_forked(void) {
    closing = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
    for (teff_space s = instances; s; s = s->next)
        s->backend->forked(s);
}

teff_status teff_space_wait(teff_space waiter, teff_space other) {
    TEFF_TRY(teff_space_check(waiter, __func__));
    TEFF_TRY(teff_space_check(other, __func__));
    TEFF_TRY(teff_graph_refuse_wait(waiter, __func__));
    if (waiter == other)
        return TEFF_OK;
    return waiter->backend == other->backend && waiter->backend->follow
               ? waiter->backend->follow(waiter, other)
               : teff_fence(other);
}

teff_team_limits teff_team_limits_of(teff_space space) {
    return teff_space_check(space, __func__) ? (teff_team_limits){} : space->limits;
}
