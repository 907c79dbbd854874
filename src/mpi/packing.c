#include "core/targets.h"

#include "core/arithmetic.h"
#include "mpi/packing.h"
#include "view/loops.h"
#include <stdlib.h>
#include <teff/detail/atomic_job.h>
#include <teff/team.h>

enum {
    LONGEST_RUN = 1024,
    GOOD_RUN = 16,
    FEW_WORDS = 8192 /* are moved in less time than other threads take to wake */
};

typedef struct teff_run {
    int64_t offset;
    void *stage;
    teff_axis along; /* to the stage from the view */
} run;

#define DEFINE_MOVE(name, W)                                                          \
    TEFF_TEAM_FOR(name, team, (const run *, runs), (void *, data), (bool, unpacks)) { \
        const run r = runs[team->league_rank];                                        \
        W *const to = unpacks ? (W *)data + r.offset : r.stage;                       \
        const W *const from = unpacks ? r.stage : (W *)data + r.offset;               \
        const int64_t to_stride = unpacks ? r.along.from : r.along.to,                \
                      from_stride = unpacks ? r.along.to : r.along.from;              \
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

teff_status teff_packing_add(teff_packing *p, const teff_parcel *parcel, const teff_view *whole) {
    if (!parcel->stage.data)
        return TEFF_OK;
    const uintptr_t bits = whole->element_size | (uintptr_t)whole->data;
    const int64_t word = bits % 8 == 0   ? 8
                         : bits % 4 == 0 ? 4
                                         : 1,
                  words = (int64_t)whole->element_size / word;
    teff_copy_loops loops = teff_copy_loops_of(&parcel->stage, &parcel->view, (size_t)word);
    teff_axis *const axes = loops.axes;
    const int count = loops.count;
    int chosen = 0;
    for (int k = 1; k < count && axes[chosen].extent < GOOD_RUN; k++)
        chosen = axes[k].extent > axes[chosen].extent ? k : chosen;
    const teff_axis along = axes[chosen];
    const int64_t total = teff_view_elements(parcel->view) * words,
                  pieces = divide_up(along.extent, LONGEST_RUN),
                  runs = total / along.extent * pieces;
    axes[chosen] = (teff_axis){pieces, along.to * LONGEST_RUN, along.from * LONGEST_RUN};
    run *const more = reallocarray(p->runs, (size_t)(p->count + runs), sizeof *more);
    if (!more)
        return teff_fail(TEFF_ERROR_MEMORY, "teff_halo_new: out of host memory");
    for (int64_t n = 0; n < runs; n++) {
        run r = {(parcel->view.data - whole->data) / word, parcel->stage.data, along};
        for (int64_t k = 0, rest = n; k < count; rest /= axes[k++].extent) {
            const int64_t at = rest % axes[k].extent;
            r.offset += at * axes[k].from;
            r.stage = (char *)r.stage + at * axes[k].to * word;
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
