/* The parts of assert.h, stdlib.h and string.h that a kernel can use. */
#include "device/primitives.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
void __assert_fail(const char *message, const char *file, unsigned line, const char *function) {
    teff_gpu_abort(message, file, line, function);
}

void abort(void) { teff_gpu_abort("abort() was called", "", 0, ""); }

int abs(int x) { return x < 0 ? -x : x; }
long labs(long x) { return x < 0 ? -x : x; }
long long llabs(long long x) { return x < 0 ? -x : x; }
intmax_t imaxabs(intmax_t x) { return x < 0 ? -x : x; }
div_t div(int a, int b) { return (div_t){a / b, a % b}; }
ldiv_t ldiv(long a, long b) { return (ldiv_t){a / b, a % b}; }
lldiv_t lldiv(long long a, long long b) { return (lldiv_t){a / b, a % b}; }

/* C's search functions return a pointer that has lost its const. */
static char *found(const void *pointer) {
    union {
        const void *given;
        char *returned;
    } both = {pointer};
    return both.returned;
}

void *memcpy(void *to, const void *from, size_t n) { return __builtin_memcpy(to, from, n); }
void *memmove(void *to, const void *from, size_t n) { return __builtin_memmove(to, from, n); }
void *memset(void *to, int byte, size_t n) { return __builtin_memset(to, byte, n); }
void *mempcpy(void *to, const void *from, size_t n) { return (char *)memcpy(to, from, n) + n; }

int memcmp(const void *a, const void *b, size_t n) {
    const unsigned char *const left = a, *const right = b;
    for (size_t k = 0; k < n; k++)
        if (left[k] != right[k])
            return left[k] - right[k];
    return 0;
}

void *memchr(const void *memory, int byte, size_t n) {
    for (const unsigned char *at = memory; n; at++, n--)
        if (*at == (unsigned char)byte)
            return found(at);
    return nullptr;
}

void *memrchr(const void *memory, int byte, size_t n) {
    for (const unsigned char *const bytes = memory; n--;)
        if (bytes[n] == (unsigned char)byte)
            return found(bytes + n);
    return nullptr;
}

void *memccpy(void *to, const void *from, int byte, size_t n) {
    const char *const last = memchr(from, byte, n);
    void *const end = mempcpy(to, from, last ? (size_t)(last - (const char *)from) + 1 : n);
    return last ? end : nullptr;
}

void *memmem(const void *memory, size_t n, const void *part, size_t part_n) {
    for (const char *at = memory; n >= part_n; at++, n--)
        if (memcmp(at, part, part_n) == 0)
            return found(at);
    return nullptr;
}

size_t strnlen(const char *s, size_t most) {
    size_t n = 0;
    while (n < most && s[n])
        n++;
    return n;
}

size_t strlen(const char *s) { return strnlen(s, SIZE_MAX); }
char *stpcpy(char *to, const char *from) { return (char *)mempcpy(to, from, strlen(from) + 1) - 1; }
char *strcpy(char *to, const char *from) { return memcpy(to, from, strlen(from) + 1); }

char *stpncpy(char *to, const char *from, size_t n) {
    const size_t length = strnlen(from, n);
    return memset(mempcpy(to, from, length), 0, n - length);
}

char *strncpy(char *to, const char *from, size_t n) {
    stpncpy(to, from, n);
    return to;
}

char *strncat(char *to, const char *from, size_t n) {
    *(char *)mempcpy(to + strlen(to), from, strnlen(from, n)) = '\0';
    return to;
}

char *strcat(char *to, const char *from) { return strncat(to, from, SIZE_MAX); }

static int folded(char c, bool fold) {
    return fold && c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : (unsigned char)c;
}

static int compare(const char *a, const char *b, size_t n, bool fold) {
    for (; n; a++, b++, n--)
        if (folded(*a, fold) != folded(*b, fold) || !*a)
            return folded(*a, fold) - folded(*b, fold);
    return 0;
}

int strncmp(const char *a, const char *b, size_t n) { return compare(a, b, n, false); }
int strcmp(const char *a, const char *b) { return compare(a, b, SIZE_MAX, false); }
int strncasecmp(const char *a, const char *b, size_t n) { return compare(a, b, n, true); }
int strcasecmp(const char *a, const char *b) { return compare(a, b, SIZE_MAX, true); }

char *strchr(const char *s, int c) { return memchr(s, c, strlen(s) + 1); }
char *strrchr(const char *s, int c) { return memrchr(s, c, strlen(s) + 1); }
char *strstr(const char *s, const char *part) { return memmem(s, strlen(s), part, strlen(part)); }

static size_t span(const char *s, const char *set, bool inside) {
    size_t n = 0;
    while (s[n] && (strchr(set, s[n]) != nullptr) == inside)
        n++;
    return n;
}

size_t strspn(const char *s, const char *set) { return span(s, set, true); }
size_t strcspn(const char *s, const char *set) { return span(s, set, false); }

char *strpbrk(const char *s, const char *set) {
    s += strcspn(s, set);
    return *s ? found(s) : nullptr;
}

char *strsep(char **rest, const char *separators) {
    char *const token = *rest;
    if (token && (*rest = strpbrk(token, separators)))
        *(*rest)++ = '\0';
    return token;
}

char *strtok_r(char *s, const char *separators, char **rest) {
    s = s ? s : *rest;
    s += strspn(s, separators);
    *rest = s + strcspn(s, separators);
    if (!*s)
        return nullptr;
    if (**rest)
        *(*rest)++ = '\0';
    return s;
}
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
