/* Which processors this process may use, and where workers go. */
#pragma once

typedef struct teff_cpus {
    int threads;  /* the pool's size */
    bool crowded; /* there are more threads than processors to run them */
    int *bind_to; /* for each thread an operating-system processor number; nullptr for no binding */
} teff_cpus;

/* `requested` is 0 for as many threads as fit. Fails only for lack of memory, or of a topology.
 * The caller frees bind_to. */
bool teff_cpus_find(teff_cpus *cpus, int requested);

/* The CPU quota in whole processors, or 0 for none, from files in the formats of /proc/self/cgroup
 * and /proc/self/mountinfo. */
int teff_cgroup_quota(const char *cgroup_path, const char *mountinfo_path);
