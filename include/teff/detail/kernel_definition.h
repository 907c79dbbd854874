/* What a kernel macro declares. It only names types and forwards to the skeletons.
 *
 * teffcc compiles a file twice. With TEFF_DEVICE_PASS it gets each kernel's GPU entry. Then, with
 * TEFF_UNIT set to a hash of that code, it gets the host object, whose kernels refer to the
 * teff_entry objects that the link step makes. Other compilers define neither. */
#pragma once

#include <teff/detail/gpu_launch.h>
#include <teff/detail/host_loops.h>
#include <teff/detail/preprocessor.h>
#include <teff/detail/scatter_head.h>
#include <teff/shared.h>

/* The library sets this for its own kernels, which are built for no particular processor. */
#ifndef TEFF_HOST_RUNNER
#define TEFF_HOST_RUNNER TEFF_CALLER
#endif

/* clang inlines a large function that is called only once, as a body's helpers often are. So it
 * must not copy the body into the skeleton's loops before it has seen to those. It cannot inline a
 * function that calls this one, until it has optimised that function and the call is gone. By
 * then a body with a scatter view would be too large to be copied for each strategy. */
#if defined(__clang__) && !defined(TEFF_DEVICE_PASS)
static inline __attribute__((returns_twice, unused)) void teff_inline_helpers_first(void) {}
#define TEFF_MAY_SCATTER_(c, x) \
    | TEFF_IS_SCATTER_SIZE_(sizeof(__typeof__(teff_args->TEFF_PP_SECOND x)))
#define TEFF_HELPERS_FIRST_(...)                                                   \
    __builtin_choose_expr(0 TEFF_PP_EACH(TEFF_MAY_SCATTER_, __VA_ARGS__), (void)0, \
                          teff_inline_helpers_first())
#else
#define TEFF_HELPERS_FIRST_(...) (void)0
#endif

#define TEFF_FIELD_(c, x) TEFF_FIELD_OF_ x
#define TEFF_FIELD_OF_(T, name) TEFF_VALUE_TYPE_OF(*(__typeof__(T) *)0) name;
#define TEFF_PARAMETER_(c, x) TEFF_PARAMETER_OF_ x
#define TEFF_PARAMETER_OF_(T, name) , __typeof__(T) name TEFF_UNUSED
#define TEFF_STORE_(c, x) TEFF_STORE_OF_ x
#define TEFF_STORE_OF_(T, name)                                                       \
    _Generic(name,                                                                    \
        teff_shared: teff_shared_borrow(                                              \
                 _Generic(name, teff_shared: name, default: (teff_shared){NULL, 0})), \
        default: name),
#define TEFF_LOAD_(c, x) TEFF_LOAD_OF_ x
#define TEFF_LOAD_OF_(T, name) , teff_args->name
#define TEFF_DESCRIBE_(type, x) {TEFF_PP_STRING(TEFF_PP_SECOND x), offsetof(type, TEFF_PP_SECOND x)},

#define TEFF_INDEX_PARAMETERS_(...) \
    TEFF_INDEX_PARAMETERS_OF_(TEFF_PP_FIRST(__VA_ARGS__), __VA_ARGS__)
#define TEFF_INDEX_PARAMETERS_OF_(first, ...) \
    const int64_t first TEFF_UNUSED TEFF_PP_EACH(TEFF_INDEX_PARAMETER_, __VA_ARGS__)
#define TEFF_INDEX_PARAMETER_(c, name) , const int64_t name TEFF_UNUSED
#define TEFF_INDICES_(...) TEFF_PP_CAT(TEFF_INDICES_, TEFF_PP_COUNT(__VA_ARGS__))
#define TEFF_INDICES_1 teff_index[0]
#define TEFF_INDICES_2 TEFF_INDICES_1, teff_index[1]
#define TEFF_INDICES_3 TEFF_INDICES_2, teff_index[2]
#define TEFF_INDICES_4 TEFF_INDICES_3, teff_index[3]
#define TEFF_INDICES_5 TEFF_INDICES_4, teff_index[4]
#define TEFF_INDICES_6 TEFF_INDICES_5, teff_index[5]

/* `[static n]` tells teffcc the size of each of the entry's two by-value parameters. The local copy
 * tells it the arguments' types. */
#if defined(TEFF_DEVICE_PASS)
#define TEFF_ENTRY_1(name, words, skeleton)                                           \
    static void name##_teff_entry(const uint64_t teff_launch[static words],           \
                                  const name##_teff_args teff_given[static 1]) {      \
        const name##_teff_args teff_args = *teff_given;                               \
        skeleton(&name##_teff_loop, (const teff_gpu_launch *)teff_launch, &teff_args, \
                 teff_gpu_traits());                                                  \
    }
#define TEFF_ENTRY_ADDRESS_1(name) (__extension__(teff_entry *) name##_teff_entry)
#elif defined(TEFF_UNIT)
#define TEFF_ENTRY_1(name, words, skeleton)                                               \
    extern teff_entry name##_teff_entry __asm__(#name "_teff_" TEFF_PP_STRING(TEFF_UNIT)) \
        __attribute__((weak, visibility("hidden")));
