/* rrtrace defines: where methods were defined, and which of the application's lines asked for it. */
#include "analysis/near.h"
#include "cli/groups.h"
#include "cli/table.h"

typedef struct {
    rr_inquiry inquiry;
    bool *wanted; /* by name; NULL for all */
    rr_tally tally;
    rr_buffer chain;
} search;

static void on_instant(void *context, rr_span *span) {
    search *search = context;
    if (rr_inquiry_name(&search->inquiry, span->name)->kind != RR_KIND_DEFINE) return;
    if (search->wanted && !search->wanted[span->name]) return;
    uint32_t group = rr_tally_add_named(&search->tally, RR_TALLY_ROOT, 0, span->name,
                                        rr_inquiry_text(&search->inquiry, span, "method"));
    rr_inquiry_chain(&search->inquiry, span, &search->chain);
    rr_tally_add(&search->tally, group, RR_FACET_CHAINS, rr_buffer_bytes(&search->chain));
}

static void add_group(search *search, uint32_t group) {
    rr_inquiry *inquiry = &search->inquiry;
    rr_bytes method;
    uint32_t name = rr_tally_name(&search->tally, group, &method);
    rr_groups_add_count(inquiry, rr_tally_count(&search->tally, group));
    rr_styled(&inquiry->out, RR_STYLE_BOLD, rr_inquiry_name(inquiry, name)->text);
    rr_buffer_string(&inquiry->out, "\n" RR_GROUP_INDENT "defined at ");
    rr_inquiry_add_site(inquiry, name, method);
    rr_buffer_byte(&inquiry->out, '\n');
    rr_groups_add_chains(inquiry, &search->tally, group);
}

static int run(const rr_command *command, char **arguments) {
    const char *all_frames = NULL;
    rr_command_parse(command, arguments, (rr_option[]){RR_ALL_FRAMES_OPTION(&all_frames), {0}}, 1, 2);
    const char *wanted = arguments[1];
    search search = {.inquiry = rr_inquiry_open(arguments[0], all_frames)};
    if (wanted) search.wanted = rr_inquiry_find_methods(&search.inquiry, wanted, RR_KINDS(RR_KIND_DEFINE));
    rr_trace_walk(search.inquiry.trace, &(rr_visitor){.instant = on_instant}, &search);

    /* In the order of the program, so that the definition that stands comes last. */
    for (uint32_t entry = 1; entry < search.tally.entries.count; entry++)
        if (search.tally.entries.items[entry].parent == RR_TALLY_ROOT) add_group(&search, entry);
    bool found = search.tally.entries.count > 0;
    bool recorded = found || rr_inquiry_recorded(&search.inquiry, "defines");
    if (!recorded)
        rr_say("definitions were not recorded; trace with --events defines");
    else if (!found && wanted)
        rr_inquiry_say_missing(&search.inquiry, "definition of", wanted, RR_KINDS(RR_KIND_DEFINE));
    else if (!found)
        rr_buffer_string(&search.inquiry.out, "No definitions.\n");
    rr_inquiry_close(&search.inquiry, "definitions");
    free(search.wanted);
    rr_tally_free(&search.tally);
    rr_buffer_free(&search.chain);
    return found || (recorded && !wanted) ? RR_EXIT_OK : RR_EXIT_FAILURE;
}

RR_COMMAND(.name = "defines", .operands = "FILE [NAME]",
           .summary = "where methods were defined, in a trace made with --events defines",
           .examples = "  rrtrace defines app.rrtrace 'Post#author'", .run = run)
