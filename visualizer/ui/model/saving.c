#include "ui/model/saving.h"

#include "platform/clock.h"

void rr_saving_start(rr_saving *saving, int64_t from, int64_t to) {
    saving->save = rr_save_start(saving->timeline, from, to, saving->folder, saving->wake);
}

bool rr_saving_update(rr_saving *saving) {
    if (!rr_task_done(saving->save)) return true;
    bool saved = saving->save->saved;
    if (saved)
        rr_messages_say(saving->messages, "Saved %s", saving->save->path);
    else
        rr_messages_say(saving->messages, "%s", saving->save->error.message);
    rr_task_free(saving->save);
    saving->save = NULL;
    return saved;
}

bool rr_saving_finish(rr_saving *saving) {
    while (rr_saving_busy(saving)) rr_clock_sleep(RR_MS);
    return rr_saving_update(saving);
}

void rr_saving_free(rr_saving *saving) {
    rr_saving_finish(saving);
}
