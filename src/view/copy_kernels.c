/* Strided copies and fills, as teff kernels that move words of 1 to 16 bytes. */
#include "core/targets.h"

#include "core/arithmetic.h"
#include "core/graph.h"
#include "device/protocol.h"
#include "view/loops.h"
#include "view/stream.h"

#include <string.h>
#include <teff/detail/atomic_job.h>
#include <teff/kernel.h>

enum { WIDEST_WORD = 16, PATTERN_BYTES = 2048 /* make the inner loop of a fill long enough */ };

/* A dense fill takes a value of up to this many words as an argument, which saves a copy. */
enum { ARGUMENT_WORDS = 16, STORES_PER_ITERATION = 16 };

enum { GPU_SHORT = 8, GPU_NARROW = 6 }; /* extents of the source's fastest axis, and the other's */

typedef struct strides {
    int64_t to[TEFF_BOX_MAX_RANK], from[TEFF_BOX_MAX_RANK];
} strides;

typedef struct __attribute__((may_alias)) bytes16 {
    alignas(WIDEST_WORD) uint64_t halves[2];
} bytes16;

/* A block takes all of a short second axis, whose words share cache lines. */
static int64_t gpu_tile_of(const teff_copy_loops *l, int k) {
    if (l->count == 2 || l->axes[1].extent > GPU_SHORT)
        return 0;
    return k ? GPU_SHORT : TEFF_BLOCK / l->axes[1].extent / TEFF_WARP * TEFF_WARP;
}

/* For two axes or more. */
static teff_box box_of(teff_space space, const teff_copy_loops *l, bool transposes, strides *s) {
    teff_box box = {.space = space,
                    .rank = l->count <= 3 ? 3 : 6,
                    .end = {1, 1, 1, 1, 1, 1},
                    .order = TEFF_COLUMN_MAJOR};
    *s = (strides){};
    for (int k = 0; k < l->count; k++) {
        /* A GPU thread marches along the last dimension, so that must not be padding. */
        const int d = !space->backend->is_host && k == l->count - 1 ? box.rank - 1 : k;
        box.end[d] = l->axes[k].extent;
        s->to[d] = l->axes[k].to;
        s->from[d] = l->axes[k].from;
        if (transposes && k < 2)
            box.tile[d] = gpu_tile_of(l, k);
    }
    return box;
}

#define DOT3(s) (a * s[0] + b * s[1] + c * s[2])
#define DOT6(s) (DOT3(s) + d * s[3] + e * s[4] + f * s[5])

/* Without a source, the kernels store `value`. */
#define DEFINE_KERNELS(W, T)                                                                      \
    typedef T W;                                                                                  \
    TEFF_FOR(move_##W##_1d, a, (W *, to), (const W *, from), (T, value), (int64_t, to_stride),    \
             (int64_t, from_stride)) {                                                            \
        to[a * to_stride] = from ? from[a * from_stride] : value;                                 \
    }                                                                                             \
    TEFF_FOR(move_##W##_3d, (a, b, c), (W *, to), (const W *, from), (T, value), (strides, s)) {  \
        to[DOT3(s.to)] = from ? from[DOT3(s.from)] : value;                                       \
    }                                                                                             \
    TEFF_FOR(move_##W##_6d, (a, b, c, d, e, f), (W *, to), (const W *, from), (T, value),         \
             (strides, s)) {                                                                      \
        to[DOT6(s.to)] = from ? from[DOT6(s.from)] : value;                                       \
    }                                                                                             \
    static teff_status move_##W(teff_space space, const teff_copy_loops *l, const bytes16 *bytes, \
                                bool transposes) {                                                \
        T value;                                                                                  \
        memcpy(&value, bytes, sizeof value);                                                      \
        W *const to = (W *)l->to;                                                                 \
        const W *const from = (const W *)l->from;                                                 \
        if (l->count == 1)                                                                        \
            return move_##W##_1d(teff_range(space, 0, l->axes[0].extent), to, from, value,        \
                                 l->axes[0].to, l->axes[0].from);                                 \
        strides s;                                                                                \
        const teff_box box = box_of(space, l, transposes, &s);                                    \
        return (box.rank == 3 ? move_##W##_3d : move_##W##_6d)(box, to, from, value, s);          \
    }

