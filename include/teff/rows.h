/* Building compressed rows from one body, which runs once to count and once to fill. */
#pragma once

#include <teff/detail/array_macros.h>

/*     TEFF_ROWS(divisors, i, teff_int_1d, row, (int, least)) {
 *         for (int d = least; d <= i; d++)
 *             if (i % d == 0) teff_row_add(row, d);
 *     }
 *
 * divisors(range, &start, &entries, least) waits, and makes two new views, which the caller
 * releases. The entries of row i are those from start[i] up to start[i + 1]; `start` is a
 * teff_int64_1d whose indices begin where the range does. A row must add as many both times. */
#define TEFF_ROWS(name, i, V, ...) TEFF_DEFINE_ROWS_(name, i, V, __VA_ARGS__)

#define teff_row_add(row, ...) TEFF_ROW_ADD_(TEFF_PP_UNIQUE(teff_r), row, __VA_ARGS__)

/* Without `entries`, a job counts. */
typedef struct teff_rows_job {
    teff_range range;
    teff_int64_1d start;
    void *entries;
    int64_t *first_changed;
} teff_rows_job;

TEFF_API teff_status teff_rows_build(const char *name, teff_range range, teff_int64_1d *start,
                                     void *entries, size_t element_size, teff_runner *run,
                                     const void *context);

#define TEFF_ROW_ADD_(r, ...) TEFF_ROW_ADD_TO_(r, __VA_ARGS__)
#define TEFF_ROW_ADD_TO_(r, row, ...)                          \
    __extension__({                                            \
        const __auto_type r = (row);                           \
        const __typeof__(*r->entries) r##_value = __VA_ARGS__; \
        if (r->count++ < r->room)                              \
            r->entries[r->count - 1] = r##_value;              \
    })

// clang-format off
#define TEFF_DEFINE_ROWS_(name, i, V, ...) \
    _Static_assert(TEFF_RANK_OF_(V) == 1, "the entries are a view of rank 1"); \
    TEFF_DECLARE_CONTEXT_(name, __VA_ARGS__) \
    typedef struct { \
        TEFF_ELEMENT_OF_(V) *entries; \
        int64_t count, room; \
    } name##_teff_row; \
    TEFF_CALLEE void name##_teff_body(const int64_t i, \
                                      name##_teff_row *const TEFF_PP_FIRST(__VA_ARGS__) \
                                      TEFF_PP_EACH(TEFF_PARAMETER_, __VA_ARGS__)); \
    TEFF_CALLEE int64_t name##_teff_visit(const name##_teff_context *teff_args TEFF_UNUSED, \
                                          int64_t teff_i, name##_teff_row teff_row) { \
        name##_teff_body(teff_i, &teff_row TEFF_PP_EACH(TEFF_LOAD_, __VA_ARGS__)); \
        return teff_row.count; \
    } \
    TEFF_FOR(name##_in_count, teff_i, (name##_teff_context, arguments), (teff_int64_1d, teff_n)) { \
        TEFF_AT(teff_n, teff_i) = \
            name##_teff_visit(&arguments, teff_i, (name##_teff_row){NULL, 0, INT64_MIN}); \
    } \
    TEFF_REDUCE(name##_in_fill, teff_i, TEFF_MIN(int64_t), teff_changed, \
                (name##_teff_context, arguments), (teff_int64_1d, teff_start), \
                (TEFF_ELEMENT_OF_(V) *, teff_entries)) { \
        const int64_t teff_first = TEFF_AT(teff_start, teff_i); \
        const name##_teff_row teff_row = { \
            teff_entries + teff_first, 0, TEFF_AT(teff_start, teff_i + 1) - teff_first}; \
        if (name##_teff_visit(&arguments, teff_i, teff_row) != teff_row.room) \
            teff_min_update(teff_changed, teff_i); \
    } \
    static teff_status name##_teff_launch(const void *teff_job, const void *teff_context) { \
        const teff_rows_job *const teff_j = teff_job; \
        const name##_teff_context *const teff_c = teff_context; \
        return teff_j->entries ? name##_in_fill(teff_j->range, teff_j->first_changed, *teff_c, \
                                                teff_j->start, teff_j->entries) \
                               : name##_in_count(teff_j->range, *teff_c, teff_j->start); \
    } \
    static TEFF_UNUSED teff_status name(teff_range teff_over, teff_int64_1d *teff_start, \
                                        V *teff_entries \
                                        TEFF_PP_EACH(TEFF_PARAMETER_, __VA_ARGS__)) { \
        return teff_rows_build(#name, teff_over, teff_start, teff_entries, \
                               sizeof *teff_entries->data, name##_teff_launch, \
                               &(name##_teff_context){TEFF_PP_EACH(TEFF_STORE_, __VA_ARGS__) 0}); \
    } \
    TEFF_CALLEE void name##_teff_body(const int64_t i TEFF_UNUSED, \
                                      name##_teff_row *const TEFF_PP_FIRST(__VA_ARGS__) \
                                      TEFF_PP_EACH(TEFF_PARAMETER_, __VA_ARGS__))
// clang-format on
