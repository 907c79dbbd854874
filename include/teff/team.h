/* Teams: a league of teams, each of threads, each of vector lanes. On a GPU a team is a block. On a
 * CPU it is one thread with one lane, whatever was asked for.
 *
 * The kernel's body runs on every lane of every thread of the team. The loops below share out
 * their iterations; anything else that has an effect belongs in a once section. */
#pragma once

#include <teff/detail/team_loops.h>
#include <teff/kernel.h>
#include <teff/token.h>
#include <teff/view.h>

/* teff_league(space, teams), then any of teff_league's options: .vector_length = 8. */
#define teff_league(on, ...) ((teff_league){.space = (on), .size = __VA_ARGS__})

/* The most that a launch on this space may ask for. */
TEFF_API teff_team_limits teff_team_limits_of(teff_space space);

/* As TEFF_FOR and TEFF_REDUCE, launched over a teff_league. `team` is a teff_team *. In a reduction
 * every lane has an accumulator, and all are joined. */
#define TEFF_TEAM_FOR(name, ...) TEFF_FOR_HEAD_(TEFF_NAME_TUPLE_(name), 1, __VA_ARGS__)
#define TEFF_TEAM_REDUCE(name, ...) TEFF_REDUCE_HEAD_(TEFF_NAME_TUPLE_(name), 1, __VA_ARGS__)

/* for-statements over begin <= i < end, shared among the team's threads, among one thread's lanes,
 * or among all the team's lanes. A vector loop may be inside a thread loop. Only a vector loop
 * waits, for the thread's other lanes. */
#define TEFF_THREAD_FOR(team, i, begin, end) TEFF_SHARE_(TEFF_LEVEL_THREAD, team, i, begin, end)
#define TEFF_VECTOR_FOR(team, i, begin, end) \
    TEFF_LANES_TOGETHER_(team) TEFF_SHARE_(TEFF_LEVEL_VECTOR, team, i, begin, end)
#define TEFF_TEAM_VECTOR_FOR(team, i, begin, end) \
    TEFF_SHARE_(TEFF_LEVEL_TEAM_VECTOR, team, i, begin, end)

/* The body joins into `variable`, a local of the reducer's value type. Afterwards everyone who took
 * part has the result, in which the variable's value from before counts once:
 *
 *     double sum = y[row];
 *     TEFF_VECTOR_REDUCE(team, k, first, last, TEFF_SUM(double), sum) sum += a[k] * x[column[k]];
 */
#define TEFF_THREAD_REDUCE(...) \
    TEFF_SHARE_AND_REDUCE_(TEFF_PP_UNIQUE(teff_once), TEFF_LEVEL_THREAD, __VA_ARGS__)
#define TEFF_VECTOR_REDUCE(...) \
    TEFF_SHARE_AND_REDUCE_(TEFF_PP_UNIQUE(teff_once), TEFF_LEVEL_VECTOR, __VA_ARGS__)
#define TEFF_TEAM_VECTOR_REDUCE(...) \
    TEFF_SHARE_AND_REDUCE_(TEFF_PP_UNIQUE(teff_once), TEFF_LEVEL_TEAM_VECTOR, __VA_ARGS__)

/* (team, i, begin, end, reducer, variable, final), with a body as TEFF_SCAN's, which must not break
 * or return. The scan starts from the variable's value, and leaves the total there for everyone. */
#define TEFF_THREAD_SCAN(...) \
    TEFF_SHARE_AND_SCAN_(TEFF_PP_UNIQUE(teff_scan), TEFF_LEVEL_THREAD, __VA_ARGS__)
#define TEFF_VECTOR_SCAN(...) \
    TEFF_SHARE_AND_SCAN_(TEFF_PP_UNIQUE(teff_scan), TEFF_LEVEL_VECTOR, __VA_ARGS__)
#define TEFF_TEAM_VECTOR_SCAN(...) \
    TEFF_SHARE_AND_SCAN_(TEFF_PP_UNIQUE(teff_scan), TEFF_LEVEL_TEAM_VECTOR, __VA_ARGS__)

/* Run the statement that follows on lane 0 of thread 0, or on lane 0 of each thread. Only the
 * second waits, for the thread's other lanes. */
#define TEFF_ONCE_PER_TEAM(team) \
    TEFF_IF_(TEFF_PP_UNIQUE(teff_once), teff_team_place(team, TEFF_LEVEL_TEAM_VECTOR) == 0)
#define TEFF_ONCE_PER_THREAD(team) \
    TEFF_LANES_TOGETHER_(team) TEFF_IF_(TEFF_PP_UNIQUE(teff_once), teff_team_lane(team) == 0)

/* Waits for the whole team, and makes its writes visible to all of it. */
#define teff_team_barrier(team) teff_team_wait(team)

/* Give everyone the value that *pointer has on lane 0 of a thread, or of their own thread. */
#define teff_team_broadcast(team, pointer, thread) \
    teff_team_share(team, pointer, sizeof *(pointer), thread)
#define teff_thread_broadcast(team, pointer) teff_lanes_share(team, pointer, sizeof *(pointer))

/* What to ask for in team_scratch or thread_scratch: the sum of this over the pieces taken. */
#define TEFF_SCRATCH_BYTES(T, count) (((size_t)(count) * sizeof(T) + 15) / 16 * 16)

/* Take the next `count` items of the team's or the thread's scratch memory at a level. They are not
 * initialised, and last until the body ends. Taking more than was asked for is a fatal error. */
#define teff_team_scratch(team, level, T, count)                                          \
    ((__typeof__(T) *)teff_scratch_take(team, false, level, TEFF_SCRATCH_BYTES(T, count), \
                                        __FILE__, __LINE__))
#define teff_thread_scratch(team, level, T, count)                                                 \
    ((__typeof__(T) *)teff_scratch_take(team, true, level, TEFF_SCRATCH_BYTES(T, count), __FILE__, \
                                        __LINE__))

/* One token for the whole team, which all of it must acquire and release together. */
#define teff_team_token_acquire(team, tokens) teff_team_token_take(team, tokens, __FILE__, __LINE__)
#define teff_team_token_release(team, tokens, token) \
    teff_team_token_give(team, tokens, token, __FILE__, __LINE__)

TEFF_INLINE int teff_team_token_take(const teff_team *team, teff_tokens tokens, const char *file,
                                     int line) {
    int token = teff_team_place(team, TEFF_LEVEL_TEAM_VECTOR) == 0
                    ? teff_token_take(tokens, file, line)
                    : 0;
    teff_team_broadcast(team, &token, 0);
    return token;
}

TEFF_INLINE void teff_team_token_give(const teff_team *team, teff_tokens tokens, int token,
                                      const char *file, int line) {
    teff_team_barrier(team);
    if (teff_team_place(team, TEFF_LEVEL_TEAM_VECTOR) == 0)
        teff_token_give(tokens, token, file, line);
}
