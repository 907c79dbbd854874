/* A shared library for share.py. It reads the caller's array and returns one of its own, both in
 * place. */
#include <teff/dlpack.h>
#include <teff/teff.h>

TEFF_FOR(average, (i, j), (teff_double_2d, out), (teff_double_2d_const, in)) {
    TEFF_AT(out, i, j) = (TEFF_AT(in, i - 1, j) + TEFF_AT(in, i + 1, j) + TEFF_AT(in, i, j - 1) +
                          TEFF_AT(in, i, j + 1)) /
                         4;
}

DLManagedTensor *smooth(DLManagedTensor *tensor);

/* Takes over the tensor, and runs wherever its memory is. */
DLManagedTensor *smooth(DLManagedTensor *tensor) {
    TEFF_SCOPED const teff_double_2d_const in =
        teff_view_from_dlpack(teff_double_2d_const, teff_host_space(), tensor);
    TEFF_SCOPED const teff_double_2d out =
        teff_view_new(teff_double_2d, teff_view_space(in), "smoothed",
                      (in.dim[0].extent, in.dim[1].extent), .layout = TEFF_ROW_MAJOR);
    average(teff_interior_of(out, 1), out, in);
    return teff_view_to_dlpack(out);
}
