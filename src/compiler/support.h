/* Memory, text and files for a short-lived tool: allocations last until exit, and a failure ends
 * the run with a message. */
#pragma once

#include <stddef.h>
#include <stdio.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

[[noreturn, gnu::format(printf, 1, 2)]] void die(const char *format, ...);

/* Zeroed. */
__attribute__((returns_nonnull)) void *allocate(size_t size);

/* Returns `items`, or a copy of it, with room for one more than `count`. */
__attribute__((returns_nonnull)) void *with_room(void *items, size_t count, size_t item_size);

/* Appends to any struct that has `items` and `count`. */
#define APPEND(list, ...)                                                                   \
    ((list)->items = (typeof((list)->items))with_room((void *)(list)->items, (list)->count, \
                                                      sizeof *(list)->items),               \
     (list)->items[(list)->count++] = (__VA_ARGS__))

__attribute__((format(printf, 1, 2), returns_nonnull)) char *text(const char *format, ...);

bool equal(const char *a, const char *b);
bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);

/* `patterns` are separated by spaces. One that ends in * matches by prefix. */
bool matches(const char *string, const char *patterns);

typedef struct strings {
    const char **items;
    size_t count;
} strings;

/* Appends up to a nullptr. */
__attribute__((sentinel)) void add(strings *list, ...);
void add_all(strings *list, const strings *more);

typedef struct bytes {
    const char *start;
    size_t length;
} bytes;

/* A zero byte follows the contents. */
bytes read_stream(FILE *stream, const char *name);
bytes read_file(const char *path);
void write_file(const char *path, bytes contents);
FILE *create_file(const char *path);
void finish_file(FILE *file, const char *path);

/* As a string literal that both C and the assembler accept. */
void write_quoted(FILE *file, bytes contents);
