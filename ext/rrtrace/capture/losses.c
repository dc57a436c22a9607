#include "capture/losses.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"
#include "trace/format/file.h"

static void count_in_file(const char *output, uint64_t lost) {
    int fd = output ? open(output, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0) return;
    /* The lock takes turns with other processes that had the same collector. */
    if (lockf(fd, F_LOCK, 0) == 0) rr_file_add_loss(fd, lost, 0);
    close(fd);
}

void rr_losses_tell(const rr_region *region, rr_link_ending ending, const char *output) {
    const rr_region_header *header = region->header;
    uint64_t dropped = header->calls_dropped + header->side_dropped;
    if (header->window_loss)
        rr_say("the window was lost, so tracing stopped early: %s",
               header->window_loss == RR_WINDOW_LOST_SAVED
                   ? "the trace is saved as rrtrace-DATE-TIME.rrtrace in the folder where it was started"
                   : "the trace could not be saved");
    if (header->collector == RR_COLLECTOR_LEFT) return;
    if (ending == RR_LINK_DEAD) {
        uint64_t lost = rr_region_produced(region) - header->saved;
        if (header->collector != RR_COLLECTOR_EXPECTED) count_in_file(output, lost);
        rr_say("the collector died: the last %s records were lost", rr_text_count(lost).text);
    } else if (header->failure) {
        rr_say("the end of the trace was lost: cannot write %s: %s", output ? output : "its file",
               strerror((int)header->failure));
    } else if (dropped) {
        rr_say("the collector fell behind: %s records were dropped", rr_text_count(dropped).text);
    }
    if (ending == RR_LINK_STALLED)
        rr_say("the collector has stalled: the trace will be whole once it goes on");
    if (ending == RR_LINK_INTERRUPTED)
        rr_say("the stop was interrupted: the trace will be whole once the collector has finished");
}
