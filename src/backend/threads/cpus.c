#include "backend/threads/cpus.h"

#include "core/arithmetic.h"
#include "core/ranks.h"
#include "core/settings.h"

#include <glob.h>
#include <hwloc.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/* In topological order, so that neighbouring shares of a range share caches and memory. */
static int *list_processors(hwloc_topology_t topology, hwloc_const_cpuset_t mask, int count) {
    int *const list = calloc((size_t)count, sizeof *list);
    hwloc_obj_t unit = nullptr;
    for (int k = 0; list && k < count; k++) {
        unit = hwloc_get_next_obj_inside_cpuset_by_type(topology, mask, HWLOC_OBJ_PU, unit);
        list[k] = (int)unit->os_index;
    }
    return list;
}

/* Open MPI binds ranks for programs of one thread unless it is told otherwise. Such a rank moves to
 * its share of the launcher's own processors. */
static void take_share(teff_ranks ranks, hwloc_topology_t topology, hwloc_cpuset_t mask) {
    hwloc_cpuset_t all = hwloc_bitmap_alloc(), share = hwloc_bitmap_alloc();
    const int count =
        all && share && !hwloc_get_proc_cpubind(topology, getppid(), all, HWLOC_CPUBIND_PROCESS)
            ? hwloc_get_nbobjs_inside_cpuset_by_type(topology, all, HWLOC_OBJ_PU)
            : 0;
    int *const list = count >= ranks.locals && !hwloc_bitmap_isequal(all, mask)
                          ? list_processors(topology, all, count)
                          : nullptr;
    for (int k = 0, each = count / ranks.locals; list && k < each; k++)
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): local is below locals
        hwloc_bitmap_set(share, (unsigned)list[ranks.local * each + k]);
    if (list && !hwloc_set_cpubind(topology, share, HWLOC_CPUBIND_PROCESS))
        hwloc_bitmap_copy(mask, share);
    free(list);
    hwloc_bitmap_free(all);
    hwloc_bitmap_free(share);
}

/* Returns whether each thread has a processor of the mask to itself. */
static bool size_pool(teff_cpus *cpus, int requested, int locals, int in_mask, int in_machine) {
    /* A launcher spreads ranks evenly, so this many of them have the same mask. */
    const int64_t sharers = max64(1, (int64_t)locals * in_mask / in_machine);
    const int quota = teff_cgroup_quota("/proc/self/cgroup", "/proc/self/mountinfo");
    const int64_t limit =
        clamp64(min64(in_mask / sharers, quota ? quota / locals : in_mask), 1, TEFF_MAX_THREADS);
    *cpus = (teff_cpus){.threads = requested ? requested : (int)limit};
    cpus->crowded = cpus->threads > limit;
    return cpus->threads == in_mask && !cpus->crowded;
}

static bool choose(teff_cpus *cpus, int requested, teff_ranks ranks, hwloc_topology_t topology,
                   hwloc_cpuset_t mask) {
    hwloc_const_cpuset_t machine = hwloc_topology_get_topology_cpuset(topology);
    if (hwloc_get_cpubind(topology, mask, HWLOC_CPUBIND_PROCESS) ||
        hwloc_bitmap_and(mask, mask, machine) || hwloc_bitmap_iszero(mask))
        return false;
    if (ranks.bound_by_default)
        take_share(ranks, topology, mask);
    const int in_mask = hwloc_bitmap_weight(mask);
    return !size_pool(cpus, requested, ranks.locals, in_mask, hwloc_bitmap_weight(machine)) ||
           (cpus->bind_to = list_processors(topology, mask, in_mask));
}

static bool find_by_topology(teff_cpus *cpus, int requested, teff_ranks ranks) {
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology))
        return false;
    /* The x86 component would move this thread across every processor to read CPUID. */
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    /* Caches take time to discover, and do not change the order of the cores. */
    hwloc_topology_set_cache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_cpuset_t mask = hwloc_bitmap_alloc();
    const bool found =
        mask && !hwloc_topology_load(topology) && choose(cpus, requested, ranks, topology, mask);
    hwloc_bitmap_free(mask);
    hwloc_topology_destroy(topology);
    return found;
}

static bool find_by_mask(teff_cpus *cpus, int requested, const cpu_set_t *mask) {
    const int in_mask = CPU_COUNT(mask);
    if (!size_pool(cpus, requested, 1, in_mask, in_mask))
        return true;
    cpus->bind_to = calloc((size_t)in_mask, sizeof *cpus->bind_to);
    for (int processor = 0, k = 0; cpus->bind_to && k < in_mask; processor++)
        if (CPU_ISSET((size_t)processor, mask))
            cpus->bind_to[k++] = processor;
    return cpus->bind_to != nullptr;
}

static bool has_several_memory_nodes(void) {
    glob_t nodes;
    if (glob("/sys/devices/system/node/node[0-9]*", GLOB_NOSORT, nullptr, &nodes))
        return false;
    const bool several = nodes.gl_pathc > 1;
    globfree(&nodes);
    return several;
}

/* hwloc takes milliseconds to start, and loads OpenCL and X11 to do so. A process that has one
 * memory node to itself has nothing to place. */
bool teff_cpus_find(teff_cpus *cpus, int requested) {
    const teff_ranks ranks = teff_ranks_find();
    cpu_set_t mask;
    return ranks.world >= 0 || has_several_memory_nodes() ||
                   sched_getaffinity(getpid(), sizeof mask, &mask)
               ? find_by_topology(cpus, requested, ranks)
               : find_by_mask(cpus, requested, &mask);
}
