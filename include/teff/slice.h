/* Slices: views of part of a view. */
#pragma once

#include <teff/view.h>

/* The indices begin, begin + step, ... up to but not including end. */
typedef struct teff_span {
    int64_t begin, end, step;
    enum { TEFF_SPAN_STEPPED, TEFF_SPAN_WHOLE, TEFF_SPAN_INDEX } kind;
} teff_span;

#define teff_span(begin, end) teff_span_by(begin, end, 1)

/* A negative step runs backward: teff_span_by(n - 1, -1, -1). */
#define teff_span_by(begin, end, step) ((teff_span){begin, end, step, TEFF_SPAN_STEPPED})

#define TEFF_ALL ((teff_span){0, 0, 1, TEFF_SPAN_WHOLE})

/* teff_view_slice(teff_double_2d, cube, 3, TEFF_ALL, teff_span(1, n)) takes, for each dimension,
 * an index, which drops it; TEFF_ALL, which keeps its indices; or a span, whose indices start again
 * at 0. Works in kernels. A slice borrows: it is valid while its parent is, and releasing it does
 * nothing, unless it is the result of teff_view_retain. */
#define teff_view_slice(V, ...) \
    TEFF_SLICE_(V, TEFF_VALUE_TYPE_OF(TEFF_PP_FIRST(__VA_ARGS__)), __VA_ARGS__)

#define TEFF_SLICE_(V, Parent, ...)                                                          \
    (*(V *)teff_view_part(                                                                   \
        TEFF_TEMPORARY_(V, TEFF_NOTHING_),                                                   \
        (const teff_span[]){TEFF_PP_EACH(TEFF_AS_SPAN_, __VA_ARGS__) TEFF_ALL}, __FILE__,    \
        __LINE__ +                                                                           \
            TEFF_REQUIRE_(TEFF_PP_COUNT(__VA_ARGS__) - 1 == TEFF_RANK_OF_(Parent),           \
                          "give an index or a span for each dimension of the view") +        \
            TEFF_REQUIRE_(0 TEFF_PP_EACH(TEFF_COUNT_SPAN_, __VA_ARGS__) == TEFF_RANK_OF_(V), \
                          "a slice's rank is its number of spans") +                         \
            TEFF_REQUIRE_(TEFF_IS_CONST_(V) || !TEFF_IS_CONST_(Parent),                      \
                          "a slice of a const view must be const") +                         \
            TEFF_REQUIRE_SAME_ELEMENT_(V, Parent),                                           \
        TEFF_PARTS_(TEFF_PP_FIRST(__VA_ARGS__))))
#define TEFF_AS_SPAN_(view, x) _Generic((x), teff_span: teff_span_itself, default: teff_span_at)(x),
#define TEFF_COUNT_SPAN_(view, x) +_Generic((x), teff_span: 1, default: 0)

TEFF_INLINE teff_span teff_span_itself(teff_span span) { return span; }
TEFF_INLINE teff_span teff_span_at(int64_t index) {
    return (teff_span){index, index, 1, TEFF_SPAN_INDEX};
}

/* How many indices a span has, or -1 if it does not lie in the dimension. */
TEFF_INLINE int64_t teff_span_length(teff_span span, teff_dimension in) {
    const int64_t end = in.begin + in.extent;
    if (span.kind == TEFF_SPAN_INDEX)
        return span.begin >= in.begin && span.begin < end ? 1 : -1;
    if (span.step > 0 && in.begin <= span.begin && span.begin <= span.end && span.end <= end)
        return span.begin == span.end ? 0 : (span.end - span.begin - 1) / span.step + 1;
    if (span.step < 0 && in.begin - 1 <= span.end && span.end <= span.begin && span.begin < end)
        return span.begin == span.end ? 0 : (span.end - span.begin + 1) / span.step + 1;
    return -1;
}

/* Returns `part`, a null view of the slice's rank, which it fills in unless a span is bad. */
TEFF_INLINE void *teff_view_part(void *part, const teff_span *spans, const char *file, int line,
                                 teff_view_parts whole) {
    teff_dimension dim[TEFF_VIEW_MAX_RANK];
    int64_t offset = 0, origin = 0;
    int rank = 0;
    bool empty = false;
#pragma GCC unroll 8
    for (int d = 0; d < whole.rank; d++) {
        const teff_span span = spans[d];
        const teff_dimension in = whole.dim[d];
        const int64_t length =
            span.kind == TEFF_SPAN_WHOLE ? in.extent : teff_span_length(span, in);
        if (span.kind != TEFF_SPAN_WHOLE && __builtin_expect(length < 0, 0)) {
            const bool single = span.kind == TEFF_SPAN_INDEX;
            teff_report_misuse(&(teff_misuse){
                single ? TEFF_MISUSE_INDEX : TEFF_MISUSE_SLICE,
                line,
                file,
                whole.data,
                {d, span.begin, in.begin, in.begin + in.extent, span.end, span.step}});
            return part;
        }
        empty |= length == 0;
        if (span.kind == TEFF_SPAN_WHOLE) {
            dim[rank++] = in;
            origin -= in.begin * in.stride;
            continue;
        }
        offset += (span.begin - in.begin) * in.stride;
        if (span.kind == TEFF_SPAN_STEPPED)
            dim[rank++] =
                (teff_dimension){0, length, length > 1 ? in.stride * span.step : in.stride};
    }
#pragma GCC unroll 8
    for (int d = 0; d < rank; d++)
        ((teff_dimension *)((char *)part + offsetof(teff_view, dim)))[d] = dim[d];
    const teff_view_head *const from = whole.head;
    *(teff_view_head *)((char *)part + offsetof(teff_view, head)) = (teff_view_head){
        teff_owner_borrow(from->owner), origin, from->space, from->memory, from->column_major};
    const char *data = whole.data;
    if (!empty && whole.rank)
        data += offset * (int64_t)whole.element_size;
    return __builtin_memcpy(part, (const void *)&data, sizeof data);
}
