/* Instances: parts of a space that run at the same time. An instance is a space. It shares its
 * parent's memory, and has an order of work of its own, in which launches return without waiting:
 * a stream on a GPU, and some of the cores on the CPU. */
#pragma once

#include <teff/space.h>

/* Waits for the space's work, and makes `count` instances. With fewer cores than that, they share.
 * Each instance of "serial" is "serial" itself. */
TEFF_API teff_status teff_space_split(teff_space space, int count, teff_space *instances);

/* Waits for the work, and closes an instance. Its memory stays allocated. teff_finalize closes any
 * that are left. For a space that is no instance it does nothing. */
TEFF_API teff_status teff_space_free(teff_space instance);

/* Work submitted to `waiter` from now on follows all that has been submitted to `other`. Between
 * instances of one space, the calling thread does not wait. */
TEFF_API teff_status teff_space_wait(teff_space waiter, teff_space other);

/* As teff_copy, but only submitted: both sides must stay valid and unchanged until it is done, and
 * must not overlap. A GPU copies concurrently only to and from pinned memory. */
TEFF_API teff_status teff_copy_async(teff_space space, void *to, const void *from, size_t bytes);

/* CUDA's own name for what cudaStream_t and CUstream point to. */
struct CUstream_st;

/* An instance of "cuda" that submits to the caller's stream, which must belong to the primary
 * context of teff's GPU, and must outlive the instance. */
TEFF_API teff_space teff_cuda_wrap(struct CUstream_st *stream);

/* The stream of "cuda" or of an instance of it, for cuBLAS and the like. */
TEFF_API struct CUstream_st *teff_cuda_stream(teff_space space);
