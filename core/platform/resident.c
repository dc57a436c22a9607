#include "platform/resident.h"

#ifdef __APPLE__
#include <mach/mach.h>

int64_t rr_resident_bytes(void) {
    mach_task_basic_info_data_t info;
    mach_msg_type_number_t count = MACH_TASK_BASIC_INFO_COUNT;
    kern_return_t result = task_info(mach_task_self(), MACH_TASK_BASIC_INFO, (task_info_t)&info, &count);
    return result == KERN_SUCCESS ? (int64_t)info.resident_size : 0;
}
#else
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int64_t rr_resident_bytes(void) {
    int before = errno;
    char text[128] = {0};
    int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    const char *second = fd >= 0 && read(fd, text, sizeof text - 1) > 0 ? strchr(text, ' ') : NULL;
    int64_t bytes = second ? strtoll(second, NULL, 10) * sysconf(_SC_PAGESIZE) : 0;
    if (fd >= 0) close(fd);
    errno = before;
    return bytes;
}
#endif
