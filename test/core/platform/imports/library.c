/* Reaches libc in each way that a library can. Every function gives what `dup(-1)` gave. */
#include <unistd.h>

int (*table[])(int) = {dup};

int by_call(void) {
    return dup(-1);
}

int by_table(void) {
    return table[0](-1);
}

int by_address(void) {
    int (*volatile address)(int) = dup;
    return address(-1);
}
