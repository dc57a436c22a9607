/* One line that tells the user what failed and why. */
#ifndef RR_BASE_ERROR_H
#define RR_BASE_ERROR_H

#include <stdbool.h>

#include "base/compiler.h"

typedef struct {
    char message[1024];
} rr_error;

/* Both set the message and return false, so that a failing function can `return rr_fail(...)`. */
bool rr_fail(rr_error *error, const char *format, ...) RR_PRINTF(2, 3);

/* Appends ": " and the text of errno, which it leaves unchanged. */
bool rr_fail_errno(rr_error *error, const char *format, ...) RR_PRINTF(2, 3);

/* Prints "rrtrace: ..." on stderr, with control characters escaped. It allocates nothing. */
void rr_say(const char *format, ...) RR_PRINTF(1, 2);

#endif
