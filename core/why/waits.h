/* Tells what a blocked thread waited for, from its innermost frames and its system call. */
#ifndef RR_WHY_WAITS_H
#define RR_WHY_WAITS_H

#include "why/scene.h"

/* One stretch in which a thread was blocked, or several short ones in the same system call. */
typedef struct {
    rr_position position;
    uint32_t site, initializer;
    uint32_t call, subject; /* the longest system call's name, counted from 1, and what it was about */
    int64_t call_ns;
    bool timed_out, on_descriptor;
    bool after_child; /* it began just after a look at a child that was still running */
    bool inferred;    /* nothing recorded that the thread was blocked */
    bool fresh;       /* it came after the last sample */
    int64_t start, ns;
    uint64_t count;
    rr_why_periods periods;
} rr_wait;

/* Gives the reason, and sets the subject. */
rr_reason rr_wait_reason(rr_scene *scene, const rr_wait *wait, uint32_t *subject);

/* The subject for time spent loading at this position. */
uint32_t rr_loading_subject(rr_scene *scene, const rr_position *position);

#endif
