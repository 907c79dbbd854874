#include "harness.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_ROWS = 256, FEWEST_SAMPLES = 5, MOST_SAMPLES = 2001 };

/* Short repetitions are timed in batches, so that reading the clock does not show. */
static const double shortest_sample_us = 20, warm_up_us = 20e3, budget_us = 80e3;

static struct {
    const char *name;
    void (*run)(int64_t n);
} rows[MOST_ROWS];
static int row_count;

static struct {
    double began, started, paused, samples[MOST_SAMPLES], median;
    int64_t batch, left, repetitions;
    int count, checks, failures;
    bool warm, skipped;
} timer;

static double now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec * 1e-3;
}

static double loaded;

__attribute__((constructor)) static void note_start(void) { loaded = now_us(); }

void bench_since_start(void) { timer.median = now_us() - loaded; }

void bench_register(const char *name, void (*row)(int64_t n)) {
    if (row_count == MOST_ROWS)
        abort();
    rows[row_count].name = name;
    rows[row_count++].run = row;
}

void bench_begin(void) {
    timer.batch = timer.left = 1;
    timer.repetitions = timer.count = 0;
    timer.warm = false;
    timer.started = now_us();
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

bool bench_again(void) {
    if (timer.left == 0) {
        const double now = now_us(), elapsed = now - timer.started;
        if (timer.warm) {
            timer.samples[timer.count++] = elapsed / (double)timer.batch;
        } else if (timer.repetitions == 1) { /* the first may have loaded code */
            timer.began = now;
        } else if (elapsed < shortest_sample_us) {
            timer.batch *= 2;
        } else if (now - timer.began > warm_up_us) {
            timer.warm = true;
            timer.began = now;
        }
        if (timer.count == MOST_SAMPLES ||
            (timer.count >= FEWEST_SAMPLES && now - timer.began > budget_us)) {
            qsort(timer.samples, (size_t)timer.count, sizeof *timer.samples, compare);
            if (timer.median == 0 || timer.samples[timer.count / 2] < timer.median)
                timer.median = timer.samples[timer.count / 2];
            return false;
        }
        timer.left = timer.batch;
        timer.started = now_us();
    }
    timer.left--;
    timer.repetitions++;
    return true;
}

void bench_pause(void) { timer.paused = now_us(); }
void bench_resume(void) { timer.started += now_us() - timer.paused; }
int64_t bench_repetitions(void) { return timer.repetitions; }
void bench_divide(int count) { timer.median /= count; }

void bench_check(bool right) {
    timer.checks++;
    timer.failures += !right;
}

void bench_skip(void) { timer.skipped = true; }

int bench_run(const char *space, const char *implementation) {
    int status = EXIT_SUCCESS;
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        const size_t length = strcspn(line, " ");
        const int64_t n = strtoll(line + length, nullptr, 10);
        line[length] = '\0';
        for (int k = 0; k < row_count; k++) {
            if (strcmp(rows[k].name, line) != 0)
                continue;
            timer.checks = timer.failures = 0;
            timer.skipped = false;
            timer.median = 0;
            rows[k].run(n);
            if (timer.skipped)
                continue;
            if (timer.failures || !timer.checks) {
                fprintf(stderr, "%s: %s at size %" PRId64 " gave a WRONG result\n", implementation,
                        line, n);
                status = EXIT_FAILURE;
            } else {
                printf("%s,%" PRId64 ",%s,%s,%.4f\n", line, n, space, implementation, timer.median);
            }
            fflush(stdout);
        }
    }
    return status;
}
