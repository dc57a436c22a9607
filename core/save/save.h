/* Turns a period of the flight recorder into a file. It needs nothing from Ruby, so it can run on any
 * thread, and no timeout or Thread#kill can end it half way. */
#ifndef RR_SAVE_SAVE_H
#define RR_SAVE_SAVE_H

#include "trace/flight/flight.h"

typedef struct {
    rr_flight *flight;
    const char *path; /* its ending picks the format, and its folder is made if need be */
    bool capped;      /* it is a saved request, and those in its folder are kept within `max_bytes` */
    uint64_t max_bytes;
} rr_save_plan;

/* The file appears whole or not at all, and nothing else is left behind. The error gives the cause without
 * the path. Warnings about an export go to stderr. */
bool rr_save(const rr_save_plan *plan, rr_error *error);

#endif
