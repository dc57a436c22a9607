/* What the commands that print a ranked list have in common: --sort and --limit. */
#ifndef RR_CLI_LIST_H
#define RR_CLI_LIST_H

#include "cli/command.h"

/* The place of `word` among `choices`, which end with NULL. Any other word is wrong usage. */
unsigned rr_list_choice(const rr_command *command, const char *option, const char *word,
                        const char *const *choices);

/* How many rows to print, or 0 for all. `option` is the value of --limit; without it, only text on a terminal
 * is kept short, so that a pipe gets everything. */
size_t rr_list_limit(const rr_command *command, const char *option, bool json);

/* Appends a line that says how many rows were not printed, if any. */
void rr_list_left_out(rr_buffer *out, size_t count);

#endif
