/* Multi-dimensional ranges, and reductions to arrays. */
#include "support.h"

/* Counts a visit to the point, and returns a value that depends on each index's place. */
static uint64_t visit(const teff_box *box, const int64_t *index, int *visits) {
    int64_t flat = 0;
    for (int d = 0; d < box->rank; d++)
        flat = flat * (box->end[d] - box->begin[d]) + index[d] - box->begin[d];
    if (visits)
        __atomic_fetch_add(&visits[flat], 1, __ATOMIC_RELAXED);
    return mix((uint64_t)flat) % 1000;
}

#define KERNELS(rank, ...)                                                           \
    TEFF_FOR(for_##rank, (__VA_ARGS__), (teff_box, box), (int *, visits)) {          \
        visit(&box, (int64_t[]){__VA_ARGS__}, visits);                               \
    }                                                                                \
    TEFF_REDUCE(sum_##rank, (__VA_ARGS__), TEFF_SUM(double), sum, (teff_box, box)) { \
        *sum += (double)visit(&box, (int64_t[]){__VA_ARGS__}, nullptr);              \
    }
KERNELS(2, a, b)
KERNELS(3, a, b, c)
KERNELS(4, a, b, c, d)
KERNELS(5, a, b, c, d, e)
KERNELS(6, a, b, c, d, e, f)

static void assert_covered(teff_box box) {
    typeof(for_2) *const fors[] = {for_2, for_3, for_4, for_5, for_6};
    typeof(sum_2) *const sums[] = {sum_2, sum_3, sum_4, sum_5, sum_6};
    int64_t count = 1;
    for (int d = 0; d < box.rank; d++)
        count *= box.end[d] - box.begin[d];
    int *visits = zeroed((size_t)count * sizeof(int));
    double sum = -1, expected = 0;
    fors[box.rank - 2](box, box, visits);
    sums[box.rank - 2](box, &sum, box);
    visits = download(visits, (size_t)count * sizeof(int));
    for (int64_t k = 0; k < count; k++) {
        assert_int_equal(visits[k], 1);
        expected += (double)(mix((uint64_t)k) % 1000);
    }
    assert_true(sum == expected);
}

TEST(random_boxes_are_covered_once) {
    static const int longest[] = {0, 0, 300, 45, 17, 9, 7};
    for (uint64_t seed = 0; seed < SCALED(200U, 40U); seed++) {
        teff_box box = {
            .space = space, .rank = 2 + (int)(seed % 5), .order = (teff_layout)(seed % 3)};
        for (int d = 0; d < box.rank; d++) {
            const uint64_t r = mix(seed * 8 + (uint64_t)d);
            box.begin[d] = (int64_t)(r % 21) - 10;
            box.end[d] = box.begin[d] + 1 + (int64_t)(r >> 8 & 0xffff) % longest[box.rank];
            box.tile[d] = seed % 4 == 3 ? (int64_t)(r >> 32) % 12 : 0;
        }
        assert_covered(box);
    }
}

TEST(odd_shapes_are_covered_once) {
    for (teff_layout order = TEFF_ROW_MAJOR; order <= TEFF_COLUMN_MAJOR; order++) {
        assert_covered(teff_box(space, (0, 0), (100003, 1), .order = order));
        assert_covered(teff_box(space, (0, 0, 0), (3, 50001, 2), .order = order));
        assert_covered(teff_box(space, (0, 0, 0), (SCALED(140, 9), 130, 150), .order = order));
        assert_covered(teff_box(space, (0, 0), (700, 700), .tile = {1000, 1000}, .order = order));
        assert_covered(
            teff_box(space, (0, 0), (SCALED(300, 9), 300), .tile = {1, 1}, .order = order));
        assert_covered(teff_box(space, (INT64_MAX - 9, INT64_MIN), (INT64_MAX, INT64_MIN + 300),
                                .order = order));
        assert_covered(teff_box(space, (0, 5, 0), (9, 5, 9), .order = order));
    }
}

TEFF_FOR(record_order, (i, j), (int *, next), (int *, order)) { order[i * 2 + j] = (*next)++; }

TEST(serial_follows_the_order_and_the_tiles) {
    teff_space serial = teff_get_space("serial");
    int next = 0, order[6];
    record_order(teff_box(serial, (0, 0), (3, 2), .order = TEFF_COLUMN_MAJOR), &next, order);
    assert_memory_equal(order, ((int[]){0, 3, 1, 4, 2, 5}), sizeof order);
    next = 0;
    record_order(teff_box(serial, (0, 0), (3, 2), .tile = {2, 1}), &next, order);
    assert_memory_equal(order, ((int[]){0, 2, 1, 3, 4, 5}), sizeof order);
}

TEST(bad_boxes_are_refused) {
    teff_box box = teff_box(space, (0, 3), (4, 2));
    assert_error(for_2(box, box, nullptr), "for_2", "dimension 1", "[3, 2)",
                 "ends before it begins");
    assert_error(for_3(box, box, nullptr), "3 indices", "rank 2");
    assert_error(for_2(teff_box(space, (0, 0), (4, 4), .tile = {1, -1}), box, nullptr), "tile",
                 "negative");
    assert_error(for_2(teff_box(space, (0, 0), (INT64_MAX, 4)), box, nullptr),
                 "more than 2^63 - 1");
}

