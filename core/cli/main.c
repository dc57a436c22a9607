/* rrtrace-core: everything that reads or records a trace without a window. */
#include <signal.h>
#include <stdio.h>

#include "cli/command.h"

static rr_command *commands;

void rr_command_register(rr_command *command) {
    rr_command **link = &commands;
    while (*link && strcmp((*link)->name, command->name) < 0) link = &(*link)->next;
    command->next = *link;
    *link = command;
}

int main(int argc, char **argv) {
    signal(SIGPIPE, SIG_IGN); /* a closed pipe is a quiet end: see rr_command_print */
    signal(SIGXFSZ, SIG_IGN); /* a file that cannot grow is an error to report */
    for (const rr_command *command = commands; command && argc > 1; command = command->next)
        if (strcmp(command->name, argv[1]) == 0) return command->run(command, argv + 2);
    if (argc > 1) {
        rr_say("unknown command %s", argv[1]);
        return RR_EXIT_USAGE;
    }
    /* With no command, it lists them all for `rrtrace --help`. */
    for (const rr_command *command = commands; command; command = command->next)
        if (command->summary) printf("%s %s\n", command->name, command->summary);
    return RR_EXIT_OK;
}
