/* A file that one open descriptor has the right to write, in whichever process that has come to be. */
#ifndef RR_PLATFORM_CLAIM_H
#define RR_PLATFORM_CLAIM_H

#include <stdbool.h>

/* Opens or makes the file, and changes nothing in it. -1 on failure, with EWOULDBLOCK if it is claimed. */
int rr_claim_open(const char *path);

void rr_claim_close(int fd);

#ifdef _WIN32
/* A file with no name cannot be asked about here, so a temporary one keeps its name until this process ends.
 */
void rr_claim_remove_at_end(int fd);
#endif

/* Takes any descriptor of the file. */
bool rr_is_claimed(int fd);

#endif
