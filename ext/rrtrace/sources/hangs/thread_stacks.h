/* The whole stack of every thread, now. A thread that is stuck records nothing by itself. */
#ifndef RR_SOURCES_HANGS_THREAD_STACKS_H
#define RR_SOURCES_HANGS_THREAD_STACKS_H

#include "methods/whole_stack.h"
#include "sources/hangs/watchdog.h"

/* Without the GVL, the frames are kept in `room`. `look` is not RR_LOOK_BLIND. */
rr_whole_stack rr_thread_stack(VALUE thread, rr_look look, rr_buffer *room);

/* Records a sample of each thread. For rr_watchdog_look. */
void rr_sample_all_threads(rr_look look);

#endif
