// The vendor's best for each row: CUB, a raw launch or a plain copy.
#include "../array_work.h"

#include <cstdlib>
#include <cstring>
#include <cub/cub.cuh>
#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>

template <class T> using array = thrust::device_vector<T>;
template <class T> static T *raw(array<T> &a) { return thrust::raw_pointer_cast(a.data()); }

static cudaStream_t stream;
static void fence() { bench_check(cudaStreamSynchronize(stream) == cudaSuccess); }

// Times a CUB call, which first says how much temporary memory it needs.
template <class Call> static void time_cub(Call call) {
    size_t bytes = 0;
    call(nullptr, bytes);
    array<char> temporary(bytes + 1);
    BENCH_TIME {
        call(raw(temporary), bytes);
        fence();
    }
}

// A result goes straight to pinned host memory, with no copy.
template <class T> static T *pinned() {
    static T *memory;
    if (!memory)
        cudaMallocHost(&memory, sizeof(T));
    return memory;
}

template <class Body> __global__ void each(int64_t n, Body body) {
    const int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < n)
        body(i);
}
template <class Body> static void launch(int64_t n, Body body) {
    each<<<(n + 255) / 256, 256, 0, stream>>>(n, body);
}

static void time_launches(int64_t n, int launches) {
    array<int64_t> x(n);
    BENCH_TIME {
        for (int k = 0; k < launches; k++)
            launch(n, [p = raw(x)] __device__(int64_t i) { p[i]++; });
        fence();
    }
    bench_divide(launches);
    bench_check(x[0] == bench_repetitions() * launches);
}

BENCH_ROW(launch_for_async) { time_launches(n, ASYNC_LAUNCHES); }
BENCH_ROW(launch_for_fenced) { time_launches(n, 1); }

BENCH_ROW(launch_reduce) {
    time_cub([=](void *t, size_t &bytes) {
        cub::DeviceReduce::Sum(t, bytes, thrust::counting_iterator<int64_t>(1), pinned<int64_t>(),
                               n, stream);
    });
    bench_check(*pinned<int64_t>() == n * (n + 1) / 2);
}

BENCH_ROW(launch_scan) {
    time_cub([=](void *t, size_t &bytes) {
        cub::DeviceScan::InclusiveSum(t, bytes, thrust::counting_iterator<int64_t>(1),
                                      pinned<int64_t>(), 1, stream);
    });
    bench_check(*pinned<int64_t>() == 1);
}

static void fill_inputs(array<double> &b, array<double> &c) {
    launch(b.size(), [b = raw(b), c = raw(c)] __device__(int64_t i) {
        b[i] = work_b(i);
        c[i] = work_c(i);
    });
}

BENCH_ROW(triad) {
    array<double> a(n), b(n), c(n);
    fill_inputs(b, c);
    BENCH_TIME {
        launch(n, [a = raw(a), b = raw(b), c = raw(c)] __device__(int64_t i) {
            a[i] = b[i] + 3 * c[i];
        });
        fence();
    }
    bench_check(a[n - 1] == work_b(n - 1) + 3 * work_c(n - 1));
}

struct Product {
    const double *b, *c;
    __host__ __device__ double operator()(int64_t i) const { return b[i] * c[i]; }
};

BENCH_ROW(dot) {
    array<double> b(n), c(n);
    fill_inputs(b, c);
    const auto products = thrust::make_transform_iterator(thrust::counting_iterator<int64_t>(0),
                                                          Product{raw(b), raw(c)});
    time_cub([=](void *t, size_t &bytes) {
        cub::DeviceReduce::Sum(t, bytes, products, pinned<double>(), n, stream);
    });
    bench_check(*pinned<double>() == work_dot(n));
}

BENCH_ROW(scan_array) {
    array<int64_t> in(n), out(n);
    launch(n, [in = raw(in)] __device__(int64_t i) { in[i] = work_term(i); });
    time_cub([&](void *t, size_t &bytes) {
        cub::DeviceScan::InclusiveSum(t, bytes, raw(in), raw(out), n, stream);
    });
    bench_check(out[n - 1] == work_terms_through(n - 1));
}

// The least that a scan of several blocks can take. They all run at once, with an iteration for
// each thread, and read each other's totals directly. The last to finish writes to the host's
// memory.
enum { SCAN_THREADS = 1024, SCAN_BLOCKS = 128, TAG_SHIFT = 44 };
struct ScanState {
    uint64_t totals[SCAN_BLOCKS], total; // the first under a tag
    unsigned finished, errors;
};

