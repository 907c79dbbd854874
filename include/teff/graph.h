/* Graphs: work that is recorded once and replayed at a fraction of the cost of submitting it. */
#pragma once

#include <teff/detail/preprocessor.h>
#include <teff/space.h>

typedef struct teff_graph teff_graph;
typedef int teff_node;

/* From now on, this thread's launches and asynchronous copies on the space are recorded and not
 * run. Each keeps the arguments that it was given, so values that change belong in memory, and
 * results must stay in the space. Anything that would wait is an error. Memory that this thread
 * frees meanwhile lasts as long as the graph. */
TEFF_API teff_graph *teff_graph_begin(teff_space space);

/* What was recorded last. */
TEFF_API teff_node teff_graph_last(const teff_graph *graph);

/* Each node follows the one before, unless this says that the next follows these nodes instead:
 * teff_graph_after(graph, a, b). With none, it follows nothing. */
#define teff_graph_after(...)                                                     \
    teff_graph_depend(TEFF_PP_FIRST(__VA_ARGS__), TEFF_PP_COUNT(__VA_ARGS__) - 1, \
                      (const teff_node[]){TEFF_PP_EACH(TEFF_PP_LISTED, __VA_ARGS__) 0})
TEFF_API teff_status teff_graph_depend(teff_graph *graph, int count, const teff_node *nodes);

TEFF_API teff_status teff_graph_end(teff_graph *graph);

/* Submits the whole graph to its space. The memory that it uses must still be allocated. */
TEFF_API teff_status teff_graph_launch(teff_graph *graph);

/* Safe while a launch of it is in progress. NULL is ignored. */
TEFF_API void teff_graph_free(teff_graph *graph);
