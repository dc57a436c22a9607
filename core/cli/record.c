/* The collector that records to a file with no window. rrtrace starts it; see trace/ingest/collector.h. */
#include <unistd.h>

#include "cli/command.h"
#include "platform/clock.h"
#include "trace/format/file.h"
#include "trace/ingest/collector.h"

static int run(const rr_command *command, char **arguments) {
    const char *anchor = "0";
    rr_command_parse(
        command, arguments,
        (rr_option[]){{"--anchor", "PID", "wait for more processes while PID lives", &anchor}, {0}}, 0, 0);
    rr_collector_options options = {.listener = RR_FD_LISTENER,
                                    .output = RR_FD_OUTPUT,
                                    .anchor = (int)rr_command_number(command, "--anchor", anchor),
                                    .anchor_stderr = RR_FD_STDERR,
                                    .flush_ns = 250 * RR_MS};
    if (!rr_file_write(RR_FD_STATUS, rr_bytes_of("ok")))
        rr_command_misuse(command, "record is for rrtrace's own use");
    close(RR_FD_STATUS);
    close(RR_FD_FOLLOW);
    return rr_collector_run(&options) ? RR_EXIT_OK : RR_EXIT_FAILURE;
}

RR_COMMAND(.name = "record", .operands = "", .run = run)
