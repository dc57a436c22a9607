/* The save that the user asked for, from its start to the word on how it went. */
#ifndef RR_UI_MODEL_SAVING_H
#define RR_UI_MODEL_SAVING_H

#include "ui/model/messages.h"
#include "work/save.h"

typedef struct {
    rr_timeline *timeline;
    rr_messages *messages;
    rr_wake wake;
    const char *folder;

    rr_save *save; /* NULL once its result has been said */
} rr_saving;

/* There must be no other. */
void rr_saving_start(rr_saving *saving, int64_t from, int64_t to);

static inline bool rr_saving_busy(const rr_saving *saving) {
    return saving->save && !rr_task_done(saving->save);
}

/* Says how a save went, once it is done. False if it failed. */
bool rr_saving_update(rr_saving *saving);

/* Waits for a save, and is then like rr_saving_update. */
bool rr_saving_finish(rr_saving *saving);

/* Lets a save finish first. */
void rr_saving_free(rr_saving *saving);

#endif
