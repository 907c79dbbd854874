// Kokkos's own routine where it has one, and otherwise the kernel that its users would write.
#include "../array_work.h"
#include "kokkos.hpp"
#include <Kokkos_Bitset.hpp>
#include <Kokkos_Random.hpp>
#include <Kokkos_ScatterView.hpp>
#include <Kokkos_Sort.hpp>
#include <Kokkos_StdAlgorithms.hpp>
#include <Kokkos_UnorderedMap.hpp>
#ifdef KOKKOS_ENABLE_CUDA
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#endif

namespace KE = Kokkos::Experimental;
using Kokkos::parallel_for, Kokkos::parallel_reduce, Kokkos::parallel_scan, Kokkos::View,
    Kokkos::subview, Kokkos::deep_copy;
using Space = Kokkos::DefaultExecutionSpace;
using Words = View<uint32_t *>;

struct Large {
    KOKKOS_FUNCTION bool operator()(uint32_t x) const { return array_is_large(x); }
};

struct Less {
    KOKKOS_FUNCTION bool operator()(uint32_t a, uint32_t b) const { return a < b; }
};

struct Cell {
    int cells;
    template <class V> KOKKOS_FUNCTION int bin(V &keys, int i) const { return keys(i); }
    KOKKOS_FUNCTION int max_bins() const { return cells; }
    template <class V> KOKKOS_FUNCTION bool operator()(V &, int, int) const { return false; }
};

static Words part(const Words &view, int64_t begin, int64_t end) {
    return subview(view, std::pair(begin, end));
}

struct Arrays {
    Words in, out, other, spare, bins;
    Kokkos::Bitset<> bits;
    KE::ScatterView<uint32_t *> scatter;
    View<int64_t> length;
};

// Kokkos has none, so this is CUB's through Thrust, or the plain loop.
static int64_t reduce_by_key(const Words &in, const Words &out, const Words &keys, int64_t n) {
#ifdef KOKKOS_ENABLE_CUDA
    return thrust::reduce_by_key(thrust::cuda::par.on(instance->cuda_stream()), in.data(),
                                 in.data() + n, in.data(), keys.data(), out.data())
               .second -
           out.data();
#else
    return array_sum_runs(in.data(), in.data(), n, keys.data(), out.data());
#endif
}

static int64_t build_rows(const Words &in, int64_t n) {
    Kokkos::Crs<uint32_t, Space, void, int64_t> rows;
    Kokkos::count_and_fill_crs(
        rows, n, KOKKOS_LAMBDA(int64_t i, uint32_t *fill) {
            const uint32_t length = array_row_length(in(i));
            for (uint32_t k = 0; fill && k < length; k++)
                fill[k] = k;
            return int64_t(length);
        });
    return rows.entries.size();
}

static int64_t apply(array_operation op, Arrays &a, int64_t n, bool last) {
    const Space &space = *instance;
    const Words &in = a.in, &out = a.out;
    const auto &scatter = a.scatter;
    const auto &bits = a.bits;
    const auto &length = a.length;
    const int64_t first = array_first_query();
    switch (op) {
    case array_sort_u32: Kokkos::sort(space, out); break;
    case array_sort_with: Kokkos::sort(space, out, Less()); break;
    case array_sort_by_key: KE::sort_by_key(space, a.other, out); break;
    case array_bin: {
        Kokkos::BinSort<Words, Cell, Space, uint32_t> sorter(space, in, Cell{int(array_cells(n))});
        sorter.create_permute_vector(space);
        if (last)
            deep_copy(out, sorter.get_permute_vector());
        break;
    }
    case array_scan: KE::inclusive_scan(space, in, out); break;
    case array_copy_if: return KE::copy_if(space, in, out, Large()) - KE::begin(out);
    case array_remove_if: return KE::remove_if(space, out, Large()) - KE::begin(out);
    case array_partition: {
        const int64_t yes =
            KE::partition_copy(space, out, a.other, a.spare, Large()).first - KE::begin(a.other);
        deep_copy(space, part(out, 0, yes), part(a.other, 0, yes));
        deep_copy(space, part(out, yes, n), part(a.spare, 0, n - yes));
        fence();
        return yes;
    }
    case array_unique: return KE::unique(space, out) - KE::begin(out);
    case array_reduce_by_key: return reduce_by_key(in, out, a.other, n);
    case array_histogram: {
        deep_copy(space, a.bins, 0);
        a.scatter.reset_except(space, a.bins);
        parallel_for(
            upto(n), KOKKOS_LAMBDA(int64_t i) {
                scatter.access()(int(in(i) * double(HIST_BINS) / 0x1p32)) += 1;
            });
        KE::contribute(space, a.bins, a.scatter);
        break;
    }
    case array_find: {
        const int64_t at = KE::find(space, in, uint32_t(ARRAY_SOUGHT)) - KE::begin(in);
        return at < n ? at : -1;
    }
    case array_count: return KE::count(space, in, uint32_t(ARRAY_SOUGHT));
    case array_min_element: return KE::min_element(space, in) - KE::begin(in);
    case array_equal: return KE::equal(space, in, a.other);
    case array_is_sorted: return KE::is_sorted(space, in);
    case array_reverse: KE::reverse(space, out); break;
    case array_rotate: KE::rotate(space, out, n / 3); break;
    case array_gather:
        parallel_for(upto(n), KOKKOS_LAMBDA(int64_t i) { out(i) = in(in(i)); });
        break;
    case array_lower_bound:
        parallel_for(
            upto(n), KOKKOS_LAMBDA(int64_t i) {
                int64_t low = 0;
                const uint32_t query = array_query(first + i, n);
                for (int64_t high = n; low < high;)
                    if (in((low + high) / 2) < query)
                        low = (low + high) / 2 + 1;
                    else
                        high = (low + high) / 2;
                out(i) = low;
            });
        break;
    case array_bitset:
        a.bits.clear();
        parallel_for(upto(n), KOKKOS_LAMBDA(int64_t i) { bits.set(in(i)); });
        return a.bits.count();
    case array_list:
        deep_copy(space, a.length, 0);
        parallel_for(
            upto(n), KOKKOS_LAMBDA(int64_t i) {
                if (array_is_large(in(i)))
                    out(Kokkos::atomic_fetch_add(&length(), 1)) = in(i);
            });
        return fetch(a.length);
    case array_rows: return build_rows(in, n);
    }
    fence();
    return 0;
}

