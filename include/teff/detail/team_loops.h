/* Loops and collectives within a team. On the CPU, where a team is one lane, they are plain loops
 * and nothing at all. */
#pragma once

#include <teff/detail/host_vector_loop.h>
#include <teff/detail/misuse.h>
#include <teff/detail/reducers.h>
#include <teff/league.h>

typedef enum teff_level { TEFF_LEVEL_THREAD, TEFF_LEVEL_VECTOR, TEFF_LEVEL_TEAM_VECTOR } teff_level;

typedef struct teff_scan_state {
    int64_t next, end;
    enum { TEFF_SCAN_START, TEFF_SCAN_TOTALLED, TEFF_SCAN_FINISHED } phase;
    bool going;
} teff_scan_state;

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
bool teff_team_scan_next(const teff_team *team, teff_level level, const teff_reducer *reducer,
                         teff_scan_state *scan, int64_t *index, bool *final, void *value,
                         void *room_for_4);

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
TEFF_INLINE bool teff_team_scan_next(const teff_team *team, teff_level level,
                                     const teff_reducer *reducer, teff_scan_state *scan,
                                     int64_t *index, bool *final, void *value, void *room_for_4) {
    *final = true;
    return (*index = scan->next++) < scan->end;
}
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
#define TEFF_SHARE_AND_SCAN_NAMED_(s, level, team, i, begin, end, reducer, variable, final)        \
    for (teff_scan_state s = {(int64_t)(begin), (int64_t)(end), TEFF_SCAN_START, true}; s.going;   \
         s.going = false)                                                                          \
        for (__typeof__(variable) s##_room[4]; s.going; s.going = false)                           \
            for (int64_t i = TEFF_FIRST_(level, team); s.going; s.going = false)                   \
                for (bool final = false;                                                           \
                     teff_team_scan_next(team, level, TEFF_DESCRIPTION_OF_(reducer, variable), &s, \
                                         &i, &final, &(variable), s##_room);)
