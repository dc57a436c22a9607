/* rrtrace callers: who calls a method, by the nearest frame of the application's own. */
#include "base/text.h"
#include "cli/groups.h"

/* The tree of counts has methods, under each its nearest callers, and under those the rest of the chains. */
enum { FACET_METHODS, FACET_CALLERS, FACET_UNCALLED };

static bool has_callers(rr_kind kind) {
    return rr_kind_is_work(kind) || kind == RR_KIND_SYSCALL;
}

/* With no method named, it is whatever was traced with --target. */
static bool is_wanted(const rr_lookup *lookup, const rr_span *span) {
    if (lookup->wanted) return lookup->wanted[span->name];
    rr_detail callers;
    return span->details.size && rr_details_find(span->details, "callers", RR_DETAIL_FRAMES, &callers);
}

static void on_enter(void *context, rr_span *span) {
    rr_lookup *lookup = context;
    if (!is_wanted(lookup, span)) return;
    rr_count_tree *counts = &lookup->counts;
    /* By its text alone, since a method that was redefined has several names. */
    uint32_t method = rr_count_tree_add(counts, RR_COUNT_TREE_ROOT, FACET_METHODS, 0,
                                        rr_bytes_of(rr_lookup_name(lookup, span->name)->text));
    rr_cursor chain = rr_cursor_over(rr_lookup_chain(lookup, span));
    if (!rr_cursor_more(&chain)) {
        rr_count_tree_add(counts, method, FACET_UNCALLED, 0, (rr_bytes){0});
        return;
    }
    uint32_t nearest = (uint32_t)rr_cursor_varint(&chain);
    uint32_t caller = rr_count_tree_add(counts, method, FACET_CALLERS, nearest, (rr_bytes){0});
    rr_count_tree_add_variant(counts, caller, RR_FACET_CHAINS,
                              (rr_bytes){chain.at, (size_t)(chain.end - chain.at)});
}

static void add_caller(rr_lookup *lookup, uint32_t caller) {
    rr_groups_add_heading(lookup, caller);
    rr_buffer_string(&lookup->out, "  ");
    rr_lookup_add_place(lookup, rr_groups_name(lookup, caller));
    rr_buffer_byte(&lookup->out, '\n');
    rr_groups_add_chains(lookup, caller);
}

static void add_method(rr_lookup *lookup, uint32_t method, size_t limit) {
    rr_buffer *out = &lookup->out;
    uint64_t calls = rr_count_tree_count(&lookup->counts, method);
    rr_bytes text;
    rr_count_tree_name(&lookup->counts, method, &text);
    rr_buffer_printf(out, "%s call%s of ", rr_text_count(calls).text, calls == 1 ? "" : "s");
    rr_text_terminal(out, text);
    rr_buffer_byte(out, '\n');
    size_t count;
    const uint32_t *callers = rr_count_tree_ranked(&lookup->counts, method, FACET_CALLERS, &count);
    for (size_t at = 0; at < count && at < limit; at++) add_caller(lookup, callers[at]);
    rr_groups_add_rest(lookup, count, limit);
    const uint32_t *uncalled = rr_count_tree_ranked(&lookup->counts, method, FACET_UNCALLED, &count);
    if (count == 0) return;
    rr_groups_add_count(lookup, *uncalled);
    rr_buffer_string(out, "(the top level, or no traced method)\n");
}

static int run(const rr_command *command, char **arguments) {
    const char *all_frames = NULL, *limit_text = NULL;
    rr_command_parse(command, arguments,
                     (rr_option[]){RR_ALL_FRAMES_OPTION(&all_frames), RR_LIMIT_OPTION(&limit_text), {0}}, 1,
                     2);
    size_t limit = rr_groups_limit(command, limit_text);
    const char *wanted = arguments[1];
    rr_lookup lookup = rr_lookup_open(arguments[0], all_frames);
    if (wanted) rr_lookup_want(&lookup, wanted, has_callers);
    rr_reading_walk(lookup.reading, &(rr_visitor){.enter = on_enter}, &lookup);

    size_t count;
    const uint32_t *methods = rr_count_tree_ranked(&lookup.counts, RR_COUNT_TREE_ROOT, FACET_METHODS, &count);
    for (size_t at = 0; at < count && at < limit; at++) {
        if (at) rr_buffer_byte(&lookup.out, '\n');
        add_method(&lookup, methods[at], limit);
    }
    rr_groups_add_rest(&lookup, count, limit);
    if (count == 0 && wanted) rr_lookup_say_missing(&lookup, "call of", wanted, has_callers);
    if (count == 0 && !wanted) rr_say("the trace has no call of a --target; name a method after the file");
    rr_lookup_close(&lookup, (const char *[]){"target_unmatched", "code_unread", NULL});
    return count ? RR_EXIT_OK : RR_EXIT_FAILURE;
}

RR_COMMAND(.name = "callers", .operands = "FILE [METHOD]",
           .summary = "who calls METHOD, or the trace's targets, in the application's own code",
           .examples = "  rrtrace callers app.rrtrace 'Order#total'\n"
                       "  rrtrace callers app.rrtrace total --all-frames",
           .run = run)
