#include "compiler/support.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("teffcc: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void *allocate(size_t size) {
    typedef struct block {
        alignas(max_align_t) struct block *previous;
    } block;
    static block *latest;
    block *const fresh = calloc(1, sizeof *fresh + size);
    if (!fresh)
        die("out of memory");
    fresh->previous = latest;
    latest = fresh;
    return fresh + 1;
}

/* The capacity is the count rounded up to a power of two. */
void *with_room(void *items, size_t count, size_t item_size) {
    if (count & (count - 1))
        return items;
    void *const larger = allocate((count ? 2 * count : 1) * item_size);
    return count ? memcpy(larger, items, count * item_size) : larger;
}

char *text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(nullptr, 0, format, arguments) + 1;
    va_end(arguments);
    char *const result = allocate(size);
    va_start(arguments, format);
    vsnprintf(result, size, format, arguments);
    va_end(arguments);
    return result;
}

bool equal(const char *a, const char *b) { return strcmp(a, b) == 0; }
bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix) {
    return strlen(string) >= strlen(suffix) &&
           equal(string + strlen(string) - strlen(suffix), suffix);
}

bool matches(const char *string, const char *patterns) {
    for (const char *pattern = patterns; *pattern;) {
        const size_t length = strcspn(pattern, " ");
        const bool is_prefix = pattern[length - 1] == '*';
        if (strncmp(string, pattern, length - is_prefix) == 0 && (is_prefix || !string[length]))
            return true;
        pattern += length + strspn(pattern + length, " ");
    }
    return false;
}

void add(strings *list, ...) {
    va_list arguments;
    va_start(arguments, list);
    for (const char *item; (item = va_arg(arguments, const char *));)
        APPEND(list, item);
    va_end(arguments);
}

void add_all(strings *list, const strings *more) {
    for (size_t k = 0; k < more->count; k++)
        APPEND(list, more->items[k]);
}

bytes read_stream(FILE *stream, const char *name) {
    char *contents = nullptr;
    size_t length = 0;
    for (size_t capacity = 1 << 16; !contents || !feof(stream); capacity *= 4) {
        char *const larger = allocate(capacity + 1);
        contents = length ? memcpy(larger, contents, length) : larger;
        length += fread(contents + length, 1, capacity - length, stream);
        if (ferror(stream))
            die("cannot read '%s': %s", name, strerror(errno));
    }
    return (bytes){contents, length};
}

bytes read_file(const char *path) {
    FILE *const file = fopen(path, "rbe");
    if (!file)
        die("cannot read '%s': %s", path, strerror(errno));
    const bytes contents = read_stream(file, path);
    fclose(file);
    return contents;
}

FILE *create_file(const char *path) {
    FILE *const file = fopen(path, "wbe");
    if (!file)
        die("cannot write '%s': %s", path, strerror(errno));
    return file;
}

void finish_file(FILE *file, const char *path) {
    const bool failed = ferror(file);
    if (fclose(file) || failed)
        die("cannot write '%s': %s", path, strerror(errno));
}

void write_file(const char *path, bytes contents) {
    FILE *const file = create_file(path);
    fwrite(contents.start, 1, contents.length, file);
    finish_file(file, path);
}

void write_quoted(FILE *file, bytes contents) {
    fputc('"', file);
    for (size_t k = 0; k < contents.length; k++) {
        const unsigned char c = (unsigned char)contents.start[k];
        const char octal[] = {'\\', (char)('0' + c / 64), (char)('0' + c / 8 % 8),
                              (char)('0' + c % 8)};
        if (isprint(c) && !strchr("\"\\?", c))
            fputc_unlocked(c, file);
        else
            fwrite_unlocked(octal, 1, sizeof octal, file);
    }
    fputc('"', file);
}
