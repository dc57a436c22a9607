/* The file that a command writes. It takes the place of an older one only once it is whole, so a failure or a
 * signal leaves that one alone. A command has one at a time. */
#ifndef RR_CLI_OUTPUT_FILE_H
#define RR_CLI_OUTPUT_FILE_H

#include <sys/types.h>

#include "base/error.h"

/* A descriptor, or -1. The umask applies to `mode`. A pipe or a device is written to directly. */
int rr_output_file_open(const char *path, mode_t mode, rr_error *error);

/* Puts the file in its place if it is `whole`, or else removes it and leaves `error` as it is. True if it is
 * in place. */
bool rr_output_file_close(int fd, const char *path, bool whole, rr_error *error);

/* Whether `path` names the file that is open as `fd`. */
bool rr_output_file_is(const char *path, int fd);

#endif
