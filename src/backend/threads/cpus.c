#include "backend/threads/cpus.h"

#include "core/arithmetic.h"
#include "core/settings.h"

#include <hwloc.h>
#include <stdlib.h>

/* How many ranks a launcher has started on this machine, as Open MPI, MPICH and MVAPICH say it. */
static int local_ranks(void) {
    static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                            "MV2_COMM_WORLD_LOCAL_SIZE"};
    for (size_t k = 0; k < sizeof variables / sizeof *variables; k++) {
        const char *const text = getenv(variables[k]);
        if (text)
            return (int)clamp64(strtol(text, NULL, 10), 1, INT_MAX);
    }
    return 1;
}

/* In topological order, so that neighbouring shares of a range share caches and memory. */
static int *list_processors(hwloc_topology_t topology, hwloc_const_cpuset_t mask, int count) {
    int *const list = calloc((size_t)count, sizeof *list);
    hwloc_obj_t unit = NULL;
    for (int k = 0; list && k < count; k++) {
        unit = hwloc_get_next_obj_inside_cpuset_by_type(topology, mask, HWLOC_OBJ_PU, unit);
        list[k] = (int)unit->os_index;
    }
    return list;
}

static bool choose(teff_cpus *cpus, int requested, hwloc_topology_t topology, hwloc_cpuset_t mask) {
    hwloc_const_cpuset_t machine = hwloc_topology_get_topology_cpuset(topology);
    if (hwloc_get_cpubind(topology, mask, HWLOC_CPUBIND_PROCESS) ||
        hwloc_bitmap_and(mask, mask, machine) || hwloc_bitmap_iszero(mask))
        return false;
    const int in_mask = hwloc_bitmap_weight(mask);
    /* A launcher spreads ranks evenly, so this many of them have the same mask. */
    const int64_t sharers =
        max64(1, (int64_t)local_ranks() * in_mask / hwloc_bitmap_weight(machine));
    const int quota = teff_cgroup_quota("/proc/self/cgroup", "/proc/self/mountinfo");
    const int64_t limit = clamp64(min64(in_mask / sharers, quota ? quota / local_ranks() : in_mask),
                                  1, TEFF_MAX_THREADS);
    *cpus = (teff_cpus){.threads = requested ? requested : (int)limit};
    cpus->crowded = cpus->threads > limit;
    if (cpus->threads != in_mask || cpus->crowded)
        return true;
    cpus->bind_to = list_processors(topology, mask, in_mask);
    return cpus->bind_to != NULL;
}

bool teff_cpus_find(teff_cpus *cpus, int requested) {
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology))
        return false;
    /* The x86 component would move this thread across every processor to read CPUID. */
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    hwloc_cpuset_t mask = hwloc_bitmap_alloc();
    const bool found =
        mask && !hwloc_topology_load(topology) && choose(cpus, requested, topology, mask);
    hwloc_bitmap_free(mask);
    hwloc_topology_destroy(topology);
    return found;
}
