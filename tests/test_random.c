/* Random streams and fills. */
#include "arrays.h"
#include <math.h>
#include <teff/random.h>
#include <teff/sort.h>

TEFF_FOR(draw_block, i, (uint64_t *, to), (uint64_t, seed), (uint64_t, index), (uint64_t, block)) {
    teff_random r = teff_random_stream(seed, index);
    r.block = block;
    to[0] = teff_random_bits(&r);
    to[1] = teff_random_bits(&r);
}

/* The known answers that Random123 publishes for philox4x32 with 10 rounds. */
TEST(known_answers) {
    static const uint64_t rows[][5] = {{0, 0, 0, 0xe169c58d6627e8d5, 0x9b00dbd8bc57ac4c},
                                       {~0UL, ~0UL, ~0UL, 0x41c83b0e408f276d, 0x6d5451fda20bc7c6},
                                       {0x299f31d0a4093822, 0x0370734413198a2e, 0x85a308d3243f6a88,
                                        0x94fdccebd16cfe09, 0x24126ea15001e420}};
    uint64_t *const to = zeroed(16);
    for (int k = 0; k < LENGTH(rows); k++) {
        draw_block(teff_range(space, 0, 1), to, rows[k][0], rows[k][1], rows[k][2]);
        assert_memory_equal(download(to, 16), rows[k] + 3, 16);
    }
}

TEFF_FOR(draw_three, i, (teff_int64_1d, to)) {
    teff_random r = teff_random_stream(9, (uint64_t)i);
    for (int k = 0; k < 3; k++)
        TEFF_AT(to, 3 * i + k) = (int64_t)teff_random_bits(&r);
}

TEST(streams_neither_repeat_nor_depend_on_the_space) {
    const int64_t n = SCALED(200000, 200);
    TEFF_SCOPED const teff_int64_1d drawn = teff_view_new(teff_int64_1d, space, "drawn", (3 * n));
    TEFF_SCOPED const teff_int64_1d serially =
        teff_view_new(teff_int64_1d, teff_get_space("serial"), "serially", (3 * n));
    draw_three(teff_range(space, 0, n), drawn);
    draw_three(teff_range(teff_get_space("serial"), 0, n), serially);
    assert_items(drawn, serially.data, 3 * n);
    teff_sort(drawn);
    assert_int_equal(teff_unique(drawn), 3 * n);
}

TEST(fills_equal_the_draws) {
    const int64_t lengths[] = {0, 1, 2, 1023, 1024, 1025, SCALED(100003, 7)};
    for (int k = 0; k < LENGTH(lengths); k++) {
        const int64_t n = lengths[k], step = step_for((uint64_t)k / 3);
        const teff_double_1d u = VIEW_OF(teff_double_1d, (double *)scratch((size_t)n * 8), n, step),
                             g = VIEW_OF(teff_double_1d, (double *)scratch((size_t)n * 8), n, 1);
        const teff_float_1d f = VIEW_OF(teff_float_1d, (float *)scratch((size_t)n * 4), n, 1);
        const teff_int_1d d = VIEW_OF(teff_int_1d, (int *)scratch((size_t)n * 4), n, step);
        teff_fill_uniform(u, 5, -0.3, 1.7);
        teff_fill_uniform(f, 5, 0.1, 0.8);
        teff_fill_normal(g, 5, 1, 2);
        teff_fill_integers(d, 5, -3, 4);
        const teff_int64_1d w = VIEW_OF(teff_int64_1d, (int64_t *)scratch((size_t)n * 8), n, 1);
        teff_fill_integers(w, 5, 0, 3L << 61); /* a quarter of the draws are refused */
        const int64_t *const ws = ITEMS_OF(w);
        const double *const us = ITEMS_OF(u), *const gs = ITEMS_OF(g);
        const float *const fs = ITEMS_OF(f);
        const int *const ds = ITEMS_OF(d);
        teff_random a = teff_random_stream(5, 0), b = a, c = a;
        for (int64_t i = 0; i < n; i++) {
            teff_random own = teff_random_stream(5, (uint64_t)i);
            assert_true(us[i] == teff_random_between(&a, -0.3, 1.7) &&
                        fs[i] == teff_random_between_float(&b, 0.1F, 0.8F));
            assert_true(fabs(gs[i] - (1 + 2 * teff_random_normal(&c))) < 1e-12);
            assert_int_equal(ds[i], (int)teff_random_below(&own, 7) - 3);
            own = teff_random_stream(5, (uint64_t)i);
            assert_int_equal(ws[i], teff_random_below(&own, 3L << 61));
        }
    }
}

TEST(layout_does_not_matter) {
    TEFF_SCOPED const teff_double_2d m =
        teff_view_new(teff_double_2d, space, "m", (3, 5), .layout = TEFF_COLUMN_MAJOR);
    teff_fill_uniform(m, 1, 0, 1);
    teff_random r = teff_random_stream(1, 0);
    for (int k = 0; k < 15; k++)
        assert_true(teff_view_get(m, k / 5, k % 5) == teff_random_uniform(&r));
    assert_error(teff_fill_uniform(m, 1, 2, 2), "[2, 2) is empty");
    assert_error(teff_fill_normal(m, 1, 0, -1), "deviation");
    assert_error(teff_fill_integers(VIEW_OF(teff_int_1d, (int[1]){}, 1, 1), 1, 0, 1L << 32),
                 "does not fit");
}

/* A remainder would put half of the draws in the lowest third of this bound, and a plain product
 * would put half on multiples of 3. */
TEFF_REDUCE(moments, i, TEFF_ARRAY(TEFF_SUM(double)), sums) {
    teff_random r = teff_random_stream(2, (uint64_t)i);
    const uint64_t k = teff_random_below(&r, 3UL << 62);
    const double x = teff_random_normal(&r), y = teff_random_normal(&r);
    sums[0] += (k < 1UL << 62) - 1.0 / 3;
    sums[1] += (k % 3 == 0) - 1.0 / 3;
    sums[2] += x;
    sums[3] += x * y;
    sums[4] += (y * y - 1) / 2;
    sums[5] += teff_random_uniform(&r) - 0.5;
}

TEST(draws_have_the_right_laws) {
    const int64_t n = SCALED(400000, 3000);
    double sums[6];
    moments(teff_range(space, 0, n), sums, 6);
    for (int k = 0; k < 6; k++)
        assert_true(fabs(sums[k]) < 4 * sqrt((double)n));
}

TEST_MAIN(run_on_each_space, known_answers, streams_neither_repeat_nor_depend_on_the_space,
          fills_equal_the_draws, layout_does_not_matter, draws_have_the_right_laws)
