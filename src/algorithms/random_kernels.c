/* Filling views with random numbers. */
#include "core/targets.h"

#include "core/arithmetic.h"
#include "view/view.h"
#include <teff/kernel.h>
#include <teff/random.h>

enum { STRIP = 512 }; /* pairs, or integers, that a CPU thread takes at a time */

typedef struct filling {
    void *data; /* dense, in row-major order */
    int64_t count;
    size_t size;
    uint64_t seed;
    enum { UNIFORM, NORMAL, INTEGER } law;
    double a, b;
    uint64_t low, bound; /* a bound of 0 stands for 2^64 */
} filling;

TEFF_INLINE void draw_real(const filling *f, bool normal, size_t size, teff_random *r, int64_t i) {
    if (size == sizeof(double))
        ((double *)f->data)[i] =
            normal ? f->a + f->b * teff_random_normal(r) : teff_random_between(r, f->a, f->b);
    else
        ((float *)f->data)[i] = normal ? (float)(f->a + f->b * teff_random_normal(r))
                                       : teff_random_between_float(r, (float)f->a, (float)f->b);
}

/* One block of Philox gives two elements. */
TEFF_INLINE void draw_pair(const filling *f, bool normal, size_t size, int64_t pair, bool both) {
    teff_random r = teff_random_stream(f->seed, 0);
    r.block = (uint64_t)pair;
    draw_real(f, normal, size, &r, 2 * pair);
    if (both)
        draw_real(f, normal, size, &r, 2 * pair + 1);
}

TEFF_FOR(fill_uniform, pair, (filling, f)) {
    draw_pair(&f, false, f.size, pair, 2 * pair + 1 < f.count);
}
TEFF_FOR(fill_normal, pair, (filling, f)) {
    draw_pair(&f, true, f.size, pair, 2 * pair + 1 < f.count);
}

/* Each round of Philox waits for the last, so several vectors must be under way at once. */
#ifdef __clang__
#define INTERLEAVED _Pragma("clang loop interleave_count(4)")
#else
#define INTERLEAVED
#endif

TEFF_INLINE void draw_pairs(const filling *f, size_t size, int64_t first, int64_t last) {
    INTERLEAVED
    for (int64_t pair = first; pair < last; pair++)
        draw_pair(f, false, size, pair, true);
}

TEFF_WIDEST_VECTORS static void draw_strip(filling f, int64_t first, int64_t last) {
    if (f.size == sizeof(double))
        draw_pairs(&f, sizeof(double), first, last);
    else
        draw_pairs(&f, sizeof(float), first, last);
}

TEFF_FOR(TEFF_HOST_ONLY(fill_uniform_strips), k, (filling, f)) {
    const int64_t pairs = f.count / 2, end = (k + 1) * STRIP;
    draw_strip(f, k * STRIP, min64(end, pairs));
    if (f.count % 2 && pairs < end)
        draw_pair(&f, false, f.size, pairs, false);
}

/* `word` is the first draw of the element's stream. */
TEFF_INLINE void draw_integer(const filling *f, int64_t i, uint64_t word) {
    const teff_uint128 scaled = (teff_uint128)word * f->bound;
    uint64_t x = f->bound ? (uint64_t)(scaled >> 64) : word;
    if ((uint64_t)scaled < f->bound) { /* it may have to be drawn again */
        teff_random r = teff_random_stream(f->seed, (uint64_t)i);
        x = teff_random_below(&r, f->bound);
    }
    x += f->low;
    if (f->size == 8)
        ((uint64_t *)f->data)[i] = x;
    else if (f->size == 4)
        ((uint32_t *)f->data)[i] = (uint32_t)x;
    else if (f->size == 2)
        ((uint16_t *)f->data)[i] = (uint16_t)x;
    else
        ((uint8_t *)f->data)[i] = (uint8_t)x;
}

TEFF_INLINE uint64_t first_draw(uint64_t seed, int64_t i) {
    teff_random r = teff_random_stream(seed, (uint64_t)i);
    return teff_random_bits(&r);
}

TEFF_FOR(fill_integers, i, (filling, f)) { draw_integer(&f, i, first_draw(f.seed, i)); }

