#include "backend/host/sweep.h"

#include "backend/host/pace.h"

void teff_sweep_leaves(const void *context, int64_t first, int64_t last) {
    const sweep *const s = context;
    const int64_t begin = s->begin + start_of(s, first), end = s->begin + start_of(s, last);
    if (begin < end)
        s->run(
            s->args,
            &(teff_piece){&begin, &end, s->unit, s->stride, s->length, s->resume, false, nullptr},
            value_of(s, first));
}

static void run_teams(const void *context, int64_t first, int64_t last) {
    const sweep *const s = context;
    const teff_league *const league = &s->job->league;
    teff_team team = {.league_size = league->size, .size = 1, .vector_length = 1};
    char *next =
        s->scratch ? s->scratch + (size_t)teff_this_seat.rank * s->scratch_stride : nullptr;
    for (int k = 0; next && k < 4; k++) {
        const size_t bytes = (k < 2 ? league->team_scratch : league->thread_scratch)[k % 2];
        team.teff_scratch[k / 2][k % 2] = (struct teff_scratch){next, bytes};
        next += bytes;
    }
    const int64_t begin = start_of(s, first), end = start_of(s, last);
    s->run(s->args,
           &(teff_piece){&begin, &end, s->unit, s->stride, s->length, s->resume, false, &team},
           value_of(s, first));
}

static void run_tiles(const void *context, int64_t first, int64_t last) {
    const sweep *const s = context;
    int64_t begin[TEFF_BOX_MAX_RANK], end[TEFF_BOX_MAX_RANK];
    /* Where a leaf is some rows of a plane, one call fills all those of the plane. */
    const teff_tiling *const t = s->tiling;
    const bool in_planes = s->values && s->unit == 1 && t->count[0] == 1 && t->keeps_order;
    teff_piece piece = {.begin = begin,
                        .end = end,
                        .leaf = in_planes ? t->size[1] : INT64_MAX,
                        .stride = s->stride,
                        .length = s->length,
                        .column_major = s->job->column_major};
    for (int64_t unit = first, step; unit < last; unit += step) {
        step = in_planes   ? min64(last - unit, t->count[1] - unit % t->count[1])
               : s->values ? 1
                           : last - unit;
        piece.resume = s->resume;
        for (int64_t tile = start_of(s, unit), stop = start_of(s, unit + step); tile < stop;) {
            tile += teff_partition_tiles(s->job, t, tile, stop - tile, begin, end);
            s->run(s->args, &piece, value_of(s, unit));
            piece.resume = true;
        }
    }
}

void teff_sweep_units(const void *context, int64_t first, int64_t last) {
    const sweep *const s = context;
    (s->tiling ? run_tiles : s->has_teams ? run_teams : teff_sweep_leaves)(s, first, last);
}

teff_status teff_host_spread(const launch *l, teff_pool_task *task, const void *context,
                             int64_t units, int64_t iterations, bool head_start) {
    if (l->threads == 1 || units == 1) {
        task(context, 0, units);
        return TEFF_OK;
    }
    teff_work work = {.task = task,
                      .context = context,
                      .also_read = l->job->args,
                      .units = (uint32_t)units,
                      .head_start = head_start};
    return teff_pace_run(l->pool, &work, l->job->kernel->history, iterations, l->job->chunk);
}
