/* rrtrace defines: where methods were defined, and which of the application's lines asked for it. */
#include "cli/groups.h"

static bool is_definition(rr_kind kind) {
    return kind == RR_KIND_DEFINE;
}

static void on_instant(void *context, rr_span *span) {
    rr_lookup *lookup = context;
    if (!is_definition(rr_lookup_name(lookup, span->name)->kind)) return;
    if (lookup->wanted && !lookup->wanted[span->name]) return;
    uint32_t group = rr_groups_count_site(lookup, RR_COUNT_TREE_ROOT, 0, span);
    rr_count_tree_add_variant(&lookup->counts, group, RR_FACET_CHAINS, rr_lookup_chain(lookup, span));
}

static void add_group(rr_lookup *lookup, uint32_t group) {
    rr_groups_add_heading(lookup, group);
    rr_buffer_byte(&lookup->out, '\n');
    rr_groups_add_site(lookup, group, group, "defined");
    rr_groups_add_chains(lookup, group);
}

static int run(const rr_command *command, char **arguments) {
    const char *all_frames = NULL;
    rr_command_parse(command, arguments, (rr_option[]){RR_ALL_FRAMES_OPTION(&all_frames), {0}}, 1, 2);
    const char *wanted = arguments[1];
    rr_lookup lookup = rr_lookup_open(arguments[0], all_frames);
    if (wanted) rr_lookup_want(&lookup, wanted, is_definition);
    rr_reading_walk(lookup.reading, &(rr_visitor){.instant = on_instant}, &lookup);

    /* In the order of the program, so that the definition that stands comes last. */
    for (uint32_t entry = 1; entry < lookup.counts.entries.count; entry++)
        if (lookup.counts.entries.items[entry].parent == RR_COUNT_TREE_ROOT) add_group(&lookup, entry);
    bool found = lookup.counts.entries.count > 0;
    bool recorded = found || rr_lookup_recorded(&lookup, "defines");
    if (!recorded)
        rr_say("definitions were not recorded; trace with --events defines");
    else if (!found && wanted)
        rr_lookup_say_missing(&lookup, "definition of", wanted, is_definition);
    else if (!found)
        rr_buffer_string(&lookup.out, "No definitions.\n");
    rr_lookup_close(&lookup, (const char *[]){"code_unread", NULL});
    return found || (recorded && !wanted) ? RR_EXIT_OK : RR_EXIT_FAILURE;
}

RR_COMMAND(.name = "defines", .operands = "FILE [NAME]",
           .summary = "where methods were defined, in a trace made with --events defines",
           .examples = "  rrtrace defines app.rrtrace 'Post#author'", .run = run)
