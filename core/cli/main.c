/* rrtrace-core: everything that reads or records a trace without a window. */
#include <signal.h>

#include "cli/command.h"
#include "platform/process.h"

static rr_command *commands;

void rr_command_register(rr_command *command) {
    command->next = commands;
    commands = command;
}

int main(int argc, char **argv) {
    argv = rr_process_prepare(argv);
    signal(SIGPIPE, SIG_IGN); /* a closed pipe is a quiet end: see rr_command_print */
    signal(SIGXFSZ, SIG_IGN); /* a file that cannot grow is an error to report */
    for (const rr_command *command = commands; command && argc > 1; command = command->next)
        if (strcmp(command->name, argv[1]) == 0) return command->run(command, argv + 2);
    rr_say("unknown command %s (see `rrtrace --help`)", argc > 1 ? argv[1] : "");
    return RR_EXIT_USAGE;
}
