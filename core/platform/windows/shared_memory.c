/* The memory is a section of the paging file, and `segment` is the random part of its name. Only its user may
 * open it, and the name goes with the last view. */
#include "platform/shared_memory.h"

#include "platform/windows/win32.h"

static rr_wide name_of(int segment) {
    char name[40];
    snprintf(name, sizeof name, "Local\\rrtrace-%08x", (unsigned)segment);
    return rr_wide_of(name);
}

/* A view keeps the memory, but only a handle keeps its name. */
static bool map_section(rr_shared *shared) {
    MEMORY_BASIC_INFORMATION view;
    shared->base = shared->section ? MapViewOfFile(shared->section, FILE_MAP_WRITE, 0, 0, 0) : NULL;
    rr_win32_result(shared->base);
    if (shared->base && !shared->size && VirtualQuery(shared->base, &view, sizeof view))
        shared->size = view.RegionSize;
    if (!shared->base) rr_shared_unmap(shared);
    return shared->base != NULL;
}

bool rr_shared_create(rr_shared *shared, size_t size, rr_error *error) {
    *shared = (rr_shared){.size = size, .fd = -1};
    do {
        rr_shared_unmap(shared);
        getentropy(&shared->segment, sizeof shared->segment);
        shared->segment &= INT32_MAX;
        shared->section = CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, (DWORD)(size >> 32),
                                             (DWORD)size, name_of(shared->segment).text);
    } while (shared->section && GetLastError() == ERROR_ALREADY_EXISTS);
    return map_section(shared) || rr_fail_errno(error, "cannot get %zu MiB of shared memory", size >> 20);
}

/* The channel has opened the section. */
bool rr_shared_map(rr_shared *shared) {
    shared->size = 0;
    return map_section(shared);
}

void *rr_shared_open_section(int segment) {
    return OpenFileMappingW(FILE_MAP_WRITE, FALSE, name_of(segment).text);
}

void rr_shared_unmap(rr_shared *shared) {
    if (shared->base) UnmapViewOfFile(shared->base);
    if (shared->section) CloseHandle(shared->section);
    shared->base = shared->section = NULL;
}

/* Only a fork or an attach needs it, and Windows has neither. */
bool rr_shared_replace(rr_shared *shared, rr_shared *fresh, rr_error *error) {
    (void)shared;
    rr_shared_unmap(fresh);
    return rr_fail(error, "Windows cannot replace shared memory in place");
}

void rr_shared_prefault(void *start, size_t size) {
    (void)start, (void)size;
}
