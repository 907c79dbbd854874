/* Views of arithmetic elements to and from DLPack, with no copy. */
#pragma once

#include <dlpack/dlpack.h>
#include <teff/detail/operations.h>
#include <teff/view.h>

/* Waits for the view's space, and gives a tensor that holds a reference until its deleter is
 * called. Its indices start at 0, and its memory goes with teff_finalize. NULL on failure. */
#define teff_view_to_dlpack(view) \
    teff_dlpack_export(           \
        teff_view_erase(view),    \
        ((void)TEFF_REQUIRE_WRITABLE_(TEFF_VALUE_TYPE_OF(view)), TEFF_TYPE_OF_(*(view).data)))

/* A view of type V that owns the tensor: its last release waits for the work on its space, and
 * calls the deleter. It is on `space` if that can reach the memory, and otherwise on the memory's
 * own. The producer's work must be done, or be on teff_cuda_stream(space). On failure the tensor
 * stays the caller's. */
#define teff_view_from_dlpack(V, space, tensor) \
    TEFF_RESTORE_(                              \
        V, teff_dlpack_import(space, tensor, TEFF_RANK_OF_(V), TEFF_TYPE_OF_(*((V *)0)->data)))

/* The functions behind the macros. */
TEFF_API DLManagedTensor *teff_dlpack_export(teff_view view, teff_type type);
TEFF_API teff_view teff_dlpack_import(teff_space space, DLManagedTensor *tensor, int rank,
                                      teff_type type);
