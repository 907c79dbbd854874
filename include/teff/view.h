/* Views: arrays of rank 0 to 8, as small structs that are passed by value. A view has the members
 *
 *     T *data;                  the element with the lowest indices
 *     teff_dimension dim[rank]; each with begin, extent and stride
 *
 * which are for reading. All zeros is the null view, and is what a failed call returns. Macros
 * evaluate each argument once. */
#pragma once

#include <teff/detail/view_type.h>
#include <teff/shared.h>

/* Declares `name`; `name_const`, which the member as_const of a `name` gives; and `name_dual`. */
#define TEFF_VIEW_TYPE(name, T, rank)                                                        \
    TEFF_ASSERT_((rank) >= 0 && (rank) <= TEFF_VIEW_MAX_RANK, "a view's rank is 0 to 8");    \
    TEFF_ASSERT_(__alignof__(T) <= 64, "a view's elements are aligned to at most 64 bytes"); \
    __extension__ typedef struct name##_const {                                              \
        TEFF_VIEW_MEMBERS_(const __typeof__(T), rank)                                        \
    } name##_const;                                                                          \
    __extension__ typedef union name {                                                       \
        struct {                                                                             \
            TEFF_VIEW_MEMBERS_(__typeof__(T), rank)                                          \
        };                                                                                   \
        name##_const as_const;                                                               \
    } name;                                                                                  \
    __extension__ typedef struct name##_dual {                                               \
        name host, device;                                                                   \
        int modified;                                                                        \
    } name##_dual

