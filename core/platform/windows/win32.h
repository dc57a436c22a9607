/* What the files of this folder share: Windows's own API, and the way from it to descriptors, errno and
 * UTF-8. */
#ifndef RR_PLATFORM_WINDOWS_WIN32_H
#define RR_PLATFORM_WINDOWS_WIN32_H

#include <windows.h>

#include <stdbool.h>

typedef struct {
    wchar_t text[PATH_MAX];
} rr_wide;

/* Empty, which names no file, if it does not fit. */
rr_wide rr_wide_of(const char *text);

/* False if it does not fit. */
bool rr_wide_to_utf8(const wchar_t *text, char *room, size_t size);

/* 0 for success. Otherwise -1, with errno set from GetLastError. */
int rr_win32_result(bool succeeded);

/* A descriptor that owns the handle, or -1 with errno if that is INVALID_HANDLE_VALUE. */
int rr_win32_descriptor(HANDLE handle);

static inline HANDLE rr_win32_handle(int fd) {
    return fd < 0 ? INVALID_HANDLE_VALUE : (HANDLE)_get_osfhandle(fd); /* NOLINT(performance-no-int-to-ptr) */
}

/* Waits for `ns`, or until `event`, which may be NULL, is set. Sleep would round up to about 16 ms. */
void rr_win32_wait(HANDLE event, int64_t ns);

/* Nanoseconds since 1970. */
int64_t rr_win32_wall_ns(FILETIME time);

#endif
