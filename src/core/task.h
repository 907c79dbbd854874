/* A launch or a copy, kept for later. */
#pragma once

#include "core/backend.h"

typedef struct teff_task {
    teff_job job; /* with no kernel, the task is a copy */
    void *to;
    const void *from;
    size_t bytes;
    struct teff_task *next;
    alignas(256) char args[];
} teff_task;

/* Each reports a lack of memory and returns nullptr. The caller frees the task. */
teff_task *teff_task_of_launch(const teff_job *job);
teff_task *teff_task_of_copy(void *to, const void *from, size_t bytes);