__global__ void one_hop_scan(int64_t n, uint64_t tag, volatile ScanState *state, uint64_t *result) {
    using Scan = cub::BlockScan<int64_t, SCAN_THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage own, others;
    const int64_t i = int64_t(blockIdx.x) * SCAN_THREADS + threadIdx.x;
    int64_t sum = 0, total, earlier = 0, prefix;
    if (i < n)
        work_triangle(i, &sum);
    Scan(own).InclusiveSum(sum, sum, total);
    if (threadIdx.x == 0)
        state->totals[blockIdx.x] = tag | total;
    if (threadIdx.x < blockIdx.x)
        while (uint64_t(earlier = state->totals[threadIdx.x] ^ tag) >> TAG_SHIFT) {
        }
    Scan(others).InclusiveSum(earlier, earlier, prefix);
    if (i < n && prefix + sum != (i + 1) * (i + 2) / 2)
        state->errors = 1;
    if (i == n - 1)
        state->total = prefix + sum;
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        if (atomicInc(const_cast<unsigned *>(&state->finished), gridDim.x - 1) == gridDim.x - 1) {
            __threadfence();
            *result = state->total;
        }
    }
}

BENCH_ROW(scan_triangle) {
    if (n <= SCAN_THREADS || n > SCAN_THREADS * SCAN_BLOCKS)
        return bench_skip();
    array<ScanState> state(1);
    volatile uint64_t *const result = pinned<uint64_t>();
    uint64_t tag = 0;
    BENCH_TIME {
        *result = 0;
        tag += uint64_t(1) << TAG_SHIFT;
        one_hop_scan<<<(n + SCAN_THREADS - 1) / SCAN_THREADS, SCAN_THREADS, 0, stream>>>(
            n, tag, raw(state), pinned<uint64_t>());
        bench_check(cudaGetLastError() == cudaSuccess);
        while (!*result) {
        }
    }
    fence();
    bench_check(*result == uint64_t(n * (n + 1) / 2) && ScanState(state[0]).errors == 0);
}

// The least that a kernel which reads one array and writes another can take.
static void time_copy(int64_t n) {
    array<double> from(n, 1.5), to(n);
    BENCH_TIME {
        cudaMemcpyAsync(raw(to), raw(from), n * sizeof(double), cudaMemcpyDeviceToDevice, stream);
        fence();
    }
    bench_check(to[n - 1] == 1.5);
}

BENCH_ROW(stencil3d) { time_copy(n); }
BENCH_ROW(transpose) { time_copy(n); }

BENCH_ROW(mdreduce3d) {
    array<double> u(n, 1.5);
    time_cub([&](void *t, size_t &bytes) {
        cub::DeviceReduce::Sum(t, bytes, raw(u), pinned<double>(), n, stream);
    });
    bench_check(*pinned<double>() == 1.5 * n);
}

BENCH_ROW(scatter_hist) {
    array<int> keys(n), bins(HIST_BINS);
    launch(n, [keys = raw(keys)] __device__(int64_t i) { keys[i] = work_bin(i); });
    time_cub([&](void *t, size_t &bytes) {
        cub::DeviceHistogram::HistogramEven(t, bytes, raw(keys), raw(bins), HIST_BINS + 1, 0,
                                            int(HIST_BINS), n, stream);
    });
    bench_check(bins[7] == work_keys_in_bin(n, 7));
}

// Each block knows which rows it reaches, and adds to a copy of them in shared memory.
enum { WINDOW_THREADS = 256, WINDOW_REACH = WINDOW_THREADS + WINDOW_ROWS - 1 };

__global__ void add_windows(int64_t n, double *target) {
    __shared__ double copy[WINDOW_COLUMNS][WINDOW_REACH];
    const int64_t first = int64_t(blockIdx.x) * WINDOW_THREADS;
    for (int row = threadIdx.x; row < WINDOW_REACH; row += WINDOW_THREADS)
        for (int k = 0; k < WINDOW_COLUMNS; k++)
            copy[k][row] = 0;
    __syncthreads();
    for (int j = 0; j < WINDOW_ROWS && first + threadIdx.x < n; j++)
        for (int k = 0; k < WINDOW_COLUMNS; k++)
            atomicAdd(&copy[k][threadIdx.x + j], 1);
    __syncthreads();
    for (int row = threadIdx.x; row < WINDOW_REACH; row += WINDOW_THREADS)
        for (int k = 0; k < WINDOW_COLUMNS; k++)
            if (copy[k][row] != 0)
                atomicAdd(target + k * n + work_window_row(first, row, n), copy[k][row]);
}

