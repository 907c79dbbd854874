/* Loops and collectives within a team. On the CPU, where a team is one lane, they are plain loops
 * and nothing at all. */
#pragma once

#include <teff/detail/host_vector_loop.h>
#include <teff/detail/misuse.h>
#include <teff/detail/reducers.h>
#include <teff/league.h>

typedef enum teff_level { TEFF_LEVEL_THREAD, TEFF_LEVEL_VECTOR, TEFF_LEVEL_TEAM_VECTOR } teff_level;

#ifdef TEFF_DEVICE_PASS

/* This caller's place among those who share a loop, and how many they are. */
TEFF_INLINE int teff_team_place(const teff_team *team, teff_level level) {
    return level == TEFF_LEVEL_THREAD   ? team->rank
           : level == TEFF_LEVEL_VECTOR ? team->lane
                                        : team->rank * team->vector_length + team->lane;
}
TEFF_INLINE int teff_team_width(const teff_team *team, teff_level level) {
    return level == TEFF_LEVEL_THREAD   ? team->size
           : level == TEFF_LEVEL_VECTOR ? team->vector_length
                                        : team->size * team->vector_length;
}

/* Only the first of those who take part keeps the value from before. */
TEFF_INLINE bool teff_team_join_begin(const teff_team *team, teff_level level,
                                      const teff_reducer *reducer, void *value) {
    if (teff_team_place(team, level) != 0)
        reducer->init(value);
    return true;
}

/* From the device library. `room` is for as many values as the name says. */
void teff_team_wait(const teff_team *team);
void teff_lanes_wait(const teff_team *team);
void teff_team_share(const teff_team *team, void *value, size_t size, int thread);
void teff_lanes_share(const teff_team *team, void *value, size_t size);
void teff_team_join(const teff_team *team, teff_level level, const teff_reducer *reducer,
                    void *value, void *room_for_2);

/* Each value becomes the join of *total and the values before it. Then all are joined into *total.
 */
void teff_team_scan_round(const teff_team *team, teff_level level, const teff_reducer *reducer,
                          void *value, void *total, void *room_for_3);

/* Each round of a scan, everyone runs one index from the identity, and then again as final. This
 * comes before both. The first value of the room is the total so far. */
TEFF_INLINE void teff_team_scan_begin(const teff_team *team, teff_level level,
                                      const teff_reducer *reducer, bool final, void *value,
                                      void *room_for_4) {
    if (final) {
        teff_team_scan_round(team, level, reducer, value, room_for_4,
                             (char *)room_for_4 + reducer->size);
    } else {
        __builtin_memcpy(room_for_4, value, reducer->size);
        reducer->init(value);
    }
}

#else

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
TEFF_INLINE int teff_team_place(const teff_team *team, teff_level level) { return 0; }
TEFF_INLINE int teff_team_width(const teff_team *team, teff_level level) { return 1; }
TEFF_INLINE void teff_team_wait(const teff_team *team) {}
TEFF_INLINE void teff_lanes_wait(const teff_team *team) {}
TEFF_INLINE void teff_team_share(const teff_team *team, void *value, size_t size, int thread) {}
TEFF_INLINE void teff_lanes_share(const teff_team *team, void *value, size_t size) {}
// NOLINTEND(misc-unused-parameters)
#pragma GCC diagnostic pop

#endif

TEFF_INLINE int teff_team_lane(const teff_team *team) {
    return teff_team_place(team, TEFF_LEVEL_VECTOR);
}

/* teffcc looks for this call to see that a kernel has a use for lanes. */
TEFF_INLINE int teff_team_vector_loop(const teff_team *team, teff_level level) {
    return teff_team_place(team, level);
}
#define TEFF_FIRST_(level, team)                                             \
    __builtin_choose_expr(level == TEFF_LEVEL_VECTOR, teff_team_vector_loop, \
                          teff_team_place)(team, level)

