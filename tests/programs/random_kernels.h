/* What the output of random_kernels.py calls, and the comparison of two spaces that runs it. */
#pragma once

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <teff/teff.h>
#include <tgmath.h>
#include <unistd.h>

/* The inputs reach MARGIN elements before their pointers. */
enum { ITERATIONS = 3001, OUT_BYTES = 128, INPUTS = 1 << 16, MARGIN = 1024 };
enum { LONGEST_SECONDS = 120 }; /* the driver compiles all kernels for the first */

#define DEFINE_TYPE(t, T)                                                    \
    typedef T t;                                                             \
    typedef T __attribute__((may_alias)) any_##t;                            \
    typedef struct __attribute__((packed)) {                                 \
        uint8_t which;                                                       \
        t x[2];                                                              \
    } pair_##t;                                                              \
    static inline t min_##t(t a, t b) { return a < b ? a : b; }              \
    static inline t max_##t(t a, t b) { return a > b ? a : b; }              \
    static __attribute__((noinline, unused)) t call_##t(t a, uint8_t b) {    \
        return b & 1 ? a : (t)b;                                             \
    }                                                                        \
    static __attribute__((noinline, unused)) pair_##t copy_##t(pair_##t p) { \
        p.x[p.which & 1] = p.x[0];                                           \
        return p;                                                            \
    }                                                                        \
    static inline t pass_##t(t a, uint8_t b) { return copy_##t((pair_##t){b, {a, 1}}).x[1]; }

#define DEFINE_CHECKED(t, op)                                               \
    static inline t checked_##op##_##t(t a, t b) {                          \
        t result;                                                           \
        return __builtin_##op##_overflow(a, b, &result) ? (t) - 1 : result; \
    }

/* U is unsigned and of the same size. */
#define DEFINE_INTEGER(t, T, U)                                                          \
    DEFINE_TYPE(t, T)                                                                    \
    DEFINE_CHECKED(t, add)                                                               \
    DEFINE_CHECKED(t, sub)                                                               \
    DEFINE_CHECKED(t, mul)                                                               \
    static inline t divide_##t(t a, t b) { return !b || b == (t) - 1 ? a : a / b; }      \
    static inline t remainder_##t(t a, t b) { return !b || b == (t) - 1 ? a : a % b; }   \
    static inline t abs_##t(t a) { return a < 1 ? -(U)a : (U)a; }                        \
    static inline t shift_##t(U a, uint64_t n) { return n < 8 * sizeof a ? a << n : 0; } \
    static inline t rotate_##t(U a, unsigned n) { return a << n | a >> -n % (8 * sizeof a); }

#define DEFINE_INTEGERS(bits, S, U) DEFINE_INTEGER(i##bits, S, U) DEFINE_INTEGER(u##bits, U, U)

#define DEFINE_REAL(t, T, U)                                                \
    DEFINE_TYPE(t, T)                                                       \
    static inline t tame_##t(t x) { return x < 1e4F && x > -1e4F ? x : 3; } \
    static inline uint64_t bits_##t(t x) {                                  \
        return (union {                                                     \
                   t x;                                                     \
                   U bits;                                                  \
               }){x}                                                        \
            .bits;                                                          \
    }

DEFINE_INTEGERS(8, int8_t, uint8_t)
DEFINE_INTEGERS(16, int16_t, uint16_t)
DEFINE_INTEGERS(32, int32_t, uint32_t)
DEFINE_INTEGERS(64, int64_t, uint64_t)
DEFINE_INTEGERS(128, __int128, unsigned __int128)
DEFINE_REAL(f32, float, uint32_t)
DEFINE_REAL(f64, double, uint64_t)

typedef struct memory {
    _Alignas(16) u64 words[INPUTS];
    f32 floats[INPUTS];
    f64 doubles[INPUTS];
} memory;

typedef struct input {
    const memory *all;
    i64 up, down; /* strides that the compiler does not know */
} input;

