/* The traced process's end of the connection to its collector, and the rule for waiting on it: wait while it
 * is making progress, and not once it has stalled or died. */
#ifndef RR_CAPTURE_COLLECTOR_LINK_H
#define RR_CAPTURE_COLLECTOR_LINK_H

#include "platform/channel.h"
#include "wire/region.h"

/* Hands the rings to the collector at `address`. */
bool rr_link_open(const char *address, const rr_shared *memory, rr_error *error);

/* Sleeps a moment. False, at once, if the collector is stalled or gone. `*since` is 0 at the start of a wait.
 */
bool rr_link_wait(const rr_region *region, int64_t *since);

/* Whether the last wait ended that way and the collector has done nothing since. */
bool rr_link_given_up(const rr_region *region);

typedef enum { RR_LINK_FINISHED, RR_LINK_STALLED, RR_LINK_DEAD } rr_link_ending;

/* Says that nothing more will come, waits until all is in the file, and closes. */
rr_link_ending rr_link_finish(const rr_region *region);

/* Says that nothing more is to be read, and closes without waiting. */
void rr_link_leave(void);

/* Closes without a word. Safe in a forked child. */
void rr_link_drop(void);

#endif
