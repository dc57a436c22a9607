#include "platform/readable.h"

#include "platform/windows/win32.h"

bool rr_is_readable(const void *address, size_t size) {
    char copy[512];
    return address && size <= sizeof copy &&
           ReadProcessMemory(GetCurrentProcess(), address, copy, size, NULL);
}
