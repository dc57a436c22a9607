#include "save/saved_requests.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"

enum { ABANDONED_AFTER_SECONDS = 600 };

/* Where the time and the pid stand in a name, or NULL. `size` is set to their size. */
static const char *find_time(const char *name, int *size) {
    *size = 0;
    for (const char *dash = name; (dash = strchr(dash, '-')); dash++)
        if (sscanf(dash, "-%*8[0-9]T%*6[0-9].%*6[0-9]Z-%*[0-9]%n", size) != EOF && *size) return dash;
    return NULL;
}

/* Rrtrace::Unit#file_name gives the kind, the time, the pid, perhaps the group, and the duration. For a
 * block, its name comes first and "capture" is in the group's place. This returns what follows all that, or
 * NULL. */
static const char *after_name(const char *name) {
    int size;
    const char *when = find_time(name, &size);
    if (!when) return NULL;
    const char *rest = when + size;
    bool known =
        rr_starts_with(name, "request-") || rr_starts_with(name, "job-") || rr_starts_with(name, "test-");
    if (!(known && when == strchr(name, '-')) && !rr_starts_with(rest, "-capture-")) return NULL;
    size = 0;
    if (sscanf(rest, "-%*[0-9]ms.rrtrace%n", &size) != EOF && size) return rest + size;
    return sscanf(rest, "-%*[^-.]-%*[0-9]ms.rrtrace%n", &size) != EOF && size ? rest + size : NULL;
}

static bool is_saved(const char *name) {
    const char *rest = name[0] == '.' ? NULL : after_name(name);
    return rest && !*rest;
}

static bool is_unfinished(const char *name) {
    const char *rest = name[0] == '.' ? after_name(name + 1) : NULL;
    int size = 0;
    return rest && sscanf(rest, ".%*[0-9A-Za-z].tmp%n", &size) != EOF && size && !rest[size];
}

static int is_ours(const struct dirent *entry) {
    return is_saved(entry->d_name) || is_unfinished(entry->d_name);
}

static int newest_first(const struct dirent **a, const struct dirent **b) {
    int size;
    return strcmp(find_time((*b)->d_name, &size), find_time((*a)->d_name, &size));
}

void rr_saved_requests_trim(const char *folder, uint64_t max_bytes) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_ours, newest_first);
    int failure = count < 0 ? errno : 0;
    uint64_t total = 0;
    for (int at = 0; at < count; at++) {
        const char *name = entries[at]->d_name;
        char path[PATH_MAX];
        struct stat file;
        if (snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX && stat(path, &file) == 0) {
            if (is_saved(name)) total += (uint64_t)file.st_size;
            bool unwanted =
                is_saved(name) ? total > max_bytes : time(NULL) - file.st_mtime > ABANDONED_AFTER_SECONDS;
            /* Another worker may have been first. */
            if (unwanted && unlink(path) != 0 && errno != ENOENT) failure = errno;
        }
        free(entries[at]);
    }
    free((void *)entries);
    if (failure) rr_say("cannot keep %s within max_bytes: %s", folder, strerror(failure));
}
