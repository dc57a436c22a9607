/* The Unix socket over which a traced process hands its rings to a collector of the same user. Each side
 * learns of the other's end from it, whether by exit, exec or SIGKILL. All descriptors are close-on-exec. */
#ifndef RR_PLATFORM_CHANNEL_H
#define RR_PLATFORM_CHANNEL_H

#include <sys/types.h>

#include "platform/shared_memory.h"

typedef struct {
    char text[104];
} rr_address;

/* Picks a new address. These two return -1 on failure. Connecting never waits. */
int rr_channel_listen(rr_address *address, rr_error *error);
int rr_channel_connect(const char *address, rr_error *error);

/* A waiting connection, or -1. Neither it nor the listener blocks. */
int rr_channel_accept(int listener);

/* For a socket with a name and words of its own. These fail as the system calls do, and check no user. An
 * address that starts with "@" is abstract. */
int rr_channel_listen_at(const char *address);
int rr_channel_accept_anybody(int listener);
bool rr_channel_peer(int channel, uid_t *user);
ssize_t rr_channel_send(int channel, const void *bytes, size_t size);
ssize_t rr_channel_read(int channel, void *bytes, size_t size);

/* Two connected ends, of which only the second blocks. */
bool rr_channel_pair(int ends[2]);

/* Closes a listener and removes what it had in the file system. */
void rr_channel_close_listener(int listener);

bool rr_channel_send_memory(int channel, const rr_shared *shared);

/* The traced process says that it has stopped, and the collector that it has written everything. */
bool rr_channel_send_done(int channel);

typedef enum { RR_CHANNEL_NOTHING, RR_CHANNEL_MEMORY, RR_CHANNEL_DONE, RR_CHANNEL_CLOSED } rr_channel_event;

/* Waits at most `timeout_ms`. For RR_CHANNEL_MEMORY, `shared` is ready for rr_shared_map. */
rr_channel_event rr_channel_receive(int channel, int timeout_ms, rr_shared *shared);

#endif