/* teff_double_0d to teff_double_4d, and likewise for float, int and int64. */
#define TEFF_COMMON_VIEWS_(name, T)  \
    TEFF_VIEW_TYPE(name##_0d, T, 0); \
    TEFF_VIEW_TYPE(name##_1d, T, 1); \
    TEFF_VIEW_TYPE(name##_2d, T, 2); \
    TEFF_VIEW_TYPE(name##_3d, T, 3); \
    TEFF_VIEW_TYPE(name##_4d, T, 4)
TEFF_COMMON_VIEWS_(teff_double, double);
TEFF_COMMON_VIEWS_(teff_float, float);
TEFF_COMMON_VIEWS_(teff_int, int);
TEFF_COMMON_VIEWS_(teff_int64, int64_t);

/* TEFF_AT(view, i, j) is an element, as an lvalue, wherever its memory can be reached. The view is
 * a variable or another lvalue. With -DTEFF_CHECK_BOUNDS a bad index is a fatal error. */
#define TEFF_AT(...) (*TEFF_ADDRESS_(TEFF_PP_UNIQUE(teff_view_), __VA_ARGS__))

typedef struct teff_view_options {
    const char *label;
    int64_t begin[TEFF_VIEW_MAX_RANK]; /* the lowest index of each dimension */
    teff_layout layout;
    int64_t stride[TEFF_VIEW_MAX_RANK]; /* in elements; if any is set, they replace the layout */
    teff_memory memory;
    bool uninitialized, unpooled;
} teff_view_options;

/* teff_view_new(teff_double_2d, space, "u", (rows, columns)), then any options, such as
 * .begin = {-1, -1}. The view is zeroed and has a count of 1. Rank 0 has the extents (). */
#define teff_view_new(V, space, name, ...) \
    TEFF_VIEW_MAKE_(V, teff_view_create, (space), name, __VA_ARGS__, )

/* teff_view_wrap(teff_double_2d, space, pointer, (rows, columns)), then any options. The memory
 * stays the caller's. If it is not from teff_alloc, .memory says what kind it is. */
#define teff_view_wrap(V, space, pointer, ...)                                             \
    TEFF_VIEW_MAKE_(V, teff_view_enclose, (space, (TEFF_ELEMENT_OF_(V) *){pointer}), NULL, \
                    __VA_ARGS__, )

/* teff_view_over(teff_double_2d, pointer, (rows, columns)) is a row-major view for indexing and
 * slicing only. It works in kernels, as on scratch memory, and checks nothing. */
#define teff_view_over(V, pointer, extents)                                                  \
    TEFF_RESTORE_(V, teff_view_laid_over((TEFF_ELEMENT_OF_(V) *){pointer}, TEFF_RANK_OF_(V), \
                                         TEFF_INTEGERS_(V, extents)))

/* These work in kernels too. A view's memory is freed by its last release, once the work submitted
 * to its space is done. Releasing leaves the variable null; TEFF_SCOPED releases at scope exit. */
#define teff_view_retain(view) \
    TEFF_RESTORE_(TEFF_VALUE_TYPE_OF(view), teff_view_retained(teff_view_erase(view)))
#define teff_view_release(view) teff_view_release_(view, teff_view_rank(*(view)))
#define teff_view_use_count(view) teff_owner_count((view).head.owner)
#define teff_view_rank(view) TEFF_RANK_OF_(TEFF_VALUE_TYPE_OF(view))
#define teff_view_count(view) teff_parts_count(TEFF_PARTS_(view))

#define teff_view_space(view) ((view).head.space)

/* The label of the allocation that the view lies in, valid while that is; "" for other memory. */
#define teff_view_label(view) teff_label_of((view).data)

/* The view's indices on its space, in the order of its layout. */
#define teff_range_of(view)                                  \
    teff_view_range(teff_view_erase(view),                   \
                    TEFF_REQUIRE_(teff_view_rank(view) == 1, \
                                  "teff_range_of takes a view of rank 1; use teff_box_of"))
#define teff_box_of(view)                                                                     \
    teff_view_box(                                                                            \
        teff_view_erase(view),                                                                \
        TEFF_REQUIRE_(teff_view_rank(view) >= 2 && teff_view_rank(view) <= TEFF_BOX_MAX_RANK, \
                      "teff_box_of takes a view of rank 2 to 6"))

/* The same without `margin` indices at both ends of each dimension, as for ghost cells. */
#define teff_interior_of(view, margin)                                                    \
    teff_view_box(teff_view_erase(view),                                                  \
                  (margin) + TEFF_REQUIRE_(teff_view_rank(view) >= 2 &&                   \
                                               teff_view_rank(view) <= TEFF_BOX_MAX_RANK, \
                                           "teff_interior_of takes a view of rank 2 to 6"))

/* For generic code: any view as a teff_view, and back, with its rank and element size checked. */
#define teff_view_erase(view) teff_view_erase_(TEFF_TYPED_(view))
#define teff_view_as(V, erased) \
    TEFF_RESTORE_(V, teff_view_expect(erased, TEFF_RANK_OF_(V), sizeof(TEFF_ELEMENT_OF_(V))))

/* The functions behind the macros. */

TEFF_API teff_view teff_view_create(teff_space space, int rank, size_t element_size,
                                    const int64_t *extents, const teff_view_options *options);
TEFF_API teff_view teff_view_enclose(teff_space space, const void *data, int rank,
                                     size_t element_size, const int64_t *extents,
                                     const teff_view_options *options);
TEFF_API teff_view teff_view_expect(teff_view view, int rank, size_t element_size);

#define TEFF_VIEW_MAKE_(V, make, where, name, extents, ...)                                  \
    TEFF_RESTORE_(V, make(TEFF_PP_OPEN where, TEFF_RANK_OF_(V), sizeof(TEFF_ELEMENT_OF_(V)), \
                          TEFF_INTEGERS_(V, extents),                                        \
                          TEFF_TEMPORARY_(teff_view_options, .label = (name), __VA_ARGS__)))

TEFF_INLINE teff_view teff_view_laid_over(const void *data, int rank, const int64_t *extents) {
    teff_view view = {.rank = rank};
    __builtin_memcpy((void *)&view.data, (const void *)&data, sizeof data);
    int64_t stride = 1;
    for (int d = rank - 1; d >= 0; stride *= extents[d--])
        view.dim[d] = (teff_dimension){0, extents[d], stride};
    return view;
}

TEFF_INLINE teff_view teff_view_retained(teff_view view) {
    view.head.owner = teff_owner_retain(view.head.owner);
    return view;
}

TEFF_INLINE void teff_view_release_(void *typed, int rank) {
    teff_release_at_scope_exit(typed);
    __builtin_memset(typed, 0, teff_view_bytes_(rank));
}

TEFF_INLINE int64_t teff_parts_count(teff_view_parts view) {
    uint64_t count = view.head->space || view.data;
#pragma GCC unroll 8
    for (int d = 0; d < view.rank; d++)
        count *= (uint64_t)view.dim[d].extent;
    return (int64_t)count;
}

TEFF_INLINE int64_t teff_view_elements(teff_view view) {
    return teff_parts_count(teff_parts_of(&view));
}

TEFF_INLINE teff_range teff_view_range(teff_view view, int64_t margin) {
    return teff_range(view.head.space, view.dim[0].begin + margin,
                      view.dim[0].begin + view.dim[0].extent - margin);
}

TEFF_INLINE teff_box teff_view_box(teff_view view, int64_t margin) {
    teff_box box = {.space = view.head.space,
                    .rank = view.rank,
                    .order = view.head.column_major ? TEFF_COLUMN_MAJOR : TEFF_ROW_MAJOR};
    for (int d = 0; d < view.rank && d < TEFF_BOX_MAX_RANK; d++) {
        box.begin[d] = view.dim[d].begin + margin;
        box.end[d] =
            box.begin[d] + (view.dim[d].extent > 2 * margin ? view.dim[d].extent - 2 * margin : 0);
    }
    return box;
}
