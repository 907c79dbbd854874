/* Atomics and unique tokens. */
#include "rows.h"

#include <complex.h>

typedef struct {
    double part[4];
} quad;
TEFF_REDUCER(add_quads, quad, into, next, {{0}}) {
    for (int k = 0; k < 4; k++)
        into->part[k] += next->part[k];
}

/* Defines the rows for one address and, if the type has one, for hashed slots. `count` reads from a
 * value x how many updates it has had. */
#define ADDS(name, T, add, count)                                                       \
    TEFF_FOR(add_##name, i, (T *, p)) { add; }                                          \
    BENCH_ROW(atomic_add_##name) {                                                      \
        ARRAY(T, table, 1);                                                             \
        BENCH_TIME {                                                                    \
            add_##name(upto(n), table);                                                 \
            teff_fence(space);                                                          \
        }                                                                               \
        const T x = FETCH(table);                                                       \
        bench_check((uint32_t)(int64_t)(count) == (uint32_t)(n * bench_repetitions())); \
    }
#define SPREAD(name, T, add, count)                                           \
    ADDS(name, T, add, count)                                                 \
    TEFF_FOR(spread_##name, i, (T *, table)) {                                \
        T *const p = table + work_slot(i);                                    \
        add;                                                                  \
    }                                                                         \
    TEFF_REDUCE(count_##name, i, TEFF_SUM(double), sum, (const T *, table)) { \
        const T x = table[i];                                                 \
        *sum += (count);                                                      \
    }                                                                         \
    BENCH_ROW(atomic_spread_##name) {                                         \
        ARRAY(T, table, SPREAD_SLOTS);                                        \
        BENCH_TIME {                                                          \
            spread_##name(upto(n), table);                                    \
            teff_fence(space);                                                \
        }                                                                     \
        double sum;                                                           \
        count_##name(upto(SPREAD_SLOTS), &sum, table);                        \
        bench_check(sum == (double)(n * bench_repetitions()));                \
    }

ADDS(int, int, teff_atomic_add(p, 1), x)
SPREAD(double, double, teff_atomic_add(p, 1), x)
#undef complex
SPREAD(complex, double _Complex, teff_atomic_add(p, __builtin_complex(1.0, 2.0)),
       cimag(x) - creal(x))
SPREAD(struct32, quad, (void)teff_atomic_fetch_join(add_quads, p, {{1, 2, 3, 4}}),
       x.part[3] - x.part[2])

TEFF_FOR(increment, i, (int *, p)) {
    for (int seen = teff_atomic_load(p); !teff_atomic_compare_exchange(p, &seen, seen + 1);) {
    }
}

BENCH_ROW(atomic_cas_int) {
    ARRAY(int, x, 1);
    BENCH_TIME {
        increment(upto(n), x);
        teff_fence(space);
    }
    bench_check(FETCH(x) == n * bench_repetitions());
}

TEFF_FOR(reuse, i, (teff_tokens, pool), (int *, holders), (int *, uses), (int *, errors)) {
    const int token = teff_token_acquire(pool);
    const int others = teff_atomic_fetch_add(&holders[token], 1);
    teff_atomic_add(&uses[token], 1);
    if (teff_atomic_fetch_add(&holders[token], -1) != 1 || others)
        teff_atomic_inc(errors);
    teff_token_release(pool, token);
}
TEFF_REDUCE(sum_uses, i, TEFF_SUM(int64_t), sum, (const int *, uses)) { *sum += uses[i]; }

BENCH_ROW(token_reuse) {
    const teff_tokens pool = teff_tokens_global(space);
    ARRAY(int, holders, pool.size);
    ARRAY(int, uses, pool.size);
    ARRAY(int, errors, 1);
    BENCH_TIME {
        reuse(upto(n), pool, holders, uses, errors);
        teff_fence(space);
    }
    int64_t sum;
    sum_uses(upto(pool.size), &sum, uses);
    bench_check(sum == n * bench_repetitions() && FETCH(errors) == 0);
}
