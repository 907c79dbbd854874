/* Attributes and standard headers that every teff header uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#include <teff/detail/cplusplus.h>
#else
#define TEFF_API __attribute__((visibility("default")))

/* The type of an expression's value: no qualifiers, and arrays decayed to pointers. */
#define TEFF_VALUE_TYPE_OF(expression) __typeof__((void)0, (expression))

#define TEFF_ASSERT_ _Static_assert
#define TEFF_AUTO_ __auto_type
#define TEFF_SAME_TYPE_ __builtin_types_compatible_p

/* A pointer to an object that lasts at least to the end of the statement, and to a list of them. */
#define TEFF_TEMPORARY_(T, ...) (&(T){__VA_ARGS__})
#define TEFF_NOTHING_ .data = NULL /* initialises a null view */
#define TEFF_ROOM_FOR_(T)      \
    (union {                   \
        T aligned;             \
        char bytes[sizeof(T)]; \
    }){.bytes = {0}}           \
        .bytes
#define TEFF_LISTED_(T, ...) ((const T[]){__VA_ARGS__})
#define TEFF_LENGTH_(T, ...) (sizeof((const T[]){__VA_ARGS__}) / sizeof(T))
#endif

#if defined(__has_feature)
#define TEFF_THREAD_SANITIZER __has_feature(thread_sanitizer)
#elif defined(__SANITIZE_THREAD__)
#define TEFF_THREAD_SANITIZER 1
#else
#define TEFF_THREAD_SANITIZER 0
#endif

#define TEFF_UNUSED __attribute__((unused))

/* Only for functions that are always called by name: gcc -Og rejects an always-inline function
 * that is reached through a pointer. */
#define TEFF_INLINE static inline __attribute__((always_inline, unused))

/* A function that a skeleton reaches through a constant pointer, and the function that holds the
 * skeleton. Each compiler needs a different one of the two marked to inline the lot, and gcc would
 * not inline a clone. */
#ifdef __clang__
#define TEFF_CALLEE TEFF_INLINE
#define TEFF_CALLER static TEFF_UNUSED
#else
#define TEFF_CALLEE static inline __attribute__((noclone, unused))
#define TEFF_CALLER static __attribute__((flatten, unused))
#endif

__extension__ typedef __int128 teff_int128;
__extension__ typedef unsigned __int128 teff_uint128;

/* The casts tell the compiler the alignment. Each size is spelt differently, or LLVM would merge
 * the copies into one with the least alignment, which a GPU does byte by byte. */
TEFF_INLINE void teff_copy_aligned(void *to, const void *from, size_t size, size_t align) {
    if ((size | align) % 16 == 0)
        __builtin_memcpy((teff_uint128 *)to, (const teff_uint128 *)from, size / 16 * 16);
    else if ((size | align) % 8 == 0)
        __builtin_memcpy((uint64_t *)to, (const uint64_t *)from, size / 8 * 8);
    else if ((size | align) % 4 == 0)
        __builtin_memcpy((uint32_t *)to, (const uint32_t *)from, size / 4 * 4);
    else
        __builtin_memcpy(to, from, size);
}

/* Tells the CPU that this thread is waiting in a loop. */
TEFF_INLINE void teff_cpu_pause(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}
