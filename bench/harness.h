/* Timing and reporting, shared by teff's benchmarks and the peers'. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Defines a row. Its body has the size as `n`, and must time something and check the result. */
#define BENCH_ROW(name)                                              \
    static void row_##name(int64_t n);                               \
    __attribute__((constructor)) static void register_##name(void) { \
        bench_register(#name, row_##name);                           \
    }                                                                \
    static void row_##name(int64_t n __attribute__((unused)))

/* Repeats the statement that follows, and records the median time of one repetition. Of several in
 * one row, the best counts. */
#define BENCH_TIME for (bench_begin(); bench_again();)

void bench_register(const char *name, void (*row)(int64_t n));
void bench_begin(void);
bool bench_again(void);

/* What happens between these two, inside BENCH_TIME, is not counted. */
void bench_pause(void);
void bench_resume(void);

/* How often the last BENCH_TIME ran its statement, warm-up included. */
int64_t bench_repetitions(void);

/* For a repetition that holds several of the things that the row times. */
void bench_divide(int count);

void bench_check(bool right);

/* In place of BENCH_TIME: records the time since the program was loaded. */
void bench_since_start(void);

/* For a row that does not apply to the space. */
void bench_skip(void);

/* Runs each "row size" line of stdin that this program has a row for, and prints it as CSV.
 * Returns the exit status. */
int bench_run(const char *space, const char *implementation);

#ifdef __cplusplus
}
#endif
