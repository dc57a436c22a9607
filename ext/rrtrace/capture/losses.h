/* What a stopping process says of the records that did not reach the file. */
#ifndef RR_CAPTURE_LOSSES_H
#define RR_CAPTURE_LOSSES_H

#include "capture/collector_link.h"

/* Says it on stderr and, if the collector cannot, in the file `output`, which may be NULL. */
void rr_losses_tell(const rr_region *region, rr_link_ending ending, const char *output);

#endif
