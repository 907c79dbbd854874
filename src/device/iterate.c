/* How the iterations of a for or a reduce are dealt to threads. Neighbouring threads take
 * neighbouring indices of the fastest dimension, and blocks stride through the range. */
#include "device/skeletons.h"

TEFF_INLINE void step_at(const teff_loop *loop, const teff_gpu_launch *launch, const void *args,
                         uint64_t offset, void *value) {
    const int64_t index = (int64_t)((uint64_t)launch->begin + offset);
    loop->step(args, &index, value, false);
}

TEFF_INLINE void iterate_range(const teff_loop *loop, const teff_gpu_launch *launch,
                               const void *args, unsigned traits, uint32_t thread, void *value) {
    const bool unroll = teff_gpu_unrolls(loop, traits);
    const uint64_t count = (uint64_t)launch->count, span = unroll ? TEFF_UNROLL * TEFF_BLOCK
                                                           : teff_gpu_deals_to_slots(loop, traits)
                                                               ? (uint32_t)launch->slots
                                                               : (uint32_t)teff_gpu_threads();
    const uint64_t stride = (uint32_t)teff_gpu_blocks() * span;
    uint64_t offset = (uint32_t)teff_gpu_block() * span + thread;
    if (unroll) {
        ROLLED
        for (; offset + span - TEFF_BLOCK < count; offset += stride) {
            UNROLLED
            for (uint64_t k = 0; k < TEFF_UNROLL; k++)
                step_at(loop, launch, args, offset + k * TEFF_BLOCK, value);
        }
    }
    ROLLED
    for (; offset < count; offset += unroll ? TEFF_BLOCK : stride) {
        step_at(loop, launch, args, offset, value);
        if (teff_gpu_runs_once(loop, traits))
            return;
    }
}

/* `position` runs from the fastest dimension to the slowest. */
TEFF_INLINE void step_in_box(const teff_loop *loop, bool column_major, const void *args,
                             const int64_t *position, int64_t slowest, void *value) {
    const int last = loop->rank - 1;
    int64_t index[TEFF_BOX_MAX_RANK];
    UNROLLED
    for (int d = 0; d <= last; d++) {
        const int64_t forward = d == last ? slowest : position[d],
                      backward = d == 0 ? slowest : position[last - d];
        index[d] = column_major ? forward : backward;
    }
    loop->step(args, index, value, false);
}

/* Takes the lowest digit off a tile's number. The estimate is at most one too small. */
TEFF_INLINE uint64_t take_digit(uint64_t *number, const teff_gpu_dimension *dimension) {
    const uint64_t estimate = (uint64_t)((teff_uint128)*number * dimension->per_tiles >> 64),
                   rest = *number - estimate * dimension->tiles;
    *number = estimate + (rest >= dimension->tiles);
    return rest >= dimension->tiles ? rest - dimension->tiles : rest;
}

/* The block covers a tile's cross-section, as many times over as fit, and marches along the slowest
 * dimension. So there are divisions for each thread, and none for each element. */
TEFF_INLINE void iterate_box(const teff_loop *loop, const teff_gpu_launch *launch, const void *args,
                             bool column_major, bool unroll, uint32_t thread, void *value) {
    const int last = loop->rank - 1;
    const teff_gpu_dimension *const dimension = launch->dimension;
    const uint32_t layers = (uint32_t)launch->items;
    uint32_t within[TEFF_BOX_MAX_RANK], layer = thread;
    UNROLLED
    for (int d = 0; d < last; d++) {
        within[d] = layer % dimension[d].tile;
        layer /= dimension[d].tile;
    }
    if (layer >= layers)
        return;
    ROLLED
    for (uint64_t tile = (uint32_t)teff_gpu_block(); tile < (uint64_t)launch->count;
         tile += (uint32_t)teff_gpu_blocks()) {
        int64_t position[TEFF_BOX_MAX_RANK];
        uint64_t rest = tile;
        bool inside = true;
        UNROLLED
        for (int d = 0; d < last; d++) {
            const uint64_t offset = take_digit(&rest, &dimension[d]) * dimension[d].tile +
                                    within[d] - (d ? 0 : dimension[d].lead);
            inside &= offset < (uint64_t)dimension[d].extent;
            position[d] = (int64_t)((uint64_t)dimension[d].begin + offset);
        }
        if (!inside)
            continue;
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the rank is at least 2
        const uint64_t offset = rest * dimension[last].tile,
                       left = (uint64_t)dimension[last].extent - offset;
        const uint32_t depth = left < dimension[last].tile ? (uint32_t)left : dimension[last].tile;
        const int64_t first = dimension[last].begin + (int64_t)offset;
        uint32_t k = layer;
        if (unroll) {
            ROLLED
            for (; k + (TEFF_UNROLL - 1) * layers < depth; k += TEFF_UNROLL * layers) {
                UNROLLED
                for (uint32_t u = 0; u < TEFF_UNROLL; u++)
                    step_in_box(loop, column_major, args, position, first + k + (int64_t)u * layers,
                                value);
            }
        }
        ROLLED
        for (int64_t slowest = first + k; k < depth; k += layers, slowest += layers)
            step_in_box(loop, column_major, args, position, slowest, value);
    }
}

/* A box's order is passed as a constant, so that the other indices' terms leave the loop. */
TEFF_DEVICE_INLINE void teff_gpu_iterate(const teff_loop *loop, const teff_gpu_launch *launch,
                                         const void *args, unsigned traits, int thread,
                                         void *value) {
    const bool is_light_box = loop->rank > 1 && teff_gpu_is_light(traits);
    if (!loop->teams && (is_light_box || teff_gpu_unrolls(loop, traits)))
        teff_gpu_favour_loads();
    if (loop->teams)
        teff_gpu_iterate_teams(loop, launch, args, value);
    else if (loop->rank == 1)
        iterate_range(loop, launch, args, traits, (uint32_t)thread, value);
    else if (launch->column_major)
        iterate_box(loop, launch, args, true, teff_gpu_unrolls(loop, traits), (uint32_t)thread,
                    value);
    else
        iterate_box(loop, launch, args, false, teff_gpu_unrolls(loop, traits), (uint32_t)thread,
                    value);
}
