/* LLVM 22 stores the low bytes of a floating-point result straight from its register, which is the
 * likely cause of wrong results with CUDA 13.0. So the integer is cut to size first. */
#include "compiler/ptx.h"

#include <stdio.h>
#include <string.h>

static void write_line(FILE *out, const char *line) {
    const char *const source = strstr(line, "], %r");
    const int from = !source || source[5] == 's' ? 0 : source[5] == 'd' ? 64 : 32;
    const int to = strstr(line, ".b8 ") || strstr(line, ".b16 ") ? 16
                   : strstr(line, ".b32 ")                       ? 32
                                                                 : 64;
    if (from > to && starts_with(line, "\tst.") && !starts_with(line, "\tst.param"))
        (void)fprintf(out, "\t{ .reg .b%d %%low; cvt.u%d.u%d %%low, %s %.*s], %%low; }\n", to, to,
                      from, source + 3, (int)(source - line), line);
    else
        (void)fprintf(out, "%s\n", line);
}

bytes narrow_stores(char *ptx) {
    char *start;
    size_t size;
    FILE *const out = open_memstream(&start, &size);
    if (!out)
        die("out of memory");
    while (ptx)
        write_line(out, strsep(&ptx, "\n"));
    if (fclose(out))
        die("out of memory");
    return (bytes){start, size};
}
