/* What the routines on views of rank 1 share: type checks, and the user's own functions. */
#pragma once

#include <teff/detail/operations.h>
#include <teff/kernel.h>
#include <teff/view_copy.h>

#define TEFF_REQUIRE_ARRAY_(view) \
    (void)TEFF_REQUIRE_(teff_view_rank(view) == 1, "this takes a view of rank 1")
#define TEFF_READS_(view) (TEFF_REQUIRE_ARRAY_(view), teff_view_erase(view))
#define TEFF_SEARCHES_(view) (TEFF_REQUIRE_ARRAY_(view), TEFF_PARTS_(view))
#define TEFF_WRITES_(view) \
    ((void)TEFF_REQUIRE_WRITABLE_(TEFF_VALUE_TYPE_OF(view)), TEFF_READS_(view))
#define TEFF_WRITES_FROM_(to, from)                                                      \
    ((void)TEFF_REQUIRE_SAME_ELEMENT_(TEFF_VALUE_TYPE_OF(to), TEFF_VALUE_TYPE_OF(from)), \
     TEFF_WRITES_(to))
#define TEFF_INTEGERS_IN_(view, erased)                                          \
    ((void)TEFF_REQUIRE_(_Generic(*(view).data, int: 1, int64_t: 1, default: 0), \
                         "this takes a view of int or int64_t"),                 \
     erased)
/* No match here means that the elements are not integers or real floating-point numbers. */
#define TEFF_REAL_TYPE_IN_(view) TEFF_BY_TYPE(TEFF_REAL_TYPES, teff_type_, *(view).data)

/* A user's function with values for its arguments. `run` launches its kernels. */
typedef teff_status teff_runner(const void *job, const void *context);

/* The first of `...` is the head's last word, and the rest are (type, name) pairs. teffcc checks
 * the pointers in a struct whose name ends so. */
#define TEFF_DECLARE_CONTEXT_(name, ...)       \
    typedef struct name##_teff_context {       \
        TEFF_PP_EACH(TEFF_FIELD_, __VA_ARGS__) \
        char teff_end;                         \
    } name##_teff_context;

/* `kind` names a member that only the routines for this kind of function look for. */
// clang-format off
#define TEFF_DEFINE_BINDER_(name, T, kind, ...)                                                    \
    typedef struct {                                                                               \
        name##_teff_context context;                                                               \
        teff_runner *kind;                                                                         \
        __typeof__(T) *element;                                                                    \
    } name##_teff_bound;                                                                           \
    static TEFF_UNUSED name##_teff_bound name(TEFF_PARAMETERS_OR_VOID_(__VA_ARGS__)) {             \
        return (name##_teff_bound){                                                                \
            {TEFF_PP_EACH(TEFF_STORE_, __VA_ARGS__) 0}, name##_teff_launch, NULL};                 \
    }
#define TEFF_JUST_1 ~, 1,
// clang-format on
#define TEFF_PARAMETERS_OR_VOID_(...)                                      \
    TEFF_PP_IF(TEFF_PP_IS_LISTED(TEFF_JUST_, TEFF_PP_COUNT(__VA_ARGS__)))( \
        TEFF_PP_FIRST, TEFF_PP_REST)(void TEFF_PP_EACH(TEFF_PARAMETER_, __VA_ARGS__))

/* Calls function(leading..., runner, context), with `bound` evaluated once. */
#define TEFF_WITH_BOUND_(function, kind, view, bound, ...) \
    TEFF_WITH_NAMED_(TEFF_PP_UNIQUE(teff_bound), function, kind, view, bound, __VA_ARGS__)
#define TEFF_WITH_NAMED_(b, function, kind, view, bound, ...)                               \
    __extension__({                                                                         \
        const __auto_type b = bound;                                                        \
        _Static_assert(                                                                     \
            __builtin_types_compatible_p(__typeof__(*(view).data), __typeof__(*b.element)), \
            "the function is for another type of element");                                 \
        function(__VA_ARGS__, b.kind, &b.context);                                          \
    })
