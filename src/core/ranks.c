#include "core/ranks.h"
#include "core/arithmetic.h"
#include <limits.h>
#include <stdlib.h>

static int number_in(const char *variable, int absent) {
    const char *const text = getenv(variable);
    return text ? (int)clamp64(strtol(text, nullptr, 10), 0, INT_MAX) : absent;
}

/* Slurm lists the counts of all nodes, as in "2(x3),1". */
static int count_of_node(const char *list, long node) {
    for (char *end;; list = end + 1) {
        const long count = strtol(list, &end, 10);
        const long repeats = end[0] == '(' && end[1] == 'x' ? strtol(end + 2, &end, 10) : 1;
        end += *end == ')';
        node -= clamp64(repeats, 1, INT_MAX);
        if (node < 0 || *end != ',')
            return (int)clamp64(count, 1, INT_MAX);
    }
}

teff_ranks teff_ranks_find(void) {
    /* Open MPI, MVAPICH, MPICH and PALS. Slurm comes last, as it may have started one of those. */
    static const struct {
        const char *world, *local, *locals;
    } launchers[] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
        {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
        {"PMI_RANK", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
        {"PALS_RANKID", "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"}};
    for (size_t k = 0; k < sizeof launchers / sizeof *launchers; k++) {
        const int locals = number_in(launchers[k].locals, 0);
        if (locals)
            return (teff_ranks){
                number_in(launchers[k].world, 0), number_in(launchers[k].local, 0) % locals, locals,
                getenv("OMPI_MCA_orte_bound_at_launch") &&
                    !getenv("OMPI_MCA_hwloc_base_binding_policy") &&
                    !getenv("OMPI_MCA_rmaps_base_mapping_policy") &&
                    !getenv("OMPI_MCA_hwloc_base_cpu_set") &&
                    !getenv("OMPI_MCA_hwloc_base_cpu_list") && !getenv("OMPI_MCA_orte_rankfile") &&
                    !getenv("OMPI_MCA_rmaps_rank_file_path")};
    }
    const char *const counts = getenv("SLURM_STEP_TASKS_PER_NODE");
    if (!counts)
        return (teff_ranks){-1, 0, 1, false};
    const int locals = count_of_node(counts, number_in("SLURM_NODEID", 0));
    return (teff_ranks){number_in("SLURM_PROCID", 0), number_in("SLURM_LOCALID", 0) % locals,
                        locals, false};
}
