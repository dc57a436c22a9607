#include "cli/list.h"

#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/terminal.h"

enum { TERMINAL_ROWS = 25 };

unsigned rr_list_choice(const rr_command *command, const char *option, const char *word,
                        const char *const *choices) {
    char all[128] = "";
    for (unsigned at = 0; choices[at]; at++) {
        if (strcmp(word, choices[at]) == 0) return at;
        size_t size = strlen(all);
        snprintf(all + size, sizeof all - size, "%s%s",
                 at == 0           ? ""
                 : choices[at + 1] ? ", "
                                   : " or ",
                 choices[at]);
    }
    rr_command_misuse(command, "%s needs %s, not \"%s\"", option, all, word);
}

size_t rr_list_limit(const rr_command *command, const char *option, bool json) {
    if (option) return rr_command_number(command, "--limit", option);
    return !json && isatty(STDOUT_FILENO) ? TERMINAL_ROWS : 0;
}

void rr_list_left_out(rr_buffer *out, size_t count) {
    if (count == 0) return;
    char line[80];
    snprintf(line, sizeof line, "and %s more (--limit 0 lists all)", rr_text_count(count).text);
    rr_styled(out, RR_STYLE_DIM, line);
    rr_buffer_byte(out, '\n');
}
