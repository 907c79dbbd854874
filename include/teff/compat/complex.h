/* teffcc finds this ahead of the C library's. Older glibc defines C11's CMPLX macros for gcc only.
 */
#include_next <complex.h>

#if !defined(CMPLX) && !defined(__cplusplus)
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))
#endif