#define TEFF_ENTRY_ADDRESS_1(name) (&name##_teff_entry)
#else
#define TEFF_ENTRY_1(name, words, skeleton)
#define TEFF_ENTRY_ADDRESS_1(name) NULL
#endif
#define TEFF_SHAPE_(V, init, join, op, exact, array) sizeof(V), _Alignof(V), array
#define TEFF_IS_WIDE_(...) TEFF_GPU_LOOP_IS_WIDE(__VA_ARGS__)
#define TEFF_ENTRY_0(name, words, skeleton)
#define TEFF_ENTRY_ADDRESS_0(name) NULL

/* `...` is the name of the argument struct and then the (type, name) pairs. The index_*, value_*
 * and result_* lists hold what the policy and the pattern add to the body and to the launch
 * function. */
// clang-format off
#define TEFF_DEFINE_KERNEL_(name, linkage, gpu, policy, teams, rank, index_parameters,             \
                            index_arguments, pattern, reducer, value_parameters, value_arguments,  \
                            result_parameters, result_arguments, ...)                              \
    typedef TEFF_REDUCER_TYPE_ reducer name##_teff_value;                                          \
    typedef struct {                                                                               \
        TEFF_PP_EACH(TEFF_FIELD_, __VA_ARGS__)                                                     \
        char teff_end;                                                                             \
    } name##_teff_args;                                                                            \
                                                                                                   \
    TEFF_CALLEE void name##_teff_body(TEFF_PP_OPEN index_parameters TEFF_PP_OPEN value_parameters  \
                                      TEFF_PP_EACH(TEFF_PARAMETER_, __VA_ARGS__));                 \
    TEFF_CALLEE void name##_teff_step(const void *teff_given, const int64_t *teff_index,           \
                                      void *teff_value TEFF_UNUSED, bool teff_final TEFF_UNUSED) { \
        const name##_teff_args *teff_args TEFF_UNUSED = (const name##_teff_args *)teff_given;      \
        TEFF_HELPERS_FIRST_(__VA_ARGS__);                                                           \
        name##_teff_body(TEFF_PP_OPEN index_arguments TEFF_PP_OPEN value_arguments                 \
                         TEFF_PP_EACH(TEFF_LOAD_, __VA_ARGS__));                                   \
    }                                                                                              \
    TEFF_CALLEE void name##_teff_assign(void *teff_to, const void *teff_from) {                    \
        typedef struct __attribute__((may_alias)) { name##_teff_value teff_whole; } teff_wrapped;  \
        *(teff_wrapped *)teff_to = *(const teff_wrapped *)teff_from;                               \
    }                                                                                              \
    static const teff_loop name##_teff_loop = {                                                    \
        pattern, rank, teams, name##_teff_step, name##_teff_assign, TEFF_REDUCER_FIELDS_ reducer}; \
                                                                                                   \
    TEFF_HOST_RUNNER void name##_teff_run(const void *teff_given, const teff_piece *teff_work,     \
                                          char *__restrict teff_values) {                          \
        const name##_teff_args teff_args = *(const name##_teff_args *)teff_given;                  \
        TEFF_DECLARE_LANES(teff_lanes, teff_rest, name##_teff_value);                              \
        TEFF_WITH_SCATTERS_(                                                                       \
            teff_host_run(&name##_teff_loop, &teff_args, teff_work, teff_values, teff_lanes,       \
                          teff_rest),                                                              \
            __VA_ARGS__)                                                                           \
    }                                                                                              \
    TEFF_CALLER void name##_teff_combine(teff_combination teff_how, void *teff_into,               \
                                         const void *teff_next, int64_t teff_count) {              \
        teff_host_combine(&name##_teff_loop, teff_how, teff_into, teff_next, teff_count);          \
    }                                                                                              \
    TEFF_ENTRY_##gpu(name, TEFF_GPU_LAUNCH_WORDS(rank, teams),                                     \
                     TEFF_GPU_SKELETON(pattern, TEFF_IS_WIDE_(pattern, TEFF_SHAPE_ reducer)))                            \
                                                                                                   \
    linkage teff_status name(policy teff_over TEFF_PP_OPEN result_parameters                       \
                             TEFF_PP_EACH(TEFF_PARAMETER_, __VA_ARGS__));                          \
    linkage teff_status name(policy teff_over TEFF_PP_OPEN result_parameters                       \
                             TEFF_PP_EACH(TEFF_PARAMETER_, __VA_ARGS__)) {                         \
        static const teff_argument teff_names[] = {                                                \
            TEFF_PP_EACH(TEFF_DESCRIBE_, __VA_ARGS__) {NULL, 0}};                                  \
        static teff_history teff_past;                                                             \
        static const teff_kernel teff_this = {                                                     \
            #name, &name##_teff_loop, name##_teff_run, name##_teff_combine,                        \
            TEFF_ENTRY_ADDRESS_##gpu(name), !gpu, sizeof(name##_teff_args), teff_names,            \
            &teff_past};                                                                           \
        const name##_teff_args teff_args = {TEFF_PP_EACH(TEFF_STORE_, __VA_ARGS__) 0};             \
        return policy##_launch(&teff_this, &teff_over, &teff_args, TEFF_PP_OPEN result_arguments); \
    }                                                                                              \
                                                                                                   \
    TEFF_CALLEE void name##_teff_body(TEFF_PP_OPEN index_parameters TEFF_PP_OPEN value_parameters  \
                                      TEFF_PP_EACH(TEFF_PARAMETER_, __VA_ARGS__))
// clang-format on
