/* A comparison as a table, and as one JSON object. */
#include <stdio.h>

#include "analysis/describe_json.h"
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

void rr_diff_json(const rr_diff *diff, rr_buffer *out) {
    rr_json *json = &(rr_json){.out = out};
    rr_json_object(json, NULL);
    for (int side = RR_OLD; side <= RR_NEW; side++) {
        const rr_trace *trace = diff->readings[side]->trace;
        rr_json_object(json, SIDES[side]);
        rr_json_int(json, "calls", (int64_t)diff->changes.sums[side].calls);
        rr_json_int(json, "dropped", (int64_t)diff->readings[side]->dropped);
        rr_json_int(json, "duration_ns", trace->duration);
        rr_caveats_json(&diff->changes.caveats[side], trace, json);
        rr_json_end_object(json);
    }
    if (diff->checking) rr_json_bool(json, "passed", diff->failures.size == 0);
    rr_json_array(json, "methods");
    for (size_t at = 0; at < diff->shown; at++) {
        const rr_diff_row *row = &diff->rows.items[at];
        const rr_totals *before = &row->method->sides[RR_OLD], *after = &row->method->sides[RR_NEW];
        rr_json_object(json, NULL);
        rr_json_string(json, "name", row->method->name.text);
        rr_describe_place_json(json, &row->method->name);
        rr_json_int(json, "old_calls", (int64_t)before->calls);
        rr_json_int(json, "new_calls", (int64_t)after->calls);
        rr_json_int(json, "old_total_ns", before->total_ns);
        rr_json_int(json, "new_total_ns", after->total_ns);
        rr_json_int(json, "old_self_ns", before->self_ns);
        rr_json_int(json, "new_self_ns", after->self_ns);
        if (diff->checking) rr_json_bool(json, "over", row->over);
        rr_json_end_object(json);
    }
    rr_json_end_array(json);
    rr_json_end_object(json);
    rr_json_end_line(json);
}
