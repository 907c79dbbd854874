/* Dense fills on the CPU, a cache line at a time. */
#include "core/targets.h"

#include "view/loops.h"
#include "view/stream.h"

#include <teff/kernel.h>
#include <unistd.h>

enum {
    PERIOD = 768, /* the most bytes that are repeated */
    FEW = 24,
    PART_BYTES = 16 << 10,
    FEWEST_SET = 64 << 10,   /* bytes that are worth another thread */
    CACHED_BYTES = 128 << 20 /* less is not streamed, whatever the size of the cache */
};

/* Whole elements that are at least a line long, and a line more, so that one can start anywhere. */
typedef struct pattern {
    char bytes[PERIOD + TEFF_LINE];
    int64_t period;
} pattern;

TEFF_INLINE void fill_part(char *to, int64_t at, int64_t end, const pattern *p, bool streams) {
    const int64_t head = min64((int64_t)(-(uintptr_t)(to + at) % TEFF_LINE), end - at);
    memcpy(to + at, p->bytes + at % p->period, (size_t)head);
    at += head;
    int64_t phase = at % p->period;
    while (at + TEFF_LINE <= end) {
        const int64_t stop = min64(p->period, phase + (end - at) / TEFF_LINE * TEFF_LINE);
        for (; phase < stop; phase += TEFF_LINE, at += TEFF_LINE) {
            __asm__("" : "+r"(phase)); /* or this becomes a memcpy, which is slow out of cache */
            if (streams)
                teff_stream_line(to + at, p->bytes + phase);
            else
                memcpy(to + at, p->bytes + phase, TEFF_LINE);
        }
        phase -= phase < p->period ? 0 : p->period;
    }
    memcpy(to + at, p->bytes + phase, (size_t)(end - at));
    if (streams)
        teff_end_streams();
}

TEFF_FOR(TEFF_HOST_ONLY(fill_parts), k, (char *, to), (int64_t, bytes), (pattern, p),
         (bool, streams)) {
    fill_part(to, k * PART_BYTES, min64((k + 1) * PART_BYTES, bytes), &p, streams);
}

typedef struct short_value {
    char bytes[TEFF_LINE];
} short_value;

/* For so few elements that making a pattern would take longer. */
TEFF_FOR(TEFF_HOST_ONLY(fill_few), i, (char *, to), (size_t, size), (short_value, value)) {
    memcpy(to + (size_t)i * size, value.bytes, size);
}

TEFF_FOR(TEFF_HOST_ONLY(fill_bytes), k, (char *, to), (int64_t, bytes), (int64_t, part),
         (char, value)) {
    memset(to + k * part, value, (size_t)min64(part, bytes - k * part));
}

static int64_t bytes_of(const teff_view *view) {
    return teff_view_elements(*view) * (int64_t)view->element_size;
}

/* Whether the last cache could not keep the view for the next kernel. */
static bool is_streamed(const teff_view *view) {
    return bytes_of(view) >= CACHED_BYTES && bytes_of(view) > sysconf(_SC_LEVEL3_CACHE_SIZE);
}

/* A part for each thread lets memset choose its streaming forms. */
static teff_status set_bytes(const teff_view *to, char value) {
    teff_space space = to->head.space;
    const int64_t bytes = bytes_of(to), each = divide_up(bytes, teff_space_concurrency(space)),
                  part = max64(FEWEST_SET, (int64_t)round_up((size_t)each, TEFF_LINE));
    return fill_bytes(teff_range(space, 0, divide_up(bytes, part)), to->data, bytes, part, value);
}

bool teff_host_fill_suits(const teff_view *to, const void *value, bool is_one_word) {
    return teff_is_one_byte(to, value) ||
           (to->element_size <= PERIOD && (!is_one_word || is_streamed(to)));
}

teff_status teff_host_fill(const teff_view *to, const void *value) {
    const int64_t size = (int64_t)to->element_size;
    if (teff_is_one_byte(to, value))
        return set_bytes(to, *(const char *)value);
    if (teff_view_elements(*to) <= FEW && size <= TEFF_LINE) {
        short_value one = {};
        memcpy(one.bytes, value, to->element_size);
        return fill_few(teff_range(to->head.space, 0, teff_view_elements(*to), .chunk = FEW),
                        to->data, to->element_size, one);
    }
    pattern p = {.period = min64(PERIOD / size, divide_up(bytes_of(to) + TEFF_LINE, size)) * size};
    memcpy(p.bytes, value, (size_t)size);
    for (int64_t done = size; done < p.period + TEFF_LINE; done *= 2)
        memcpy(p.bytes + done, p.bytes, (size_t)min64(done, p.period + TEFF_LINE - done));
    return fill_parts(teff_range(to->head.space, 0, divide_up(bytes_of(to), PART_BYTES)), to->data,
                      bytes_of(to), p, is_streamed(to));
}
