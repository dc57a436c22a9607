/* The report as tables. What may make the figures wrong comes first, so that `head` keeps it. */
#include <stdio.h>

#include "analysis/describe.h"
#include "base/text.h"
#include "cli/list.h"
#include "cli/report.h"
#include "cli/table.h"
#include "cli/terminal.h"

static void say_count(rr_buffer *out, uint64_t count, const char *one, const char *many) {
    rr_buffer_printf(out, "%s %s", rr_text_count(count).text, count == 1 ? one : many);
}

static void say_extent(const rr_report *report, rr_buffer *out) {
    const rr_trace *trace = report->trace;
    rr_buffer_printf(out, " in %s, ", rr_text_duration(trace->duration).text);
    if (report->inputs->several) {
        rr_buffer_string(out, "from ");
        say_count(out, report->inputs->opened, "file", "files");
        return;
    }
    rr_buffer_string(out, "on ");
    say_count(out, rr_count_threads(trace), "thread", "threads");
    size_t processes = rr_count_processes(trace);
    if (processes > 1) rr_buffer_printf(out, " of %s processes", rr_text_count(processes).text);
}

static void write_heading(const rr_report *report, rr_buffer *out) {
    const rr_trace *trace = report->trace;
    say_count(out, report->reading->records, "event", "events");
    say_extent(report, out);
    if (report->reading->dropped)
        rr_buffer_printf(out, "; %s dropped.\n", rr_text_count(report->reading->dropped).text);
    else
        rr_buffer_string(out, report->profile.caveats.gaps.count ? ".\n" : "; none dropped.\n");
    rr_caveats_text(&report->profile.caveats, trace, "Note: ", out);
    if (report->stall_ns)
        rr_buffer_printf(out, "Note: the program waited %s for the recorder, and the times include that.\n",
                         rr_text_duration(report->stall_ns).text);
}

static void add_columns(rr_table *table, const char *const *titles, size_t count) {
    for (size_t at = 0; at < count; at++) rr_table_column(table, titles[at], RR_TABLE_NUMBER);
}

static void add_with_share(rr_table *table, int64_t ns, int64_t whole_ns) {
    char share[16];
    double part = whole_ns > 0 ? (double)ns / (double)whole_ns : 0;
    snprintf(share, sizeof share, "%.1f%%", 100 * RR_MAX(0, RR_MIN(part, 1)));
    rr_table_duration(table, ns);
    rr_table_cell(table, share);
}

enum { SELF = 1, SPREAD = 2, PLACE = 4, OF_LOADS = 8 };

static void write_list(const rr_report *report, const rr_report_list *list, const char *counted,
                       const char *title, unsigned columns, rr_buffer *out) {
    if (list->shown == 0) return;
    rr_table table = {0};
    add_columns(&table, (const char *[]){counted, "total", "self", "self%"}, columns & SELF ? 4 : 2);
    if (columns & SPREAD) add_columns(&table, (const char *[]){"p50", "p99", "max"}, 3);
    rr_table_column(&table, title, columns & OF_LOADS ? RR_TABLE_PLACE : RR_TABLE_TEXT);
    if (columns & PLACE) rr_table_column(&table, "defined at", RR_TABLE_PLACE);
    for (const rr_report_row *row = list->rows.items; row < list->rows.items + list->shown; row++) {
        const rr_histogram *durations = &row->stats->durations;
        rr_table_count(&table, durations->count);
        rr_table_duration(&table, row->stats->total_ns);
        if (columns & SELF)
            add_with_share(&table, row->stats->self_ns,
                           columns & OF_LOADS ? report->loading_ns : report->self_ns);
        if (columns & SPREAD) {
            rr_table_duration(&table, rr_histogram_percentile(durations, 50));
            rr_table_duration(&table, rr_histogram_percentile(durations, 99));
            rr_table_duration(&table, durations->max);
        }
        if (columns & OF_LOADS && row->name->path[0])
            rr_table_place(&table, report->trace, row->name);
        else
            rr_table_cell(&table, row->name->text);
        if (columns & PLACE) rr_table_place(&table, report->trace, row->name);
    }
    rr_buffer_byte(out, '\n');
    rr_table_finish(&table, out);
    rr_list_left_out(out, list->rows.count - list->shown);
}

static void add_part(rr_table *table, int64_t ns) {
    rr_table_cell(table, ns ? rr_text_duration(ns).text : "-");
}

static void add_file(rr_table *table, const rr_process *process) {
    rr_buffer text = {0};
    rr_text_utf8(&text, rr_describe_file(process, &(int64_t){0}));
    rr_table_cell(table, rr_buffer_terminated(&text));
    rr_buffer_free(&text);
}

