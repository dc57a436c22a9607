/* A native thread for what must be done even if no Ruby code runs. It wakes four times a second, takes none
 * of the program's signals, and lasts as long as the process. */
#ifndef RR_SOURCES_HANGS_WATCHDOG_H
#define RR_SOURCES_HANGS_WATCHDOG_H

#include <stdbool.h>

/* Has the watchdog call `duty` each time that it wakes. It needs the GVL, and is called again in a forked
 * child. */
void rr_watchdog_add(void (*duty)(void));

typedef enum {
    RR_LOOK_WITH_GVL,
    RR_LOOK_WITHOUT_GVL, /* no Ruby code has run for a second, and the GC is held off */
    RR_LOOK_BLIND,       /* the same, but nothing of Ruby's may be touched */
} rr_look;

/* For a duty. Has `work` called once, and waits for that: by the thread that holds the GVL, as a postponed
 * job, or by the watchdog itself if no thread takes the job. */
void rr_watchdog_look(void (*work)(rr_look look, void *data), void *data);

#endif
