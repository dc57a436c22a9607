/* libexec/rrtrace: the commands that need a window or a picture. */
#include <signal.h>

#include "app/viewer.h"
#include "platform/process.h"

const char *rr_program;
static rr_command *commands;

void rr_command_register(rr_command *command) {
    command->next = commands;
    commands = command;
}

int main(int argc, char **argv) {
    argv = rr_process_prepare(argv);
    rr_program = argv[0];
    signal(SIGXFSZ, SIG_IGN); /* a file that cannot grow is an error to report */
    for (const rr_command *command = commands; command; command = command->next)
        if (argc > 1 && strcmp(argv[1], command->name) == 0) return command->run(command, argv + 2);
    rr_say("this is rrtrace's window: run `rrtrace view FILE` or `rrtrace script.rb`");
    return RR_EXIT_USAGE;
}
