/* A comparison as a table, and as one JSON object. */
#include <stdio.h>

#include "analysis/json.h"
#include "base/text.h"
#include "cli/diff.h"
#include "cli/list.h"
#include "cli/table.h"

static const char *const SIDES[] = {"old", "new"};

static int64_t minus(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

static rr_short_text change_in_calls(const rr_totals *sides) {
    uint64_t before = sides[RR_OLD].calls, after = sides[RR_NEW].calls;
    rr_short_text result;
    if (before == after || !before || !after)
        snprintf(result.text, sizeof result.text, "%s", before == after ? "same" : after ? "new" : "gone");
    else
        snprintf(result.text, sizeof result.text, "%+.1f%%",
                 100 * ((double)after - (double)before) / (double)before);
    return result;
}

static void add_time_change(rr_table *table, int64_t before, int64_t after) {
    char text[sizeof(rr_short_text) + 1];
    snprintf(text, sizeof text, "%s%s", after > before ? "+" : "",
             rr_text_duration(minus(after, before)).text);
    rr_table_cell(table, text);
}

static void write_table(const rr_diff *diff, rr_buffer *out) {
    static const char *const titles[] = {"old calls", "new calls", "change", "self", "total"};
    rr_table table = {0};
    for (size_t at = 0; at < RR_COUNT(titles); at++) rr_table_column(&table, titles[at], RR_TABLE_NUMBER);
    rr_table_column(&table, "method", RR_TABLE_TEXT);
    rr_table_column(&table, "defined at", RR_TABLE_PLACE);
    for (size_t at = 0; at < diff->shown; at++) {
        const rr_change *method = diff->rows.items[at].method;
        const rr_totals *before = &method->sides[RR_OLD], *after = &method->sides[RR_NEW];
        rr_table_count(&table, before->calls);
        rr_table_count(&table, after->calls);
        rr_table_cell(&table, change_in_calls(method->sides).text);
        add_time_change(&table, before->self_ns, after->self_ns);
        add_time_change(&table, before->total_ns, after->total_ns);
        rr_table_cell(&table, method->name.text);
        rr_table_place(&table, method->trace, &method->name);
    }
    rr_table_finish(&table, out);
    rr_list_left_out(out, diff->rows.count - diff->shown);
}

void rr_diff_text(const rr_diff *diff, rr_buffer *out) {
    const rr_totals *sums = diff->changes.sums;
    rr_buffer_printf(out, "Calls went from %s to %s (%s), and the trace's length from %s to %s.\n",
                     rr_text_count(sums[RR_OLD].calls).text, rr_text_count(sums[RR_NEW].calls).text,
                     change_in_calls(sums).text,
                     rr_text_duration(diff->readings[RR_OLD]->trace->duration).text,
                     rr_text_duration(diff->readings[RR_NEW]->trace->duration).text);
    rr_caveats_text(&diff->changes.caveats[RR_OLD], diff->readings[RR_OLD]->trace, "Old trace: ", out);
    rr_caveats_text(&diff->changes.caveats[RR_NEW], diff->readings[RR_NEW]->trace, "New trace: ", out);
    rr_buffer_string(out, diff->shown ? "\n" : "\nNo method changed.\n");
    if (diff->shown) write_table(diff, out);
    if (diff->checking && diff->failures.size == 0)
        rr_buffer_printf(out, "\nThe check passed: no call count grew by more than %g%%.\n", diff->percent);
}

static void write_pair(rr_buffer *out, const char *label, int64_t before, int64_t after) {
    rr_buffer_printf(out, ",\"old_%s\":%lld,\"new_%s\":%lld", label, (long long)before, label,
                     (long long)after);
}

void rr_diff_json(const rr_diff *diff, rr_buffer *out) {
    for (int side = RR_OLD; side <= RR_NEW; side++) {
        const rr_trace *trace = diff->readings[side]->trace;
        rr_buffer_printf(out, "%c\"%s\":{\"calls\":", side == RR_OLD ? '{' : ',', SIDES[side]);
        rr_buffer_decimal(out, (int64_t)diff->changes.sums[side].calls);
        rr_json_number(out, "dropped", (int64_t)diff->readings[side]->dropped);
        rr_json_number(out, "duration_ns", trace->duration);
        rr_caveats_json(&diff->changes.caveats[side], trace, out);
        rr_buffer_byte(out, '}');
    }
    if (diff->checking) rr_buffer_printf(out, ",\"passed\":%s", diff->failures.size ? "false" : "true");
    rr_buffer_string(out, ",\"methods\":[");
    for (size_t at = 0; at < diff->shown; at++) {
        const rr_diff_row *row = &diff->rows.items[at];
        const rr_totals *before = &row->method->sides[RR_OLD], *after = &row->method->sides[RR_NEW];
        rr_json_item(out, rr_bytes_of(row->method->name.text));
        rr_json_place(out, &row->method->name);
        write_pair(out, "calls", (int64_t)before->calls, (int64_t)after->calls);
        write_pair(out, "total_ns", before->total_ns, after->total_ns);
        write_pair(out, "self_ns", before->self_ns, after->self_ns);
        if (diff->checking) rr_buffer_printf(out, ",\"over\":%s", row->over ? "true" : "false");
        rr_buffer_byte(out, '}');
    }
    rr_buffer_string(out, "]}\n");
}
