/* This process and others: starting them, also where a traced program cannot notice, and watching them. */
#ifndef RR_PLATFORM_PROCESS_H
#define RR_PLATFORM_PROCESS_H

#include <stddef.h>

#include "base/error.h"

enum { RR_LAUNCH_MAX_FDS = 8 };

/* Runs argv[0] in a session of its own, with /dev/null as its standard streams, `fds` as descriptors 3 and
 * up, and no others. The caller's `wait` never sees it. If it cannot be run, the last of `fds` is just
 * closed. */
bool rr_process_launch(char *const argv[], const int *fds, size_t count, rr_error *error);

/* The next three look on the PATH, and make ordinary children. */

/* Starts a program with no streams, and leaves it to itself. */
bool rr_process_start(char *const argv[], rr_error *error);

/* Has the user's browser open it, if there is one. */
void rr_process_open_address(const char *address);

/* Runs a program, whose output `read_all` takes. Returns whether it succeeded. */
bool rr_process_output(char *const argv[], void (*read_all)(int fd, void *context), void *context);

bool rr_process_pipe(int ends[2]);

/* No program that this one starts will get the descriptor. False if it is not open. */
bool rr_process_keep_to_itself(int fd);

/* Call first in main. It gives the arguments as UTF-8, and makes the streams take bytes as they are. */
char **rr_process_prepare(char **argv);

/* A server with many workers can bring more connections than the usual soft limit. */
void rr_process_allow_many_files(void);

/* A descriptor that turns readable when `pid` has ended, or -1 if there is no such thing here. */
int rr_process_watch(int pid);

/* `watch` is what rr_process_watch gave. */
bool rr_process_alive(int pid, int watch);

#endif
