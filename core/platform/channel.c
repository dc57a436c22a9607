#include "platform/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "platform/clock.h"

/* Older macOS has SO_NOSIGPIPE alone. */
#ifndef MSG_NOSIGNAL
#define MSG_NOSIGNAL 0
#endif

typedef struct {
    int32_t event, segment;
} packet;

typedef union {
    struct cmsghdr aligned;
    char room[CMSG_SPACE(sizeof(int))];
} descriptor_space;

#if defined(__linux__) && !defined(RR_PORTABLE)
/* An abstract name, written with "@", vanishes with its socket. */
static bool pick_address(rr_address *address) {
    snprintf(address->text, sizeof address->text, "@rrtrace-%d-%llx", getpid(),
             (long long)rr_clock_monotonic_ns());
    return true;
}
#else
static bool pick_address(rr_address *address) {
    char folder[] = "/tmp/rrtrace-XXXXXX"; /* TMPDIR can be longer than a socket's name may be */
    if (!mkdtemp(folder)) return false;
    snprintf(address->text, sizeof address->text, "%s/collector", folder);
    return true;
}
#endif

bool rr_channel_peer(int channel, uid_t *user) {
#ifdef SO_PEERCRED
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(channel, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return false;
    *user = peer.uid;
    return true;
#else
    gid_t group;
    return getpeereid(channel, user, &group) == 0;
#endif
}

static bool peer_is_trusted(int channel) {
    uid_t user;
    if (rr_channel_peer(channel, &user)) return user == geteuid() || user == getuid() || user == 0;
#ifdef SO_PEERCRED
    return false;
#else
    /* macOS forgets a peer that has gone, but none could have come except through the private folder. */
    return errno == ENOTCONN || errno == EINVAL;
#endif
}

static socklen_t locate(struct sockaddr_un *place, const char *address) {
    *place = (struct sockaddr_un){.sun_family = AF_UNIX};
    size_t size = strnlen(address, sizeof place->sun_path - 1);
    memcpy(place->sun_path, address, size);
    if (address[0] == '@') place->sun_path[0] = '\0';
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + size + (address[0] != '@'));
}

static int prepared(int fd) {
    if (fd < 0) return fd;
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    fcntl(fd, F_SETFL, O_NONBLOCK);
#ifdef SO_NOSIGPIPE
    setsockopt(fd, SOL_SOCKET, SO_NOSIGPIPE, &(int){1}, sizeof(int));
#endif
    return fd;
}

int rr_channel_listen_at(const char *address) {
    int fd = prepared(socket(AF_UNIX, SOCK_STREAM, 0));
    struct sockaddr_un place;
    if (fd < 0 ||
        (bind(fd, (struct sockaddr *)&place, locate(&place, address)) == 0 && listen(fd, SOMAXCONN) == 0))
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

int rr_channel_listen(rr_address *address, rr_error *error) {
    int fd = pick_address(address) ? rr_channel_listen_at(address->text) : -1;
    if (fd < 0) rr_fail_errno(error, "cannot make the collector's socket");
    return fd;
}

int rr_channel_connect(const char *address, rr_error *error) {
    int fd = prepared(socket(AF_UNIX, SOCK_STREAM, 0));
    struct sockaddr_un place;
    if (fd < 0 || connect(fd, (struct sockaddr *)&place, locate(&place, address)) != 0)
        rr_fail_errno(error, "cannot reach the collector");
    else if (!peer_is_trusted(fd))
        rr_fail(error, "the collector belongs to another user");
    else
        return fd;
    if (fd >= 0) close(fd);
    return -1;
}

int rr_channel_accept_anybody(int listener) {
    return prepared(accept(listener, NULL, NULL));
}

int rr_channel_accept(int listener) {
    for (;;) {
        int fd = rr_channel_accept_anybody(listener);
        if (fd < 0 || peer_is_trusted(fd)) return fd;
        close(fd);
    }
}

void rr_channel_close_listener(int listener) {
    struct sockaddr_un place = {0};
    socklen_t size = sizeof place - 1;
    if (getsockname(listener, (struct sockaddr *)&place, &size) == 0 && place.sun_path[0] == '/') {
        unlink(place.sun_path);
        *strrchr(place.sun_path, '/') = '\0';
        rmdir(place.sun_path);
    }
    close(listener);
}

ssize_t rr_channel_send(int channel, const void *bytes, size_t size) {
    return send(channel, bytes, size, MSG_NOSIGNAL);
}

ssize_t rr_channel_read(int channel, void *bytes, size_t size) {
    return recv(channel, bytes, size, 0);
}

bool rr_channel_pair(int ends[2]) {
    return socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && prepared(ends[0]) >= 0;
}

static bool send_packet(int channel, packet packet, int fd) {
    descriptor_space space = {0};
    struct iovec part = {&packet, sizeof packet};
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
    if (fd >= 0) {
        message.msg_control = space.room;
        message.msg_controllen = sizeof space.room;
        space.aligned = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(&space.aligned), &fd, sizeof fd);
    }
    return sendmsg(channel, &message, MSG_NOSIGNAL) == sizeof packet;
}

bool rr_channel_send_memory(int channel, const rr_shared *shared) {
    return send_packet(channel, (packet){RR_CHANNEL_MEMORY, shared->segment}, shared->fd);
}

bool rr_channel_send_done(int channel) {
    return send_packet(channel, (packet){RR_CHANNEL_DONE, -1}, -1);
}

rr_channel_event rr_channel_receive(int channel, int timeout_ms, rr_shared *shared) {
    if (timeout_ms) poll(&(struct pollfd){channel, POLLIN, 0}, 1, timeout_ms);
    packet packet;
    descriptor_space space = {0};
    struct iovec part = {&packet, sizeof packet};
    struct msghdr message = {
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = space.room, .msg_controllen = sizeof space.room};
    ssize_t size = recvmsg(channel, &message, 0);
    if (size < 0 && (errno == EAGAIN || errno == EINTR)) return RR_CHANNEL_NOTHING;
    if (size != sizeof packet) return RR_CHANNEL_CLOSED;
    if (packet.event != RR_CHANNEL_MEMORY) return RR_CHANNEL_DONE;
    *shared = (rr_shared){.fd = -1, .segment = packet.segment};
    if (message.msg_controllen && space.aligned.cmsg_type == SCM_RIGHTS)
        memcpy(&shared->fd, CMSG_DATA(&space.aligned), sizeof shared->fd);
    return RR_CHANNEL_MEMORY;
}
