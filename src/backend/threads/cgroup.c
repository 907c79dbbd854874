/* Reads the CPU bandwidth limit of cgroup v1 or v2, which hwloc does not cover. */
#include "backend/threads/cpus.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool in_list(const char *list, const char *word) {
    for (const char *item = list;; item++) {
        const size_t length = strcspn(item, ",\n");
        if (length == strlen(word) && !strncmp(item, word, length))
            return true;
        item += length;
        if (*item != ',')
            return false;
    }
}

/* Reads up to two numbers. A missing file or number, or "max", gives 0. */
static void read_numbers(const char *directory, const char *name, long long number[2]) {
    char *path, text[64] = "", *rest;
    if (asprintf(&path, "%s/%s", directory, name) >= 0) {
        FILE *const file = fopen(path, "re");
        if (file && !fgets(text, sizeof text, file))
            text[0] = '\0';
        if (file)
            fclose(file);
        free(path);
    }
    number[0] = strtoll(text, &rest, 10);
    number[1] = strtoll(rest, nullptr, 10);
}

static int tighter(int a, int b) { return a && (!b || a < b) ? a : b; }

/* Rounds down, since spinning on a fraction of a processor would get the whole group throttled. */
static int quota_in(const char *directory, bool v2) {
    long long limit[2], period[2];
    read_numbers(directory, v2 ? "cpu.max" : "cpu.cfs_quota_us", limit);
    if (!v2 && limit[0] > 0) {
        read_numbers(directory, "cpu.cfs_period_us", period);
        limit[1] = period[0];
    }
    if (limit[0] <= 0 || limit[1] <= 0)
        return 0;
    const long long processors = limit[0] / limit[1];
    return processors < 1 ? 1 : processors > INT_MAX ? INT_MAX : (int)processors;
}

/* Every ancestor's limit applies. The mount shows the hierarchy from `root` down. */
static int quota_under(const char *mount, const char *root, const char *group, bool v2) {
    const size_t shared = strcmp(root, "/") != 0 ? strlen(root) : 0;
    char *directory;
    if (strncmp(group, root, shared) != 0 || (group[shared] && group[shared] != '/') ||
        asprintf(&directory, "%s%s", mount, strcmp(group, "/") ? group + shared : "") < 0)
        return 0;
    int quota = 0;
    for (char *cut = directory + strlen(directory); cut;
         cut = strrchr(directory + strlen(mount), '/')) {
        *cut = '\0';
        quota = tighter(quota, quota_in(directory, v2));
    }
    free(directory);
    return quota;
}

/* mountinfo writes blanks and backslashes in paths as three octal digits. */
static char *unescape(char *path) {
    char *to = path;
    for (const char *from = path; *from; to++) {
        const bool escaped = from[0] == '\\' && strspn(from + 1, "01234567") >= 3;
        *to =
            (char)(escaped ? (from[1] - '0') * 64 + (from[2] - '0') * 8 + (from[3] - '0') : *from);
        from += escaped ? 4 : 1;
    }
    *to = '\0';
    return path;
}

/* A line is: id parent device root mount options [tags...] - type source super-options. */
static int quota_of_group(const char *mountinfo_path, const char *group, bool v2) {
    FILE *const mounts = fopen(mountinfo_path, "re");
    if (!mounts)
        return 0;
    int quota = 0;
    char *line = nullptr;
    bool seen_whole = false;
    for (size_t capacity = 0; !seen_whole && getline(&line, &capacity, mounts) > 0;) {
        if (!strstr(line, v2 ? " - cgroup2 " : " - cgroup ") ||
            (!v2 && !in_list(strrchr(line, ' ') + 1, "cpu")))
            continue;
        char *field[5], *rest = line;
        for (int k = 0; k < 5; k++)
            field[k] = strsep(&rest, " ");
        if (!field[4])
            continue;
        quota = tighter(quota, quota_under(unescape(field[4]), unescape(field[3]), group, v2));
        seen_whole = !strcmp(field[3], "/");
    }
    free(line);
    fclose(mounts);
    return quota;
}

/* A line is id:controllers:path, with no controllers for v2. */
int teff_cgroup_quota(const char *cgroup_path, const char *mountinfo_path) {
    FILE *const groups = fopen(cgroup_path, "re");
    if (!groups)
        return 0;
    int quota = 0;
    char *line = nullptr;
    for (size_t capacity = 0; getline(&line, &capacity, groups) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        char *group = line;
        strsep(&group, ":");
        const char *const controllers = strsep(&group, ":");
        if (group && (!*controllers || in_list(controllers, "cpu")))
            quota = tighter(quota, quota_of_group(mountinfo_path, group, !*controllers));
    }
    free(line);
    fclose(groups);
    return quota;
}
