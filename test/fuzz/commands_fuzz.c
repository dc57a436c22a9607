/* Every command that reads a trace gets through any file that opens. */
/* sources: core/cli/?*.c !core/cli/main.c */
#include <setjmp.h>
#include <stdio.h>

#include "cli/command.h"
#include "forge.h"

static RR_ARRAY(rr_command *) commands;
static jmp_buf after_command;

/* In place of core/cli/main.c. */
void rr_command_register(rr_command *command) {
    *RR_PUSH(commands) = command;
}

/* The fuzzers are built with exit renamed to this. What a command holds when it gives up is no leak. */
void exit(int status) {
    CHECK(status == RR_EXIT_FAILURE);
    longjmp(after_command, 1);
}

const char *__asan_default_options(void) {
    return "detect_leaks=0";
}

/* Runs a line whose FILE is the trace, and whose METHOD is one of its names. */
static void run(const char *line, char *file, char *method) {
    char words[128], *arguments[16] = {0}, *rest = words;
    snprintf(words, sizeof words, "%s", line);
    for (char **at = arguments; (*at = strsep(&rest, " ")); at++)
        *at = strcmp(*at, "FILE") == 0 ? file : strcmp(*at, "METHOD") == 0 ? method : *at;
    for (size_t at = 0; at < commands.count; at++) {
        if (strcmp(commands.items[at]->name, arguments[0]) != 0) continue;
        commands.items[at]->run(commands.items[at], arguments + 1);
        return;
    }
    check_fail(__FILE__, __LINE__, "there is no command for: %s", line);
}

static void run_and_survive_exit(const char *line, char *file, char *method) {
    int first_free = dup(STDERR_FILENO);
    close(first_free);
    if (setjmp(after_command) == 0)
        run(line, file, method);
    else
        for (int fd = first_free; fd < first_free + 4; fd++) close(fd);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    return forge_trace(data, size, room, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const lines[] = {
        "dump FILE",
        "why FILE",
        "why FILE --json --all",
        "dump FILE FILE --no-stacks",
        "report FILE",
        "report FILE FILE",
        "report FILE --json",
        "report FILE --by gem --sort max --limit 2 --path *.rb",
        "memory FILE",
        "memory FILE --unfold --json",
        "explain FILE METHOD",
        "explain FILE METHOD --json",
        "diff FILE FILE",
        "diff FILE FILE --json --sort self",
        "raises FILE --all",
        "callers FILE METHOD",
        "defines FILE",
        "assigns FILE",
        "export FILE -o /dev/null --format perfetto",
        "export FILE -o /dev/null --format chrome",
        "export FILE -o /dev/null --format chrome --from 1us --to 1s --min-duration 50ns",
        "export FILE -o /dev/null --format speedscope",
        "export FILE -o /dev/null --format firefox",
        "export FILE -o /dev/null --format pprof",
        "export FILE -o /dev/null --format folded",
    };
    rr_error error;
    rr_trace *trace = open_bytes((rr_bytes){data, size}, &error);
    if (!trace) return 0;
    char file[32], method[64] = "none";
    snprintf(file, sizeof file, "/dev/fd/%d", trace->fd);
    for (size_t at = trace->names.count; at--;) {
        const rr_name *name = &trace->names.items[at];
        if (rr_kind_is_call(name->kind) && name->text[0] >= 'a')
            snprintf(method, sizeof method, "%s", name->text);
    }
    for (size_t at = 0; at < RR_COUNT(lines); at++) run_and_survive_exit(lines[at], file, method);
    rr_trace_close(trace);
    return 0;
}
