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

/* As Rrtrace::Rack names them: the time, the pid and the duration. */
#define NAME "request-%*8[0-9]T%*6[0-9].%*6[0-9]Z-%*[0-9]-%*[0-9]ms.rrtrace"

enum { ABANDONED_AFTER_SECONDS = 600 };

static bool is_saved(const char *name) {
    int size = 0;
    return sscanf(name, NAME "%n", &size) != EOF && size && !name[size];
}

static bool is_unfinished(const char *name) {
    int size = 0;
    return sscanf(name, "." NAME ".%*[0-9A-Za-z].tmp%n", &size) != EOF && size && !name[size];
}

static int is_ours(const struct dirent *entry) {
    return is_saved(entry->d_name) || is_unfinished(entry->d_name);
}

static int newest_first(const struct dirent **a, const struct dirent **b) {
    return strcmp((*b)->d_name, (*a)->d_name);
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
