/* The shape of a launch of teams on a GPU. */
#include "backend/gpu/plan.h"
#include "core/arithmetic.h"

enum {
    USUAL_THREADS = 128,
    USUAL_LANES = 8,      /* for a kernel that has vector loops */
    MANY_WAVES = 8,       /* of blocks, so that the last one being short does not show */
    LARGE_BYTES = 1 << 30 /* of all blocks' large scratch memory, and of their wide values */
};

teff_team_limits teff_gpu_team_limits(int shared_bytes) {
    return (teff_team_limits){
        TEFF_MOST_THREADS,
        TEFF_WARP,
        {(size_t)shared_bytes - teff_gpu_team_shared_bytes(TEFF_MOST_THREADS), LARGE_BYTES}};
}

static teff_status check_wishes(const teff_job *job, const teff_team_limits *limits, int lanes) {
    if (lanes > limits->vector_length || lanes & (lanes - 1))
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "%s: the vector length, %d, must be a power of two up to the limit of %d",
                         job->kernel->name, lanes, limits->vector_length);
    if ((int64_t)job->league.team_size * lanes > limits->lanes)
        return teff_fail(
            TEFF_ERROR_ARGUMENT,
            "%s: a team of %d threads with %d lanes each is over the limit of %d lanes",
            job->kernel->name, job->league.team_size, lanes, limits->lanes);
    return TEFF_OK;
}

teff_status teff_gpu_plan_teams(const teff_gpu *gpu, const teff_job *job, teff_gpu_plan *plan) {
    const teff_league *const league = &job->league;
    const teff_team_limits *const limits = &gpu->space->limits;
    const int asked = league->vector_length                           ? league->vector_length
                      : job->kernel->entry->traits & TEFF_TRAIT_LANES ? USUAL_LANES
                                                                      : 1;
    TEFF_TRY(check_wishes(job, limits, league->vector_length ? asked : 1));
    const int lanes =
        (int)(league->vector_length || !league->team_size
                  ? asked
                  : min64(asked, 1 << (31 - __builtin_clz(
                                                (unsigned)(limits->lanes / league->team_size)))));
    int threads = (int)min64(
        league->team_size ? (int64_t)round_up((size_t)league->team_size * (size_t)lanes, TEFF_WARP)
                          : USUAL_THREADS,
        plan->fit.most_threads);
    while (!league->team_size && threads > TEFF_WARP &&
           (teff_scratch_bytes(league, TEFF_FAST, threads / lanes) > limits->scratch[TEFF_FAST] ||
            teff_scratch_bytes(league, TEFF_LARGE, threads / lanes) > limits->scratch[TEFF_LARGE]))
        threads /= 2;
    TEFF_TRY(teff_check_scratch(job, limits, threads / lanes));

    teff_gpu_teams *const t = &plan->launch.teams;
    *t = (teff_gpu_teams){.lanes_log2 = __builtin_ctz((unsigned)lanes),
                          .team_bytes = {league->team_scratch[0], league->team_scratch[1]},
                          .thread_bytes = {league->thread_scratch[0], league->thread_scratch[1]}};
    const teff_loop *const loop = job->kernel->loop;
    const int64_t large = (int64_t)teff_scratch_bytes(league, TEFF_LARGE, threads / lanes);
    const int64_t slots = teff_gpu_is_wide(loop) ? (int64_t)job->value_bytes * threads : 0;
    const int64_t resident = max64(1, (int64_t)plan->fit.resident_blocks * TEFF_BLOCK / threads);
    const int64_t most = loop->pattern == TEFF_PATTERN_FOR && !large
                             ? INT32_MAX
                             : clamp64(LARGE_BYTES / max64(1, large + slots), 1, resident);
    plan->threads = (unsigned)threads;
    /* A block's warps go on to a second light team at once, where a new block waits for them all.
     */
    const bool doubles = !(job->kernel->entry->traits & TEFF_TRAIT_HEAVY) &&
                         !teff_scratch_bytes(league, TEFF_FAST, 1) &&
                         job->count >= MANY_WAVES * resident;
    plan->blocks = (unsigned)clamp64(job->count >> doubles, 1, most);
    plan->shared_bytes = teff_gpu_team_shared_bytes(threads) +
                         teff_scratch_bytes(league, TEFF_FAST, threads / lanes);
    plan->large_bytes = (size_t)large * plan->blocks;
    plan->launch.slots = threads;
    if (loop->pattern == TEFF_PATTERN_REDUCE)
        plan->scratch_bytes = plan->blocks * (slots ? (size_t)slots + job->value_bytes
                                                    : (size_t)teff_gpu_words(&loop->reducer) * 8);
    return TEFF_OK;
}
