/* A lock would stay with the process that took it, but a refusal to share goes with the handle. */
#include "platform/claim.h"

#include "platform/windows/win32.h"

enum { NO_OTHER_WRITER = FILE_SHARE_READ | FILE_SHARE_DELETE };

int rr_claim_open(const char *path) {
    int fd = rr_win32_descriptor(CreateFileW(rr_wide_of(path).text, GENERIC_READ | GENERIC_WRITE,
                                             NO_OTHER_WRITER, NULL, OPEN_ALWAYS, 0, NULL));
    if (fd < 0 && errno == EBUSY) errno = EWOULDBLOCK;
    return fd;
}

void rr_claim_close(int fd) {
    close(fd);
}

static bool path_of(int fd, rr_wide *path) {
    DWORD size = GetFinalPathNameByHandleW(rr_win32_handle(fd), path->text, RR_COUNT(path->text), 0);
    return size && size < RR_COUNT(path->text);
}

void rr_claim_remove_at_end(int fd) {
    rr_wide path;
    if (path_of(fd, &path))
        CreateFileW(path.text, DELETE, NO_OTHER_WRITER | FILE_SHARE_WRITE, NULL, OPEN_EXISTING,
                    FILE_FLAG_DELETE_ON_CLOSE, NULL);
}

bool rr_is_claimed(int fd) {
    rr_wide path;
    if (!path_of(fd, &path)) return false;
    HANDLE again = CreateFileW(path.text, GENERIC_READ, NO_OTHER_WRITER, NULL, OPEN_EXISTING, 0, NULL);
    if (again == INVALID_HANDLE_VALUE) return GetLastError() == ERROR_SHARING_VIOLATION;
    CloseHandle(again);
    return false;
}
