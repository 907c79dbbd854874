/* Ordinary C in a kernel gives the host's answer. Each row is a function of the index. */
#undef NDEBUG
#include "support.h"

#include <assert.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdckdint.h>
#include <stdio.h>
#include <strings.h>
#include <tgmath.h>

static double never_written[3] = {1.5, 2.5, 4};
static const char *const words[] = {"alpha", "Beta", "gamma ray", ""};
static const struct {
    const int *row;
    int length;
} ragged[] = {{(const int[]){1, 2}, 2}, {(const int[]){3, 4, 5}, 3}};
static const int WARP_SZ = 5, größe = 7; // NOLINT(misc-misleading-identifier)

static double sum_of(const double *x, int n) {
    double sum = 0;
    while (n--)
        sum += *x++;
    return sum;
}

static int twice(int x) { return 2 * x; }
static int square(int x) { return x * x; }
static int (*const operations[])(int) = {twice, square, abs};
static int through_alias(int) __attribute__((alias("square")));
static __attribute__((noinline)) int apply(int (*f)(int), int x) { return f(x); }

typedef struct {
    char c;
    double d[20];
    short s;
} bulky;
typedef struct {
    float x, y, z;
} small;
static __attribute__((noinline)) bulky bump(bulky b, int k) {
    b.d[k] += b.c + b.s;
    return b;
}
static __attribute__((noinline)) small scale(small a, float complex by) {
    return (small){a.x * crealf(by), a.y * cimagf(by), a.z};
}
static __attribute__((noinline)) __int128 widen(__int128 x, int64_t y) { return x * y; }

static double trace(int n, double m[n][n]) { return m[0][0] + m[n - 1][n - 1]; }
static int sign(int x) { return (x > 0) - (x < 0); }

static uint64_t digest(const void *bytes, size_t n) {
    uint64_t h = 0;
    for (const unsigned char *b = bytes; n--; b++)
        h = mix(h + *b);
    return h;
}
#define BITS(x) digest(&(typeof(x)){x}, sizeof(x))
#define OFFSET(found, in) ((found) ? (uint64_t)((const char *)(found) - (in)) : 99)

static __attribute__((noinline)) uint32_t halved(uint32_t x) { return x / 2; }

typedef float four __attribute__((vector_size(16)));

