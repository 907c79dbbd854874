#include "backend/gpu/plan.h"
#include "core/arithmetic.h"
#include "core/clock.h"
#include "core/ledger.h"

#include <string.h>

enum {
    SMALLEST_BUFFER = 4 << 10,
    KEPT_BUFFER = 32 << 20,
    POSTED_BYTES = 1 << 10 /* a larger result is copied to the host, and not sent by the mailbox */
};

static void release(teff_gpu *gpu, teff_allocation *buffer) {
    if (buffer->start)
        gpu->driver->release(gpu, buffer);
    buffer->start = nullptr;
}

teff_status teff_gpu_reserve(teff_gpu *gpu, teff_allocation *buffer, size_t bytes,
                             teff_memory memory) {
    if (buffer->start && buffer->bytes >= bytes)
        return TEFF_OK;
    release(gpu, buffer);
    *buffer = (teff_allocation){.bytes = round_up(bytes + 1, SMALLEST_BUFFER),
                                .space = gpu->space,
                                .memory = memory,
                                .label = "partial results"};
    return gpu->driver->allocate(gpu, buffer, true);
}

static teff_gpu_buffers *buffers_of(teff_gpu *gpu) {
    return gpu->buffers ? gpu->buffers : &gpu->own_buffers;
}

/* A large buffer goes back to the driver's pool after its launch, unless a graph needs it again. */
static void trim(teff_gpu *gpu, teff_allocation *buffer) {
    if (!gpu->buffers && buffer->bytes > KEPT_BUFFER)
        release(gpu, buffer);
}

void teff_gpu_release_set(teff_gpu *gpu, teff_gpu_buffers *buffers) {
    release(gpu, &buffers->counters);
    release(gpu, &buffers->block_results);
    release(gpu, &buffers->scan_states);
    release(gpu, &buffers->slots);
    release(gpu, &buffers->large_scratch);
}

void teff_gpu_release_buffers(teff_gpu *gpu) {
    teff_gpu_release_set(gpu, &gpu->own_buffers);
    release(gpu, &gpu->mailbox);
    release(gpu, &gpu->stage);
    release(gpu, &gpu->table);
    release(gpu, &gpu->report);
}

teff_status teff_gpu_get_globals(teff_gpu *gpu, teff_gpu_globals *globals) {
    TEFF_TRY(teff_gpu_reserve(gpu, &gpu->table, sizeof(teff_gpu_table), TEFF_MEMORY_SPACE));
    TEFF_TRY(teff_gpu_reserve(gpu, &gpu->report, sizeof(teff_gpu_report), TEFF_MEMORY_PINNED));
    *globals = (teff_gpu_globals){(teff_gpu_table *)gpu->table.start,
                                  (teff_gpu_report *)gpu->report.start};
    return TEFF_OK;
}

static teff_status start(teff_gpu *gpu, const teff_job *job, const teff_gpu_plan *plan) {
    TEFF_TRY(gpu->driver->launch(gpu, job->kernel, plan, job->args));
    teff_gpu_suspect(gpu, job->kernel->name);
    return TEFF_OK;
}

/* Threads that have one iteration each can be too many for one launch. */
static teff_status start_for(teff_gpu *gpu, const teff_job *job, teff_gpu_plan *plan) {
    const bool runs_once = teff_gpu_runs_once(job->kernel->loop, job->kernel->entry->traits);
    for (;;) {
        TEFF_TRY(start(gpu, job, plan));
        const int64_t done = (int64_t)plan->blocks * plan->threads;
        if (!runs_once || done >= plan->launch.count)
            return TEFF_OK;
        plan->launch.begin += done;
        plan->launch.count -= done;
        plan->blocks = (unsigned)min64(plan->blocks, divide_up(plan->launch.count, plan->threads));
    }
}

static teff_status start_with_values(teff_gpu *gpu, const teff_job *job, teff_gpu_plan *plan) {
    const teff_loop *const loop = job->kernel->loop;
    TEFF_TRY(start(gpu, job, plan));
    plan->launch.final =
        loop->pattern == TEFF_PATTERN_SCAN && teff_gpu_is_wide(loop) && plan->blocks > 1;
    return plan->launch.final ? start(gpu, job, plan) : TEFF_OK;
}

/* Reads the result as soon as it lands, which is microseconds before the driver knows that the
 * kernel has ended. A kernel that is long, or has faulted, is left to the driver. */
static teff_status await_mailbox(teff_gpu *gpu, const teff_job *job) {
    const uint64_t *const mailbox = (const uint64_t *)gpu->mailbox.start;
    uint32_t value[POSTED_BYTES / 4];
    teff_spin spin = {};
    for (size_t w = 0; 4 * w < job->value_bytes; w++) {
        uint64_t word;
        while (!(word = __atomic_load_n(&mailbox[w], __ATOMIC_ACQUIRE)))
            if (teff_spin_once(&spin) >= gpu->mailbox_spin_ns)
                TEFF_TRY(teff_gpu_wait(gpu));
        value[w] = (uint32_t)word;
    }
    teff_gpu_acquit(gpu);
    memcpy(job->result, value, job->value_bytes);
    return TEFF_OK;
}

