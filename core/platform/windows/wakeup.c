#include "platform/wakeup.h"

#include "platform/windows/win32.h"

int rr_thread_create(pthread_t *thread, void *(*run)(void *), void *argument) {
    return pthread_create(thread, NULL, run, argument);
}

int rr_thread_start_unseen(pthread_t *thread, void *(*run)(void *), void *argument) {
    return rr_thread_create(thread, run, argument);
}

void rr_wakeup_init(rr_wakeup *wakeup) {
    if (!wakeup->event) wakeup->event = CreateEventW(NULL, FALSE, FALSE, NULL);
    ResetEvent(wakeup->event);
}

void rr_wakeup_wait(rr_wakeup *wakeup, int64_t ns) {
    rr_win32_wait(wakeup->event, RR_MAX(ns, 1));
}

void rr_wakeup_signal(rr_wakeup *wakeup) {
    SetEvent(wakeup->event);
}
