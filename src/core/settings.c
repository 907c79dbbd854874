#include "core/settings.h"

#include "core/fail.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <teff/space.h>

teff_settings teff_chosen;

static const char flag_prefix[] = "--teff-";

static const char *skip_blanks(const char *text) {
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

static bool is_word(const char *text, const char *word) {
    text = skip_blanks(text);
    return !strncasecmp(text, word, strlen(word)) && !*skip_blanks(text + strlen(word));
}

teff_status teff_settings_parse_space(const char *source, const char *text, int *index) {
    char names[128] = "";
    for (int k = 0; teff_known_space(k); k++) {
        if (is_word(text, teff_known_space(k))) {
            *index = k;
            return TEFF_OK;
        }
        const size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", k ? ", " : "", teff_known_space(k));
    }
    return teff_fail(TEFF_ERROR_ARGUMENT, "%s: unknown space '%s'; the spaces are %s", source, text,
                     names);
}

static teff_status parse_space(teff_settings *settings, const char *source, const char *text) {
    return teff_settings_parse_space(source, text, &settings->space);
}

static teff_status parse_number(const char *source, const char *text, const char *what, int least,
                                int most, int *number) {
    char *end;
    const long value = strtol(text, &end, 10);
    if (end == text || *skip_blanks(end) || value < least || value > most)
        return teff_fail(TEFF_ERROR_ARGUMENT,
                         "%s: %s must be a whole number from %d to %d, not '%s'", source, what,
                         least, most, text);
    *number = (int)value;
    return TEFF_OK;
}

static teff_status parse_threads(teff_settings *settings, const char *source, const char *text) {
    return parse_number(source, text, "the thread count", 1, TEFF_MAX_THREADS, &settings->threads);
}

static teff_status parse_device(teff_settings *settings, const char *source, const char *text) {
    return parse_number(source, text, "the GPU's number", 0, INT_MAX, &settings->device);
}

static teff_status parse_seed(teff_settings *settings, const char *source, const char *text) {
    return parse_number(source, text, "the seed", 0, INT_MAX, &settings->seed);
}

/* Copies a part of the text, without the blanks round it. */
static teff_status take_part(const char *source, const char *text, size_t length,
                             char part[PATH_MAX]) {
    const char *const start = skip_blanks(text), *end = text + length;
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    if (end - start >= PATH_MAX)
        return teff_fail(TEFF_ERROR_ARGUMENT, "%s: the value is over the limit of %d bytes", source,
                         PATH_MAX - 1);
    snprintf(part, PATH_MAX, "%.*s", end > start ? (int)(end - start) : 0, start);
    return TEFF_OK;
}

/* A file's name takes the rest of the text, commas included. */
static teff_status parse_profile(teff_settings *settings, const char *source, const char *text) {
    for (size_t length; *text; text += length + (text[length] != '\0')) {
        char word[PATH_MAX];
        length = strcspn(text, ",=");
        TEFF_TRY(take_part(source, text, length, word));
        const bool is_trace = is_word(word, "trace"), has_file = text[length] == '=';
        if (is_trace && has_file && *skip_blanks(text + length + 1))
            return take_part(source, text + length + 1, strlen(text + length + 1), settings->trace);
        if (has_file || !(is_trace || is_word(word, "table") || is_word(word, "nvtx") || !*word))
            return teff_fail(TEFF_ERROR_ARGUMENT,
                             "%s: '%s' is not understood; list any of table, nvtx, and trace or "
                             "trace=FILE, with commas between",
                             source, text);
        settings->table |= is_word(word, "table");
        settings->nvtx |= is_word(word, "nvtx");
        if (is_trace)
            strcpy(settings->trace, "teff-trace.json");
    }
    return TEFF_OK;
}

static teff_status parse_connector(teff_settings *settings, const char *source, const char *text) {
    return take_part(source, text, strcspn(text, ";"), settings->connector);
}

typedef struct setting {
    const char *variable, *flag;
    teff_status (*parse)(teff_settings *settings, const char *source, const char *text);
} setting;

static const setting known[] = {
    {"TEFF_SPACE", "--teff-space", parse_space},
    {"TEFF_THREADS", "--teff-threads", parse_threads},
    {"TEFF_DEVICE", "--teff-device", parse_device},
    {"TEFF_SEED", "--teff-seed", parse_seed},
    {"TEFF_PROFILE", "--teff-profile", parse_profile},
    {"KOKKOS_TOOLS_LIBS", "--teff-tools-libs", parse_connector},
};
enum { SETTINGS = sizeof known / sizeof *known };

const char *teff_settings_variable(int index) {
    return index < SETTINGS ? known[index].variable : nullptr;
}

static bool is_flag(const char *argument) {
    return !strncasecmp(argument, flag_prefix, strlen(flag_prefix));
}

/* A flag is followed by "=value", or its value is the next argument. */
static int words_of(const char *flag) { return strchr(flag, '=') ? 1 : 2; }

static teff_status find_values(int count, char *const *argv, const char *value[SETTINGS]) {
    for (int k = 1; k < count; k++) {
        if (!is_flag(argv[k]))
            continue;
        const size_t length = strcspn(argv[k], "=");
        int s = 0;
        while (s < SETTINGS && (strlen(known[s].flag) != length ||
                                strncasecmp(argv[k], known[s].flag, length) != 0))
            s++;
        if (s == SETTINGS)
            return teff_fail(TEFF_ERROR_ARGUMENT,
                             "unknown flag '%s'; the flags are --teff-space, --teff-threads, "
                             "--teff-device, --teff-seed, --teff-profile and --teff-tools-libs",
                             argv[k]);
        if (k + words_of(argv[k]) > count)
            return teff_fail(TEFF_ERROR_ARGUMENT, "%s needs a value", known[s].flag);
        value[s] = argv[k][length] ? argv[k] + length + 1 : argv[k + 1];
        k += words_of(argv[k]) - 1;
    }
    return TEFF_OK;
}

static void remove_flags(int count, int *argc, char **argv) {
    int kept = 1;
    for (int k = 1; k < *argc; k++)
        if (k < count && is_flag(argv[k]))
            k += words_of(argv[k]) - 1;
        else
            argv[kept++] = argv[k];
    if (kept < *argc) {
        argv[kept] = nullptr;
        *argc = kept;
    }
}

teff_status teff_settings_read(teff_settings *settings, int *argc, char **argv) {
    int count = 0; /* the arguments before "--" */
    while (argc && argv && count < *argc && strcmp(argv[count], "--") != 0)
        count++;
    const char *value[SETTINGS] = {nullptr};
    TEFF_TRY(find_values(count, argv, value));
    *settings = (teff_settings){.space = -1, .device = -1, .seed = 1};
    for (int s = 0; s < SETTINGS; s++) {
        const char *const variable = getenv(known[s].variable);
        if (value[s])
            TEFF_TRY(known[s].parse(settings, known[s].flag, value[s]));
        else if (variable && *skip_blanks(variable))
            TEFF_TRY(known[s].parse(settings, known[s].variable, variable));
    }
    if (count)
        remove_flags(count, argc, argv);
    return TEFF_OK;
}
