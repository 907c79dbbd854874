/* Slices, copies and fills, against plain index loops over seeded random cases. */
#include "support.h"

static uint64_t seed;
static int64_t pick(int64_t count) { return (int64_t)(mix(seed++) % (uint64_t)count); }

/* A random slice of a fresh view, and a model of it: the parent's bytes, and each element's place.
 */
typedef struct sample {
    teff_view parent, slice;
    unsigned char *model;
    size_t bytes;
    teff_span spans[TEFF_VIEW_MAX_RANK];
} sample;

static void choose_slice(sample *s, const int64_t *extents) {
    for (int d = 0; d < s->parent.rank; d++) {
        const teff_dimension dim = s->parent.dim[d];
        const int64_t n = extents[d], step = 2 * n - 1 <= dim.extent && pick(2) ? 2 : 1,
                      used = n ? (n - 1) * step + 1 : 0;
        const int64_t low = dim.begin + pick(dim.extent - used + 1);
        s->spans[d] = n == dim.extent && pick(2) ? TEFF_ALL
                      : n && !pick(4)            ? teff_span_by(low + used - 1, low - 1, -step)
                                                 : teff_span_by(low, low + used, step);
    }
    s->slice = (teff_view){.rank = s->parent.rank, .element_size = s->parent.element_size};
    teff_view_part(&s->slice, s->spans, __FILE__, __LINE__, teff_parts_of(&s->parent));
}

static sample make_sample(int rank, size_t size, const int64_t *extents) {
    teff_view_options options = {.label = "sample",
                                 .layout = (teff_layout)pick(3),
                                 .memory = pick(2)   ? TEFF_MEMORY_SPACE
                                           : pick(8) ? TEFF_MEMORY_HOST
                                                     : TEFF_MEMORY_PINNED};
    int64_t whole[TEFF_VIEW_MAX_RANK] = {};
    const bool dense = !pick(3);
    for (int d = 0; d < rank; d++) {
        whole[d] = extents[d] + (dense || (rank > 4 && pick(2)) ? 0 : pick(extents[d] + 2));
        options.begin[d] = pick(7) - 3;
    }
    sample s = {.parent = teff_view_create(space, rank, size, whole, &options)};
    s.bytes = (size_t)teff_view_elements(s.parent) * size;
    s.model = scratch(s.bytes);
    for (size_t k = 0; k < s.bytes; k++)
        s.model[k] = (unsigned char)pick(256);
    teff_copy(space, s.parent.data, s.model, s.bytes);
    choose_slice(&s, extents);
    return s;
}

/* Where the slice's element number `flat` is in its parent, worked out from the spans alone. */
static size_t place(const sample *s, const int64_t *extents, int64_t flat) {
    int64_t offset = 0;
    for (int d = 0; d < s->parent.rank; flat /= extents[d++]) {
        const teff_span span = s->spans[d];
        const int64_t first =
            span.kind == TEFF_SPAN_WHOLE ? 0 : span.begin - s->parent.dim[d].begin;
        // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): an empty slice has no elements
        offset += (first + flat % extents[d] * span.step) * s->parent.dim[d].stride;
    }
    return (size_t)offset * s->parent.element_size;
}

static void assert_like_model(const sample *s) {
    assert_memory_equal(download(s->parent.data, s->bytes), s->model, s->bytes);
}

static void check_case(int rank, size_t size, const int64_t *extents, int64_t count) {
    sample from = make_sample(rank, size, extents), to = from;
    const bool overlapping = !pick(4);
    if (overlapping)
        choose_slice(&to, extents);
    else
        to = make_sample(rank, size, extents);
    const unsigned char *before = memcpy(scratch(from.bytes), from.model, from.bytes);
    assert_int_equal(teff_view_elements(to.slice), count);
    assert_int_equal(teff_view_transfer(to.slice, from.slice), TEFF_OK);
    for (int64_t k = 0; k < count; k++)
        memcpy(to.model + place(&to, extents, k), before + place(&from, extents, k), size);
    assert_like_model(&to);

    unsigned char value[72];
    for (size_t k = 0, varied = (size_t)pick(2); k < size; k++)
        value[k] = (unsigned char)(7 + k * varied);
    teff_view_spread(from.slice, value);
    for (int64_t k = 0; k < count; k++)
        memcpy(from.model + place(&from, extents, k), value, size);
    assert_like_model(&from);
    teff_owner_release(from.parent.head.owner);
    if (!overlapping)
        teff_owner_release(to.parent.head.owner);
}

TEST(random_slices_copy_and_fill_by_index) {
    static const size_t sizes[] = {1, 2, 3, 4, 7, 8, 8, 12, 16, 24, 33, 64, 72};
    static const int longest[] = {1, 3000, 90, 20, 8, 5, 4, 3, 3};
    for (uint64_t round = 0; round < 630; round++) {
        seed = round << 32;
        const int rank = (int)(round % 9);
        int64_t extents[TEFF_VIEW_MAX_RANK] = {}, count = 1;
        for (int d = 0; d < rank; d++)
            count *= extents[d] = !pick(60) ? 0 : rank > 6 ? 2 : 1 + pick(longest[rank]);
        check_case(rank, sizes[pick(LENGTH(sizes))], extents, count);
    }
}

TEST(long_arrays_of_short_vectors) {
    static const size_t sizes[] = {1, 2, 4, 8, 12, 16, 24};
    static const int64_t shapes[][2] = {{2, 1}, {3, 1}, {9, 1}, {31, 1}, {3, 3}, {5, 2}};
    for (uint64_t round = 0; round < 126; round++) {
        seed = round << 32;
        const int64_t *const shape = shapes[round % LENGTH(shapes)], length = 250 + pick(300);
        check_case(3, sizes[round % LENGTH(sizes)], (int64_t[]){length, shape[1], shape[0]},
                   length * shape[0] * shape[1]);
    }
}

