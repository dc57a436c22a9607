/* Berkeley sockets, and the few calls in which Winsock differs from them. Include it before <windows.h>. */
#ifndef RR_PLATFORM_SOCKETS_H
#define RR_PLATFORM_SOCKETS_H

#include <stdbool.h>

#ifdef _WIN32
#undef pollfd
#undef POLLIN
#undef POLLOUT
#include <winsock2.h>
#include <ws2tcpip.h>

#define SHUT_WR SD_SEND
#define rr_socket_poll WSAPoll
#define rr_socket_close closesocket

static inline void rr_sockets_start(void) {
    WSAStartup(MAKEWORD(2, 2), &(WSADATA){0});
}

static inline void rr_socket_never_block(int fd) {
    ioctlsocket(fd, FIONBIO, &(u_long){1});
}

/* SO_REUSEADDR would let it take a port that is in use. */
static inline void rr_socket_allow_restart(int fd) {
    (void)fd;
}

static inline int rr_socket_errno(void) {
    switch (WSAGetLastError()) {
    case WSAEWOULDBLOCK: return EAGAIN;
    case WSAEADDRINUSE: return EBUSY; /* the C runtime has no words for EADDRINUSE */
    case WSAEACCES: return EACCES;
    default: return EINVAL;
    }
}
#else
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#define rr_socket_poll poll
#define rr_socket_close close

static inline void rr_sockets_start(void) {
    signal(SIGPIPE, SIG_IGN);
}

static inline void rr_socket_never_block(int fd) {
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    fcntl(fd, F_SETFL, O_NONBLOCK);
}

static inline void rr_socket_allow_restart(int fd) {
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
}

static inline int rr_socket_errno(void) {
    return errno;
}
#endif

#endif
