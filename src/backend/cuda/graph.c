/* A recorded graph as a CUDA graph. The usual launch code runs, and adds nodes in place of
 * launching. Each node has scratch buffers of its own, since nodes may run at the same time. */
#include "core/graph.h"
#include "backend/cuda/device.h"

#include <stdlib.h>

typedef struct built {
    CUgraphExec executable;
    teff_gpu_buffers buffers[]; /* for each node */
} built;

static teff_status add_node(teff_cuda *cuda, const teff_task *t, teff_gpu_buffers *buffers) {
    teff_gpu *const gpu = &cuda->gpu;
    teff_cuda_capture *const capture = cuda->capture;
    capture->last = nullptr;
    gpu->buffers = buffers;
    const teff_status status = t->job.kernel ? teff_gpu_launch_job(gpu, &t->job)
                                             : gpu->driver->copy(gpu, t->to, t->from, t->bytes);
    gpu->buffers = nullptr;
    if (status || capture->last)
        return status;
    return teff_cuda_check(gpu,
                           teff_cu.cuGraphAddEmptyNode(&capture->last, capture->graph,
                                                       capture->after, capture->after_count),
                           "record", "an empty launch");
}

/* `nodes` has room for a handle for each node, and then for the longest list of dependencies. */
static teff_status add_nodes(teff_cuda *cuda, const teff_graph *graph, built *b,
                             CUgraphNode *nodes) {
    teff_cuda_capture capture = {};
    TEFF_TRY(teff_cuda_check(&cuda->gpu, teff_cu.cuGraphCreate(&capture.graph, 0), "make a graph",
                             nullptr));
    cuda->capture = &capture;
    teff_status status = TEFF_OK;
    for (int k = 0; k < graph->count && !status; k++) {
        const teff_graph_node *const node = &graph->nodes[k];
        for (int d = 0; d < node->after_count; d++)
            nodes[graph->count + d] = nodes[node->after[d]];
        capture.after = nodes + graph->count;
        capture.after_count = (size_t)node->after_count;
        status = add_node(cuda, node->task, &b->buffers[k]);
        nodes[k] = capture.last;
    }
    cuda->capture = nullptr;
    if (!status)
        status = teff_cuda_check(
            &cuda->gpu, teff_cu.cuGraphInstantiateWithFlags(&b->executable, capture.graph, 0),
            "prepare a graph", nullptr);
    teff_cu.cuGraphDestroy(capture.graph);
    return status;
}

static void destroy(teff_gpu *gpu, built *b, int count) {
    if (b && b->executable)
        teff_cu.cuGraphExecDestroy(b->executable);
    for (int k = 0; b && k < count; k++)
        teff_gpu_release_set(gpu, &b->buffers[k]);
}

teff_status teff_cuda_build_graph(teff_graph *graph) {
    const teff_gpu_turn turn = teff_gpu_enter(graph->space);
    if (!turn.gpu)
        return TEFF_ERROR_DEVICE;
    built *const b = calloc(1, sizeof *b + (size_t)graph->count * sizeof *b->buffers);
    CUgraphNode *const nodes =
        (CUgraphNode *)calloc(2 * (size_t)graph->count + 1, sizeof(CUgraphNode));
    const teff_status status =
        b && nodes ? add_nodes((teff_cuda *)turn.gpu, graph, b, nodes)
                   : teff_fail(TEFF_ERROR_MEMORY, "teff_graph_end: out of host memory");
    free((void *)nodes);
    if (status) {
        destroy(turn.gpu, b, graph->count);
        free(b);
    } else {
        graph->built = b;
    }
    return teff_gpu_leave(turn, status);
}

teff_status teff_cuda_launch_graph(teff_graph *graph) {
    const teff_gpu_turn turn = teff_gpu_enter(graph->space);
    if (!turn.gpu)
        return TEFF_ERROR_DEVICE;
    for (int k = 0; k < graph->count && !turn.gpu->more_suspects; k++)
        if (graph->nodes[k].task->job.kernel)
            teff_gpu_suspect(turn.gpu, graph->nodes[k].task->job.kernel->name);
    const CUresult result =
        teff_cu.cuGraphLaunch(((built *)graph->built)->executable, ((teff_cuda *)turn.gpu)->stream);
    return teff_gpu_leave(turn, teff_cuda_check(turn.gpu, result, "launch a graph", nullptr));
}

/* On the root, since the graph's own instance may have been freed. */
void teff_cuda_free_graph(teff_graph *graph) {
    teff_instances_fence(graph->root);
    const teff_gpu_turn turn = teff_gpu_enter(graph->root);
    if (!turn.gpu)
        return;
    const teff_status status = teff_gpu_wait(turn.gpu);
    destroy(turn.gpu, graph->built, graph->count);
    teff_gpu_leave(turn, status);
}
