// C++ uses the host API, and calls a kernel that is in a C file.
#include <cstdio>
#include <teff/teff.h>
#include <vector>

extern "C" teff_status scale(teff_range range, teff_double_1d x, double factor);

int main(int argc, char **argv) {
    teff_init(&argc, argv);
    teff_space space = teff_default_space();
    std::vector<double> data{1, 2, 3};
    {
        const teff_double_1d host =
            teff_view_wrap(teff_double_1d, teff_host_space(), data.data(), (data.size()));
        TEFF_SCOPED const teff_double_1d x =
            teff_view_new(teff_double_1d, space, "x", (3), .uninitialized = true);
        teff_view_copy(x, host);
        teff_view_set(x, 3, 2);
        scale(teff_range_of(x), x, 2);
        scale(teff_range(space, 0, 1), x, 5);
        teff_view_copy(host, x.as_const);
        teff_double_1d mirror = teff_view_mirror_copy(teff_host_space(), x);
        std::printf("%g %g %g\n", data[0], teff_view_get(x, 1), TEFF_AT(mirror, 2));
        teff_view_release(&mirror);
    }
    return teff_finalize();
}
