#include "tools/tool.h"

/* The length of the well-formed UTF-8 sequence at s, or 0. */
static int decode(const unsigned char *s, uint32_t *point) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const int length = *s < 0x80                 ? 1
                       : *s < 0xc0 || *s >= 0xf8 ? 0
                       : *s < 0xe0               ? 2
                       : *s < 0xf0               ? 3
                                                 : 4;
    *point = length > 1 ? *s & 0x7fU >> length : *s;
    for (int k = 1; k < length; k++) {
        if (s[k] >> 6 != 2)
            return 0;
        *point = *point << 6 | (s[k] & 0x3fU);
    }
    return *point < least[length] || *point > 0x10ffff || *point >> 11 == 0xd800 >> 11 ? 0 : length;
}

void teff_write_escaped(FILE *file, const char *text) {
    for (const unsigned char *s = (const unsigned char *)text; *s;) {
        uint32_t point;
        const int length = decode(s, &point);
        if (!length)
            fprintf(file, "\\\\x%02x", *s);
        else if (point == '"' || point == '\\')
            fprintf(file, "\\%c", *s);
        else if (point < 0x20 || (point >= 0x7f && point < 0xa0) ||
                 (point >= 0x2028 && point <= 0x202e))
            fprintf(file, "\\u%04x", point);
        else
            fwrite(s, 1, (size_t)length, file);
        s += length ? length : 1;
    }
}
