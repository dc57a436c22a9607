/* Enters each nanosecond of one running unit into its ledger, once.
 *
 * The time inside a query, an HTTP request or the like is kept by that span's layer, and entered as it ends.
 * Other time is held back until the next sample of the thread that spent it, which says at which line. */
#ifndef RR_WHY_ACCOUNT_H
#define RR_WHY_ACCOUNT_H

#include "analysis/sample.h"
#include "why/waits.h"

/* Time that a thread ran for, this unit's or another, and that awaits that thread's sample. */
typedef struct {
    rr_reason reason;
    uint32_t thread, subject, site;
    int64_t ns;
    uint64_t count;
    rr_why_periods periods;
} rr_debt;

/* Start with the first members set, and the rest zeroed. */
typedef struct {
    rr_scene *scene;
    uint32_t thread, process;
    uint32_t track;                   /* or RR_NOBODY for all the fibers of the thread */
    int64_t since;                    /* all time before it is accounted for */
    uint32_t outer_call, outer_frame; /* the `require_depth` of the unit's start, which is not its doing */
    bool paused;

    rr_ledger ledger;
    RR_ARRAY(rr_debt) debts; /* the rest is private */
    RR_ARRAY(rr_wait) waits;
    rr_position running_at;
    rr_reason last;   /* of the time just before `since` */
    bool waiting;     /* the last of `waits` goes on */
    rr_map allocated; /* by site, since the last GC */
} rr_account;

/* Accounts for the time up to an event on `thread`, before the scene takes it in. `runs` says that the event
 * needs the GVL. */
void rr_account_advance(rr_account *account, int64_t time, uint32_t thread, bool runs);

/* A span of the unit's that is about to leave the scene. */
void rr_account_leave(rr_account *account, const rr_span *span);

/* These three take the events of any thread of the process. */
void rr_account_sample(rr_account *account, uint32_t thread, const rr_sample *sample);
void rr_account_allocation(rr_account *account, uint32_t site, uint64_t weight);
void rr_account_unlock(rr_account *account, uint32_t thread, const rr_span *call);

/* Enters what was still held back. Only the ledger is then left to free. */
void rr_account_close(rr_account *account);

#endif
