/* rrtrace defines: where methods were defined, and which of the application's lines asked for it. */
#include "analysis/near.h"
#include "cli/groups.h"

static void on_instant(void *context, rr_span *span) {
    rr_inquiry *inquiry = context;
    if (rr_inquiry_name(inquiry, span->name)->kind != RR_KIND_DEFINE) return;
    if (inquiry->wanted && !inquiry->wanted[span->name]) return;
    uint32_t group = rr_groups_count_site(inquiry, RR_TALLY_ROOT, 0, span);
    rr_tally_add_variant(&inquiry->tally, group, RR_FACET_CHAINS, rr_inquiry_chain(inquiry, span));
}

static void add_group(rr_inquiry *inquiry, uint32_t group) {
    rr_groups_add_heading(inquiry, group);
    rr_buffer_byte(&inquiry->out, '\n');
    rr_groups_add_site(inquiry, group, group, "defined");
    rr_groups_add_chains(inquiry, group);
}

static int run(const rr_command *command, char **arguments) {
    const char *all_frames = NULL;
    rr_command_parse(command, arguments, (rr_option[]){RR_ALL_FRAMES_OPTION(&all_frames), {0}}, 1, 2);
    const char *wanted = arguments[1];
    rr_inquiry inquiry = rr_inquiry_open(arguments[0], all_frames);
    if (wanted) rr_inquiry_want(&inquiry, wanted, RR_KINDS(RR_KIND_DEFINE));
    rr_trace_walk(inquiry.trace, &(rr_visitor){.instant = on_instant}, &inquiry);

    /* In the order of the program, so that the definition that stands comes last. */
    for (uint32_t entry = 1; entry < inquiry.tally.entries.count; entry++)
        if (inquiry.tally.entries.items[entry].parent == RR_TALLY_ROOT) add_group(&inquiry, entry);
    bool found = inquiry.tally.entries.count > 0;
    bool recorded = found || rr_inquiry_recorded(&inquiry, "defines");
    if (!recorded)
        rr_say("definitions were not recorded; trace with --events defines");
    else if (!found && wanted)
        rr_inquiry_say_missing(&inquiry, "definition of", wanted, RR_KINDS(RR_KIND_DEFINE));
    else if (!found)
        rr_buffer_string(&inquiry.out, "No definitions.\n");
    rr_inquiry_close(&inquiry, "definitions");
    return found || (recorded && !wanted) ? RR_EXIT_OK : RR_EXIT_FAILURE;
}

RR_COMMAND(.name = "defines", .operands = "FILE [NAME]",
           .summary = "where methods were defined, in a trace made with --events defines",
           .examples = "  rrtrace defines app.rrtrace 'Post#author'", .run = run)
