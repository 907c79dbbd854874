#include "core/task.h"

#include <stdlib.h>
#include <string.h>

static teff_task *create(const teff_task *contents, size_t args_size) {
    void *memory;
    if (!posix_memalign(&memory, alignof(teff_task), sizeof *contents + args_size))
        return memcpy(memory, contents, sizeof *contents);
    teff_fail(TEFF_ERROR_MEMORY, "cannot keep a launch or a copy for later: out of host memory");
    return nullptr;
}

teff_task *teff_task_of_launch(const teff_job *job) {
    teff_task *const task = create(&(teff_task){.job = *job}, job->kernel->args_size);
    if (task)
        task->job.args = memcpy(task->args, job->args, job->kernel->args_size);
    return task;
}

teff_task *teff_task_of_copy(void *to, const void *from, size_t bytes) {
    return create(&(teff_task){.to = to, .from = from, .bytes = bytes}, 0);
}
