/* Recording is the same on every space. A back end may build its own form of the graph; otherwise
 * the nodes are submitted back to back, which on the CPU finds the workers still awake. */
#include "core/graph.h"
#include "core/owner.h"

#include "tools/tools.h"
#include <stdlib.h>
#include <string.h>

thread_local teff_graph *teff_recording;

static teff_status out_of_memory(void) {
    return teff_fail(TEFF_ERROR_MEMORY, "cannot record a graph: out of host memory");
}

teff_status teff_graph_refuse_wait(const struct teff_instance *space, const char *caller) {
    if (!teff_is_recording(space))
        return TEFF_OK;
    return teff_fail(TEFF_ERROR_STATE,
                     "%s: it would wait, and a graph is being recorded; use result_in_space and "
                     "asynchronous copies",
                     caller);
}

static teff_status check_recording(const teff_graph *graph, const char *caller) {
    return graph && graph == teff_recording
               ? TEFF_OK
               : teff_fail(TEFF_ERROR_STATE, "%s: this thread is not recording that graph", caller);
}

teff_graph *teff_graph_begin(teff_space space) {
    if (teff_space_check(space, __func__))
        return nullptr;
    if (teff_recording) {
        teff_fail(TEFF_ERROR_STATE, "teff_graph_begin: this thread is already recording a graph");
        return nullptr;
    }
    if (!(teff_recording = calloc(1, sizeof *teff_recording)))
        out_of_memory();
    else
        *teff_recording =
            (teff_graph){.space = space, .root = space->root, .lifetime = teff_lifetime()};
    return teff_recording;
}

teff_node teff_graph_last(const teff_graph *graph) { return graph ? graph->count - 1 : -1; }

teff_status teff_graph_depend(teff_graph *graph, int count, const teff_node *nodes) {
    TEFF_TRY(check_recording(graph, "teff_graph_after"));
    for (int k = 0; k < count; k++)
        if (nodes[k] < 0 || nodes[k] >= graph->count)
            return teff_fail(TEFF_ERROR_ARGUMENT,
                             "teff_graph_after: %d is none of the graph's %d nodes", nodes[k],
                             graph->count);
    teff_node *const after = calloc(count > 0 ? (size_t)count : 1, sizeof *after);
    if (!after)
        return out_of_memory();
    int distinct = 0;
    for (int k = 0; k < count; k++) {
        int same = 0;
        while (same < distinct && after[same] != nodes[k])
            same++;
        after[same] = nodes[k];
        distinct += same == distinct;
    }
    free(graph->pending.after);
    graph->pending = (teff_graph_node){nullptr, after, distinct};
    return TEFF_OK;
}

static teff_status make_room(teff_graph *graph) {
    if (!graph->pending.after)
        TEFF_TRY(teff_graph_depend(graph, graph->count > 0, &(teff_node){graph->count - 1}));
    if (graph->count < graph->capacity)
        return TEFF_OK;
    teff_graph_node *const larger =
        reallocarray(graph->nodes, 2 * (size_t)graph->count + 1, sizeof *larger);
    if (!larger)
        return out_of_memory();
    graph->nodes = larger;
    graph->capacity = 2 * graph->count + 1;
    return TEFF_OK;
}

teff_status teff_graph_record(teff_task *task) {
    teff_graph *const graph = teff_recording;
    const teff_status status = task ? make_room(graph) : TEFF_ERROR_MEMORY;
    if (status) {
        free(task);
        return status;
    }
    graph->pending.task = task;
    graph->nodes[graph->count++] = graph->pending;
    graph->pending = (teff_graph_node){};
    return TEFF_OK;
}

typedef struct teff_kept {
    teff_deleter *dispose;
    void *pointer, *context;
    struct teff_kept *next;
} kept;

teff_status teff_graph_keep(teff_deleter *dispose, void *pointer, void *context) {
    kept *const k = malloc(sizeof *k);
    if (!k)
        return out_of_memory();
    *k = (kept){dispose, pointer, context, teff_recording->kept};
    teff_recording->kept = k;
    return TEFF_OK;
}

/* The host keeps the recorded order. A simulated GPU runs each node as early as its dependencies
 * allow, so that a missing one shows. */
static teff_status choose_order(teff_graph *graph) {
    teff_node *const order = graph->order = calloc((size_t)graph->count + 1, sizeof *order);
    if (!order)
        return out_of_memory();
    for (int node = 0; node < graph->count; node++) {
        int place = node;
        for (bool blocked = graph->space->backend->is_host; place > 0 && !blocked;
             place -= !blocked)
            for (int k = 0; k < graph->nodes[node].after_count; k++)
                blocked |= graph->nodes[node].after[k] == order[place - 1];
        memmove(order + place + 1, order + place, (size_t)(node - place) * sizeof *order);
        order[place] = node;
    }
    return TEFF_OK;
}

teff_status teff_graph_end(teff_graph *graph) {
    TEFF_TRY(check_recording(graph, __func__));
    teff_recording = nullptr;
    TEFF_TRY(teff_space_check(graph->space, __func__));
    return graph->space->backend->build_graph ? graph->space->backend->build_graph(graph)
                                              : choose_order(graph);
}

static teff_status replay(teff_graph *graph) {
    teff_space space = graph->space;
    if (graph->built)
        return space->backend->launch_graph(graph);
    for (int k = 0; k < graph->count; k++) {
        const teff_task *const t = graph->nodes[graph->order[k]].task;
        TEFF_TRY(t->job.kernel ? space->backend->launch(space, &t->job)
                               : space->backend->copy(space, t->to, t->from, t->bytes, false));
    }
    return TEFF_OK;
}

teff_status teff_graph_launch(teff_graph *graph) {
    if (!graph || (!graph->order && !graph->built))
        return teff_fail(TEFF_ERROR_STATE,
                         "teff_graph_launch: the graph has not been through teff_graph_end");
    teff_space space = graph->lifetime == teff_lifetime() ? graph->space : nullptr;
    if (!space)
        return teff_fail(TEFF_ERROR_STATE,
                         "teff_graph_launch: the graph is from before teff_finalize");
    TEFF_TRY(teff_space_check(space, __func__));
    if (teff_is_recording(space))
        return teff_fail(TEFF_ERROR_STATE,
                         "teff_graph_launch: a graph cannot be recorded into another");
    return TEFF_OBSERVED(replay(graph), .kind = TEFF_EVENT_FOR, .name = "teff_graph_launch",
                         .space = space);
}

void teff_graph_free(teff_graph *graph) {
    if (!graph)
        return;
    if (teff_recording == graph)
        teff_recording = nullptr;
    const bool is_open = graph->lifetime == teff_lifetime();
    if (graph->built && is_open)
        graph->root->backend->free_graph(graph);
    free(graph->built);
    for (kept *next; graph->kept; graph->kept = next) {
        next = graph->kept->next;
        graph->kept->dispose(graph->kept->pointer, is_open ? graph->kept->context : nullptr);
        free(graph->kept);
    }
    for (int k = 0; k < graph->count; k++) {
        free(graph->nodes[k].task);
        free(graph->nodes[k].after);
    }
    free(graph->pending.after);
    free(graph->nodes);
    free(graph->order);
    free(graph);
}
