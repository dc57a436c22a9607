/* rrtrace-core machine: what the core finds here, for `rrtrace doctor`. */
#include "cli/command.h"
#include "platform/clock.h"

static int run(const rr_command *command, char **arguments) {
    rr_command_parse(command, arguments, (rr_option[]){{0}}, 0, 0);
    rr_buffer out = {0};
    if (rr_clock_best() == RR_CLOCK_COUNTER) rr_buffer_string(&out, "counter\n");
    rr_command_print(&out);
    rr_buffer_free(&out);
    return RR_EXIT_OK;
}

RR_COMMAND(.name = "machine", .operands = "", .run = run)
