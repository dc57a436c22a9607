/* The clocks, memory and other services of platform/windows/posix.h. */
#include "platform/windows/win32.h"

#include <bcrypt.h>

static const int64_t SECOND = 1000000000;

static int64_t monotonic_ns(void) {
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return count.QuadPart / rate.QuadPart * SECOND + count.QuadPart % rate.QuadPart * SECOND / rate.QuadPart;
}

static int64_t processor_ns(int clock) {
    FILETIME unused, kernel = {0}, user = {0};
    if (clock == CLOCK_THREAD_CPUTIME_ID)
        GetThreadTimes(GetCurrentThread(), &unused, &unused, &kernel, &user);
    else
        GetProcessTimes(GetCurrentProcess(), &unused, &unused, &kernel, &user);
    int64_t high = (int64_t)kernel.dwHighDateTime + user.dwHighDateTime;
    return ((high << 32) + kernel.dwLowDateTime + user.dwLowDateTime) * 100;
}

static int64_t wall_ns(void) {
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return rr_win32_wall_ns(now);
}

int clock_gettime(int clock, struct timespec *time) {
    int64_t ns = clock == CLOCK_MONOTONIC  ? monotonic_ns()
                 : clock == CLOCK_REALTIME ? wall_ns()
                                           : processor_ns(clock);
    *time = (struct timespec){ns / SECOND, (long)(ns % SECOND)};
    return 0;
}

int nanosleep(const struct timespec *length, struct timespec *left) {
    (void)left;
    rr_win32_wait(NULL, length->tv_sec * SECOND + length->tv_nsec);
    return 0;
}

void *mmap(void *place, size_t size, int protection, int flags, int fd, int64_t offset) {
    (void)protection, (void)flags, (void)fd, (void)offset;
    void *base = VirtualAlloc(place, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    rr_win32_result(base);
    return base;
}

int munmap(void *base, size_t size) {
    (void)size;
    return rr_win32_result(VirtualFree(base, 0, MEM_RELEASE));
}

int getentropy(void *bytes, size_t size) {
    return rr_win32_result(BCryptGenRandom(NULL, bytes, (ULONG)size, BCRYPT_USE_SYSTEM_PREFERRED_RNG) == 0);
}

int uname(struct utsname *machine) {
    rr_wide name;
    return rr_win32_result(
        GetComputerNameExW(ComputerNameDnsHostname, name.text, &(DWORD){RR_COUNT(name.text)}) &&
        rr_wide_to_utf8(name.text, machine->nodename, sizeof machine->nodename));
}

int ioctl(int fd, int request, struct winsize *size) {
    CONSOLE_SCREEN_BUFFER_INFO console;
    (void)request;
    if (!GetConsoleScreenBufferInfo(rr_win32_handle(fd), &console)) return rr_win32_result(false);
    size->ws_col = (unsigned short)(console.srWindow.Right - console.srWindow.Left + 1);
    return 0;
}

char *getenv(const char *name) {
    static __thread char value[PATH_MAX];
    rr_wide wide;
    DWORD size = GetEnvironmentVariableW(rr_wide_of(name).text, wide.text, RR_COUNT(wide.text));
    if (!size && strcmp(name, "TMPDIR") == 0) size = GetTempPathW(RR_COUNT(wide.text), wide.text);
    return size && size < RR_COUNT(wide.text) && rr_wide_to_utf8(wide.text, value, sizeof value) ? value
                                                                                                 : NULL;
}

void (*rr_windows_signal(int number, void (*handler)(int)))(int) {
    return number >= SIGHUP ? SIG_IGN : (signal)(number, handler);
}