DEFINE_KERNELS(word1, teff_word1)
DEFINE_KERNELS(word2, teff_word2)
DEFINE_KERNELS(word4, teff_word4)
DEFINE_KERNELS(word8, teff_word8)
DEFINE_KERNELS(word16, bytes16)

static teff_status launch(teff_space space, const teff_copy_loops *l, const bytes16 *value,
                          bool transposes) {
    if (l->count <= TEFF_BOX_MAX_RANK)
        return (l->word == 1   ? move_word1
                : l->word == 2 ? move_word2
                : l->word == 4 ? move_word4
                : l->word == 8 ? move_word8
                               : move_word16)(space, l, value, transposes);
    teff_copy_loops part = *l;
    const teff_axis slowest = l->axes[--part.count];
    for (int64_t k = 0; k < slowest.extent; k++) {
        part.to = l->to + k * slowest.to * (int64_t)l->word;
        part.from = l->from ? l->from + k * slowest.from * (int64_t)l->word : nullptr;
        TEFF_TRY(launch(space, &part, value, transposes));
    }
    return TEFF_OK;
}

/* If the destination's fastest axis is short, a GPU's block needs the next ones too to write whole
 * cache lines. So the source's fastest goes last, where each thread reads along it. */
static teff_status march_along_source(teff_space space, teff_copy_loops *l) {
    const teff_axis fastest = l->axes[1];
    for (int k = 2; k < l->count; k++)
        l->axes[k - 1] = l->axes[k];
    l->axes[l->count - 1] = fastest;
    return launch(space, l, &(bytes16){{0}}, false);
}

teff_status teff_view_launch_copy(teff_space space, const teff_view *to, const teff_view *from) {
    teff_copy_loops l = teff_copy_loops_of(to, from, WIDEST_WORD);
    const bool transposes = teff_copy_loops_pair(&l);
    if (space->backend->is_host && teff_host_copy_suits(&l, transposes))
        return teff_host_copy_tiles(space, &l);
    if (transposes && l.count > 2 && l.axes[0].extent <= GPU_NARROW && l.axes[1].extent > GPU_SHORT)
        return march_along_source(space, &l);
    if (transposes && teff_gpu_transpose_suits(&l))
        return teff_gpu_transpose(space, &l);
    return launch(space, &l, &(bytes16){{0}}, transposes);
}

typedef struct pattern {
    teff_word4 words[ARGUMENT_WORDS];
} pattern;

/* It selects, since an index would put the argument into a GPU's local memory. That is slow, so
 * each iteration stores its word again every `step` words, which is a multiple of the period. */
TEFF_FOR(fill_words, i, (teff_word4 *, to), (pattern, p), (uint32_t, period), (int64_t, step),
         (int64_t, words)) {
    const uint32_t phase = (uint32_t)((uint64_t)i % period);
    teff_word4 word = 0;
#pragma GCC unroll 16
    for (uint32_t k = 0; k < ARGUMENT_WORDS; k++)
        word = k == phase ? p.words[k] : word;
    for (int64_t at = i; at < words; at += step)
        to[at] = word;
}

/* Iteration i has the i-th aligned 16 bytes that the run from `lead` to `end` touches. */
TEFF_FOR(fill_run, i, (char *, to), (bytes16, value), (int64_t, lead), (int64_t, end)) {
    const int64_t at = i * WIDEST_WORD;
    if (at >= lead && at + WIDEST_WORD <= end) {
        *(bytes16 *)(to + (at - lead)) = value;
        return;
    }
#pragma GCC unroll 1
    for (int64_t k = max64(at, lead); k < min64(at + WIDEST_WORD, end); k++)
        to[k - lead] = (char)((k & 8 ? value.halves[1] : value.halves[0]) >> k % 8 * 8);
}

