#include "browser/server.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "platform/clock.h"
#include "platform/sockets.h"

/* page.html knows these codes. */
enum { WINDOW_CLOSED = 4000, REPLACED = 4001 };
enum { MOST_CLIENTS = 32, TOKEN_BYTES = 16 };

typedef struct {
    int fd;
    rr_connection connection;
} client;

static struct {
    rr_web_site site;
    void (*on_open)(void);
    char host[256], token[2 * TOKEN_BYTES + 1];
    rr_buffer address;
    int listener, wake;
    client clients[MOST_CLIENTS]; /* the oldest first */
    size_t count;
    client *receiving;
} server;

static client *page(void) {
    for (client *one = server.clients; one < server.clients + server.count; one++)
        if (one->connection.state == RR_WEBSOCKET_OPEN) return one;
    return NULL;
}

static void drop(client *gone) {
    rr_socket_close(gone->fd);
    rr_connection_free(&gone->connection);
    memmove(gone, gone + 1, (size_t)(server.clients + --server.count - gone) * sizeof *gone);
}

/* When all is sent, the client is left to close: closing with a request unread would reset the connection,
 * and could lose the reply. */
static void flush(client *to) {
    rr_buffer *out = &to->connection.out;
    ssize_t sent = out->size ? send(to->fd, (char *)out->data, RR_MIN(out->size, 1U << 20), 0) : 0;
    if (sent <= 0) return;
    out->size -= (size_t)sent;
    memmove(out->data, out->data + sent, out->size);
    if (out->size == 0 && to->connection.state == RR_CLOSING) shutdown(to->fd, SHUT_WR);
}

static void replace_page(void) {
    for (client *one = server.clients; one < server.clients + server.count; one++)
        if (one != server.receiving && one->connection.state == RR_WEBSOCKET_OPEN)
            rr_connection_close(&one->connection, REPLACED);
    server.on_open();
}

/* False if the client has gone. */
static bool receive(client *from) {
    uint8_t bytes[1 << 16];
    ssize_t size = recv(from->fd, (char *)bytes, sizeof bytes, 0);
    if (size <= 0) return size < 0 && rr_socket_errno() == EAGAIN;
    server.receiving = from;
    rr_connection_receive(&from->connection, &server.site, (rr_bytes){bytes, (size_t)size});
    return true;
}

/* Clients that say nothing cannot keep the user out, since the oldest makes room. */
static void admit(void) {
    int fd = (int)accept(server.listener, NULL, NULL);
    if (fd < 0) return;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, (char *)&(int){1}, sizeof(int));
    if (server.count == MOST_CLIENTS) drop(&server.clients[page() == server.clients]);
    rr_socket_never_block(fd);
    server.clients[server.count++] = (client){.fd = fd};
}

void rr_server_wait(int64_t ns) {
    struct pollfd fds[MOST_CLIENTS + 2];
    size_t count = server.count;
    for (size_t i = 0; i < count; i++)
        fds[i] = (struct pollfd){.fd = server.clients[i].fd,
                                 .events = POLLIN | (server.clients[i].connection.out.size ? POLLOUT : 0)};
    fds[count] = (struct pollfd){.fd = server.listener, .events = POLLIN};
    fds[count + 1] = (struct pollfd){.fd = server.wake, .events = POLLIN};
    if (rr_socket_poll(fds, count + 2, ns < 0 ? -1 : (int)((ns + RR_MS - 1) / RR_MS)) <= 0) return;
    for (size_t i = count; i-- > 0;) {
        if (fds[i].revents & ~POLLOUT && !receive(&server.clients[i]))
            drop(&server.clients[i]);
        else
            flush(&server.clients[i]);
    }
    if (fds[count].revents) admit();
    while (fds[count + 1].revents && recv(server.wake, &(char){0}, 1, 0) > 0) continue;
}

void rr_server_wake(void) {
    send(server.wake, "", 1, 0);
}