TEFF_WIDEST_VECTORS static void draw_words(uint64_t *words, uint64_t seed, int64_t first,
                                           int64_t count) {
    INTERLEAVED
    for (int64_t k = 0; k < count; k++)
        words[k] = first_draw(seed, first + k);
}

TEFF_FOR(TEFF_HOST_ONLY(fill_integer_strips), k, (filling, f)) {
    const int64_t first = k * STRIP, count = min64(STRIP, f.count - first);
    uint64_t words[STRIP];
    draw_words(words, f.seed, first, count);
    for (int64_t j = 0; j < count; j++)
        draw_integer(&f, first + j, words[j]);
}

static teff_status launch(teff_space space, const teff_view *dense, filling f) {
    f.data = dense->data;
    f.count = teff_view_elements(*dense);
    f.size = dense->element_size;
    const int64_t pairs = divide_up(f.count, 2);
    if (f.law == INTEGER)
        return space->backend->is_host
                   ? fill_integer_strips(teff_range(space, 0, divide_up(f.count, STRIP)), f)
                   : fill_integers(teff_range(space, 0, f.count), f);
    if (f.law == UNIFORM && space->backend->is_host)
        return fill_uniform_strips(teff_range(space, 0, divide_up(pairs, STRIP)), f);
    return (f.law == UNIFORM ? fill_uniform : fill_normal)(teff_range(space, 0, pairs), f);
}

static teff_status fill(const teff_view *view, filling f) {
    teff_space space = view->head.space;
    int64_t extents[TEFF_VIEW_MAX_RANK] = {}, stride = 1;
    bool is_dense = true;
    for (int d = view->rank - 1; d >= 0; stride *= extents[d--]) {
        extents[d] = view->dim[d].extent;
        is_dense &= extents[d] == 1 || view->dim[d].stride == stride;
    }
    if (is_dense || !stride)
        return launch(space, view, f);
    TEFF_SCOPED const teff_view stage = teff_view_create(
        space, view->rank, view->element_size, extents,
        &(teff_view_options){
            .label = "random numbers", .layout = TEFF_ROW_MAJOR, .uninitialized = true});
    if (!stage.head.space)
        return teff_last_failure();
    TEFF_TRY(launch(space, &stage, f));
    return teff_view_launch_copy(space, view, &stage);
}

teff_status teff_random_fill(teff_view view, uint64_t seed, bool normal, double a, double b) {
    const char *const caller = normal ? "teff_fill_normal" : "teff_fill_uniform";
    TEFF_TRY(teff_view_check(&view, caller));
    const double width = view.element_size == sizeof(float) ? (float)b - (float)a : b - a;
    if (normal && !(b >= 0 && __builtin_isfinite(width)))
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "%s: the mean, %g, and the deviation, %g, must be finite, and the "
                         "deviation not negative",
                         caller, a, b);
    if (!normal && !(width > 0 && __builtin_isfinite(width)))
        return teff_fail(TEFF_ERROR_ARGUMENT, "%s: [%g, %g) is empty, or too wide for '%s'", caller,
                         a, b, teff_view_name(&view));
    return fill(&view, (filling){.seed = seed, .law = normal ? NORMAL : UNIFORM, .a = a, .b = b});
}

teff_status teff_random_fill_integers(teff_view view, teff_type type, uint64_t seed,
                                      teff_int128 low, teff_int128 high) {
#define LIMITS(c, tag, T, W, lowest, highest) {(teff_int128)(lowest), (teff_int128)(highest)},
    static const teff_int128 limits[][2] = {TEFF_INTEGER_TYPES(LIMITS, ~)};
    TEFF_TRY(teff_view_check(&view, "teff_fill_integers"));
    if (low >= high || low < limits[type][0] || high - 1 > limits[type][1])
        return teff_fail(
            TEFF_ERROR_ARGUMENT,
            "teff_fill_integers: [%.0Lf, %.0Lf) is empty, or does not fit the elements of '%s'",
            (long double)low, (long double)high, teff_view_name(&view));
    return fill(&view, (filling){.seed = seed,
                                 .law = INTEGER,
                                 .low = (uint64_t)low,
                                 .bound = (uint64_t)(high - low)});
}