bool teff_gpu_owns(const void *address) {
    teff_ledger_entry known;
    return teff_ledger_find(address, &known) && !known.allocation.space->backend->is_host &&
           known.allocation.memory == TEFF_MEMORY_SPACE;
}

/* The kernel itself stores the result where it belongs, or in the mailbox. */
static teff_status run_delivering(teff_gpu *gpu, const teff_job *job, teff_gpu_plan *plan) {
    const bool waits = job->result && !job->result_in_space;
    plan->launch.result = job->result;
    plan->launch.to_mailbox = waits && !teff_gpu_owns(job->result);
    if (plan->launch.to_mailbox) {
        TEFF_TRY(
            teff_gpu_reserve(gpu, &gpu->mailbox, (size_t)2 * POSTED_BYTES, TEFF_MEMORY_PINNED));
        plan->launch.result = memset(gpu->mailbox.start, 0, 2 * round_up(job->value_bytes, 4));
    }
    TEFF_TRY(start_with_values(gpu, job, plan));
    if (waits && (!plan->launch.to_mailbox || job->kernel->entry->traits & TEFF_TRAIT_PRINTS))
        TEFF_TRY(teff_gpu_wait(gpu));
    return waits && plan->launch.to_mailbox ? await_mailbox(gpu, job) : TEFF_OK;
}

static teff_status run_and_copy(teff_gpu *gpu, const teff_job *job, teff_gpu_plan *plan) {
    plan->launch.result = plan->launch.scratch;
    TEFF_TRY(start_with_values(gpu, job, plan));
    if (job->result)
        TEFF_TRY(gpu->driver->copy(gpu, job->result, plan->launch.scratch, job->value_bytes));
    return job->result && !job->result_in_space ? teff_gpu_wait(gpu) : TEFF_OK;
}

static teff_status run_with_values(teff_gpu *gpu, const teff_job *job, teff_gpu_plan *plan) {
    const teff_loop *const loop = job->kernel->loop;
    const bool wide = teff_gpu_is_wide(loop), tagged = loop->pattern == TEFF_PATTERN_SCAN && !wide;
    if (job->result && job->result_in_space && gpu->driver->is_unreachable(gpu, job->result))
        return teff_fail(
            TEFF_ERROR_ARGUMENT,
            "%s: result_in_space is set, but the result pointer (%p) is in host memory",
            job->kernel->name, job->result);
    teff_gpu_buffers *const buffers = buffers_of(gpu);
    if (tagged && ++buffers->scans == TEFF_SCAN_EPOCHS / 2) {
        release(gpu, &buffers->counters);
        release(gpu, &buffers->scan_states);
        buffers->scans = 0;
    }
    teff_allocation *const scratch = wide     ? &buffers->slots
                                     : tagged ? &buffers->scan_states
                                              : &buffers->block_results;
    TEFF_TRY(
        teff_gpu_reserve(gpu, &buffers->counters, sizeof(teff_gpu_counters), TEFF_MEMORY_SPACE));
    if (plan->scratch_bytes || wide)
        TEFF_TRY(teff_gpu_reserve(gpu, scratch, plan->scratch_bytes, TEFF_MEMORY_SPACE));
    plan->launch.counters = (teff_gpu_counters *)buffers->counters.start;
    plan->launch.scratch = scratch->start;
    const teff_status status =
        (job->value_bytes > POSTED_BYTES ? run_and_copy : run_delivering)(gpu, job, plan);
    trim(gpu, scratch);
    return status;
}

teff_status teff_gpu_launch_job(teff_gpu *gpu, const teff_job *job) {
    const teff_kernel *const kernel = job->kernel;
    if (!kernel->entry)
        return teff_fail(
            TEFF_ERROR_UNAVAILABLE, "%s: the kernel has no code for the space '%s': %s",
            kernel->name, gpu->space->backend->name,
            kernel->host_only ? "it is declared TEFF_HOST_ONLY"
                              : "its file was not both compiled and linked with teffcc");
    if (job->count == 0 && !job->result)
        return TEFF_OK;
    teff_gpu_fit fit;
    TEFF_TRY(gpu->driver->load(gpu, kernel, teff_gpu_most_shared_bytes(kernel), &fit));
    TEFF_TRY(teff_gpu_check_pointers(gpu, job));
    teff_gpu_plan plan;
    TEFF_TRY(teff_gpu_make_plan(gpu, job, fit, &plan));
    teff_job changed;
    if (kernel->entry->scatter_count) {
        changed = *job;
        changed.args = memcpy(gpu->arguments, job->args, kernel->args_size);
        teff_gpu_plan_scatters(gpu, job, &plan, gpu->arguments);
        job = &changed;
    }
    teff_allocation *const large = &buffers_of(gpu)->large_scratch;
    if (plan.large_bytes) {
        TEFF_TRY(teff_gpu_reserve(gpu, large, plan.large_bytes, TEFF_MEMORY_SPACE));
        plan.launch.teams.large = large->start;
    }
    const teff_status status = kernel->loop->pattern == TEFF_PATTERN_FOR
                                   ? start_for(gpu, job, &plan)
                                   : run_with_values(gpu, job, &plan);
    trim(gpu, large);
    return status;
}
