/* Option parsing, help and output, the same for every command. */
#include "cli/command.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "analysis/near.h"
#include "trace/format/file.h"
#include "trace/read/open.h"

void rr_command_misuse(const rr_command *command, const char *format, ...) {
    char problem[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    rr_say("%s (see `rrtrace %s --help`)", problem, command->name);
    exit(RR_EXIT_USAGE);
}

void rr_command_fail(const rr_error *error) {
    rr_say("%s", error->message);
    exit(RR_EXIT_FAILURE);
}

static _Noreturn void print_help(const rr_command *command, const rr_option *options) {
    enum { HELP_COLUMN = 28 };
    rr_buffer out = {0};
    rr_buffer_printf(&out, "Usage: rrtrace %s %s%s\n", command->name, command->operands,
                     options->name ? " [options]" : "");
    if (command->summary) {
        bool ended = strchr(command->summary, '\0')[-1] == '.';
        rr_buffer_printf(&out, "\n%c%s%s\n", toupper((unsigned char)command->summary[0]),
                         command->summary + 1, ended ? "" : ".");
    }
    if (options->name) rr_buffer_string(&out, "\nOptions:\n");
    for (const rr_option *option = options; option->name; option++) {
        size_t start = out.size;
        rr_buffer_printf(&out, "  %s %s", option->name, option->value ? option->value : "");
        rr_buffer_printf(&out, "%*s%s\n", RR_MAX(HELP_COLUMN - (int)(out.size - start), 2), "", option->help);
    }
    if (command->more_help) command->more_help(&out);
    if (command->examples) rr_buffer_printf(&out, "\nExamples:\n%s\n", command->examples);
    rr_command_print(&out);
    rr_buffer_free(&out);
    exit(RR_EXIT_OK);
}

/* The dashes are left out of the comparison, since all options share them. */
static _Noreturn void refuse_option(const rr_command *command, const char *word, size_t size,
                                    const rr_option *options) {
    char typed[64];
    snprintf(typed, sizeof typed, "%.*s", (int)size, word);
    rr_near near = {.wanted = typed + strspn(typed, "-")};
    rr_near_offer(&near, "help");
    for (const rr_option *option = options; option->name; option++) {
        const char *long_name = strstr(option->name, "--");
        if (!long_name) continue;
        if (size > 3 && strncmp(long_name, word, size) == 0)
            rr_command_misuse(command, "unknown option %s; did you mean %s?", typed, long_name);
        rr_near_offer(&near, long_name + 2);
    }
    if (near.count && strlen(near.wanted) > 1)
        rr_command_misuse(command, "unknown option %s; did you mean --%s?", typed, near.names[0]);
    rr_command_misuse(command, "unknown option %s", typed);
}

static bool answers_to(const rr_option *option, const char *word, size_t size) {
    for (const char *name = option->name; *name; name += strspn(name, ", ")) {
        size_t name_size = strcspn(name, ",");
        if (name_size == size && memcmp(name, word, size) == 0) return true;
        name += name_size;
    }
    return false;
}

/* Returns the last argument that the option took. */
static char **take_option(const rr_command *command, char **at, const rr_option *options) {
    const char *word = *at;
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) print_help(command, options);
    size_t size = strcspn(word, "=");
    const rr_option *option = options;
    while (option->name && !answers_to(option, word, size)) option++;
    if (!option->name) refuse_option(command, word, size, options);
    if (!option->value && word[size]) rr_command_misuse(command, "%.*s takes no value", (int)size, word);
    *option->found = !option->value ? option->name : word[size] ? word + size + 1 : *++at;
    if (!*option->found) rr_command_misuse(command, "%s needs a value: %s", word, option->value);
    return at;
}

void rr_command_parse(const rr_command *command, char **arguments, const rr_option *options, size_t least,
                      size_t most) {
    size_t count = 0;
    bool options_ended = false;
    for (char **at = arguments; *at; at++) {
        if (options_ended || (*at)[0] != '-' || !(*at)[1])
            arguments[count++] = *at;
        else if (strcmp(*at, "--") == 0)
            options_ended = true;
        else
            at = take_option(command, at, options);
    }
    if (count > most) rr_command_misuse(command, "unexpected argument %s", arguments[most]);
    if (count < least) rr_command_misuse(command, "%s needs %s", command->name, command->operands);
    arguments[count] = NULL;
}

uint64_t rr_command_number(const rr_command *command, const char *option, const char *value) {
    char *end;
    errno = 0;
    uint64_t number = strtoull(value, &end, 10);
    if (value[0] < '0' || value[0] > '9' || *end || errno)
        rr_command_misuse(command, "%s needs a whole number, not \"%s\"", option, value);
    return number;
}

int64_t rr_command_time(const rr_command *command, const char *option, const char *value) {
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"", 1e9}, {"min", 60e9}};
    if (!value) return 0;
    char *unit;
    double number = strtod(value, &unit);
    bool plain = unit != value && unit == value + strspn(value, "0123456789.");
    unit += strspn(unit, " ");
    for (size_t at = 0; plain && at < RR_COUNT(units); at++)
        if (strcmp(unit, units[at].name) == 0)
            return (int64_t)RR_MIN(number * units[at].ns + 0.5, (double)RR_MAX_TIME);
    rr_command_misuse(command, "%s needs a time such as 1.5s, 20ms or 50us, not \"%s\"", option, value);
}

typedef struct {
    rr_reading reading;
    rr_trace *trace;
} opened_file;

rr_reading *rr_command_read(rr_trace *trace) {
    opened_file *file = rr_alloc(sizeof *file);
    *file = (opened_file){rr_reading_begin(trace), trace};
    return &file->reading;
}

rr_reading *rr_command_open(const char *path) {
    rr_error error;
    rr_trace *trace = rr_trace_open(path, &error);
    if (!trace) rr_command_fail(&error);
    return rr_command_read(trace);
}

bool rr_command_unfinished(const rr_trace *trace) {
    for (uint32_t at = 0; at < trace->processes.count; at++)
        if (rr_still_running(trace, at)) return true;
    return false;
}

void rr_command_close(rr_reading *reading) {
    rr_trace *trace = ((opened_file *)reading)->trace;
    for (size_t at = 0; at < reading->warnings.count; at++)
        rr_say("warning: %s: %s", trace->path, reading->warnings.items[at]);
    if (rr_command_unfinished(trace))
        rr_say("%s is still being recorded; this is what it holds so far", trace->path);
    rr_reading_end(reading);
    rr_trace_close(trace);
    free(reading);
}

void rr_command_print(rr_buffer *out) {
    if (!rr_file_write(STDOUT_FILENO, rr_buffer_bytes(out))) {
        if (errno == EPIPE) exit(RR_EXIT_OK);
        rr_error error;
        rr_fail_errno(&error, "cannot write the output");
        rr_command_fail(&error);
    }
    out->size = 0;
}