typedef struct output {
    _Alignas(16) u8 bytes[ITERATIONS][OUT_BYTES];
    u64 hashes[ITERATIONS], total;
} output;

#define IN(t)                        \
    ((const any_##t *)_Generic((t)0, \
         f32: in.all->floats,        \
         f64: in.all->doubles,       \
         default: in.all->words) +   \
     MARGIN)

static inline u64 bits_integer(u128 x) { return (u64)x + 3 * (u64)(x >> 64); }
#define MIX(x)                           \
    (hash = hash * 0x9e3779b97f4a7c15U + \
            _Generic(x, f32: bits_f32, f64: bits_f64, default: bits_integer)(x))

/* What a kernel makes of a hash. Sums of the reals are exact in any order. */
#define VALUE(t, h) \
    ((t) _Generic((t)0, f32: (i8)(h) / 16, f64: (i8)(h) / 16, default: (u128)(h) * (h) >> 7 | 1))

#define HASH_OF(...)       \
    ({                     \
        u64 hash = 0;      \
        __VA_ARGS__;       \
        (hash | 1) * hash; \
    })

/* teffcc makes code for sm_90 only if some kernel needs it. */
#define ASK_FOR_SM90 \
    TEFF_FOR(TEFF_EXTERN(add_wide), i, (u128 *, x)) { teff_atomic_add(x, 1); }

typedef struct trial {
    const char *name;
    void (*launch)(teff_space space, input in, output *o);
} trial;

/* Many are small, or at the ends of some type's range. */
static inline void draw_inputs(memory *m) {
    u64 x = 88172645463325252U;
    for (int k = 0; k < INPUTS; k++) {
        x ^= x << 13;
        x ^= x >> 7;
        x ^= x << 17;
        const u64 small = x >> (x >> 58), edge = (x % 3 - 1) << 7 << (x >> 61) * 8;
        m->words[k] = x % 5 == 0 ? small : x % 5 == 1 ? -small : x % 5 == 2 ? edge : x;
        m->floats[k] = x % 4 ? (f32)(i32)(x >> 32) / 3e6F : (f32)(i8)(x >> 8) / 2;
        m->doubles[k] = x % 3 ? (f64)(i64)x / 1e16 : (f64)(i8)(x >> 8) / 2;
    }
}

static inline void run_trial(const trial *t, teff_space space, const memory *inputs, output *got) {
    memory *const all = teff_alloc(space, "inputs", sizeof *all);
    output *const out = teff_alloc(space, "outputs", sizeof *out);
    teff_copy(space, all, inputs, sizeof *all);
    t->launch(space, (input){all, 5, -3}, out);
    teff_copy(space, got, out, sizeof *got);
    teff_free(space, all);
    teff_free(space, out);
}

static const char *volatile running;

static inline void report_hang(int signal) {
    (void)signal;
    dprintf(STDOUT_FILENO, "%s does not end\n", running);
    _exit(1);
}

static inline int compare(const trial *trials, int count) {
    signal(SIGALRM, report_hang);
    setlinebuf(stdout);
    static memory inputs;
    static output expected, got;
    draw_inputs(&inputs);
    int wrong = 0;
    for (const trial *t = trials; t < trials + count; t++) {
        running = t->name;
        alarm(LONGEST_SECONDS);
        run_trial(t, teff_get_space("serial"), &inputs, &expected);
        run_trial(t, teff_default_space(), &inputs, &got);
        if (memcmp(&expected, &got, sizeof got) != 0) {
            printf("%s differs\n", t->name);
            wrong++;
        }
    }
    printf("%s: %d of %d kernels differ\n", teff_space_name(teff_default_space()), wrong, count);
    return teff_finalize() || wrong;
}

#define TRIAL(body) {#body, body##_launch}
#define COMPARE(...)                                            \
    int main(int argc, char **argv) {                           \
        static const trial trials[] = {__VA_ARGS__};            \
        teff_init(&argc, argv);                                 \
        return compare(trials, sizeof trials / sizeof *trials); \
    }
