#include "core/targets.h"

#include "algorithms/array.h"
#include "core/arithmetic.h"
#include <inttypes.h>
#include <teff/bitset.h>

/* The bits past the end stay clear. */
TEFF_FOR(fill_bits, i, (uint32_t *, words), (int64_t, size), (uint32_t, value)) {
    words[i] = size - 32 * i >= 32 ? value : value & ((1U << size % 32) - 1);
}

TEFF_REDUCE(count_bits, i, TEFF_SUM(int64_t), count, (const uint32_t *, words)) {
    *count += __builtin_popcount(words[i]);
}

teff_bitset teff_bitset_new(teff_space space, const char *label, int64_t size) {
    teff_bitset bits = {.size = 0};
    if (size < 0)
        teff_fail(TEFF_ERROR_ARGUMENT, "the bitset '%s' has a negative size, %" PRId64,
                  teff_label_or_default(label), size);
    else if ((bits.words = teff_view_new(teff_bitset_words, space, label, (divide_up(size, 32))))
                 .data)
        bits.size = size;
    return bits;
}

teff_status teff_bitset_fill(teff_bitset bits, bool value) {
    const teff_view words = teff_view_erase(bits.words);
    TEFF_TRY(TEFF_ARRAY_BEGIN(__func__, false, &words));
    return fill_bits(teff_positions(&words), bits.words.data, bits.size, value ? UINT32_MAX : 0);
}

int64_t teff_bitset_count(teff_bitset bits) {
    const teff_view words = teff_view_erase(bits.words);
    int64_t count;
    return TEFF_ARRAY_BEGIN(__func__, true, &words) ||
                   count_bits(teff_positions(&words), &count, bits.words.data)
               ? -1
               : count;
}
