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

/* What stands for these words in a line: the trace, and two of its names. */
typedef struct {
    char file[32], method[64], frame[64];
} operands;

static void run(const char *line, operands *with) {
    char words[128], *arguments[16] = {0}, *rest = words;
    snprintf(words, sizeof words, "%s", line);
    for (char **at = arguments; (*at = strsep(&rest, " ")); at++)
        *at = strcmp(*at, "FILE") == 0     ? with->file
              : strcmp(*at, "METHOD") == 0 ? with->method
              : strcmp(*at, "FRAME") == 0  ? with->frame
                                           : *at;
    for (size_t at = 0; at < commands.count; at++) {
        if (strcmp(commands.items[at]->name, arguments[0]) != 0) continue;
        commands.items[at]->run(commands.items[at], arguments + 1);
        return;
    }
    check_fail(__FILE__, __LINE__, "there is no command for: %s", line);
}

static void run_and_survive_exit(const char *line, operands *with) {
    int first_free = dup(STDERR_FILENO);
    close(first_free);
    if (setjmp(after_command) == 0)
        run(line, with);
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
        "why FILE --html -",
        "why FILE --json --all",
        "dump FILE FILE --no-stacks",
        "report FILE",
        "report FILE FILE",
        "report FILE --json",
        "report FILE --by gem --sort max --limit 2 --path *.rb",
        "memory FILE",
        "memory FILE --unfold --json",
        "report FILE --fold-gems",
        "explain FILE METHOD",
        "explain FILE FRAME",
        "explain FILE FRAME --json",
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
    operands with = {.method = "none", .frame = "none"};
    snprintf(with.file, sizeof with.file, "/dev/fd/%d", trace->fd);
    for (size_t at = trace->names.count; at--;) {
        const rr_name *name = &trace->names.items[at];
        if (name->text[0] < 'a') continue;
        if (rr_kind_is_call(name->kind)) snprintf(with.method, sizeof with.method, "%s", name->text);
        if (name->kind == RR_KIND_FRAME) snprintf(with.frame, sizeof with.frame, "%s", name->text);
    }
    for (size_t at = 0; at < RR_COUNT(lines); at++) run_and_survive_exit(lines[at], &with);
    rr_trace_close(trace);
    return 0;
}
