/* What views are made of, and the plumbing of the macros in view.h. */
#pragma once

#include <teff/detail/misuse.h>
#include <teff/detail/owner.h>
#include <teff/detail/preprocessor.h>
#include <teff/memory.h>
#include <teff/range.h>

enum { TEFF_VIEW_MAX_RANK = 8 };

/* The indices begin <= i < begin + extent, `stride` elements apart. */
typedef struct teff_dimension {
    int64_t begin, extent, stride;
} teff_dimension;

/* teffcc knows a view's data pointer by this struct's name after it. */
typedef struct teff_view_head {
    teff_owner owner;
    int64_t origin; /* from `data` to where the element with all indices 0 would be */
    teff_space space;
    teff_memory memory; /* TEFF_MEMORY_HOST for all memory of a host space */
    bool column_major;  /* the order in which to walk it */
} teff_view_head;

/* Any view with its type erased. A typed view is laid out as the start of this. */
typedef struct teff_view {
    char *data;
    teff_view_head head;
    teff_dimension dim[TEFF_VIEW_MAX_RANK];
    int rank;
    size_t element_size;
} teff_view;

#define TEFF_VIEW_MEMBERS_(T, rank) \
    T *data;                        \
    teff_view_head head;            \
    teff_dimension dim[rank];

TEFF_INLINE size_t teff_view_bytes_(int rank) {
    return offsetof(teff_view, dim) + (size_t)rank * sizeof(teff_dimension);
}

/* A typed view by its members. What kernels call takes this and not a teff_view, whose hundreds of
 * bytes gcc would copy in each iteration. */
typedef struct teff_view_parts {
    char *data;
    const teff_view_head *head;
    const teff_dimension *dim;
    int rank;
    size_t element_size;
} teff_view_parts;

TEFF_INLINE teff_view_parts teff_view_parts_(const void *typed, int rank, size_t element_size) {
    const char *const bytes = (const char *)typed;
    char *data;
    __builtin_memcpy((void *)&data, typed, sizeof data);
    return (teff_view_parts){data, (const teff_view_head *)(bytes + offsetof(teff_view, head)),
                             (const teff_dimension *)(bytes + offsetof(teff_view, dim)), rank,
                             element_size};
}

/* The arguments of teff_view_parts_ and teff_view_erase_. */
#define TEFF_TYPED_(view)                                                                  \
    TEFF_LISTED_(TEFF_VALUE_TYPE_OF(view), view), TEFF_RANK_OF_(TEFF_VALUE_TYPE_OF(view)), \
        sizeof *(view).data

#if defined(__clang__) || defined(__cplusplus)
#define TEFF_PARTS_(view) teff_view_parts_(TEFF_TYPED_(view))
#else
/* gcc copies a kernel's view in each iteration, unless it is taken apart member by member before
 * any loop is unrolled. */
#define TEFF_PARTS_(view) \
    teff_view_unpack_(TEFF_TEMPORARY_(TEFF_VALUE_TYPE_OF(view), TEFF_NOTHING_), TEFF_TYPED_(view))

TEFF_INLINE void teff_dimension_unpack_(char *to, const char *from, int d, int rank) {
    const size_t at = teff_view_bytes_(d);
    if (d >= rank)
        return;
    const teff_dimension *const dim = (const teff_dimension *)(from + at);
    *(teff_dimension *)(to + at) = (teff_dimension){dim->begin, dim->extent, dim->stride};
}

TEFF_INLINE teff_view_parts teff_view_unpack_(void *room, const void *typed, int rank,
                                              size_t element_size) {
    char *const to = room;
    const char *const from = typed;
    const teff_view_head *const head = (const teff_view_head *)(from + offsetof(teff_view, head));
    __builtin_memcpy(to, from, offsetof(teff_view, head));
    *(teff_view_head *)(to + offsetof(teff_view, head)) =
        (teff_view_head){head->owner, head->origin, head->space, head->memory, head->column_major};
#define TEFF_UNPACK_(rank, d) teff_dimension_unpack_(to, from, d, rank);
    TEFF_PP_EACH(TEFF_UNPACK_, rank, 0, 1, 2, 3, 4, 5, 6, 7)
#undef TEFF_UNPACK_
    return teff_view_parts_(room, rank, element_size);
}
#endif

TEFF_INLINE teff_view_parts teff_parts_of(const teff_view *view) {
    return teff_view_parts_(view, view->rank, view->element_size);
}

TEFF_INLINE teff_view teff_view_erase_(const void *typed, int rank, size_t element_size) {
    teff_view view = {.rank = rank, .element_size = element_size};
    __builtin_memcpy(&view, typed, teff_view_bytes_(rank));
    return view;
}

TEFF_INLINE void *teff_view_restore_(void *typed, int rank, teff_view view) {
    return __builtin_memcpy(typed, &view, teff_view_bytes_(rank));
}

