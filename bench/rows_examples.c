/* The examples that have no team kernels. */
#include "../examples/heat_kernels.h"
#include "../examples/two_stream_plasma.h"
#include "rows.h"

BENCH_ROW(heat) {
    const int64_t side = work_side(n, 3);
    TEFF_SCOPED const teff_double_3d u = teff_view_new(teff_double_3d, space, "u",
                                                       (side + 2, side + 2, side + 2),
                                                       .begin = {-1, -1, -1}),
                                     v = teff_view_new(teff_double_3d, space, "v",
                                                       (side + 2, side + 2, side + 2),
                                                       .begin = {-1, -1, -1});
    const teff_box inside = teff_interior_of(u, 1);
    const double h = heat_spacing(side);
    start(inside, u, h);
    BENCH_TIME {
        diffuse(inside, v, u.as_const, HEAT_RATE);
        diffuse(inside, u, v.as_const, HEAT_RATE);
        teff_fence(space);
    }
    bench_divide(2);
    verdict found;
    judge(inside, &found, u.as_const, h, heat_amplitude(h, 2 * bench_repetitions()));
    bench_check(is_verified(found, h));
}

BENCH_ROW(two_stream) {
    plasma s = plasma_new(space, n);
    BENCH_TIME {
        plasma_step(&s);
        teff_fence(space);
    }
    bench_check(fabs(plasma_energy(s.field) + plasma_energy(s.p.v) - 0.5) < 0.05);
    plasma_free(&s);
}
