/* What base.h defines for C, as a C++ compiler needs it said. */
#pragma once

#include <initializer_list>
#include <type_traits>

#define TEFF_API extern "C" __attribute__((visibility("default")))
#define TEFF_VALUE_TYPE_OF(expression) std::decay_t<decltype((expression))>
#define TEFF_ASSERT_ static_assert
#define TEFF_AUTO_ auto
#define TEFF_SAME_TYPE_(A, B) (std::is_same<std::remove_cv_t<A>, std::remove_cv_t<B>>::value)
#define TEFF_TEMPORARY_(T, ...) const_cast<T *>(&static_cast<const T &>(T{__VA_ARGS__}))
#define TEFF_NOTHING_
#define TEFF_ROOM_FOR_(T) TEFF_TEMPORARY_(T, )
#define TEFF_LISTED_(T, ...) \
    reinterpret_cast<const T *>(std::initializer_list<teff_converted_<T>>{__VA_ARGS__}.begin())
#define TEFF_LENGTH_(T, ...) (sizeof((const teff_converted_<T>[]){__VA_ARGS__}) / sizeof(T))

/* Converts as C does, where braces would refuse a size_t for an int64_t. */
template <class T> struct teff_converted_ {
    T value;
    template <class From> teff_converted_(const From &from) : value(from) {}
};
