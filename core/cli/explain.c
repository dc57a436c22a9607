/* rrtrace explain: why a method's slowest call was slower than its usual call. */
#include "analysis/explain.h"
#include "cli/command.h"

static int run(const rr_command *command, char **arguments) {
    const char *json = NULL;
    rr_command_parse(command, arguments, (rr_option[]){{"--json", NULL, "print JSON", &json}, {0}}, 2, 2);
    rr_reading *reading = rr_command_open(arguments[0]);
    rr_explanation explanation;
    rr_error error;
    bool found = rr_explain(&explanation, reading, arguments[1], &error);
    if (found) {
        rr_buffer out = {0};
        (json ? rr_explanation_json : rr_explanation_text)(&explanation, &out);
        rr_command_print(&out);
        rr_buffer_free(&out);
    } else {
        rr_say("%s", error.message);
    }
    rr_explanation_free(&explanation);
    rr_command_close(reading);
    return found ? RR_EXIT_OK : RR_EXIT_FAILURE;
}

RR_COMMAND(.name = "explain", .operands = "FILE METHOD",
           .summary = "why METHOD's slowest call was slower than its usual call",
           .examples = "  rrtrace explain app.rrtrace 'OrdersController#show'\n"
                       "  rrtrace explain app.rrtrace render --json",
           .run = run)