TEFF_REDUCE(histogram, i, TEFF_ARRAY(TEFF_SUM(int)), counts, (int64_t, bins)) {
    if (bins)
        counts[mix((uint64_t)i) % (uint64_t)bins]++;
}

TEST(arrays_of_any_length) {
    const int64_t bins[] = {0, 1, 3, 48, 100, 200, 257, SCALED(20011, 1031), SCALED(400009, 9001)},
                  lengths[] = {0, 1, 100, 50021};
    for (int b = 0; b < LENGTH(bins); b++)
        for (int n = 0; n < LENGTH(lengths); n++) {
            const size_t bytes = (size_t)(bins[b] + 1) * sizeof(int);
            int *got = memset(scratch(bytes), 1, bytes), *expected = scratch(bytes),
                *in_space = upload(got, bytes);
            expected[bins[b]] = got[bins[b]];
            for (int64_t i = 0; bins[b] && i < lengths[n]; i++)
                expected[mix((uint64_t)i) % (uint64_t)bins[b]]++;
            histogram(teff_range(space, 0, lengths[n]), got, bins[b], bins[b]);
            histogram(teff_range(space, 0, lengths[n], .result_in_space = true), in_space, bins[b],
                      bins[b]);
            assert_memory_equal(got, expected, bytes);
            assert_memory_equal(download(in_space, bytes), expected, bytes);
        }
    assert_error(histogram(teff_range(space, 0, 1), scratch(4), -1, 1), "histogram", "length, -1");
}

TEFF_REDUCE(add_to_all, i, TEFF_ARRAY(TEFF_SUM(int64_t)), sums, (int64_t, length)) {
    for (int64_t k = 0; k < length; k++)
        sums[k] += i + k;
}

TEST(arrays_that_each_iteration_goes_through) {
    const int64_t n = SCALED(20011, 301), lengths[] = {5, 150, 200};
    for (int l = 0; l < LENGTH(lengths); l++) {
        int64_t sums[200];
        add_to_all(teff_range(space, 0, n), sums, lengths[l], lengths[l]);
        for (int64_t k = 0; k < lengths[l]; k++)
            assert_int_equal(sums[k], n * (n - 1) / 2 + n * k);
    }
}

TEFF_REDUCE(column_maxima, (i, j), TEFF_ARRAY(TEFF_MAXLOC(double)), best) {
    teff_maxloc_update(&best[j], -(double)((i - 7 * j) * (i - 7 * j)), i);
}

TEST(arrays_of_structs_over_a_box) {
    TEFF_VALUE(TEFF_MAXLOC(double)) best[40];
    column_maxima(teff_box(space, (0, 0), (999, 40), .tile = {3, 0}), best, 40);
    for (int j = 0; j < 40; j++)
        assert_true(best[j].value == 0 && best[j].index == 7L * j);
}

static inline int height(int64_t i, int64_t j) {
    return (int)(mix((uint64_t)(i * 1000 + j)) % 1000);
}
TEFF_FOR(set_heights, (i, j), (teff_int_2d, u)) { TEFF_AT(u, i, j) = height(i, j); }
TEFF_FOR(weigh, (i, j), (teff_int_2d, out), (teff_int_2d, u)) {
    TEFF_AT(out, i + 1, j) = TEFF_AT(u, i - 1, j) + 2 * TEFF_AT(u, i + 1, j - 1) +
                             3 * TEFF_AT(u, i, j + 1) + TEFF_AT(u, i, j);
}

/* On a GPU the points share an address, and the tiles of a long row start ahead of it. */
TEST(a_stencil_finds_its_neighbours_with_any_strides) {
    for (teff_layout layout = TEFF_ROW_MAJOR; layout <= TEFF_COLUMN_MAJOR; layout++) {
        TEFF_SCOPED const teff_int_2d whole = teff_view_new(teff_int_2d, space, "whole", (512, 18),
                                                            .layout = layout),
                                      out = teff_view_new(teff_int_2d, space, "out", (512, 9),
                                                          .layout = layout);
        const teff_int_2d u =
            teff_view_slice(teff_int_2d, whole, TEFF_ALL, teff_span_by(17, -1, -2));
        set_heights(teff_box_of(u), u);
        weigh(teff_interior_of(u, 1), out, u);
        TEFF_SCOPED const teff_int_2d got = teff_view_mirror_copy(teff_host_space(), out);
        for (int i = -1; i < 511; i++)
            for (int j = 0; j < 9; j++)
                assert_int_equal(TEFF_AT(got, i + 1, j),
                                 i < 1 || j == 0 || j == 8
                                     ? 0
                                     : height(i - 1, j) + 2 * height(i + 1, j - 1) +
                                           3 * height(i, j + 1) + height(i, j));
    }
}

TEST_MAIN(run_on_each_space, a_stencil_finds_its_neighbours_with_any_strides,
          random_boxes_are_covered_once, odd_shapes_are_covered_once,
          serial_follows_the_order_and_the_tiles, bad_boxes_are_refused, arrays_of_any_length,
          arrays_that_each_iteration_goes_through, arrays_of_structs_over_a_box)
