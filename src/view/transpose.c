/* Large transposes on the CPU. A tile goes through a buffer in cache, so each cache line of both
 * arrays is touched once, whatever their strides do to the cache's sets. */
#include "view/loops.h"
#include "view/stream.h"

#include <teff/kernel.h>

enum { RUN_BYTES = 512, BUFFER_BYTES = 32 << 10, SMALLEST_BYTES = 8 << 20 };

static void write_run(char *to, const char *from, size_t bytes) {
    size_t done = (size_t)min64((int64_t)(-(uintptr_t)to % TEFF_LINE), (int64_t)bytes);
    if (done)
        memcpy(to, from, done);
    for (; done + TEFF_LINE <= bytes; done += TEFF_LINE)
        teff_stream_line(to + done, from + done);
    if (done < bytes)
        memcpy(to + done, from + done, bytes - done);
}

/* `a` counts along the destination's runs, and `b` along the source's. */
TEFF_INLINE void move_tile(const teff_copy_loops *l, int64_t word, int64_t tile_a, int64_t tile_b,
                           int64_t plane) {
    const teff_axis along_a = l->axes[0], along_b = l->axes[1], planes = l->axes[2];
    const int64_t a0 = tile_a * (RUN_BYTES / word),
                  width = min64(RUN_BYTES / word, along_a.extent - a0);
    const int64_t b0 = tile_b * (BUFFER_BYTES / RUN_BYTES),
                  height = min64(BUFFER_BYTES / RUN_BYTES, along_b.extent - b0);
    const char *const from = l->from + (a0 * along_a.from + b0 + plane * planes.from) * word;
    char *const to = l->to + (a0 + b0 * along_b.to + plane * planes.to) * word;
    alignas(TEFF_LINE) char buffer[BUFFER_BYTES / RUN_BYTES][RUN_BYTES + TEFF_LINE];
    for (int64_t a = 0; a < width; a++) {
        const char *const run = from + a * along_a.from * word;
        for (int64_t b = 0; b < height * word; b += TEFF_LINE) /* the same run of the next tile */
            __builtin_prefetch(run + height * word + b, 0, 2);
        for (int64_t b = 0; b < height; b++)
            memcpy(&buffer[b][a * word], run + b * word, (size_t)word);
    }
    for (int64_t b = 0; b < height; b++)
        write_run(to + b * along_b.to * word, buffer[b], (size_t)(width * word));
    teff_end_streams();
}

TEFF_FOR(TEFF_HOST_ONLY(transpose), (tile_b, tile_a, plane), (teff_copy_loops, loops)) {
    const teff_copy_loops *const l = &loops;
    if (l->word == 4)
        move_tile(l, 4, tile_a, tile_b, plane);
    else if (l->word == 8)
        move_tile(l, 8, tile_a, tile_b, plane);
    else
        move_tile(l, 16, tile_a, tile_b, plane);
}

bool teff_transpose_suits(const teff_copy_loops *l) {
    const int64_t word = (int64_t)l->word, planes = l->count == 3 ? l->axes[2].extent : 1;
    return l->count <= 3 && word >= 4 && l->axes[0].to == 1 && l->axes[1].from == 1 &&
           l->axes[0].extent * word >= RUN_BYTES && l->axes[1].extent * word >= TEFF_LINE &&
           l->axes[0].extent * l->axes[1].extent * planes >= SMALLEST_BYTES / word;
}

teff_status teff_transpose(teff_space space, teff_copy_loops l) {
    if (l.count == 2)
        l.axes[2] = (teff_axis){1, 0, 0};
    const int64_t tiles_a = divide_up(l.axes[0].extent, RUN_BYTES / (int64_t)l.word),
                  tiles_b = divide_up(l.axes[1].extent, BUFFER_BYTES / RUN_BYTES);
    return transpose(teff_box(space, (0, 0, 0), (tiles_b, tiles_a, l.axes[2].extent),
                              .order = TEFF_COLUMN_MAJOR),
                     l);
}
