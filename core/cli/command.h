/* The commands of rrtrace-core. Each is one file that ends in RR_COMMAND. `rrtrace` hands its arguments on.
 */
#ifndef RR_CLI_COMMAND_H
#define RR_CLI_COMMAND_H

#include "base/buffer.h"
#include "trace/read/reading.h"

enum { RR_EXIT_OK = 0, RR_EXIT_FAILURE = 1, RR_EXIT_USAGE = 2 };

typedef struct rr_command {
    const char *name;
    const char *operands;                                           /* "FILE [FILTER]" */
    const char *summary;                                            /* one line for its help; may be NULL */
    const char *examples;                                           /* lines, each indented by two spaces */
    int (*run)(const struct rr_command *command, char **arguments); /* NULL-terminated; gives the status */
    void (*more_help)(rr_buffer *out);                              /* may be NULL */
    struct rr_command *next;
} rr_command;

void rr_command_register(rr_command *command);

#define RR_COMMAND(...)                                                                                      \
    __attribute__((constructor)) static void register_command(void) {                                        \
        static rr_command command = {__VA_ARGS__};                                                           \
        rr_command_register(&command);                                                                       \
    }

/* A list of these ends with a zeroed one. */
typedef struct {
    const char *name;  /* "--sort", or "-o, --output" */
    const char *value; /* its placeholder in the help, or NULL for a switch */
    const char *help;
    const char **found; /* set to the value, or for a switch to its name */
} rr_option;

/* Takes the options out of `arguments`, leaving between `least` and `most` operands and a NULL. Exits after
 * printing the help for --help, and with RR_EXIT_USAGE after one line on wrong usage. */
void rr_command_parse(const rr_command *command, char **arguments, const rr_option *options, size_t least,
                      size_t most);

/* Says what is wrong in one line and exits with RR_EXIT_USAGE. */
_Noreturn void rr_command_misuse(const rr_command *command, const char *format, ...) RR_PRINTF(2, 3);

/* An option's value as a whole number. Anything else is wrong usage. */
uint64_t rr_command_number(const rr_command *command, const char *option, const char *value);

/* An option's value as ns: "1.5s", "20ms", or a bare number of seconds. NULL gives 0. */
int64_t rr_command_time(const rr_command *command, const char *option, const char *value);

/* Opens a trace, or says why not and exits with RR_EXIT_FAILURE. */
rr_reading *rr_command_open(const char *path);

/* Takes over a trace that is open already. */
rr_reading *rr_command_read(rr_trace *trace);

/* Says the error and exits with RR_EXIT_FAILURE. */
_Noreturn void rr_command_fail(const rr_error *error);

/* Whether the trace lacks its end because the program is still running. */
bool rr_command_unfinished(const rr_trace *trace);

/* Says the trace's warnings on stderr and closes it. */
void rr_command_close(rr_reading *reading);

/* Writes `out` to stdout and empties it. Ends the program if stdout is closed or full. */
void rr_command_print(rr_buffer *out);

/* The same once `out` is worth a write, so that long output needs little memory. */
static inline void rr_command_pass(rr_buffer *out) {
    if (out->size >= 1 << 16) rr_command_print(out);
}

#endif
