#pragma once

#include "core/task.h"

#include <teff/detail/owner.h>
#include <teff/graph.h>

typedef struct teff_graph_node {
    teff_task *task;
    teff_node *after;
    int after_count;
} teff_graph_node;

struct teff_graph {
    teff_space space, root;
    unsigned lifetime;
    teff_graph_node *nodes; /* each follows only earlier ones */
    int count, capacity;
    teff_graph_node pending; /* the next one's dependencies, if they have been given */
    teff_node *order; /* of replay, once recording has ended, unless the back end has its own */
    struct teff_kept *kept;
    void *built; /* the back end's, from malloc */
};

/* The graph that this thread is recording, or nullptr. */
extern thread_local teff_graph *teff_recording __attribute__((tls_model("initial-exec")));

static inline bool teff_is_recording(const struct teff_instance *space) {
    return teff_recording && teff_recording->space == space;
}

/* Takes over the task, which is nullptr after a failure. */
teff_status teff_graph_record(teff_task *task);

/* Puts off dispose(pointer, context) until the graph that is being recorded is freed. After
 * teff_finalize the context is nullptr. */
teff_status teff_graph_keep(teff_deleter *dispose, void *pointer, void *context);
/* Fails if `caller`, which waits, is called while recording. */
teff_status teff_graph_refuse_wait(const struct teff_instance *space, const char *caller);