TEFF_INLINE void *teff_scratch_take(teff_team *team, bool for_thread, teff_scratch_level level,
                                    size_t bytes, const char *file, int line) {
    struct teff_scratch *const scratch = &team->teff_scratch[for_thread][level];
    if (bytes > scratch->left) {
        teff_report_misuse(
            &(teff_misuse){TEFF_MISUSE_SCRATCH,
                           line,
                           file,
                           NULL,
                           {(int64_t)bytes, (int64_t)scratch->left, for_thread, level}});
        __builtin_abort(); /* there is no memory to return */
    }
    void *const taken = scratch->next;
    scratch->next += bytes;
    scratch->left -= bytes;
    return taken;
}

/* These are for-statements, so that no `else` of the user's can attach to them. */
#define TEFF_IF_(once, condition) for (bool once = (condition); once; once = false)
#define TEFF_LANES_TOGETHER_(team) \
    TEFF_AROUND_(TEFF_PP_UNIQUE(teff_once), (teff_lanes_wait(team), true), teff_lanes_wait(team))
#define TEFF_AROUND_(once, before, after) for (bool once = before; once; once = false, after)

#define TEFF_SHARE_(level, team, i, begin, end)                                                  \
    for (int64_t i = (int64_t)(begin) + TEFF_FIRST_(level, team), i##_teff_end = (int64_t)(end); \
         i < i##_teff_end; i += teff_team_width(team, level))

#define TEFF_DESCRIPTION_OF_(reducer, variable)                                                 \
    __extension__({                                                                             \
        _Static_assert(__builtin_types_compatible_p(TEFF_VALUE(reducer), __typeof__(variable)), \
                       "the variable must be of the reducer's value type");                     \
        static const teff_reducer teff_described =                                              \
            TEFF_REDUCER_PART_(TEFF_REDUCER_FIELDS_, reducer);                                  \
        &teff_described;                                                                        \
    })

#ifdef TEFF_DEVICE_PASS
#define TEFF_SHARE_AND_REDUCE_(once, level, team, i, begin, end, reducer, variable)              \
    TEFF_AROUND_(                                                                                \
        once,                                                                                    \
        teff_team_join_begin(team, level, TEFF_DESCRIPTION_OF_(reducer, variable), &(variable)), \
        teff_team_join(team, level, TEFF_DESCRIPTION_OF_(reducer, variable), &(variable),        \
                       (__typeof__(variable)[2]){variable, variable}))                           \
    TEFF_SHARE_(level, team, i, begin, end)
#else
#define TEFF_SHARE_AND_REDUCE_(v, level, team, i, begin, end, reducer, variable)         \
    TEFF_HOST_VECTOR_LOOP_(v, i, begin, end,                                             \
                           ((void)(team), (void)TEFF_DESCRIPTION_OF_(reducer, variable), \
                            TEFF_VECTOR_LOOP_OF_(reducer, variable)),                    \
                           variable)
#endif

#define TEFF_SHARE_AND_SCAN_(s, ...) TEFF_SHARE_AND_SCAN_NAMED_(s, __VA_ARGS__)
// clang-format off
#ifdef TEFF_DEVICE_PASS
#define TEFF_SHARE_AND_SCAN_NAMED_(s, level, team, i, begin, end, reducer, variable, final)        \
    for (int64_t s = (int64_t)(begin), s##_end = (int64_t)(end); s < s##_end;                      \
         s += teff_team_width(team, level))                                                        \
    for (__typeof__(variable) s##_room[4], *s##_total = s##_room; s##_total;                       \
         __builtin_memcpy(&(variable), s##_total, sizeof s##_room[0]), s##_total = NULL)           \
    _Pragma("unroll")                                                                              \
    for (int s##_turn = 0; s##_turn < 2; s##_turn++)                                               \
    for (bool final = s##_turn, s##_once = true; s##_once; s##_once = false)                       \
    for (int64_t i = (teff_team_scan_begin(team, level, TEFF_DESCRIPTION_OF_(reducer, variable),   \
                                           final, &(variable), s##_room),                          \
                      s + TEFF_FIRST_(level, team));                                               \
         s##_once && i < s##_end; s##_once = false)
#else
#define TEFF_SHARE_AND_SCAN_NAMED_(s, level, team, i, begin, end, reducer, variable, final)        \
    TEFF_SHARE_(level, team, i, begin, end)                                                        \
    for (bool final = true; final; final = ((void)TEFF_DESCRIPTION_OF_(reducer, variable), false))
#endif
// clang-format on
