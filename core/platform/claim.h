/* A file that one open descriptor has the right to write, in whichever process that has come to be. */
#ifndef RR_PLATFORM_CLAIM_H
#define RR_PLATFORM_CLAIM_H

#include <stdbool.h>

/* Opens or makes the file, and changes nothing in it. -1 on failure, with EWOULDBLOCK if it is claimed. */
int rr_claim_open(const char *path);

void rr_claim_close(int fd);

/* Takes any descriptor of the file. */
bool rr_is_claimed(int fd);

#endif
