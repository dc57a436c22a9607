/* The folder in which slow requests, jobs and blocks are saved. Workers share it with no lock: each goes by
 * the files themselves, in the same order, so the last to look leaves it within the cap. */
#ifndef RR_SAVE_SAVED_REQUESTS_H
#define RR_SAVE_SAVED_REQUESTS_H

#include <stdint.h>

/* Removes the oldest saved requests until the rest fit, and what killed workers left half written. Other
 * files are neither counted nor removed. A failure is said on stderr. */
void rr_saved_requests_trim(const char *folder, uint64_t max_bytes);

#endif
