#include "capture/no_memory.h"

#include <errno.h>

#include "capture/call_ring.h"
#include "capture/collector_link.h"
#include "capture/names.h"
#include "capture/rings.h"

void rr_no_memory(void) {
    int before = errno;
    const rr_region *region = rr_rings_acquire();
    if (atomic_exchange(&rr_recording, false)) {
        rr_calls_disown();
        rr_add_last_note("out_of_memory",
                         "rrtrace ran out of memory and stopped tracing. All that the process did "
                         "later is missing, and calls that were under way are open.");
        if (region && !region->header->overwrites) rr_link_end_early(region);
        rr_say("out of memory: tracing has stopped, and the program goes on");
    }
    if (region) rr_rings_release();
    errno = before;
}
