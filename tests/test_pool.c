#include "backend/threads/cpus.h"
#include "support.h"

#include <dirent.h>
#include <ftw.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static teff_space start(int threads) {
    char text[16];
    snprintf(text, sizeof text, "%d", threads);
    setenv("TEFF_THREADS", threads ? text : "", 1);
    assert_int_equal(teff_init(nullptr, nullptr), TEFF_OK);
    return teff_get_space("threads");
}

TEFF_REDUCE(harmonic, i, TEFF_SUM(double), sum) { *sum += 1 / (double)(i + 1); }
TEFF_SCAN(running_harmonic, i, TEFF_SUM(double), sum, final, (uint64_t *, digest)) {
    *sum += 1 / (double)(i + 1);
    uint64_t bits;
    memcpy(&bits, sum, sizeof bits);
    if (final && i % 97 == 0)
        __atomic_fetch_xor(digest, mix(bits), __ATOMIC_RELAXED);
}

enum { BINS = 13 };
TEFF_REDUCE(harmonic_bins, i, TEFF_ARRAY(TEFF_SUM(double)), bins) {
    bins[i % BINS] += 1 / (double)(i + 1);
}

TEST(bits_do_not_depend_on_the_thread_count) {
    const int counts[] = {1, 2, 3, 7, 33};
    const int64_t lengths[] = {5, 100, 4097, 1000003};
    struct {
        double sum, total, bins[BINS];
        uint64_t digest;
    } first[LENGTH(lengths)], got;
    for (int c = 0; c < LENGTH(counts); c++) {
        teff_space threads = start(counts[c]);
        assert_int_equal(teff_space_concurrency(threads), counts[c]);
        for (int k = 0; k < LENGTH(lengths); k++) {
            double serial, of_bins = 0;
            got.digest = 0;
            harmonic(teff_range(teff_get_space("serial"), 0, lengths[k]), &serial);
            harmonic(teff_range(threads, 0, lengths[k]), &got.sum);
            running_harmonic(teff_range(threads, 0, lengths[k]), &got.total, &got.digest);
            harmonic_bins(teff_range(threads, 0, lengths[k], .chunk = 300L * c), got.bins, BINS);
            for (int bin = 0; bin < BINS; bin++)
                of_bins += got.bins[bin];
            assert_true(of_bins > serial - 1e-9 && of_bins < serial + 1e-9);
            if (c == 0)
                first[k] = got;
            assert_true(got.sum == serial);
            assert_memory_equal(&got, &first[k], sizeof got);
        }
        teff_finalize();
    }
}

static void meet(int *arrived, int wanted) {
    __atomic_fetch_add(arrived, 1, __ATOMIC_RELAXED);
    while (__atomic_load_n(arrived, __ATOMIC_RELAXED) < wanted)
        sched_yield();
}

/* Ends only if the iterations from `first` to `first + wanted` run at the same time. */
TEFF_FOR(TEFF_HOST_ONLY(rendezvous), i, (int *, arrived), (int, first), (int, wanted)) {
    if (i >= first && i < first + wanted)
        meet(arrived, wanted);
}
TEFF_REDUCE(TEFF_HOST_ONLY(rendezvous_and_count), i, TEFF_SUM(int), count, (int *, arrived),
            (int, wanted)) {
    meet(arrived, wanted);
    ++*count;
}

TEST(short_ranges_reach_every_thread_awake_or_asleep) {
    alarm(120);
    teff_space threads = start(5);
    for (int round = 0; round < 200; round++) {
        const int n = 2 + round % 4;
        int arrived = 0, count;
        rendezvous(teff_range(threads, 0, n), &arrived, 0, n);
        arrived = 0;
        rendezvous_and_count(teff_range(threads, 0, n), &count, &arrived, n);
        assert_int_equal(count, n);
        if (round % 20 == 0)
            usleep(5000);
    }
    teff_finalize();
}

TEST(a_kernel_that_has_been_quick_still_reaches_every_thread) {
    alarm(120);
    teff_space threads = start(2);
    for (int round = 0; round < 2000; round++) {
        int arrived = 0;
        for (int quick = 0; quick < 20; quick++)
            rendezvous(teff_range(threads, 0, 2), &arrived, 0, 0);
        rendezvous(teff_range(threads, 0, 2), &arrived, 0, 2);
        assert_int_equal(arrived, 2);
    }
    teff_finalize();
}

TEFF_SCAN(TEFF_HOST_ONLY(stalling_offsets), i, TEFF_SUM(int64_t), sum, final, (int64_t *, out),
          (int64_t, stall)) {
    if (i == stall)
        usleep(20);
    if (final)
        out[i] += *sum;
    *sum += i;
}

