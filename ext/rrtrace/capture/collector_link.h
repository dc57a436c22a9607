/* The traced process's end of the connection to its collector, and the rule for waiting on it: wait while it
 * is making progress, and not once it has stalled or died. */
#ifndef RR_CAPTURE_COLLECTOR_LINK_H
#define RR_CAPTURE_COLLECTOR_LINK_H

#include "platform/channel.h"
#include "platform/kept_fd.h"
#include "wire/region.h"

/* Hands the rings to the collector at `address`. */
bool rr_link_open(const char *address, const rr_shared *memory, rr_error *error);

/* Sleeps a moment. False, at once, if the collector is stalled or gone. `*since` is 0 at the start of a wait.
 */
bool rr_link_wait(const rr_region *region, int64_t *since);

/* Whether the last wait ended that way and the collector has done nothing since. */
bool rr_link_given_up(const rr_region *region);

typedef enum { RR_LINK_FINISHED, RR_LINK_STALLED, RR_LINK_DEAD, RR_LINK_INTERRUPTED } rr_link_ending;

/* The connection of a session that is stopping. The next can have its own meanwhile. */
typedef struct {
    rr_kept_fd channel;
    bool given_up;
} rr_last_link;

rr_last_link rr_link_take(const rr_region *region);

/* Has the collector write what is left, and waits (vm/waits.h) until all is in the file. */
rr_link_ending rr_link_finish(const rr_last_link *link, const rr_region *region);

/* Closes, and leaves the collector to finish by itself if it has not yet. */
void rr_link_close(rr_last_link *link, const rr_region *region);

/* From any thread: has the collector end the trace here, and does not wait. */
void rr_link_end_early(const rr_region *region);

/* Says that nothing more is to be read, and closes without waiting. */
void rr_link_leave(void);

/* Closes without a word. Safe in a forked child. */
void rr_link_drop(void);

#endif
