#include "cli/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "trace/read/open.h"

/* The production mode makes its folder at the first save, so that folder is often read too early. */
static const char *advice_on_empty(const char *folder) {
    return folder && strstr(folder, "tmp/traces") && !strstr(folder, ".rrtrace")
               ? "; nothing is saved there until a request or job takes `slower_than` (0.5 s by default)"
               : "";
}

static _Noreturn void fail_to_read(const char *path) {
    int failure = errno;
    rr_error error;
    rr_fail(&error, "cannot read %s: %s%s", path, strerror(failure),
            failure == ENOENT ? advice_on_empty(path) : "");
    rr_command_fail(&error);
}

static void add_file(rr_inputs *inputs, rr_interner *seen, const char *path, const struct stat *file) {
    const uint64_t identity[] = {(uint64_t)file->st_dev, (uint64_t)file->st_ino};
    if (rr_intern(seen, (rr_bytes){(const uint8_t *)identity, sizeof identity}) == inputs->paths.count)
        *RR_PUSH(inputs->paths) = rr_copy(path, strlen(path));
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static void add_folder(rr_inputs *inputs, rr_interner *seen, const char *folder) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0) fail_to_read(folder);
    rr_buffer path = {0};
    for (int at = 0; at < count; at++) {
        path.size = 0;
        rr_buffer_printf(&path, "%s%s%s", folder, strchr(folder, '\0')[-1] == '/' ? "" : "/",
                         entries[at]->d_name);
        struct stat file;
        if (stat(rr_buffer_terminated(&path), &file) == 0 && S_ISREG(file.st_mode))
            add_file(inputs, seen, rr_buffer_terminated(&path), &file);
        free(entries[at]);
    }
    rr_buffer_free(&path);
    free((void *)entries);
}

rr_inputs rr_inputs_find(char *const *operands) {
    rr_inputs inputs = {.several = operands[1] != NULL};
    rr_interner seen = {0};
    for (char *const *operand = operands; *operand; operand++) {
        struct stat file;
        if (stat(*operand, &file) != 0) fail_to_read(*operand);
        inputs.several |= S_ISDIR(file.st_mode);
        if (S_ISDIR(file.st_mode))
            add_folder(&inputs, &seen, *operand);
        else
            add_file(&inputs, &seen, *operand, &file);
    }
    rr_interner_free(&seen);
    if (inputs.paths.count) return inputs;
    rr_say("there are no files in %s%s", operands[0],
           operands[1] ? " or the other folders" : advice_on_empty(operands[0]));
    exit(RR_EXIT_FAILURE);
}

static rr_trace *open_whole(const char *path) {
    rr_error error;
    rr_trace *trace = rr_trace_open(path, &error);
    if (!trace) {
        rr_say("skipped: %s", error.message);
    } else if (trace->warnings.count) {
        rr_say("skipped: %s is damaged. %s", path, trace->warnings.items[0]);
        rr_trace_close(trace);
        return NULL;
    }
    return trace;
}

rr_reading *rr_inputs_next(rr_inputs *inputs) {
    if (!inputs->several)
        return inputs->opened ? NULL : rr_command_open(inputs->paths.items[inputs->opened++]);
    for (; inputs->opened + inputs->skipped < inputs->paths.count; inputs->skipped++) {
        rr_trace *trace = open_whole(inputs->paths.items[inputs->opened + inputs->skipped]);
        if (!trace) continue;
        inputs->opened++;
        return rr_command_read(trace);
    }
    if (inputs->opened) return NULL;
    rr_say("none of the files is a whole trace; name one alone to read what is left of it");
    exit(RR_EXIT_FAILURE);
}

bool rr_inputs_skip_if_damaged(rr_inputs *inputs, rr_reading *reading) {
    if (!inputs->several || reading->warnings.count == 0) return false;
    rr_say("skipped: %s is damaged. %s", reading->trace->path, reading->warnings.items[0]);
    rr_warnings_free(&reading->warnings);
    inputs->opened--;
    inputs->skipped++;
    return true;
}

void rr_inputs_free(rr_inputs *inputs) {
    for (size_t at = 0; at < inputs->paths.count; at++) free(inputs->paths.items[at]);
    free((void *)inputs->paths.items);
}
