/* A comparison as a table, and as one JSON object. */
#include <stdio.h>

#include "analysis/describe_json.h"
#include "base/text.h"
#include "cli/diff.h"
#include "cli/list.h"
#include "cli/table.h"

static const char *const SIDES[] = {"old", "new"};

rr_short_text rr_diff_calls_text(const rr_diff *diff, const rr_totals *sides, int side) {
    double calls = rr_diff_calls(diff, sides, side);
    rr_short_text text = rr_text_count(sides[side].calls);
    if (rr_diff_of_folders(diff) && calls < 100)
        snprintf(text.text, sizeof text.text, "%.3g", calls);
    else if (rr_diff_of_folders(diff))
        text = rr_text_count((uint64_t)(calls + 0.5));
    return text;
}

static rr_short_text change_in_calls(const rr_diff *diff, const rr_totals *sides) {
    double before = rr_diff_calls(diff, sides, RR_OLD), after = rr_diff_calls(diff, sides, RR_NEW);
    rr_short_text result;
    if (before == after || before == 0 || after == 0)
        snprintf(result.text, sizeof result.text, "%s",
                 before == after ? "same"
                 : after > 0     ? "new"
                                 : "gone");
    else
        snprintf(result.text, sizeof result.text, "%+.1f%%", 100 * (after - before) / before);
    return result;
}

static void add_time_change(rr_table *table, double ns) {
    char text[sizeof(rr_short_text) + 1];
    ns = RR_MAX(RR_MIN(ns, (double)RR_MAX_TIME), (double)-RR_MAX_TIME);
    snprintf(text, sizeof text, "%s%s", ns > 0 ? "+" : "", rr_text_duration((int64_t)ns).text);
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
        for (int side = RR_OLD; side <= RR_NEW; side++)
            rr_table_cell(&table, rr_diff_calls_text(diff, method->sides, side).text);
        rr_table_cell(&table, change_in_calls(diff, method->sides).text);
        add_time_change(&table, rr_diff_growth(diff, before->self_ns, after->self_ns));
        add_time_change(&table, rr_diff_growth(diff, before->total_ns, after->total_ns));
        rr_table_cell(&table, method->name.text);
        rr_table_place(&table, method->trace, &method->name);
    }
    rr_table_finish(&table, out);
    rr_list_left_out(out, diff->rows.count - diff->shown);
}

static void write_heading(const rr_diff *diff, rr_buffer *out) {
    const rr_totals *sums = diff->changes.sums;
    if (rr_diff_of_folders(diff)) {
        rr_buffer_printf(out, "The old traces hold %s requests, jobs or runs, and the new ones %s.\n",
                         rr_text_count(diff->units.units[RR_OLD]).text,
                         rr_text_count(diff->units.units[RR_NEW]).text);
        return;
    }
    rr_buffer_printf(out, "Calls went from %s to %s (%s), and the trace's length from %s to %s.\n",
                     rr_text_count(sums[RR_OLD].calls).text, rr_text_count(sums[RR_NEW].calls).text,
                     change_in_calls(diff, sums).text,
                     rr_text_duration(diff->readings[RR_OLD]->trace->duration).text,
                     rr_text_duration(diff->readings[RR_NEW]->trace->duration).text);
}

/* Traces of one set-up have the same notes. */
static void write_caveats(const rr_diff *diff, rr_buffer *out) {
    static const char *const prefixes[] = {"Old trace: ", "New trace: "};
    rr_buffer notes[2] = {0};
    for (int side = RR_OLD; side <= RR_NEW; side++)
        rr_caveats_text(&diff->changes.caveats[side], diff->readings[side]->trace, "Note: ", &notes[side]);
    bool same = rr_diff_of_folders(diff) &&
                rr_bytes_equal(rr_buffer_bytes(&notes[RR_OLD]), rr_buffer_bytes(&notes[RR_NEW]));
    if (same) rr_buffer_append(out, notes->data, notes->size);
    for (int side = RR_OLD; side <= RR_NEW; side++) {
        if (!same)
            rr_caveats_text(&diff->changes.caveats[side], diff->readings[side]->trace, prefixes[side], out);
        rr_buffer_free(&notes[side]);
    }
}

void rr_diff_text(const rr_diff *diff, rr_buffer *out) {
    write_heading(diff, out);
    write_caveats(diff, out);
    rr_unit_changes_text(&diff->units, diff->limit, out);
    rr_buffer_string(
        out, !diff->shown ? "\nNo method changed.\n"
             : rr_diff_of_folders(diff)
                 ? "\nExact calls, as means over all groups, so a different mix of groups moves them too:\n"
                 : "\n");
    if (diff->shown) write_table(diff, out);
    rr_object_changes_text(&diff->objects, diff->limit, out);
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
        if (rr_diff_of_folders(diff)) rr_json_int(json, "units", (int64_t)diff->units.units[side]);
        rr_json_int(json, "dropped", (int64_t)diff->readings[side]->dropped);
        rr_json_int(json, "duration_ns", trace->duration);
        rr_caveats_json(&diff->changes.caveats[side], trace, json);
        rr_json_end_object(json);
    }
    if (diff->checking) rr_json_bool(json, "passed", diff->failures.size == 0);
    if (rr_diff_of_folders(diff)) rr_unit_changes_json(&diff->units, diff->limit, json);
    rr_object_changes_json(&diff->objects, diff->limit, json);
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