static void write_slowest(const rr_report *report, rr_buffer *out) {
    const rr_report_list *list = &report->slowest;
    if (list->shown == 0) return;
    bool waited = false, stalled = false, away = false;
    for (size_t at = 0; at < list->shown; at++) {
        waited |= rr_report_split(report, &list->rows.items[at])->ns[RR_ACTIVITY_GVL_WAIT] != 0;
        stalled |= rr_report_split(report, &list->rows.items[at])->ns[RR_ACTIVITY_STALL] != 0;
        away |= rr_report_split(report, &list->rows.items[at])->away_ns != 0;
    }
    rr_table table = {0};
    add_columns(&table, (const char *[]){"took", "running", "GVL wait", "blocked", "GC", "tracer"},
                stalled ? 6 : 5);
    if (away) rr_table_column(&table, "away", RR_TABLE_NUMBER);
    rr_table_column(&table, "slowest call of", RR_TABLE_TEXT);
    if (report->inputs->several) rr_table_column(&table, "in", RR_TABLE_PLACE);
    for (const rr_report_row *row = list->rows.items; row < list->rows.items + list->shown; row++) {
        const rr_split *split = rr_report_split(report, row);
        rr_table_duration(&table, row->stats->durations.max);
        for (size_t at = 0; at < (stalled ? RR_ACTIVITIES : RR_ACTIVITY_STALL); at++)
            add_part(&table, split->ns[at]);
        if (away) add_part(&table, split->away_ns);
        rr_table_cell(&table, row->name->text);
        if (report->inputs->several)
            add_file(&table, rr_trace_process_of(report->trace, row->stats->slowest_track));
    }
    rr_buffer_byte(out, '\n');
    rr_table_finish(&table, out);
    if (waited && report->profile.gvl_inferred) rr_buffer_printf(out, "%s\n", RR_GVL_INFERRED);
    rr_styled(out, RR_STYLE_DIM, "`rrtrace explain FILE METHOD` says why a slowest call was slow.");
    rr_buffer_byte(out, '\n');
}

static void write_estimates(const rr_report *report, const rr_estimate_list *list, rr_buffer *out) {
    if (list->shown == 0) return;
    rr_table table = {0};
    add_columns(&table, (const char *[]){"samples", "~total", "~self", "self%"}, 4);
    rr_table_column(&table, report->by_gem ? "running in gem" : "running in method", RR_TABLE_TEXT);
    if (!report->by_gem) rr_table_column(&table, "busiest line", RR_TABLE_PLACE);
    for (const rr_estimate_row *row = list->rows.items; row < list->rows.items + list->shown; row++) {
        rr_table_count(&table, row->time.total.running.samples);
        rr_table_duration(&table, row->time.total.running.ns);
        add_with_share(&table, row->time.self.running.ns, report->profile.sampled.all.running.ns);
        rr_table_cell(&table, row->name.text);
        if (!report->by_gem) rr_table_place(&table, report->trace, &row->name);
    }
    rr_buffer_byte(out, '\n');
    rr_table_finish(&table, out);
    rr_list_left_out(out, list->rows.count - list->shown);
}

static void write_lines(const rr_report *report, const rr_line_list *list, const char *title,
                        int64_t whole_ns, rr_buffer *out) {
    if (list->shown == 0) return;
    rr_table table = {0};
    add_columns(&table, (const char *[]){"samples", "~time", "share"}, 3);
    rr_table_column(&table, title, RR_TABLE_TEXT);
    rr_table_column(&table, "mostly in", RR_TABLE_TEXT);
    rr_buffer text = {0};
    for (const rr_hotspot *row = list->rows.items; row < list->rows.items + list->shown; row++) {
        rr_table_count(&table, row->count);
        add_with_share(&table, row->ns, whole_ns);
        rr_table_place(&table, report->trace, &report->trace->names.items[row->line]);
        text.size = 0;
        rr_hotspot_calls(&text, report->trace, row);
        rr_table_cell(&table, rr_buffer_terminated(&text));
    }
    rr_buffer_free(&text);
    rr_buffer_byte(out, '\n');
    rr_table_finish(&table, out);
    rr_list_left_out(out, list->rows.count - list->shown);
}

static void write_samples(const rr_report *report, rr_buffer *out) {
    const rr_sampled_time *all = &report->profile.sampled.all;
    const rr_report_samples *samples = &report->samples;
    if (rr_sampled_whole(all).samples == 0) return;
    rr_buffer_string(out, "\nEstimated from ");
    say_count(out, rr_sampled_whole(all).samples, "sample", "samples");
    rr_buffer_printf(out, ": threads ran for ~%s and waited for ~%s.\n",
                     rr_text_duration(all->running.ns).text, rr_text_duration(all->suspended.ns).text);
    if (!report->fold_gems) write_estimates(report, report->by_gem ? &samples->gems : &samples->methods, out);
    write_lines(report, &samples->lines, "running under your line", all->running.ns, out);
    write_lines(report, &samples->waits, "waiting under your line", all->suspended.ns, out);
}

void rr_report_text(const rr_report *report, rr_buffer *out) {
    write_heading(report, out);
    if (report->methods.shown == 0)
        rr_buffer_string(out, report->self_ns     ? "\nNo method's path matches.\n"
                              : report->fold_gems ? "\nThe trace holds no exact calls of your own methods.\n"
                              : report->profile.sampled.stacks.count
                                  ? "\nThe trace holds no exact calls.\n"
                                  : "\nThe trace holds no method calls.\n");
    if (report->by_gem)
        write_list(report, &report->gems, "calls", "gem", SELF, out);
    else
        write_list(report, &report->methods, "calls", "method", SELF | SPREAD | PLACE, out);
    write_list(report, &report->loads, "loads", report->by_gem ? "loading the gem" : "loading the file",
               SELF | OF_LOADS, out);
    write_list(report, &report->spans, "count", "span", SPREAD, out);
    write_list(report, &report->locks, "waits", "lock", SPREAD, out);
    write_list(report, &report->syscalls, "calls", "system call", SPREAD, out);
    write_list(report, &report->gc, "pauses", "GC", SPREAD, out);
    write_slowest(report, out);
    write_samples(report, out);
}