/* A socket that sends to itself, since Windows can wait for nothing else beside sockets. */
static bool open_wake(void) {
    struct sockaddr_in place = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof place;
    server.wake = (int)socket(AF_INET, SOCK_DGRAM, 0);
    rr_socket_never_block(server.wake);
    return server.wake >= 0 && bind(server.wake, (struct sockaddr *)&place, size) == 0 &&
           getsockname(server.wake, (struct sockaddr *)&place, &size) == 0 &&
           connect(server.wake, (struct sockaddr *)&place, size) == 0;
}

bool rr_server_has_page(void) {
    return page() != NULL;
}

void rr_server_send(rr_websocket_type type, rr_bytes message) {
    client *to = page();
    if (!to) return;
    rr_websocket_write(&to->connection.out, type, message);
    flush(to);
}

void rr_server_stop(void) {
    client *last = page();
    if (last) {
        rr_connection_close(&last->connection, WINDOW_CLOSED);
        flush(last);
    }
    rr_socket_close(server.listener);
    server.listener = -1;
    for (int64_t until = rr_clock_monotonic_ns() + 500 * RR_MS;
         last && server.count && rr_clock_monotonic_ns() < until;)
        rr_server_wait(50 * RR_MS);
    while (server.count) drop(server.clients);
}

/* Gives the port, and leaves the host in server.host. */
static const char *split_address(const char *text, rr_error *error) {
    const char *colon = strrchr(text, ':');
    char *end = NULL;
    long port = colon ? strtol(colon + 1, &end, 10) : -1;
    int size = colon ? (int)(colon - text) : 0, bracket = size > 2 && text[0] == '[' && colon[-1] == ']';
    if (size == 0 || (size_t)size >= sizeof server.host || end == colon + 1 || *end || port < 0 ||
        port > UINT16_MAX) {
        rr_fail(error, "--listen is HOST:PORT, such as 0.0.0.0:7070, not \"%s\"", text);
        return NULL;
    }
    snprintf(server.host, sizeof server.host, "%.*s", size - 2 * bracket, text + bracket);
    return colon + 1;
}

static int listen_at(const struct addrinfo *place) {
    int fd = (int)socket(place->ai_family, SOCK_STREAM, 0);
    if (fd < 0) return -1;
    rr_socket_allow_restart(fd);
    rr_socket_never_block(fd);
    if (bind(fd, place->ai_addr, place->ai_addrlen) == 0 && listen(fd, MOST_CLIENTS) == 0) return fd;
    int cause = rr_socket_errno();
    rr_socket_close(fd);
    errno = cause;
    return -1;
}

static bool open_listener(const char *text, rr_error *error) {
    const char *port = split_address(text, error);
    if (!port) return false;
    struct addrinfo *places;
    int failure = getaddrinfo(server.host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &places);
    if (failure) return rr_fail(error, "cannot listen on %s: %s", text, gai_strerror(failure));
    server.listener = -1;
    for (const struct addrinfo *place = places; place && server.listener < 0; place = place->ai_next)
        server.listener = listen_at(place);
    if (server.listener < 0) rr_fail_errno(error, "cannot listen on %s", text);
    freeaddrinfo(places);
    return server.listener >= 0;
}

static void write_address(void) {
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    char host[64] = "", port[8] = "";
    getsockname(server.listener, (struct sockaddr *)&bound, &size);
    getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    bool everywhere = strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0;
    const char *shown = everywhere ? "127.0.0.1" : server.host;
    rr_buffer_printf(&server.address, strchr(shown, ':') ? "http://[%s]:%s/%s" : "http://%s:%s/%s", shown,
                     port, server.token);
    server.site.access = (rr_access){server.token, server.host, everywhere};
}

const char *rr_server_start(const char *listen, const rr_web_site *site, rr_error *error) {
    uint8_t random[TOKEN_BYTES];
    rr_sockets_start();
    if (getentropy(random, sizeof random) != 0 || !open_wake()) {
        rr_fail_errno(error, "cannot start the browser window");
        return NULL;
    }
    for (size_t i = 0; i < sizeof random; i++) snprintf(server.token + 2 * i, 3, "%02x", random[i]);
    if (!open_listener(listen ? listen : "127.0.0.1:0", error)) return NULL;
    server.site = *site;
    server.on_open = site->on_open;
    server.site.on_open = replace_page;
    write_address();
    return rr_buffer_terminated(&server.address);
}
