#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

#define FORMAT_INTO(error, format)                                                                           \
    do {                                                                                                     \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        vsnprintf((error)->message, sizeof(error)->message, format, arguments);                              \
        va_end(arguments);                                                                                   \
    } while (0)

bool rr_fail(rr_error *error, const char *format, ...) {
    FORMAT_INTO(error, format);
    return false;
}

bool rr_fail_errno(rr_error *error, const char *format, ...) {
    int cause = errno;
    FORMAT_INTO(error, format);
    size_t used = strlen(error->message);
    snprintf(error->message + used, sizeof error->message - used, ": %s", strerror(cause));
    errno = cause;
    return false;
}

void rr_say(const char *format, ...) {
    rr_error words;
    FORMAT_INTO(&words, format);
    uint8_t room[6 * sizeof words.message + 256]; /* an escape takes six bytes at most, so it never grows */
    rr_buffer line = {room, 0, sizeof room};
    rr_buffer_string(&line, "rrtrace: ");
    rr_text_terminal(&line, rr_bytes_of(words.message));
    rr_buffer_byte(&line, '\n');
    fwrite(line.data, 1, line.size, stderr);
}