// clang-format off
#define ROWS(f) \
    f(static_that_is_never_written, return BITS(sum_of(never_written, 1 + k % 3))) \
    f(table_of_strings, return digest(words[k % 4], strlen(words[k % 4]))) \
    f(table_of_pointers, return ragged[k % 2].row[ragged[k % 2].length - 1]) \
    f(names_that_ptx_lacks, return (&WARP_SZ)[k / 1000] + größe) \
    f(function_pointers, return apply(operations[k % 3], k - 9) + through_alias(k)) \
    f(switches_and_gotos, int r = 0; again: switch (k % 7) { case 0: r += 3; break; case 2: case 5: r += 11; break; default: r++; } if (--k > 20) goto again; return r) \
    f(string_switch, const char *s; switch (k % 4) { case 0: s = "ab"; break; case 1: s = "cde"; break; case 2: s = "f"; break; default: s = "gh"; } return s[0] + strlen(s)) \
    f(large_struct_by_value, bulky b = {1, {2}, (short)k}, c = bump(b, k % 20); return digest(c.d, sizeof c.d) + digest(b.d, sizeof b.d)) \
    f(small_struct_by_value, small s = scale((small){1, 2, k}, k + 2.0f * I); return digest(&s, sizeof s)) \
    f(bit_fields_and_unions, union { struct { int a : 3; unsigned b : 17; long c : 44; } s; uint64_t all; } u = {.all = 0}; u.s.a = k % 4; u.s.b = k; u.s.c = -k; return u.all) \
    f(packed_struct, struct __attribute__((packed)) { char c; double d; int e; } p[2] = {{1, 2, 3}, {4, 5, 6}}; p[k % 2].d += k; return digest(p, sizeof p)) \
    f(low_bytes_of_floating_results, volatile struct { uint32_t a; uint16_t b; uint8_t c; } s; const union { double d; float f; uint64_t u; } x = {k * 1.37}, y = {.f = k * 0.3f}; s.a = x.u; s.b = y.u; s.c = x.u; return mix(s.a) + mix(s.b + 65536 * s.c) + halved(x.u)) \
    f(greatest_of_negations, volatile int in[5] = {k, -k, 7 - k, k % 5, -40}; int most = in[4]; for (int j = 0; j < 4; j++) { const int x = -in[j]; most = x > most ? x : most; } return most) \
    f(lowest_numbers_wrap, volatile int16_t a = INT16_MIN + k / 2; volatile int32_t b = INT32_MIN + k / 2; volatile int64_t c = INT64_MIN + k / 2; const int16_t x = a; const int32_t y = b; const int64_t z = c; \
      return mix((int16_t)-x) + mix(3 * (int16_t)abs(x)) + ((y < 0 ? -(uint32_t)y : (uint32_t)y) > INT32_MAX) + 2 * ((z < 0 ? -(uint64_t)z : (uint64_t)z) > INT64_MAX)) \
    f(guarded_shifts, volatile uint64_t counts = (uint64_t)(k % 2) << 32 | k; const uint64_t n = counts, x = mix(k); return mix(n < 64 ? x << n : 0) + (n > 63 ? 0 : x >> n) + x) \
    f(signs_of_zeros, volatile double in = k % 3 ? k % 5 - 2 : -0.0; const double x = in; const float y = -x; return BITS(x < 0 ? x : 0) + mix(BITS(y > -0.0f ? y : -0.0f))) \
    f(saturated_bytes, volatile uint8_t in = 3 * k; uint8_t sum; if (ckd_add(&sum, in, 2)) sum = 255; return sum == 255 ? 32 : 32 % (sum | !sum)) \
    f(atomics_on_locals, double d[2] = {1, 2}; double complex z = k; long n[2] = {}; short s = 1; teff_atomic_add(&d[k % 2], k); teff_atomic_max(&d[k / 2 % 2], 50); teff_atomic_add(&z, k * I); teff_atomic_mul(&s, k); \
      long hope = k % 3; __atomic_compare_exchange_n(&n[k % 2], &hope, 5, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED); return BITS(teff_atomic_load(&z)) + digest(d, sizeof d) + digest(n, sizeof n) + hope + s) \
    f(pointer_to_variable_length_array, double a[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9}; const int n = 1 + k % 3; double (*m)[n] = (void *)a; return BITS(trace(n, m) + sizeof *m)) \
    f(local_array, int a[500]; for (int j = 0; j < 500; j++) a[j] = j * k; return a[k * 7 % 500]) \
    f(division, return (uint64_t)((int64_t)mix(k) / (k - 1000) + (int64_t)mix(k) % (k + 1) + div(-k, 3).rem + labs(-k))) \
    f(wide_integers, const __int128 x = widen((__int128)mix(k) << 20, -k); return BITS(x / (k + 3)) + BITS(x % ((__int128)1000003 << 60)) + BITS(x >> k % 100)) \
    f(wide_to_floating, const __int128 x = (__int128)((unsigned __int128)mix(k) << 64 | mix(k + 1)) >> k; return BITS((double)x) + BITS((float)x) + BITS((double)(unsigned __int128)x)) \
    f(floating_to_wide, const double x = ldexp(1.37, k); return BITS((__int128)-x) + BITS((unsigned __int128)x) + BITS((__int128)(float)x)) \
    f(conversions, return BITS((float)mix(k)) + BITS((double)(int64_t)mix(k)) + (uint64_t)(k * 1e17) + (signed char)(k * 5)) \
    f(exact_remainders, return BITS(fmod(1e22 + k * 1e7, 3.7)) + BITS(__builtin_fmodf(1e20f, k + 0.3f))) \
    f(subnormals, volatile float tiny = 1e-40f; return BITS(tiny * k) + BITS(tiny / (k + 1))) \
    f(type_generic_math, return sizeof sqrt((float)k) + BITS(sqrt(k + 2.0)) + BITS(fabs(3.0 * k + 4.0 * k * I) > 4.9 * k)) \
    f(bit_built_ins, long s; return __builtin_popcountl(mix(k)) + __builtin_clz(k + 1) + __builtin_ctzl(mix(k)) + __builtin_bswap64(k) + __builtin_mul_overflow((long)mix(k), k, &s) + s + __builtin_ffs(k)) \
    f(hints, __builtin_prefetch(&k); __asm__ volatile("" ::: "memory"); assert(k >= 0); return __builtin_expect(k > 3, 1) + __builtin_constant_p(3)) \
    f(c23_declarations, constexpr int steps[] = {0b101, 1'000}; enum level : unsigned char { LOW = 200, HIGH }; auto const x = steps[k % 2] + HIGH; typeof_unqual(x) y = {}; const int *p = nullptr; if (k % 3) p = &x; y += p ? *p : -1; return y + sizeof(enum level)) \
    f(checked_arithmetic, int64_t product; short sum; const bool wrapped = ckd_mul(&product, (int64_t)mix(k) >> 4, k); return ckd_add(&sum, k * 400, 9) + 2 * wrapped + mix(product) + sum) \
    f(bit_precise_integers, unsigned _BitInt(5) few[2] = {k, 3}; _BitInt(100) many = -(_BitInt(100))mix(k) * 1000; few[k % 2] *= few[1]; return few[0] + 32 * few[1] + (uint64_t)(many / (k + 7)) + (uint64_t)(many >> 40)) \
    f(unrolled_triangles, uint64_t a[7][7], h = 0; for (int r = 0; r < 7; r++) for (int c = 0; c < 7; c++) a[r][c] = mix(k + 7 * r + c); \
      for (int p = 0; p < 7; p++) for (int r = p + 1; r < 7; r++) for (int c = 6; c >= p; c--) a[r][c] -= mix(a[r][p]) * a[p][c]; for (int r = 0; r < 7; r++) h = mix(h + a[r][r]); return h) \
    f(unrolled_butterflies, uint64_t x[16], h = 0; for (int j = 0; j < 16; j++) x[j * 5 % 16] = mix(mix(k) + j); \
      for (int m = 1; m < 16; m *= 2) for (int g = 0; g < 16; g += 2 * m) for (int j = g; j < g + m; j++) { const uint64_t t = mix(x[j + m]); x[j + m] = x[j] - t; x[j] += t; } \
      for (int j = 0; j < 16 && x[j] % 11; j++) h = mix(h + x[j]); return h) \
    f(vector_types, four a = {1, 2, 3, k}, b = a * a + 2; return BITS(b[k % 4])) \
    f(memory_functions, char a[40] = "0123456789abcdefghijklmnopqrstuvwxyz", b[40]; memset(b, k, sizeof b); memcpy(b + 1, a, k % 30); memmove(a + k % 5, a + 2, 20); \
      return digest(a, 40) + digest(b, 40) + sign(memcmp(a, b + 1, k % 9)) + OFFSET(memchr(a, 'a' + k % 30, 40), a) + OFFSET(memrchr(a, '3', k % 40), a) + OFFSET(memccpy(b, a, '7', k % 12), b)) \
    f(string_copies, char a[40] = {}, b[12]; strcat(strcpy(a, words[k % 4]), words[k % 3]); strncat(a, words[2], k % 11); strncpy(b, a, sizeof b); return digest(a, 40) + digest(b, 12) + strnlen(a, k % 20) + OFFSET(stpcpy(a, words[k % 4]), a)) \
    f(string_comparisons, const char *a = words[k % 4], *b = words[k / 4 % 4]; return sign(strcmp(a, b)) + 3 * sign(strncmp(a, b, k % 3)) + 9 * sign(strcasecmp(a, b))) \
    f(string_searches, const char *a = words[k % 4], *b = words[k / 4 % 4]; return mix(OFFSET(strchr(a, 'a'), a)) + OFFSET(strrchr(a, 'a'), a) + 100 * OFFSET(strstr(a, b + strlen(b) / 2), a) + mix(OFFSET(strpbrk(a, b), a) + strspn(a, b)) + strcspn(a, b)) \
    f(string_tokens, char a[] = " a,b  cd,", *rest; uint64_t h = 0; for (char *t = strtok_r(a, k % 2 ? " " : " ,", &rest); t; t = strtok_r(nullptr, " ,", &rest)) h = mix(h + digest(t, strlen(t))); return h)
// clang-format on

#define DEFINE(name, ...)                             \
    static uint64_t name##_of(int k) { __VA_ARGS__; } \
    TEFF_FOR(name##_kernel, i, (uint64_t *, out)) { out[i] = name##_of((int)i); }
ROWS(DEFINE) // NOLINT

#define LIST(name, ...) {#name, name##_of, name##_kernel},
static const struct {
    const char *name;
    uint64_t (*on_host)(int k);
    teff_status (*kernel)(teff_range range, uint64_t *out);
} rows[] = {ROWS(LIST)};

TEST(each_row_agrees_with_the_host) {
    enum { N = 100 };
    uint64_t *out = zeroed(N * sizeof *out);
    int wrong = 0;
    for (int r = 0; r < LENGTH(rows); r++) {
        rows[r].kernel(teff_range(space, 0, N), out);
        const uint64_t *got = download(out, N * sizeof *out);
        for (int k = 0; k < N; k++)
            if (got[k] != rows[r].on_host(k)) {
                printf("%s differs at %d\n", rows[r].name, k);
                wrong++;
                break;
            }
    }
    assert_int_equal(wrong, 0);
}

typedef struct {
    atomic_flag lock;
    atomic_int ticket, serving;
    _Atomic short narrow;
    _Atomic double real;
    long under_lock, in_turn;
} counters;

TEFF_FOR(count_in_order, i, (counters *, c)) {
    while (atomic_flag_test_and_set_explicit(&c->lock, memory_order_acquire)) {
    }
    c->under_lock++;
    atomic_flag_clear_explicit(&c->lock, memory_order_release);
    c->narrow += 2;
    c->real += 0.5;
    if (i % 100)
        return;
    for (const int mine = atomic_fetch_add(&c->ticket, 1); atomic_load(&c->serving) != mine;) {
    }
    c->in_turn++;
    atomic_thread_fence(memory_order_release);
    tell_tsan(release, &c->serving);
    atomic_fetch_add_explicit(&c->serving, 1, memory_order_relaxed);
}

TEST(stdatomic_keeps_its_orderings) {
    counters *c = zeroed(sizeof *c);
    count_in_order(teff_range(space, 0, 3000), c);
    c = download(c, sizeof *c);
    assert_true(c->under_lock == 3000 && c->in_turn == 30 && c->narrow == 6000 && c->real == 1500);
}

static void say(int64_t i) {
    char local[] = "local";
    printf("%d %5.2f %s %s %c %zu %" PRId64 " %#x %-4s| %e %hd 100%%\n", -7, 2.5F, words[i], local,
           'z', sizeof(double), i - 2, 255U, "ab", 1e10, (short)-3);
    puts("done");
    putchar('!');
}

TEFF_REDUCE(say_and_count, i, TEFF_SUM(int), count) {
    say(i);
    ++*count;
}

FRESH_START(print_from_a_kernel) {
    int count;
    say_and_count(teff_range(space, 1, 2), &count);
    printf(" then the host");
}

TEST(printing_comes_before_the_result) {
    int status;
    assert_string_equal(
        run_afresh("print_from_a_kernel", &status),
        "-7  2.50 Beta local z 8 -1 0xff ab  | 1.000000e+10 -3 100%\ndone\n! then the host");
}

/* From the library in tests/elsewhere.c, which has a kernel called `same_name` too. */
teff_status fill_from_elsewhere(teff_range range, int *out);
int helper_from_elsewhere(int k);
extern const int table_from_elsewhere[3];

TEFF_FOR(same_name, i, (int *, out)) {
    out[i] += helper_from_elsewhere((int)i) + table_from_elsewhere[i];
}

/* NVIDIA's assembler runs such loops past their end if it is let unroll them. */
TEFF_FOR(count_down, i, (double *, sums), (const double *, x), (int64_t, step)) {
    double wide = 0, narrow = 0;
    const double *at = x;
    for (int64_t n = i - 2; n > 0; n--, at += step)
        wide += *at;
    at = x;
    for (int n = (int)i - 2; n > 0; n--, at += step)
        narrow += *at;
    sums[2 * i] = wide;
    sums[2 * i + 1] = narrow;
}

TEST(loops_that_count_down_end_on_time) {
    enum { N = 100 };
    double ones[N];
    for (int k = 0; k < N; k++)
        ones[k] = 1;
    double *x = zeroed(sizeof ones), *sums = zeroed(2 * sizeof ones);
    teff_copy(space, x, ones, sizeof ones);
    count_down(teff_range(space, 0, N), sums, x, 1);
    const double *got = download(sums, 2 * sizeof ones);
    for (int k = 0; k < 2 * N; k++)
        assert_int_equal(got[k], k / 2 < 2 ? 0 : k / 2 - 2);
}

TEST(kernels_and_helpers_cross_files) {
    int *out = zeroed(3 * sizeof(int));
    fill_from_elsewhere(teff_range(space, 0, 3), out);
    same_name(teff_range(space, 0, 3), out);
    assert_memory_equal(download(out, 3 * sizeof(int)), ((int[]){1010, 1121, 1232}),
                        3 * sizeof(int));
}

/* From the shared library in tests/plugin.c. The object is misaligned, so it needs a lock. */
teff_status add_in_plugin(teff_range range, double _Complex *z);
void add_once_in_plugin(double _Complex *z);
TEFF_FOR(add_here, i, (double _Complex *, z)) { teff_atomic_add(z, 1); }
TEFF_FOR(TEFF_HOST_ONLY(add_in_both), i, (double _Complex *, z)) {
    teff_atomic_add(z, 1);
    add_once_in_plugin(z);
}

TEST(a_shared_library_has_kernels_and_the_same_locks) {
    double _Complex *z = (void *)((char *)zeroed(32) + 8);
    add_in_plugin(teff_range(space, 0, 5000), z);
    add_here(teff_range(space, 0, 5000), z);
    assert_true(READ(z) == 5000 + 5000 * I);
    z = (void *)((char *)scratch(32) + 8);
    add_in_both(teff_range(teff_host_space(), 0, 200000), z);
    assert_true(*z == 200000 + 200000 * I);
}

TEST_MAIN(run_on_each_space, each_row_agrees_with_the_host, stdatomic_keeps_its_orderings,
          printing_comes_before_the_result, loops_that_count_down_end_on_time,
          kernels_and_helpers_cross_files, a_shared_library_has_kernels_and_the_same_locks)
