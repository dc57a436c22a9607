/* Threads of rrtrace's own inside a traced program, and waking them. */
#ifndef RR_PLATFORM_WAKEUP_H
#define RR_PLATFORM_WAKEUP_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* pthread_create with a stack of glibc's size. By default musl gives 128 KiB, and macOS 512 KiB. */
int rr_thread_create(pthread_t *thread, void *(*run)(void *), void *argument);

/* Starts a thread that takes none of the program's signals. Returns 0 or an errno. */
int rr_thread_start_unseen(pthread_t *thread, void *(*run)(void *), void *argument);

typedef struct {
#ifdef _WIN32
    void *event;
#else
    pthread_mutex_t lock;
    pthread_cond_t condition;
    bool signalled;
#endif
} rr_wakeup;

/* Also makes one usable again in a forked child. */
void rr_wakeup_init(rr_wakeup *wakeup);

/* Waits for a signal, which may have come already, or for `ns` to pass. Setting the time of day does not
 * change that. */
void rr_wakeup_wait(rr_wakeup *wakeup, int64_t ns);

void rr_wakeup_signal(rr_wakeup *wakeup);

#endif
