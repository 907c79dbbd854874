/* The loop rows in plain OpenMP. */
#include "../harness.h"
#include "../work.h"

#include <stdlib.h>
#include <string.h>

static void *array(int64_t n) {
    void *const memory = calloc((size_t)n, sizeof(double));
    if (!memory)
        abort();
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