/* Fills a dense view with copies of the `length` elements of a pattern. */
static teff_status repeat(const teff_view *to, teff_view source, int64_t length) {
    const int64_t count = teff_view_elements(*to), whole = count / length * length;
    teff_view rows = {.data = to->data,
                      .dim = {{0, length, 1}, {0, count / length, length}},
                      .rank = 2,
                      .element_size = to->element_size};
    source.dim[0].stride = 1;
    TEFF_TRY(teff_view_launch_copy(to->head.space, &rows, &source));
    rows.data += (size_t)whole * to->element_size;
    rows.dim[0].extent = count - whole;
    rows.rank = 1;
    return count > whole ? teff_view_launch_copy(to->head.space, &rows, &source) : TEFF_OK;
}

/* Whether a dense fill can go to the driver, which sets few bytes sooner than a kernel starts. */
static bool suits_driver(const teff_view *to, const char *value) {
    enum { FEW_BYTES = 4096 };
    return to->head.space->backend->set_bytes && !teff_is_recording(to->head.space) &&
           to->head.owner && to->head.memory == TEFF_MEMORY_SPACE &&
           teff_view_footprint(to).bytes <= FEW_BYTES && teff_is_one_byte(to, value);
}

/* A value that is one word, over and over, travels as an argument. Any other is copied from memory.
 */
teff_status teff_view_launch_fill(const teff_view *to, const void *value) {
    teff_space space = to->head.space;
    const teff_copy_loops l = teff_copy_loops_of(to, nullptr, WIDEST_WORD);
    const bool is_dense = l.count == 1 && l.axes[0].to == 1,
               is_one_word =
                   memcmp(value, (const char *)value + l.word, to->element_size - l.word) == 0;
    if (is_dense && space->backend->is_host && teff_host_fill_suits(to, value, is_one_word))
        return teff_host_fill(to, value);
    if (is_dense && suits_driver(to, value))
        return space->backend->set_bytes(space, to->data, *(const unsigned char *)value,
                                         teff_view_footprint(to).bytes);
    if (is_one_word) {
        bytes16 word;
        for (size_t at = 0; at < sizeof word; at += l.word)
            memcpy((char *)&word + at, value, l.word);
        if (!is_dense || space->backend->is_host)
            return launch(space, &l, &word, false);
        const int64_t lead = (int64_t)((uintptr_t)l.to % WIDEST_WORD),
                      end = lead + l.axes[0].extent * (int64_t)l.word;
        return fill_run(teff_range(space, 0, divide_up(end, WIDEST_WORD)), l.to, word, lead, end);
    }
    const int64_t count = teff_view_elements(*to), size = (int64_t)to->element_size,
                  repeats = is_dense ? clamp64(PATTERN_BYTES / size, 1, count) : 1;
    if (is_dense && l.word >= 4 && size <= (int64_t)sizeof(pattern)) {
        pattern p = {{0}};
        memcpy(&p, value, (size_t)size);
        /* A multiple of TEFF_LINE elements keeps every round of stores on the same alignment. */
        const int64_t period = size / 4, each = divide_up(count, STORES_PER_ITERATION),
                      step = (int64_t)round_up((size_t)each, TEFF_LINE) * period;
        return fill_words(teff_range(space, 0, step), (teff_word4 *)to->data, p, (uint32_t)period,
                          step, count * period);
    }
    char repeated[PATTERN_BYTES];
    for (int64_t k = 0; repeats > 1 && k < repeats; k++)
        memcpy(repeated + k * size, value, (size_t)size);
    teff_view source = {.data =
                            teff_alloc_with(space, "a value to fill with", (size_t)(repeats * size),
                                            (teff_alloc_options){.uninitialized = true})};
    if (!source.data)
        return teff_last_failure();
    /* Done now, even while a graph is being recorded. */
    teff_status status = space->backend->copy(space, source.data, repeats > 1 ? repeated : value,
                                              (size_t)(repeats * size), true);
    if (!status)
        status = is_dense ? repeat(to, source, repeats) : teff_view_launch_copy(space, to, &source);
    teff_free(space, source.data);
    return status;
}