static void time_array(array_operation op, int64_t n, bool skewed) {
    const Words in("in", n), out("out", n), bins("bins", HIST_BINS);
    Arrays a{in,
             out,
             Words("other", n),
             Words("spare", n),
             bins,
             Kokkos::Bitset<>(n),
             KE::ScatterView<uint32_t *>(bins),
             View<int64_t>("length")};
    const auto load = [&] {
        deep_copy(in, View<const uint32_t *, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>(
                          array_input(op, n, skewed), n));
    };
    load();
    deep_copy(a.other, in);
    int64_t result = 0;
    BENCH_TIME {
        if (array_consumes(op)) {
            bench_pause();
            if (op == array_sort_by_key)
                parallel_for(upto(n), KOKKOS_LAMBDA(int64_t i) { out(i) = i; });
            const Words &to = op == array_sort_by_key ? a.other : out;
            const int64_t turn = array_turn(op, n);
            deep_copy(part(to, 0, n - turn), part(in, turn, n));
            deep_copy(part(to, n - turn, n), part(in, 0, turn));
            bench_resume();
        }
        if (array_varies(op, n)) {
            bench_pause();
            load();
            bench_resume();
        }
        result = apply(op, a, n, false);
    }
    if (op == array_bin)
        apply(op, a, n, true);
    // Its min_element may pick any of several equal elements.
    if (op == array_min_element)
        result = KE::find(*instance, in, fetch(in, result)) - KE::begin(in);
    array_check(
        op, n, result,
        Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), op == array_histogram ? bins : out)
            .data());
}

ARRAY_OPERATIONS(ARRAY_ROW)

BENCH_ROW(sort_f64) {
    const View<double *> keys("keys", n);
    BENCH_TIME {
        bench_pause();
        const int64_t first = n * bench_repetitions();
        parallel_for(upto(n), KOKKOS_LAMBDA(int64_t i) { keys(i) = work_real_key(first + i); });
        fence();
        bench_resume();
        Kokkos::sort(*instance, keys);
        fence();
    }
    bench_check(KE::is_sorted(*instance, keys));
}

static void time_fill(int64_t n, bool normal) {
    const View<double *> x("x", n);
    const Kokkos::Random_XorShift64_Pool<> pool(1);
    BENCH_TIME {
        if (normal)
            parallel_for(
                upto((n + 127) / 128), KOKKOS_LAMBDA(int64_t strip) {
                    auto generator = pool.get_state();
                    for (int64_t i = strip * 128; i < n && i < (strip + 1) * 128; i++)
                        x(i) = generator.normal(0.5, 1);
                    pool.free_state(generator);
                });
        else
            Kokkos::fill_random(*instance, x, pool, 1.0);
        fence();
    }
    bench_check(work_is_near(KE::reduce(*instance, x), 0.5, n));
}

BENCH_ROW(random_fill) { time_fill(n, false); }
BENCH_ROW(random_normal) { time_fill(n, true); }

using Map = Kokkos::UnorderedMap<uint32_t, uint32_t>;

static void insert_keys(const Map &map, int64_t n, bool skewed) {
    using Add = Kokkos::UnorderedMapInsertOpTypes<View<uint32_t *, Space>, uint32_t>::AtomicAdd;
    if (skewed)
        parallel_for(
            upto(n), KOKKOS_LAMBDA(int64_t i) { map.insert(work_skewed_key(i), 1, Add()); });
    else
        parallel_for(upto(n), KOKKOS_LAMBDA(int64_t i) { map.insert(work_distinct_key(i), i); });
    fence();
}

static void time_insertion(int64_t n, bool skewed) {
    Map map(n);
    BENCH_TIME {
        bench_pause();
        map.clear();
        fence();
        bench_resume();
        insert_keys(map, n, skewed);
    }
    int64_t sum;
    parallel_reduce(
        upto(map.capacity()),
        KOKKOS_LAMBDA(int64_t i, int64_t &s) { s += map.valid_at(i) ? map.value_at(i) : 0; }, sum);
    bench_check(sum == (skewed ? n : n * (n - 1) / 2));
}

BENCH_ROW(map_insert) { time_insertion(n, false); }
BENCH_ROW(map_combine_skewed) { time_insertion(n, true); }

BENCH_ROW(map_find) {
    const Map map(n);
    insert_keys(map, n, false);
    int64_t found = 0;
    BENCH_TIME {
        parallel_reduce(
            upto(n),
            KOKKOS_LAMBDA(int64_t i, int64_t &f) {
                const auto at = map.find(work_distinct_key(i));
                f += map.valid_at(at) && map.value_at(at) == i;
            },
            found);
    }
    bench_check(found == n);
}