static void time_window(int64_t n, int launches) {
    array<double> target(n * WINDOW_COLUMNS);
    BENCH_TIME {
        for (int k = 0; k < launches; k++)
            add_windows<<<(n + WINDOW_THREADS - 1) / WINDOW_THREADS, WINDOW_THREADS, 0, stream>>>(
                n, raw(target));
        fence();
    }
    bench_divide(launches);
    bench_check(target[n + n / 2] == bench_repetitions() * launches * WINDOW_ROWS);
}

BENCH_ROW(scatter_window_kernel) { time_window(n, WINDOW_LAUNCHES); }
BENCH_ROW(scatter_window_cycle) { time_window(n, 1); }

// The row's three atomics, on slots that need no token to be kept apart.
BENCH_ROW(token_reuse) {
    array<int> holders(SPREAD_SLOTS / 4), uses(SPREAD_SLOTS / 4), errors(1);
    BENCH_TIME {
        launch(n, [holders = raw(holders), uses = raw(uses),
                   errors = raw(errors)] __device__(int64_t i) {
            const int slot = i % (SPREAD_SLOTS / 4), others = atomicAdd(holders + slot, 1);
            atomicAdd(uses + slot, 1);
            if (atomicAdd(holders + slot, -1) < 1 || others < 0)
                atomicAdd(errors, 1);
        });
        fence();
    }
    bench_check(errors[0] == 0 &&
                thrust::reduce(uses.begin(), uses.end(), int64_t(0)) == n * bench_repetitions());
}

// The reads of a search that never misses: a word of state, and then the slot that it names.
struct Search {
    const uint64_t *states, *slots;
    uint32_t groups;
    __device__ int64_t operator()(int64_t i) const {
        const uint64_t hash = work_hash(i), group = (hash >> 32) * groups >> 32;
        return slots[8 * group + (states[group] + hash) % 6];
    }
};

BENCH_ROW(map_find) {
    const uint32_t groups = (3 * n / 2 + 7) / 8;
    array<uint64_t> states(groups, 1), slots(8 * size_t(groups), 1);
    const auto found = thrust::make_transform_iterator(thrust::counting_iterator<int64_t>(0),
                                                       Search{raw(states), raw(slots), groups});
    time_cub([=](void *t, size_t &bytes) {
        cub::DeviceReduce::Sum(t, bytes, found, pinned<int64_t>(), n, stream);
    });
    bench_check(*pinned<int64_t>() == n);
}

// Only writes the bytes.
BENCH_ROW(random_fill) {
    array<double> x(n, 1);
    BENCH_TIME {
        cudaMemsetAsync(raw(x), 0, n * sizeof(double), stream);
        fence();
    }
    bench_check(x[n - 1] == 0);
}

// CUB sorts from one array into another.
template <class T, class Key> static void time_sort(int64_t n, Key key) {
    array<T> in(n), out(n);
    launch(n, [in = raw(in), key] __device__(int64_t i) { in[i] = key(i); });
    time_cub([&](void *t, size_t &bytes) {
        cub::DeviceRadixSort::SortKeys(t, bytes, raw(in), raw(out), n, 0, 8 * sizeof(T), stream);
    });
    bench_check(out[0] <= out[n / 2] && out[n / 2] <= out[n - 1] && out[0] < out[n - 1]);
}

struct WordKey {
    __device__ uint32_t operator()(int64_t i) const { return work_hash(i) >> 32; }
};

struct RealKey {
    __device__ double operator()(int64_t i) const { return work_real_key(i); }
};

BENCH_ROW(sort_u32) { time_sort<uint32_t>(n, WordKey()); }
BENCH_ROW(sort_f64) { time_sort<double>(n, RealKey()); }

int main() {
    const char *const space = std::getenv("TEFF_SPACE");
    if (!space || std::strcmp(space, "cuda") != 0)
        return 0;
    cudaStreamCreate(&stream);
    return bench_run(space, "cub");
}