#define TEFF_RANK_OF_(V) ((int)(sizeof(((V *)0)->dim) / sizeof(teff_dimension)))
#define TEFF_ELEMENT_OF_(V) __typeof__(*((V *)0)->data)
#define TEFF_RESTORE_(V, view) \
    (*(V *)teff_view_restore_(TEFF_TEMPORARY_(V, TEFF_NOTHING_), TEFF_RANK_OF_(V), view))
#define TEFF_IS_CONST_(V) TEFF_SAME_TYPE_(TEFF_ELEMENT_OF_(V) *, const TEFF_ELEMENT_OF_(V) *)

#define TEFF_REQUIRE_WRITABLE_(V) \
    TEFF_REQUIRE_(!TEFF_IS_CONST_(V), "a const view cannot be written to")
#define TEFF_REQUIRE_SAME_ELEMENT_(A, B)                                     \
    TEFF_REQUIRE_(TEFF_SAME_TYPE_(TEFF_ELEMENT_OF_(A), TEFF_ELEMENT_OF_(B)), \
                  "the two views must have the same element type")

/* A parenthesised list of integers, which may be empty, as an array of the view's rank. */
#define TEFF_INTEGERS_(V, list)                                                         \
    (TEFF_LISTED_(int64_t, 0, TEFF_PP_OPEN list) + 1 +                                  \
     TEFF_REQUIRE_(TEFF_LENGTH_(int64_t, 0, TEFF_PP_OPEN list) - 1 == TEFF_RANK_OF_(V), \
                   "give one number for each dimension of the view"))

TEFF_INLINE int64_t teff_view_checked_(const void *data, const teff_dimension *dim, int d,
                                       int64_t index, const char *file, int line) {
    if (__builtin_expect((uint64_t)index - (uint64_t)dim[d].begin >= (uint64_t)dim[d].extent, 0)) {
        const teff_misuse misuse = {TEFF_MISUSE_INDEX,
                                    line,
                                    file,
                                    data,
                                    {d, index, dim[d].begin, dim[d].begin + dim[d].extent}};
        teff_report_misuse(&misuse);
        __builtin_abort(); /* there is no element to return */
    }
    return index;
}

/* `| 0` refuses a floating-point index. */
#ifdef TEFF_CHECK_BOUNDS
#define TEFF_INDEX_(v, d, i) \
    teff_view_checked_(v->data, v->dim, d, (int64_t)((i) | 0), __FILE__, __LINE__)
#else
#define TEFF_INDEX_(v, d, i) (int64_t)((i) | 0)
#endif

/* The digit in a name counts the view too. */
#define TEFF_TERMS_1(t, v, view)
#define TEFF_TERMS_2(t, v, view, a) t(v, 0, a)
#define TEFF_TERMS_3(t, v, view, a, b) TEFF_TERMS_2(t, v, ~, a) t(v, 1, b)
#define TEFF_TERMS_4(t, v, view, a, b, c) TEFF_TERMS_3(t, v, ~, a, b) t(v, 2, c)
#define TEFF_TERMS_5(t, v, view, a, b, c, d) TEFF_TERMS_4(t, v, ~, a, b, c) t(v, 3, d)
#define TEFF_TERMS_6(t, v, view, a, b, c, d, e) TEFF_TERMS_5(t, v, ~, a, b, c, d) t(v, 4, e)
#define TEFF_TERMS_7(t, v, view, a, b, c, d, e, f) TEFF_TERMS_6(t, v, ~, a, b, c, d, e) t(v, 5, f)
#define TEFF_TERMS_8(t, v, view, a, b, c, d, e, f, g) \
    TEFF_TERMS_7(t, v, ~, a, b, c, d, e, f) t(v, 6, g)
#define TEFF_TERMS_9(t, v, view, a, b, c, d, e, f, g, h) \
    TEFF_TERMS_8(t, v, ~, a, b, c, d, e, f, g) t(v, 7, h)

/* 0, and then term(v, dimension, index) for each index of the view that `v` points to. The first of
 * `...` is not used. */
#define TEFF_EACH_INDEX_(term, v, ...)                                             \
    TEFF_REQUIRE_(TEFF_RANK_OF_(__typeof__(*v)) == TEFF_PP_COUNT(__VA_ARGS__) - 1, \
                  "give one index for each dimension of the view")                 \
    TEFF_PP_CAT(TEFF_TERMS_, TEFF_PP_COUNT(__VA_ARGS__))(term, v, __VA_ARGS__)

/* In elements from the view's data. */
#define TEFF_TERM_(v, d, i) +TEFF_INDEX_(v, d, i) * v->dim[d].stride
#define TEFF_OFFSET_(v, ...) (v->head.origin + TEFF_EACH_INDEX_(TEFF_TERM_, v, __VA_ARGS__))
#define TEFF_ADDRESS_(v, ...)                               \
    __extension__({                                         \
        const TEFF_AUTO_ v = &(TEFF_PP_FIRST(__VA_ARGS__)); \
        v->data + TEFF_OFFSET_(v, __VA_ARGS__);             \
    })

/* The arguments after the first, as a parenthesised list. */
#define TEFF_REST_(...) (TEFF_PP_EACH(TEFF_PP_LISTED, __VA_ARGS__))
