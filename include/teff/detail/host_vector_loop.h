/* A reduction within a team on the CPU. A long one of float or double runs round robin over lanes,
 * and what is left of it as a plain loop. Those are two turns of a loop around the user's body,
 * which the compiler unrolls, so that each has a copy of the body. */
#pragma once

#include <teff/detail/host_lanes.h>
#include <teff/detail/reducers.h>

typedef struct teff_vector_loop {
    const teff_loop *loop; /* has no `assign` if the value has no lanes */
    char *value;           /* the user's variable */
    int64_t next, stop;
    uint64_t zero;
    int lane;
    bool going;
} teff_vector_loop;

typedef union teff_vector_lanes {
    _Alignas(32) float floats[TEFF_WORD_LANES(sizeof(float))];
    double doubles[TEFF_WORD_LANES(sizeof(double))];
} teff_vector_lanes;

TEFF_CALLEE void teff_assign_float(void *to, const void *from) {
    *(float *)to = *(const float *)from;
}
TEFF_CALLEE void teff_assign_double(void *to, const void *from) {
    *(double *)to = *(const double *)from;
}

TEFF_INLINE bool teff_vector_has_rounds(const teff_vector_loop *v, int rounds) {
    return v->stop - v->next >= (int64_t)rounds * teff_host_lanes_of(&v->loop->reducer);
}

/* Returns whether lanes are worth starting. */
TEFF_INLINE bool teff_vector_start(teff_vector_loop *v, teff_vector_lanes *lanes) {
    if (__builtin_expect(!v->loop->assign || !teff_vector_has_rounds(v, 4), 1))
        return false;
    v->zero = (uint64_t)teff_unrelated(0);
    teff_host_lanes_start(v->loop, (char *)lanes);
    teff_host_lane_copy(v->loop, (char *)lanes, 0, v->value, true);
    return true;
}

/* Gives the variable the next lane's. Returns false at the end of a round. */
TEFF_INLINE bool teff_vector_take(const teff_vector_loop *v, teff_vector_lanes *lanes) {
    if (v->lane >= teff_known_late(teff_host_lanes_of(&v->loop->reducer)))
        return false;
    teff_host_lane_copy(v->loop, (char *)lanes, v->lane, v->value, false);
    teff_host_lane_disguise(&v->loop->reducer, v->value, v->zero);
    return true;
}

TEFF_INLINE bool teff_vector_has(const teff_vector_loop *v, teff_vector_lanes *lanes, bool plain,
                                 int64_t i) {
    return plain ? i < v->stop : teff_vector_take(v, lanes);
}

TEFF_INLINE void teff_vector_put(teff_vector_loop *v, teff_vector_lanes *lanes) {
    teff_host_lane_copy(v->loop, (char *)lanes, v->lane++, v->value, true);
}

/* Returns whether there is another round. If not, the variable gets the join of the lanes. */
TEFF_INLINE bool teff_vector_next_round(teff_vector_loop *v, teff_vector_lanes *lanes) {
    const int count = teff_host_lanes_of(&v->loop->reducer);
    v->next += count;
    if (v->lane < teff_known_late(count)) { /* the body has left by `break` */
        teff_vector_put(v, lanes);
        v->next = v->stop;
    }
    v->lane = 0;
    if (teff_vector_has_rounds(v, 1))
        return true;
    v->loop->reducer.init(v->value);
    teff_host_lanes_finish(v->loop, (char *)lanes, v->value);
    return false;
}

#define TEFF_VECTOR_LOOP_OF_(r, variable)                           \
    __extension__({                                                 \
        static const teff_loop teff_described_loop = {              \
            .reducer = TEFF_REDUCER_PART_(TEFF_REDUCER_FIELDS_, r), \
            .assign = _Generic(variable,                            \
                float: teff_assign_float,                           \
                double: teff_assign_double,                         \
                default: NULL)};                                    \
        &teff_described_loop;                                       \
    })

// clang-format off
#define TEFF_HOST_VECTOR_LOOP_(v, i, begin, end, loop, variable)                                   \
    for (teff_vector_loop v = {loop, (char *)&(variable), (int64_t)(begin), (int64_t)(end),        \
                               0, 0, true}; v.going; v.going = false)                              \
    for (teff_vector_lanes v##_lanes; v.going; v.going = false)                                    \
    _Pragma("GCC unroll 2")                                                                        \
    for (int v##_plain = 0; v##_plain < 2; v##_plain++)                                            \
    for (bool v##_more = v##_plain || teff_vector_start(&v, &v##_lanes); v##_more;                 \
         v##_more = !v##_plain && teff_vector_next_round(&v, &v##_lanes))                          \
    TEFF_ACROSS_LANES                                                                              \
    for (int64_t i = v##_plain ? v.next : teff_unrelated(v.next);                                  \
         teff_vector_has(&v, &v##_lanes, v##_plain, i);                                            \
         i++, v##_plain ? (void)0 : teff_vector_put(&v, &v##_lanes))
// clang-format on
