/* Apart from check.c, so that a fuzzer can use the checks and keep libFuzzer's main. */
#include "check.h"

int main(int count, char **arguments) {
    (void)count;
    return check_run(arguments + 1);
}
