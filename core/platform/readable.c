#include "platform/readable.h"

#include <unistd.h>

/* The kernel answers a bad address with EFAULT. */
bool rr_is_readable(const void *address, size_t size) {
    int ends[2];
    if (!address || pipe(ends) != 0) return false;
    bool copied = write(ends[1], address, size) == (ssize_t)size;
    close(ends[0]);
    close(ends[1]);
    return copied;
}
