/* The loop rows in plain OpenMP. For the rows that memory limits, a loop that only moves the same
 * bytes. */
#include "../harness.h"
#include "../work.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static void *array(int64_t n) {
    enum { HUGE_PAGE = 2 << 20 };
    const size_t bytes = (size_t)n * sizeof(double);
    void *const memory = calloc(bytes, 1);
    if (!memory)
        abort();
    if (bytes > HUGE_PAGE)
        madvise((char *)memory + -(uintptr_t)memory % HUGE_PAGE, bytes - HUGE_PAGE, MADV_HUGEPAGE);
    return memory;
}

BENCH_ROW(launch_for_fenced) {
    int64_t *const x = array(n);
    BENCH_TIME {
#pragma omp parallel for
        for (int64_t i = 0; i < n; i++)
            x[i]++;
    }
    bench_check(x[n - 1] == bench_repetitions());
    free(x);
}

BENCH_ROW(launch_reduce) {
    int64_t sum = 0;
    BENCH_TIME {
        sum = 0;
#pragma omp parallel for reduction(+ : sum)
        for (int64_t i = 0; i < n; i++)
            sum += i + 1;
    }
    bench_check(sum == n * (n + 1) / 2);
}

static void fill_inputs(int64_t n, double *b, double *c) {
#pragma omp parallel for
    for (int64_t i = 0; i < n; i++) {
        b[i] = work_b(i);
        c[i] = work_c(i);
    }
}

BENCH_ROW(triad) {
    double *const a = array(n), *const b = array(n), *const c = array(n);
    fill_inputs(n, b, c);
    BENCH_TIME {
#pragma omp parallel for simd
        for (int64_t i = 0; i < n; i++)
            a[i] = b[i] + 3 * c[i];
    }
    for (int64_t i = 0; i < n; i += 1 + n / 1000)
        bench_check(a[i] == work_b(i) + 3 * work_c(i));
    free(a);
    free(b);
    free(c);
}

BENCH_ROW(dot) {
    double *const b = array(n), *const c = array(n), sum = 0;
    fill_inputs(n, b, c);
    BENCH_TIME {
        sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
        for (int64_t i = 0; i < n; i++)
            sum += b[i] * c[i];
    }
    bench_check(sum == work_dot(n));
    free(b);
    free(c);
}

BENCH_ROW(scan_array) {
    int64_t *const in = array(n), *const out = array(n);
#pragma omp parallel for
    for (int64_t i = 0; i < n; i++)
        in[i] = work_term(i);
    BENCH_TIME {
        int64_t sum = 0;
#pragma omp parallel for reduction(inscan, + : sum)
        for (int64_t i = 0; i < n; i++) {
            sum += in[i];
#pragma omp scan inclusive(sum)
            out[i] = sum;
        }
    }
    bench_check(out[n - 1] == work_terms_through(n - 1));
    free(in);
    free(out);
}

int main(void) {
    const char *const space = getenv("TEFF_SPACE");
    return space && strcmp(space, "threads") == 0 ? bench_run(space, "openmp") : 0;
}

static void time_traffic(int64_t n, bool reads, bool writes) {
    double *const a = array(n), *const b = array(n);
    fill_inputs(n, a, b);
    double sum = 0;
    BENCH_TIME {
        if (writes) {
#pragma omp parallel for simd
            for (int64_t i = 0; i < n; i++)
                a[i] = reads ? 2 * b[i] : 3;
        } else {
#pragma omp parallel for simd simdlen(16) reduction(+ : sum)
            for (int64_t i = 0; i < n; i++)
                sum += b[i];
        }
    }
    bench_check(writes ? a[n - 1] == (reads ? 2 * work_c(n - 1) : 3) : sum >= (double)n / 2);
    free(a);
    free(b);
}

BENCH_ROW(stencil3d) { time_traffic(n, true, true); }
BENCH_ROW(mdreduce3d) { time_traffic(n, true, false); }
BENCH_ROW(random_fill) { time_traffic(n, false, true); }

/* A row has up to 27 values and columns, a start and two elements of the vectors. */
BENCH_ROW(spmv) {
    const int64_t line = 3 * work_side(n, 3) - 2;
    time_traffic((line * line * line * 12 + n * 20) / 8, true, false);
}

#ifdef __x86_64__
/* Nothing but the 16-byte compare-exchange. */
BENCH_ROW(atomic_spread_complex) {
    typedef union {
        double part[2];
        uint64_t bits[2];
    } pair;
    pair *const table = array((int64_t)2 * SPREAD_SLOTS);
    BENCH_TIME {
#pragma omp parallel for
        for (int64_t i = 0; i < n; i++) {
            pair *const slot = table + work_slot(i), seen = *slot;
            // NOLINTNEXTLINE(bugprone-infinite-loop): the assembly sets it
            for (bool swapped = false; !swapped;) {
                const pair sum = {{seen.part[0] + 1, seen.part[1] + 2}};
                __asm__ volatile("lock cmpxchg16b %1"
                                 : "=@ccz"(swapped), "+m"(*slot), "+a"(seen.bits[0]),
                                   "+d"(seen.bits[1])
                                 : "b"(sum.bits[0]), "c"(sum.bits[1]));
            }
        }
    }
    double sum = 0;
    for (int64_t k = 0; k < SPREAD_SLOTS; k++)
        sum += table[k].part[1] - table[k].part[0];
    bench_check(sum == (double)(n * bench_repetitions()));
    free(table);
}
#endif
