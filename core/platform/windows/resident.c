#include "platform/resident.h"

#include "platform/windows/win32.h"

#include <psapi.h>

int64_t rr_resident_bytes(void) {
    PROCESS_MEMORY_COUNTERS memory;
    return K32GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof memory)
               ? (int64_t)memory.WorkingSetSize
               : 0;
}