TEST(large_copies_between_layouts) {
    const int64_t shapes[][3] = {
        {1031, 1, 1029}, {131, 70, 130}, {67, 129, 67}, {1500, 1, 1501}, {601, 1, 599}};
    const size_t sizes[] = {8, 8, 16, 4, 24};
    for (uint64_t round = 0; round < 2 * (uint64_t)LENGTH(sizes); round++) {
        const int64_t *extents = shapes[round / 2];
        const size_t size = sizes[round / 2],
                     bytes = (size_t)(extents[0] * extents[1] * extents[2]) * size;
        sample views[2];
        for (uint64_t k = 0; k < 2; k++) {
            const teff_view_options options = {.layout = (round + k) % 2 ? TEFF_ROW_MAJOR
                                                                         : TEFF_COLUMN_MAJOR};
            views[k] = (sample){.parent = teff_view_create(space, 3, size, extents, &options),
                                .model = scratch(bytes),
                                .bytes = bytes,
                                .spans = {TEFF_ALL, TEFF_ALL, TEFF_ALL}};
        }
        for (size_t k = 0; k < bytes; k++)
            views[0].model[k] = (unsigned char)mix(k);
        teff_copy(space, views[0].parent.data, views[0].model, bytes);
        teff_view_transfer(views[1].parent, views[0].parent);
        for (int64_t k = 0; k < (int64_t)(bytes / size); k++)
            memcpy(views[1].model + place(&views[1], extents, k),
                   views[0].model + place(&views[0], extents, k), size);
        assert_like_model(&views[1]);
        teff_owner_release(views[0].parent.head.owner);
        teff_owner_release(views[1].parent.head.owner);
    }
}

TEST(unequal_extents_change_nothing) {
    TEFF_SCOPED teff_int_2d a = teff_view_new(teff_int_2d, space, "a", (2, 3));
    TEFF_SCOPED teff_int_2d b = teff_view_new(teff_int_2d, space, "b", (3, 2));
    teff_view_fill(b, 1);
    assert_error(teff_view_copy(a, b), "dimension 0", "2 in 'a'", "3 in 'b'");
    assert_int_equal(teff_view_get(a, 0, 0), 0);
}

TEFF_VIEW_TYPE(bytes_2d, unsigned char, 2);
TEFF_FOR(mark, (i, j), (bytes_2d, v)) { TEFF_AT(v, i, j) = (unsigned char)(1 + 16 * i + j); }

TEST(strided_copies_past_32_bits) {
    const int64_t rows = 65537, columns = 65539;
    TEFF_SCOPED bytes_2d vast =
        teff_view_new(bytes_2d, space, "vast", (rows, columns), .uninitialized = true);
    TEFF_SCOPED bytes_2d small = teff_view_new(bytes_2d, space, "small", (3, 3));
    mark(teff_box_of(small), small);
    teff_view_copy(teff_view_slice(bytes_2d, vast, teff_span_by(0, rows, rows / 2),
                                   teff_span_by(0, columns, columns / 2)),
                   small);
    assert_int_equal(READ(vast.data + rows * columns - 1), 35);
    assert_int_equal(teff_view_get(vast, rows - 1, columns / 2), 34);
    assert_int_equal(teff_view_get(vast, 0, columns - 1), 3);
}

typedef struct odd {
    int part[5];
} odd;
TEFF_VIEW_TYPE(odd_1d, odd, 1);

TEST(dense_fills_of_structs) {
    const int64_t lengths[] = {1,  24,  25,   51,
                               52, 103, 1000, SCALED(on_host() ? 6800001 : 900001, 204)};
    const odd value = {{1, 2, 3, 4, 5}};
    for (int k = 0; k < LENGTH(lengths); k++) {
        TEFF_SCOPED const odd_1d all = teff_view_new(odd_1d, space, "all", (lengths[k] + 2));
        teff_graph *const graph = teff_graph_begin(space);
        teff_view_fill(teff_view_slice(odd_1d, all, teff_span(1, 1 + lengths[k])), value);
        teff_graph_end(graph);
        teff_graph_launch(graph);
        teff_graph_free(graph);
        const int *const got = download(all.data, (size_t)(lengths[k] + 2) * sizeof value);
        int64_t wrong = 0;
        for (int64_t i = 0; i < 5 * (lengths[k] + 2); i++)
            wrong += got[i] != (i >= 5 && i < 5 * (lengths[k] + 1) ? i % 5 + 1 : 0);
        assert_int_equal(wrong, 0);
    }
}

TEST(a_short_fill_of_equal_bytes_keeps_its_place_and_can_be_recorded) {
    TEFF_SCOPED const teff_int_1d all = teff_view_new(teff_int_1d, space, "all", (4));
    teff_graph *const graph = teff_graph_begin(space);
    teff_view_fill(teff_view_slice(teff_int_1d, all, teff_span(2, 3)), 0);
    teff_graph_end(graph);
    teff_view_fill(all, 7);
    teff_view_fill(teff_view_slice(teff_int_1d, all, teff_span(1, 3)), -1);
    teff_graph_launch(graph);
    teff_graph_free(graph);
    assert_memory_equal(download(all.data, 4 * sizeof(int)), ((int[]){7, -1, 0, 7}),
                        4 * sizeof(int));
}

TEST_MAIN(run_on_each_space, dense_fills_of_structs,
          a_short_fill_of_equal_bytes_keeps_its_place_and_can_be_recorded,
          random_slices_copy_and_fill_by_index, long_arrays_of_short_vectors,
          large_copies_between_layouts, unequal_extents_change_nothing, strided_copies_past_32_bits)
