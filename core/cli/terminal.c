#include "cli/terminal.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

size_t rr_terminal_width(void) {
    if (!isatty(STDOUT_FILENO)) return 0;
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col) return size.ws_col;
    const char *columns = getenv("COLUMNS");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    return width > 0 ? (size_t)width : 80;
}

static bool takes_colour(void) {
    static int coloured = -1;
    if (coloured < 0) {
        const char *refused = getenv("NO_COLOR");
        const char *terminal = getenv("TERM");
        coloured =
            isatty(STDOUT_FILENO) && !(refused && refused[0]) && !(terminal && strcmp(terminal, "dumb") == 0);
    }
    return coloured;
}

void rr_style_begin(rr_buffer *out, rr_text_style style) {
    static const char *const codes[] = {"", "\033[1m", "\033[2m"};
    if (takes_colour()) rr_buffer_string(out, codes[style]);
}

void rr_style_end(rr_buffer *out, rr_text_style style) {
    if (style != RR_STYLE_PLAIN && takes_colour()) rr_buffer_string(out, "\033[0m");
}

void rr_styled(rr_buffer *out, rr_text_style style, const char *text) {
    rr_style_begin(out, style);
    rr_text_terminal(out, rr_bytes_of(text));
    rr_style_end(out, style);
}
