/* rrtrace assigns: the history of the watched variables. It is printed as it is read, however long. */
#include <inttypes.h>

#include "analysis/describe.h"
#include "base/text.h"
#include "cli/groups.h"
#include "cli/terminal.h"

typedef struct {
    rr_lookup lookup;
    rr_bytes class_name;  /* empty for any */
    const char *variable; /* likewise */
    uint64_t shown, total;
} assign_search;

static bool is_assignment(rr_kind kind) {
    return kind == RR_KIND_ASSIGN;
}

static bool is_wanted(const assign_search *search, const rr_span *span) {
    const rr_lookup *lookup = &search->lookup;
    if (search->variable[0] && strcmp(search->variable, rr_lookup_name(lookup, span->name)->text) != 0)
        return false;
    return search->class_name.size == 0 ||
           rr_bytes_equal(search->class_name, rr_lookup_text(lookup, span, "class")) ||
           rr_bytes_equal(search->class_name, rr_lookup_text(lookup, span, "watched_class"));
}

static void add_aside(rr_buffer *out, const char *word, rr_bytes text) {
    if (text.size == 0) return;
    rr_styled(out, RR_STYLE_DIM, word);
    rr_text_terminal(out, text);
}

static void on_instant(void *context, rr_span *span) {
    assign_search *search = context;
    rr_lookup *lookup = &search->lookup;
    const rr_name *name = rr_lookup_name(lookup, span->name);
    if (!is_assignment(name->kind)) return;
    search->total++;
    if (!is_wanted(search, span)) return;
    search->shown++;
    rr_buffer *out = &lookup->out;
    rr_describe_duration(out, 9, "", span->start);
    rr_buffer_string(out, "  ");
    rr_text_terminal(out, rr_lookup_text(lookup, span, "class"));
    rr_styled(out, RR_STYLE_BOLD, name->text);
    add_aside(out, " = ", rr_lookup_text(lookup, span, "value"));
    rr_buffer_string(out, "\n" RR_GROUP_INDENT "at ");
    rr_lookup_add_site(lookup, span->name, rr_lookup_text(lookup, span, "method"));
    add_aside(out, " by ", rr_lookup_text(lookup, span, "via"));
    if (lookup->trace->processes.count > 1)
        rr_buffer_printf(out, ", pid %" PRIu32, rr_trace_process_of(lookup->trace, span->track)->pid);
    rr_buffer_byte(out, '\n');
    rr_lookup_add_chain(lookup, rr_lookup_chain(lookup, span), RR_GROUP_INDENT "  ");
    rr_command_pass(out);
}

/* "Order" in any form that --watch takes: "Order@total", "Order#@total", "::Order.@total". */
static rr_bytes class_in(const char *filter) {
    if (strncmp(filter, "::", 2) == 0) filter += 2;
    size_t size = strcspn(filter, "@");
    if (size && filter[size] && strchr("#.", filter[size - 1])) size--;
    return (rr_bytes){(const uint8_t *)filter, size};
}

static int run(const rr_command *command, char **arguments) {
    const char *all_frames = NULL;
    rr_command_parse(command, arguments, (rr_option[]){RR_ALL_FRAMES_OPTION(&all_frames), {0}}, 1, 2);
    const char *filter = arguments[1] ? arguments[1] : "";
    assign_search search = {.lookup = rr_lookup_open(arguments[0], all_frames),
                            .class_name = class_in(filter),
                            .variable = filter + strcspn(filter, "@")};
    rr_reading_walk(search.lookup.reading, &(rr_visitor){.instant = on_instant}, &search);
    bool missing = search.total && !search.shown;
    if (missing) rr_lookup_say_missing(&search.lookup, "assignment to", filter, is_assignment);
    if (!search.total)
        rr_buffer_string(&search.lookup.out,
                         "No assignments. They are recorded for the variables of --watch.\n");
    rr_lookup_close(&search.lookup,
                    (const char *[]){"watch_unmatched", "watch_overflow", "code_unread", NULL});
    return missing ? RR_EXIT_FAILURE : RR_EXIT_OK;
}

RR_COMMAND(.name = "assigns", .operands = "FILE [VARIABLE]",
           .summary = "the history of the variables that were traced with --watch",
           .examples = "  rrtrace assigns app.rrtrace\n"
                       "  rrtrace assigns app.rrtrace 'Order@total'",
           .run = run)