TEST(a_quick_scan_that_stalls_is_finished_by_the_pool) {
    teff_space threads = start(2);
    for (int round = 0; round < 4000; round++) {
        const int64_t n = 50 + round % 29;
        int64_t out[80] = {}, total;
        stalling_offsets(teff_range(threads, 0, n), &total, out, round % 10 ? -1 : round / 10 % n);
        assert_int_equal(total, n * (n - 1) / 2);
        for (int64_t i = 0; i < n; i++)
            assert_int_equal(out[i], i * (i - 1) / 2);
    }
    teff_finalize();
}

/* Iteration 0 ends only when the others have done the rest of its share. */
TEFF_FOR(TEFF_HOST_ONLY(lopsided), i, (int *, done), (int, awaited)) {
    while (i == 0 && __atomic_load_n(done, __ATOMIC_RELAXED) < awaited)
        sched_yield();
    __atomic_fetch_add(done, 1, __ATOMIC_RELAXED);
}

TEST(idle_threads_take_over_a_busy_ones_share) {
    alarm(120);
    teff_space threads = start(4);
    int done = 0;
    lopsided(teff_range(threads, 0, 400), &done, 380);
    assert_int_equal(done, 400);
    done = 0;
    lopsided(teff_range(threads, 0, 400, .chunk = 1), &done, 399);
    assert_int_equal(done, 400);
    teff_finalize();
}

static int count_threads(char state) {
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *task; tasks && (task = readdir(tasks));) {
        char path[300], line[200] = "";
        snprintf(path, sizeof path, "/proc/self/task/%s/stat", task->d_name);
        FILE *file = fopen(path, "r");
        const char *name =
            file && fgets(line, sizeof line, file) ? strstr(line, "(teff-worker) ") : nullptr;
        count += name && (!state || name[strlen("(teff-worker) ")] == state);
        if (file)
            fclose(file);
    }
    if (tasks)
        closedir(tasks);
    return count;
}

TEST(workers_start_late_sleep_when_idle_and_end) {
    alarm(120);
    teff_space threads = start(3);
    assert_int_equal(count_threads(0), 0);
    double sum;
    harmonic(teff_range(threads, 0, 1000), &sum);
    assert_int_equal(count_threads(0), 2);
    while (count_threads('S') != 2)
        usleep(1000);
    teff_finalize();
    while (count_threads(0))
        usleep(1000);
}

static int default_size(void) {
    const int size = teff_space_concurrency(start(0));
    teff_finalize();
    return size;
}

TEST(the_pool_fits_the_affinity_mask_and_the_other_ranks) {
    skip_if_sanitized();
    cpu_set_t all, one;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    assert_in_range(default_size(), 1, CPU_COUNT(&all));
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    const int confined = default_size();
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    assert_int_equal(confined, 1);
    setenv("OMPI_COMM_WORLD_LOCAL_SIZE", "100000", 1);
    assert_int_equal(default_size(), 1);
    unsetenv("OMPI_COMM_WORLD_LOCAL_SIZE");
}

static void put(const char *path, const char *contents) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(contents, file);
    fclose(file);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

TEST(cgroup_quotas_are_read) {
    char root[] = "/tmp/teff-cgroup-XXXXXX";
    assert_true(mkdtemp(root) && !chdir(root));
    assert_false(mkdir("my fs", 0700) || mkdir("my fs/jobs", 0700) || mkdir("my fs/jobs/7", 0700));
    put("groups", "0::/jobs/7\n");
    put("mounts",
        "1 0 0:1 / /proc rw - proc proc rw\n2 0 0:2 / my\\040fs rw shared:1 - cgroup2 none rw\n");
    put("my fs/jobs/7/cpu.max", "max 100000\n");
    assert_int_equal(teff_cgroup_quota("groups", "mounts"), 0);
    put("my fs/jobs/cpu.max", "350000 100000\n");
    assert_int_equal(teff_cgroup_quota("groups", "mounts"), 3);
    put("my fs/jobs/7/cpu.max", "20000 100000\n");
    assert_int_equal(teff_cgroup_quota("groups", "mounts"), 1);

    put("groups", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n");
    put("mounts", "2 0 0:2 /docker/abc my\\040fs rw - cgroup cgroup rw,cpu,cpuacct\n");
    put("my fs/cpu.cfs_period_us", "50000\n");
    put("my fs/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(teff_cgroup_quota("groups", "mounts"), 0);
    put("my fs/cpu.cfs_quota_us", "200000\n");
    assert_int_equal(teff_cgroup_quota("groups", "mounts"), 4);
    assert_int_equal(teff_cgroup_quota("absent", "mounts"), 0);
    assert_false(chdir("/") || nftw(root, remove_entry, 8, FTW_DEPTH));
}

TEST_MAIN(run_once, bits_do_not_depend_on_the_thread_count,
          short_ranges_reach_every_thread_awake_or_asleep,
          a_kernel_that_has_been_quick_still_reaches_every_thread,
          a_quick_scan_that_stalls_is_finished_by_the_pool,
          idle_threads_take_over_a_busy_ones_share, workers_start_late_sleep_when_idle_and_end,
          the_pool_fits_the_affinity_mask_and_the_other_ranks, cgroup_quotas_are_read)
