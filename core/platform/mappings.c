#include "platform/mappings.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool rr_process_maps(uint32_t pid, uint64_t inode) {
    char path[40], wanted[32], line[512];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/maps", pid);
    snprintf(wanted, sizeof wanted, " %" PRIu64 " ", inode);
    FILE *maps = fopen(path, "re");
    if (!maps) return false;
    bool found = false;
    while (!found && fgets(line, sizeof line, maps)) found = strstr(line, wanted) && strstr(line, "rrtrace");
    fclose(maps);
    return found;
}
