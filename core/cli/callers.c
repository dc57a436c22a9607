/* rrtrace callers: who calls a method, by the nearest frame of the application's own. */
#include "analysis/near.h"
#include "base/text.h"
#include "cli/groups.h"
#include "cli/table.h"

/* The tally has methods, under each its nearest callers, and under those the rest of the chains. */
enum { FACET_METHODS, FACET_CALLERS, FACET_UNCALLED };

typedef struct {
    rr_inquiry inquiry;
    bool *wanted; /* by name; NULL for whatever was traced with --target */
    rr_tally tally;
    rr_buffer chain;
} search;

static bool is_wanted(const search *search, const rr_span *span) {
    if (search->wanted) return search->wanted[span->name];
    rr_detail callers;
    return span->details.size && rr_details_find(span->details, "callers", RR_DETAIL_FRAMES, &callers);
}

static void on_enter(void *context, rr_span *span) {
    search *search = context;
    if (!is_wanted(search, span)) return;
    uint32_t method = rr_tally_add(&search->tally, RR_TALLY_ROOT, FACET_METHODS,
                                   rr_bytes_of(rr_inquiry_name(&search->inquiry, span->name)->text));
    rr_inquiry_chain(&search->inquiry, span, &search->chain);
    if (search->chain.size == 0) {
        rr_tally_add(&search->tally, method, FACET_UNCALLED, (rr_bytes){0});
        return;
    }
    rr_cursor chain = rr_cursor_over(rr_buffer_bytes(&search->chain));
    uint32_t nearest = (uint32_t)rr_cursor_varint(&chain);
    uint32_t caller = rr_tally_add_named(&search->tally, method, FACET_CALLERS, nearest, (rr_bytes){0});
    if (caller)
        rr_tally_add(&search->tally, caller, RR_FACET_CHAINS,
                     (rr_bytes){chain.at, (size_t)(chain.end - chain.at)});
}

static void add_caller(search *search, uint32_t caller) {
    rr_inquiry *inquiry = &search->inquiry;
    rr_bytes unused;
    uint32_t name = rr_tally_name(&search->tally, caller, &unused);
    rr_groups_add_count(inquiry, rr_tally_count(&search->tally, caller));
    rr_styled(&inquiry->out, RR_STYLE_BOLD, rr_inquiry_name(inquiry, name)->text);
    rr_buffer_string(&inquiry->out, "  ");
    rr_inquiry_add_place(inquiry, name);
    rr_buffer_byte(&inquiry->out, '\n');
    rr_groups_add_chains(inquiry, &search->tally, caller);
}

static void add_method(search *search, uint32_t method, size_t limit) {
    rr_buffer *out = &search->inquiry.out;
    uint64_t calls = rr_tally_count(&search->tally, method);
    rr_buffer_printf(out, "%s call%s of ", rr_text_count(calls).text, calls == 1 ? "" : "s");
    rr_text_terminal(out, rr_tally_key(&search->tally, method));
    rr_buffer_string(out, "\n");
    size_t count;
    const uint32_t *callers = rr_tally_ranked(&search->tally, method, FACET_CALLERS, &count);
    for (size_t at = 0; at < count && at < limit; at++) add_caller(search, callers[at]);
    rr_groups_add_rest(&search->inquiry, count, limit);
    const uint32_t *uncalled = rr_tally_ranked(&search->tally, method, FACET_UNCALLED, &count);
    if (count == 0) return;
    rr_groups_add_count(&search->inquiry, rr_tally_count(&search->tally, *uncalled));
    rr_buffer_string(out, "(the top level, or no traced method)\n");
}

static int run(const rr_command *command, char **arguments) {
    const char *all_frames = NULL, *limit_text = NULL;
    rr_command_parse(command, arguments,
                     (rr_option[]){RR_ALL_FRAMES_OPTION(&all_frames), RR_LIMIT_OPTION(&limit_text), {0}}, 1,
                     2);
    size_t limit = rr_groups_limit(command, limit_text);
    const char *wanted = arguments[1];
    search search = {.inquiry = rr_inquiry_open(arguments[0], all_frames)};
    uint32_t kinds = RR_CALL_KINDS | RR_KINDS(RR_KIND_SPAN) | RR_KINDS(RR_KIND_SYSCALL);
    if (wanted) search.wanted = rr_inquiry_find_methods(&search.inquiry, wanted, kinds);
    rr_trace_walk(search.inquiry.trace, &(rr_visitor){.enter = on_enter}, &search);

    size_t count;
    const uint32_t *methods = rr_tally_ranked(&search.tally, RR_TALLY_ROOT, FACET_METHODS, &count);
    for (size_t at = 0; at < count && at < limit; at++) {
        if (at) rr_buffer_byte(&search.inquiry.out, '\n');
        add_method(&search, methods[at], limit);
    }
    rr_groups_add_rest(&search.inquiry, count, limit);
    if (count == 0 && wanted) rr_inquiry_say_missing(&search.inquiry, "call of", wanted, kinds);
    if (count == 0 && !wanted) rr_say("the trace has no call of a --target; name a method after the file");
    rr_inquiry_close(&search.inquiry, "target");
    free(search.wanted);
    rr_tally_free(&search.tally);
    rr_buffer_free(&search.chain);
    return count ? RR_EXIT_OK : RR_EXIT_FAILURE;
}

RR_COMMAND(.name = "callers", .operands = "FILE [METHOD]",
           .summary = "who calls METHOD, or the trace's targets, in the application's own code",
           .examples = "  rrtrace callers app.rrtrace 'Order#total'\n"
                       "  rrtrace callers app.rrtrace total --all-frames",
           .run = run)
