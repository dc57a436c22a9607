/* rrtrace callers: who calls a method, by the nearest frame of the application's own. */
#include "analysis/near.h"
#include "base/text.h"
#include "cli/groups.h"

/* The tally has methods, under each its nearest callers, and under those the rest of the chains. */
enum { FACET_METHODS, FACET_CALLERS, FACET_UNCALLED };

/* With no method named, it is whatever was traced with --target. */
static bool is_wanted(const rr_inquiry *inquiry, const rr_span *span) {
    if (inquiry->wanted) return inquiry->wanted[span->name];
    rr_detail callers;
    return span->details.size && rr_details_find(span->details, "callers", RR_DETAIL_FRAMES, &callers);
}

static void on_enter(void *context, rr_span *span) {
    rr_inquiry *inquiry = context;
    if (!is_wanted(inquiry, span)) return;
    rr_tally *tally = &inquiry->tally;
    /* By its text alone, since a method that was redefined has several names. */
    uint32_t method = rr_tally_add(tally, RR_TALLY_ROOT, FACET_METHODS, 0,
                                   rr_bytes_of(rr_inquiry_name(inquiry, span->name)->text));
    rr_cursor chain = rr_cursor_over(rr_inquiry_chain(inquiry, span));
    if (!rr_cursor_more(&chain)) {
        rr_tally_add(tally, method, FACET_UNCALLED, 0, (rr_bytes){0});
        return;
    }
    uint32_t nearest = (uint32_t)rr_cursor_varint(&chain);
    uint32_t caller = rr_tally_add(tally, method, FACET_CALLERS, nearest, (rr_bytes){0});
    rr_tally_add_variant(tally, caller, RR_FACET_CHAINS,
                         (rr_bytes){chain.at, (size_t)(chain.end - chain.at)});
}

static void add_caller(rr_inquiry *inquiry, uint32_t caller) {
    rr_groups_add_heading(inquiry, caller);
    rr_buffer_string(&inquiry->out, "  ");
    rr_inquiry_add_place(inquiry, rr_groups_name(inquiry, caller));
    rr_buffer_byte(&inquiry->out, '\n');
    rr_groups_add_chains(inquiry, caller);
}

static void add_method(rr_inquiry *inquiry, uint32_t method, size_t limit) {
    rr_buffer *out = &inquiry->out;
    uint64_t calls = rr_tally_count(&inquiry->tally, method);
    rr_bytes text;
    rr_tally_name(&inquiry->tally, method, &text);
    rr_buffer_printf(out, "%s call%s of ", rr_text_count(calls).text, calls == 1 ? "" : "s");
    rr_text_terminal(out, text);
    rr_buffer_byte(out, '\n');
    size_t count;
    const uint32_t *callers = rr_tally_ranked(&inquiry->tally, method, FACET_CALLERS, &count);
    for (size_t at = 0; at < count && at < limit; at++) add_caller(inquiry, callers[at]);
    rr_groups_add_rest(inquiry, count, limit);
    const uint32_t *uncalled = rr_tally_ranked(&inquiry->tally, method, FACET_UNCALLED, &count);
    if (count == 0) return;
    rr_groups_add_count(inquiry, *uncalled);
    rr_buffer_string(out, "(the top level, or no traced method)\n");
}

static int run(const rr_command *command, char **arguments) {
    const char *all_frames = NULL, *limit_text = NULL;
    rr_command_parse(command, arguments,
                     (rr_option[]){RR_ALL_FRAMES_OPTION(&all_frames), RR_LIMIT_OPTION(&limit_text), {0}}, 1,
                     2);
    size_t limit = rr_groups_limit(command, limit_text);
    const char *wanted = arguments[1];
    rr_inquiry inquiry = rr_inquiry_open(arguments[0], all_frames);
    uint32_t kinds = RR_CALL_KINDS | RR_KINDS(RR_KIND_SPAN) | RR_KINDS(RR_KIND_SYSCALL);
    if (wanted) rr_inquiry_want(&inquiry, wanted, kinds);
    rr_trace_walk(inquiry.trace, &(rr_visitor){.enter = on_enter}, &inquiry);

    size_t count;
    const uint32_t *methods = rr_tally_ranked(&inquiry.tally, RR_TALLY_ROOT, FACET_METHODS, &count);
    for (size_t at = 0; at < count && at < limit; at++) {
        if (at) rr_buffer_byte(&inquiry.out, '\n');
        add_method(&inquiry, methods[at], limit);
    }
    rr_groups_add_rest(&inquiry, count, limit);
    if (count == 0 && wanted) rr_inquiry_say_missing(&inquiry, "call of", wanted, kinds);
    if (count == 0 && !wanted) rr_say("the trace has no call of a --target; name a method after the file");
    rr_inquiry_close(&inquiry, "target");
    return count ? RR_EXIT_OK : RR_EXIT_FAILURE;
}

RR_COMMAND(.name = "callers", .operands = "FILE [METHOD]",
           .summary = "who calls METHOD, or the trace's targets, in the application's own code",
           .examples = "  rrtrace callers app.rrtrace 'Order#total'\n"
                       "  rrtrace callers app.rrtrace total --all-frames",
           .run = run)
