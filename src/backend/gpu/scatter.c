/* Gives the scatter views among a launch's arguments their caches in shared memory. */
#include "backend/gpu/plan.h"
#include "core/arithmetic.h"

#include <string.h>
#include <teff/scatter.h>

enum { PARTIAL_LINES = 64 }; /* for a target that does not fit; must be a power of two */

/* Left to choose, a cache needs a block that is one run of iterations, enough updates to pay for
 * starting and ending it, and several for each element. A thread waits for each update to a cache,
 * so a partial one also needs a full GPU. */
static bool is_wanted(const teff_job *job, const teff_scatter_head *head, bool can_pay) {
    enum { FEWEST_PER_ELEMENT = 3 };
    const teff_loop *const loop = job->kernel->loop;
    const int updates = job->kernel->entry->scatter_updates;
    return head->strategy == TEFF_SCATTER_DUPLICATED ||
           (head->strategy == TEFF_SCATTER_DEFAULT && loop->pattern == TEFF_PATTERN_FOR &&
            !loop->teams && can_pay && updates >= TEFF_UPDATES_FOR_CACHE &&
            job->count >= FEWEST_PER_ELEMENT * head->count / updates);
}

void teff_gpu_plan_scatters(const teff_gpu *gpu, const teff_job *job, teff_gpu_plan *plan,
                            char *args) {
    const teff_entry *const entry = job->kernel->entry;
    bool all_whole = true, any = false;
    for (int k = 0; k < entry->scatter_count; k++) {
        teff_scatter_head head;
        memcpy(&head, args + entry->scatters[k], sizeof head);
        const bool whole = head.count * head.size <= TEFF_SCATTER_BLOCK_BYTES;
        const size_t lines = whole ? (size_t)divide_up(head.count, TEFF_CACHE_LINE) : PARTIAL_LINES;
        const size_t offset = round_up(plan->shared_bytes, 16),
                     end = offset + teff_gpu_cache_tag_bytes(lines) +
                           lines * TEFF_CACHE_LINE * head.size;
        if (!is_wanted(job, &head, whole || job->count >= gpu->space->concurrency) ||
            !teff_gpu_can_cache(head.type) || head.count > UINT32_MAX || end > TEFF_SHARED_BYTES)
            continue;
        head.cache_lines = (uint16_t)lines;
        head.cache_offset = (uint16_t)offset;
        memcpy(args + entry->scatters[k], &head, sizeof head);
        plan->shared_bytes = end;
        all_whole &= whole;
        any = true;
    }
    /* A whole copy is best joined once, by a block that has done much. A partial one needs a block
     * whose iterations are neighbours. */
    if (any && all_whole && job->kernel->loop->pattern == TEFF_PATTERN_FOR)
        plan->blocks = (unsigned)min64(plan->blocks, (int64_t)plan->fit.resident_blocks *
                                                         TEFF_BLOCK / plan->threads);
}
