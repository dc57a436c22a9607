#include "platform/windows/win32.h"

rr_wide rr_wide_of(const char *text) {
    rr_wide wide;
    if (!MultiByteToWideChar(CP_UTF8, 0, text, -1, wide.text, RR_COUNT(wide.text))) wide.text[0] = 0;
    return wide;
}

bool rr_wide_to_utf8(const wchar_t *text, char *room, size_t size) {
    return WideCharToMultiByte(CP_UTF8, 0, text, -1, room, (int)size, NULL, NULL) > 0;
}

static int errno_of(DWORD error) {
    switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME: return ENOENT;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_ACCESS_DENIED: return EACCES;
    case ERROR_SHARING_VIOLATION: return EBUSY;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_DIR_NOT_EMPTY: return ENOTEMPTY;
    case ERROR_DISK_FULL: return ENOSPC;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_COMMITMENT_LIMIT: return ENOMEM;
    case ERROR_INVALID_HANDLE: return EBADF;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA: return EPIPE;
    default: return EIO;
    }
}

int rr_win32_result(bool succeeded) {
    if (!succeeded) errno = errno_of(GetLastError());
    return succeeded ? 0 : -1;
}

int rr_win32_descriptor(HANDLE handle) {
    if (handle == INVALID_HANDLE_VALUE) return rr_win32_result(false);
    int fd = _open_osfhandle((intptr_t)handle, _O_BINARY | _O_NOINHERIT);
    if (fd < 0) CloseHandle(handle);
    return fd;
}

void rr_win32_wait(HANDLE event, int64_t ns) {
    enum { HIGH_RESOLUTION = 2 }; /* since Windows 10, version 1803 */
    if (ns <= 0) return;
    HANDLE waits[] = {CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION, TIMER_ALL_ACCESS), event};
    if (!waits[0]) waits[0] = CreateWaitableTimerW(NULL, FALSE, NULL);
    SetWaitableTimer(waits[0], &(LARGE_INTEGER){.QuadPart = -(ns / 100) - 1}, 0, NULL, NULL, FALSE);
    WaitForMultipleObjects(event ? 2 : 1, waits, FALSE, INFINITE);
    CloseHandle(waits[0]);
}

int64_t rr_win32_wall_ns(FILETIME time) {
    static const int64_t FROM_1601_TO_1970 = 116444736000000000;
    return (((int64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) - FROM_1601_TO_1970) * 100;
}
