/* The routines that depend on the type of element. The files of typed/ are compiled once for each
 * kind: an unsigned integer, which serves the signed one of its width too, or a floating type. */
#pragma once

#include "algorithms/array.h"
#include <teff/scatter.h>

#define TEFF_KINDS(f) f(u8) f(u16) f(u32) f(u64) f(u128) f(f32) f(f64) f(long_double)

#define TEFF_KIND_NAME(kind) TEFF_KIND_##kind,
typedef enum teff_kind { TEFF_KINDS(TEFF_KIND_NAME) } teff_kind;

typedef struct teff_number {
    teff_kind kind;
    bool is_signed;
} teff_number;

/* Fails for a type that the space cannot work on. */
teff_status teff_number_of(const char *caller, const struct teff_instance *space,
                           const teff_view *view, teff_type type, teff_number *number);

/* The widest integer that both views' elements are a whole number of. */
teff_kind teff_word_of(const teff_view *a, const teff_view *b);

/* What a teff_finder looks for. */
typedef struct teff_query {
    teff_strided in, other;
    const void *value;
    bool is_signed;
} teff_query;

/* Keys of any kind, whose runs are to be summed. Without `to`, the runs are only counted. */
typedef struct teff_runs {
    teff_strided keys, to;
    teff_kind kind;
} teff_runs;

/* Elements that are each several words. */
typedef struct teff_records {
    void *data;
    int64_t stride, words; /* both in words */
} teff_records;

typedef struct teff_integers {
    teff_strided items;
    bool is_wide; /* int64_t, not int */
} teff_integers;

static inline teff_integers teff_integers_of(const teff_view *view) {
    return (teff_integers){teff_strided_of(view), view->element_size == sizeof(int64_t)};
}

TEFF_INLINE int64_t teff_integer_at(teff_integers in, int64_t i) {
    return in.is_wide ? TEFF_ITEM(int64_t, in.items, i) : TEFF_ITEM(int, in.items, i);
}

TEFF_INLINE void teff_integer_set(teff_integers in, int64_t i, int64_t value) {
    if (in.is_wide)
        TEFF_ITEM(int64_t, in.items, i) = value;
    else
        TEFF_ITEM(int, in.items, i) = (int)value;
}

typedef struct teff_binning {
    teff_strided values;
    bool is_signed;
    double low, high;
    double inverse; /* of high - low, if that is exact; or else 0 */
    int64_t bins;
} teff_binning;

typedef struct teff_array_routines {
    teff_finder *find_value, *find_difference, *find_descent;
    teff_status (*count)(teff_range range, int64_t *count, const teff_query *query);
    teff_status (*extreme)(teff_range range, int64_t *position, const teff_query *query,
                           bool greatest);
    teff_status (*scan)(teff_range range, teff_strided to, teff_strided from, bool inclusive);
} teff_array_routines;

enum { TEFF_FEW_VALUES = 4096, TEFF_FEW_BINS = 4096 };

typedef struct teff_bin_routines {
    teff_status (*add_to_bins)(teff_range range, teff_int_1d_sum counts, teff_binning binning);
    /* A whole histogram of few values and few bins, in one launch. */
    teff_status (*count_few)(teff_space space, teff_integers counts, teff_binning binning,
                             int64_t length);
} teff_bin_routines;

/* Counts the runs that begin among `count` keys from `first` on. With `begins`, which has a byte
 * for each key, lists them, and with `to` as well, copies their keys there from `place` on. */
typedef int teff_lister(teff_strided keys, int64_t first, int count, uint8_t *begins,
                        teff_strided to, int64_t place);

typedef struct teff_run_routines {
    teff_lister *list_begins;
    teff_status (*unique)(teff_range all, int64_t *kept, teff_strided to, teff_strided from);
    teff_status (*sum_runs)(teff_range all, int64_t *count, teff_runs runs, teff_strided to,
                            teff_strided values);
} teff_run_routines;

/* For the integer kinds only. */
typedef struct teff_word_routines {
    teff_status (*reverse)(teff_range all, teff_records records);
    teff_status (*gather)(teff_range range, teff_records to, teff_records from,
                          teff_integers positions);
    /* In one team, and only if the positions are all in [0, end). */
    teff_status (*gather_few)(teff_league one, bool *done, teff_records to, teff_records from,
                              teff_integers positions, int64_t length, int64_t end);
} teff_word_routines;

/* Dense keys, and their values of 0, 4 or 8 bytes. */
typedef struct teff_pairs {
    void *keys, *values;
} teff_pairs;

typedef struct teff_sorting {
    teff_space space;
    int64_t count;
    teff_pairs items, spare;
    size_t value_size;
    bool is_signed;
} teff_sorting;

/* Sorts `items`, and may leave the last of the work submitted. If it fails, they are in some order.
 */
typedef teff_status teff_sorter(const teff_sorting *sorting);

#define TEFF_DECLARE_KIND(kind)                          \
    extern const teff_array_routines teff_arrays_##kind; \
    extern const teff_bin_routines teff_bins_##kind;     \
    extern const teff_run_routines teff_runs_##kind;     \
    extern const teff_word_routines teff_words_##kind;   \
    teff_sorter teff_sort_host_##kind, teff_sort_gpu_##kind, teff_sort_few_gpu_##kind;
TEFF_KINDS(TEFF_DECLARE_KIND)

const teff_array_routines *teff_arrays_for(teff_kind kind);
const teff_bin_routines *teff_bins_for(teff_kind kind);
const teff_run_routines *teff_runs_for(teff_kind kind);
const teff_word_routines *teff_words_for(teff_kind kind);
teff_sorter *teff_sorter_for(teff_kind kind, const struct teff_instance *space, int64_t count);
