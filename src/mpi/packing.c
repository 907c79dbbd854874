#include "core/targets.h"

#include "core/arithmetic.h"
#include "mpi/packing.h"
#include <stdlib.h>
#include <teff/detail/atomic_job.h>
#include <teff/team.h>

enum {
    LONGEST_RUN = 1024,
    GOOD_RUN = 16,
    FEW_WORDS = 8192 /* are moved in less time than other threads take to wake */
};

/* All in words. */
typedef struct axis {
    int64_t extent, in_view, in_stage;
} axis;

typedef struct teff_run {
    int64_t offset;
    void *stage;
    axis along;
} run;

#define DEFINE_MOVE(name, W)                                                          \
    TEFF_TEAM_FOR(name, team, (const run *, runs), (void *, data), (bool, unpacks)) { \
        const run r = runs[team->league_rank];                                        \
        W *const to = unpacks ? (W *)data + r.offset : r.stage;                       \
        const W *const from = unpacks ? r.stage : (W *)data + r.offset;               \
        const int64_t to_stride = unpacks ? r.along.in_view : r.along.in_stage,       \
                      from_stride = unpacks ? r.along.in_stage : r.along.in_view;     \
        if (to_stride == 1 && from_stride == 1)                                       \
            TEFF_THREAD_FOR(team, k, 0, r.along.extent)                               \
                to[k] = from[k];                                                      \
        else                                                                          \
            TEFF_THREAD_FOR(team, k, 0, r.along.extent)                               \
                to[k * to_stride] = from[k * from_stride];                            \
    }
DEFINE_MOVE(move_halo_bytes, teff_word1)
DEFINE_MOVE(move_halo_halves, teff_word4)
DEFINE_MOVE(move_halo_words, teff_word8)

teff_status teff_packing_launch(const teff_packing *p, void *data, bool unpacks) {
    if (!p->count)
        return TEFF_OK;
    if ((uintptr_t)data % p->word)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "teff_halo_begin: the view is not aligned as the halo's is");
    return (p->word == 8   ? move_halo_words
            : p->word == 4 ? move_halo_halves
                           : move_halo_bytes)(
        teff_league(p->space, p->count, .chunk = p->words <= FEW_WORDS ? p->count : 0), p->runs,
        data, unpacks);
}

/* From the stage's fastest to its slowest, with neighbours merged where they can be. */
static int list_axes(const teff_parcel *parcel, int64_t words, axis *axes) {
    const int rank = parcel->view.rank;
    const bool first_is_fastest = parcel->stage.dim[0].stride < parcel->stage.dim[rank - 1].stride;
    int count = 1;
    axes[0] = (axis){words, 1, 1};
    for (int level = 0; level < rank; level++) {
        const int d = first_is_fastest ? level : rank - 1 - level;
        const axis a = {parcel->view.dim[d].extent, parcel->view.dim[d].stride * words,
                        parcel->stage.dim[d].stride * words};
        axis *const last = &axes[count - 1];
        if (a.in_view == last->in_view * last->extent &&
            a.in_stage == last->in_stage * last->extent)
            last->extent *= a.extent;
        else if (a.extent > 1)
            axes[count++] = a;
    }
    return count;
}

teff_status teff_packing_add(teff_packing *p, const teff_parcel *parcel, const teff_view *whole) {
    if (!parcel->stage.data)
        return TEFF_OK;
    const uintptr_t bits = whole->element_size | (uintptr_t)whole->data;
    const int64_t word = bits % 8 == 0   ? 8
                         : bits % 4 == 0 ? 4
                                         : 1,
                  words = (int64_t)whole->element_size / word;
    axis axes[TEFF_VIEW_MAX_RANK + 1];
    const int count = list_axes(parcel, words, axes);
    int chosen = 0;
    for (int k = 1; k < count && axes[chosen].extent < GOOD_RUN; k++)
        chosen = axes[k].extent > axes[chosen].extent ? k : chosen;
    const axis along = axes[chosen];
    const int64_t total = teff_view_elements(parcel->view) * words,
                  pieces = divide_up(along.extent, LONGEST_RUN),
                  runs = total / along.extent * pieces;
    axes[chosen] = (axis){pieces, along.in_view * LONGEST_RUN, along.in_stage * LONGEST_RUN};
    run *const more = reallocarray(p->runs, (size_t)(p->count + runs), sizeof *more);
    if (!more)
        return teff_fail(TEFF_ERROR_MEMORY, "teff_halo_new: out of host memory");
    for (int64_t n = 0; n < runs; n++) {
        run r = {(parcel->view.data - whole->data) / word, parcel->stage.data, along};
        for (int64_t k = 0, rest = n; k < count; rest /= axes[k++].extent) {
            const int64_t at = rest % axes[k].extent;
            r.offset += at * axes[k].in_view;
            r.stage = (char *)r.stage + at * axes[k].in_stage * word;
            if (k == chosen)
                r.along.extent = min64(LONGEST_RUN, along.extent - at * LONGEST_RUN);
        }
        more[p->count + n] = r;
    }
    *p =
        (teff_packing){whole->head.space, (size_t)word, p->count + runs, p->words + total, more, 0};
    return TEFF_OK;
}

teff_status teff_packing_finish(teff_packing *p) {
    if (!p->count)
        return TEFF_OK;
    const size_t bytes = (size_t)p->count * sizeof *p->runs;
    const teff_shared there = teff_shared_alloc(p->space, "a halo's plan", bytes);
    if (!there.pointer)
        return teff_last_failure();
    const teff_status status = teff_copy(p->space, there.pointer, p->runs, bytes);
    free(p->runs);
    p->runs = there.pointer;
    p->owner = there.owner;
    return status;
}

void teff_packing_free(teff_packing *p) {
    if (p->owner)
        teff_owner_release(p->owner);
    else
        free(p->runs);
}
