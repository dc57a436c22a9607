/* The channel is a named pipe. By default only its own user may write to one, and so connect. The listener is
 * the instance that the next client will get. */
#include "platform/channel.h"

#include "platform/clock.h"
#include "platform/windows/win32.h"

#define PIPES "\\\\.\\pipe"

enum { PIPE_ROOM = 1 << 16, PATIENCE_MS = 5000 };

typedef struct {
    int32_t event, segment;
} packet;

/* A process has at most one. */
static int accepting = -1;

static HANDLE new_instance(const wchar_t *name, DWORD first) {
    return CreateNamedPipeW(name, PIPE_ACCESS_DUPLEX | first, PIPE_NOWAIT | PIPE_REJECT_REMOTE_CLIENTS,
                            PIPE_UNLIMITED_INSTANCES, PIPE_ROOM, PIPE_ROOM, 0, NULL);
}

int rr_channel_listen(rr_address *address, rr_error *error) {
    uint64_t random = 0;
    getentropy(&random, sizeof random);
    snprintf(address->text, sizeof address->text, PIPES "\\rrtrace-%d-%llx", getpid(),
             (unsigned long long)random);
    int fd = rr_win32_descriptor(new_instance(rr_wide_of(address->text).text, FILE_FLAG_FIRST_PIPE_INSTANCE));
    if (fd < 0) rr_fail_errno(error, "cannot make the collector's pipe");
    return fd;
}

/* The flags keep the other end from acting as this user. */
static HANDLE open_pipe(const char *address) {
    rr_wide name = rr_wide_of(address);
    for (int64_t began = rr_clock_monotonic_ns();; rr_clock_sleep(RR_MS)) {
        HANDLE pipe = CreateFileW(name.text, GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING,
                                  SECURITY_SQOS_PRESENT | SECURITY_ANONYMOUS, NULL);
        bool busy = pipe == INVALID_HANDLE_VALUE && GetLastError() == ERROR_PIPE_BUSY;
        if (!busy || rr_clock_monotonic_ns() - began > PATIENCE_MS * RR_MS) return pipe;
    }
}

int rr_channel_connect(const char *address, rr_error *error) {
    int fd = rr_win32_descriptor(open_pipe(address));
    if (fd < 0) rr_fail_errno(error, "cannot reach the collector");
    return fd;
}

bool rr_channel_pair(int ends[2]) {
    rr_address address;
    rr_error error;
    ends[0] = rr_channel_listen(&address, &error);
    ends[1] = ends[0] < 0 ? -1 : rr_channel_connect(address.text, &error);
    if (ends[0] >= 0 && ends[1] < 0) close(ends[0]);
    return ends[1] >= 0;
}

static bool has_client(int listener) {
    if (ConnectNamedPipe(rr_win32_handle(listener), NULL)) return false;
    return GetLastError() == ERROR_PIPE_CONNECTED || GetLastError() == ERROR_NO_DATA;
}

int rr_channel_accept(int listener) {
    struct {
        FILE_NAME_INFO info;
        wchar_t room[sizeof(rr_address)];
    } found = {0};
    accepting = listener;
    if (!has_client(listener) || !GetFileInformationByHandleEx(rr_win32_handle(listener), FileNameInfo,
                                                               &found, sizeof found - sizeof(wchar_t)))
        return -1;
    rr_wide name = rr_wide_of(PIPES);
    wcsncat(name.text, (wchar_t *)((char *)&found + offsetof(FILE_NAME_INFO, FileName)),
            RR_COUNT(found.room));
    int next = rr_win32_descriptor(new_instance(name.text, 0));
    if (next < 0) return -1;
    int accepted = dup(listener);
    dup2(next, listener);
    close(next);
    return accepted;
}

void rr_channel_close_listener(int listener) {
    close(listener);
}

static int unsupported(void) {
    errno = ENOSYS;
    return -1;
}

int rr_channel_listen_at(const char *address) {
    (void)address;
    return unsupported();
}

int rr_channel_accept_anybody(int listener) {
    (void)listener;
    return unsupported();
}

bool rr_channel_peer(int channel, uid_t *user) { /* NOLINT(readability-non-const-parameter) */
    (void)channel, (void)user;
    return false;
}

/* A pipe that does not wait takes all of a piece or none of it. */
ssize_t rr_channel_send(int channel, const void *bytes, size_t size) {
    DWORD sent = 0;
    if (rr_win32_result(
            WriteFile(rr_win32_handle(channel), bytes, (DWORD)RR_MIN(size, PIPE_ROOM / 4), &sent, NULL)))
        return -1;
    errno = EAGAIN;
    return sent ? (ssize_t)sent : -1;
}

ssize_t rr_channel_read(int channel, void *bytes, size_t size) {
    HANDLE pipe = rr_win32_handle(channel);
    DWORD waiting = 0;
    if (!PeekNamedPipe(pipe, NULL, 0, NULL, &waiting, NULL)) return 0;
    errno = EAGAIN;
    if (!waiting) return -1;
    return ReadFile(pipe, bytes, (DWORD)RR_MIN(size, waiting), &waiting, NULL) ? waiting : 0;
}

static bool is_readable(int fd) {
    DWORD waiting = 0;
    if (fd == accepting) return has_client(fd);
    return !PeekNamedPipe(rr_win32_handle(fd), NULL, 0, NULL, &waiting, NULL) || waiting > 0;
}

/* Pipes of this kind cannot be waited for, so it looks each millisecond. Room to write is taken on trust
 * after one. */
int poll(struct pollfd *fds, size_t count, int timeout_ms) {
    int64_t until = rr_clock_monotonic_ns() + timeout_ms * RR_MS;
    for (short known = POLLIN;; known |= POLLOUT, rr_clock_sleep(RR_MS)) {
        int ready = 0;
        for (struct pollfd *one = fds; one < fds + count; one++) {
            one->revents = (short)(one->fd < 0 ? 0 : one->events & known);
            if (one->revents & POLLIN && !is_readable(one->fd)) one->revents &= ~POLLIN;
            ready += one->revents != 0;
        }
        if (ready || (timeout_ms >= 0 && rr_clock_monotonic_ns() >= until)) return ready;
    }
}

static bool send_packet(int channel, packet packet) {
    return rr_channel_send(channel, &packet, sizeof packet) == sizeof packet;
}

/* A name would go with a program that crashed, so it waits until the collector has opened the memory. */
bool rr_channel_send_memory(int channel, const rr_shared *shared) {
    rr_shared unused;
    return send_packet(channel, (packet){RR_CHANNEL_MEMORY, shared->segment}) &&
           rr_channel_receive(channel, PATIENCE_MS, &unused) == RR_CHANNEL_DONE;
}

bool rr_channel_send_done(int channel) {
    return send_packet(channel, (packet){RR_CHANNEL_DONE, -1});
}

rr_channel_event rr_channel_receive(int channel, int timeout_ms, rr_shared *shared) {
    if (timeout_ms) poll(&(struct pollfd){channel, POLLIN, 0}, 1, timeout_ms);
    packet packet;
    ssize_t size = rr_channel_read(channel, &packet, sizeof packet);
    if (size < 0) return RR_CHANNEL_NOTHING;
    if (size != sizeof packet) return RR_CHANNEL_CLOSED;
    if (packet.event != RR_CHANNEL_MEMORY) return RR_CHANNEL_DONE;
    *shared =
        (rr_shared){.fd = -1, .segment = packet.segment, .section = rr_shared_open_section(packet.segment)};
    rr_channel_send_done(channel);
    return RR_CHANNEL_MEMORY;
}
