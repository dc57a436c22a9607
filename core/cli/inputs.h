/* The traces that a command line names, as files and folders, opened one at a time.
 *
 *   rr_inputs inputs = rr_inputs_find(arguments);
 *   for (rr_reading *reading; (reading = rr_inputs_next(&inputs)); rr_command_close(reading)) ...
 *   rr_inputs_free(&inputs);
 */
#ifndef RR_CLI_INPUTS_H
#define RR_CLI_INPUTS_H

#include "cli/command.h"

typedef struct {
    /* In the order of the operands, and by name within a folder. A file that is named twice is here once. */
    RR_ARRAY(char *) paths;
    bool several; /* the operands are anything but one file */
    size_t opened, skipped;
} rr_inputs;

/* `operands` ends with NULL. A folder stands for the files directly in it, without the hidden ones, which
 * saves in progress are. Says why and exits with RR_EXIT_FAILURE if an operand cannot be read, or if there is
 * no file. */
rr_inputs rr_inputs_find(char *const *operands);

/* Opens the next trace, for the caller to close with rr_command_close, or gives NULL after the last. One file
 * alone is opened as by rr_command_open. Of several, one that is no trace, or that opening finds damaged or
 * cut, is named on stderr and skipped; if all are, the program exits with RR_EXIT_FAILURE. */
rr_reading *rr_inputs_next(rr_inputs *inputs);

/* Damage inside a chunk shows only in a walk. If one has found any in one of several traces, this names the
 * file as skipped and is true. Close the trace either way. */
bool rr_inputs_skip_if_damaged(rr_inputs *inputs, rr_reading *reading);

/* The path of the trace that was opened last. Valid until rr_inputs_free. */
static inline const char *rr_inputs_path(const rr_inputs *inputs) {
    return inputs->paths.items[inputs->opened + inputs->skipped - 1];
}

void rr_inputs_free(rr_inputs *inputs);

#endif
