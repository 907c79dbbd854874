#include "algorithms/kind.h"

#define INTEGER_KINDS(f) f(u8) f(u16) f(u32) f(u64) f(u128)

static teff_kind integer_kind(size_t size) {
    return (teff_kind)(TEFF_KIND_u8 + __builtin_ctzl(size));
}

teff_status teff_number_of(const char *caller, const struct teff_instance *space,
                           const teff_view *view, teff_type type, teff_number *number) {
#define IS_SIGNED(c, tag, T, W, lowest, highest) (lowest) != 0,
    static const bool is_signed[] = {TEFF_INTEGER_TYPES(IS_SIGNED, ~)};
    if (type < teff_type_of_float) {
        *number = (teff_number){integer_kind(view->element_size), is_signed[type]};
        return TEFF_OK;
    }
    *number = (teff_number){(teff_kind)(TEFF_KIND_f32 + (type - teff_type_of_float)), true};
    if (type < teff_type_of_ldouble || space->backend->is_host)
        return TEFF_OK;
    return teff_fail(TEFF_ERROR_UNAVAILABLE, "%s: '%s' holds long double, which a GPU lacks",
                     caller, teff_view_name(view));
}

teff_kind teff_word_of(const teff_view *a, const teff_view *b) {
    return integer_kind(a->element_size | sizeof(teff_uint128) | (uintptr_t)a->data |
                        (uintptr_t)b->data);
}

const teff_array_routines *teff_arrays_for(teff_kind kind) {
#define ARRAYS(kind) &teff_arrays_##kind,
    static const teff_array_routines *const all[] = {TEFF_KINDS(ARRAYS)};
    return all[kind];
}

const teff_bin_routines *teff_bins_for(teff_kind kind) {
#define BINS(kind) &teff_bins_##kind,
    static const teff_bin_routines *const all[] = {TEFF_KINDS(BINS)};
    return all[kind];
}

const teff_run_routines *teff_runs_for(teff_kind kind) {
#define RUNS(kind) &teff_runs_##kind,
    static const teff_run_routines *const all[] = {TEFF_KINDS(RUNS)};
    return all[kind];
}

const teff_word_routines *teff_words_for(teff_kind kind) {
#define WORDS(kind) &teff_words_##kind,
    static const teff_word_routines *const all[] = {INTEGER_KINDS(WORDS)};
    return all[kind];
}

teff_sorter *teff_sorter_for(teff_kind kind, const struct teff_instance *space, int64_t count) {
    enum { ALWAYS_FEW = 8192 };
#define ON_HOST(kind) teff_sort_host_##kind,
#define ON_GPU(kind) {teff_sort_few_gpu_##kind, teff_sort_gpu_##kind},
    static teff_sorter *const on_host[] = {TEFF_KINDS(ON_HOST)};
    static teff_sorter *const on_gpu[][2] = {INTEGER_KINDS(ON_GPU) ON_GPU(f32) ON_GPU(f64)};
    return space->backend->is_host
               ? on_host[kind]
               : on_gpu[kind][count > max64(ALWAYS_FEW, space->concurrency / 3)];
}
