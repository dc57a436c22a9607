/* Saves a period of the flight recorder from inside the traced process. The rings are read where they lie,
 * while the program goes on writing them. */
#ifndef RR_TRACE_FLIGHT_FLIGHT_H
#define RR_TRACE_FLIGHT_FLIGHT_H

#include "base/error.h"
#include "trace/flight/recorder.h"

typedef struct rr_flight rr_flight;

/* `end` is the present, and the call ring's writer must stand still meanwhile, which is for a millisecond at
 * most. The period can be written at any later time, even after the recording has stopped. NULL on failure.
 */
rr_flight *rr_flight_new(rr_recorder *recorder, rr_flight_moment start, rr_flight_moment end,
                         rr_error *error);

/* Writes a whole trace into an empty file, on any thread. What the rings have lost by then is there as long
 * spans alone. Returns 0 or an errno. */
int rr_flight_write(rr_flight *flight, int fd);

void rr_flight_free(rr_flight *flight);

#endif
