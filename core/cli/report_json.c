/* The report as one JSON object. */
#include "analysis/describe.h"
#include "analysis/describe_json.h"
#include "cli/report.h"

typedef void members(const rr_report *report, const rr_report_row *row, rr_json *json);

static void sums(const rr_report *report, const rr_report_row *row, rr_json *json) {
    (void)report;
    rr_json_int(json, "calls", (int64_t)row->stats->durations.count);
    rr_json_int(json, "total_ns", row->stats->total_ns);
    rr_json_int(json, "self_ns", row->stats->self_ns);
}

static void timings(const rr_report *report, const rr_report_row *row, rr_json *json) {
    sums(report, row, json);
    rr_json_int(json, "p50_ns", rr_histogram_percentile(&row->stats->durations, 50));
    rr_json_int(json, "p99_ns", rr_histogram_percentile(&row->stats->durations, 99));
    rr_json_int(json, "max_ns", row->stats->durations.max);
}

static void method(const rr_report *report, const rr_report_row *row, rr_json *json) {
    rr_json_string(json, "kind", rr_kind_label(row->name->kind));
    rr_describe_place_json(json, row->name);
    timings(report, row, json);
}

static void slowest_call(const rr_report *report, const rr_report_row *row, rr_json *json) {
    static const char *const labels[RR_ACTIVITIES] = {"running_ns", "gvl_wait_ns", "blocked_ns", "gc_ns",
                                                      "stall_ns"};
    const rr_split *split = rr_report_split(report, row);
    rr_json_string(json, "kind", rr_kind_label(row->name->kind));
    rr_describe_place_json(json, row->name);
    const rr_process *process = rr_trace_process_of(report->trace, row->stats->slowest_track);
    int64_t file_start;
    rr_bytes file = rr_describe_file(process, &file_start);
    if (file.size) rr_json_text(json, "file", file);
    rr_json_int(json, "pid", process->pid);
    rr_json_int(json, "thread", rr_trace_thread_of(report->trace, row->stats->slowest_track)->number);
    rr_json_int(json, "start_ns", row->stats->slowest_start - file_start);
    rr_json_int(json, "duration_ns", row->stats->durations.max);
    for (size_t at = 0; at < RR_ACTIVITIES; at++) rr_json_int(json, labels[at], split->ns[at]);
    rr_json_int(json, "away_ns", split->away_ns);
}

static void write_list(const rr_report *report, const char *label, const rr_report_list *list, members *write,
                       rr_json *json) {
    rr_json_array(json, label);
    for (const rr_report_row *row = list->rows.items; row && row < list->rows.items + list->shown; row++) {
        rr_json_object(json, NULL);
        rr_json_string(json, "name", row->name->text);
        write(report, row, json);
        rr_json_end_object(json);
    }
    rr_json_end_array(json);
}

static void write_sampled(const char *label, const rr_estimate_list *list, bool places, rr_json *json) {
    rr_json_array(json, label);
    for (size_t at = 0; at < list->shown; at++) {
        const rr_estimate_row *row = &list->rows.items[at];
        rr_estimate self = rr_sampled_whole(&row->time.self), total = rr_sampled_whole(&row->time.total);
        rr_json_object(json, NULL);
        rr_json_string(json, "name", row->name.text);
        if (places) rr_describe_place_json(json, &row->name);
        rr_json_int(json, "samples", (int64_t)total.samples);
        rr_json_int(json, "self_ns", self.ns);
        rr_json_int(json, "total_ns", total.ns);
        rr_json_int(json, "self_suspended_ns", row->time.self.suspended.ns);
        rr_json_int(json, "total_suspended_ns", row->time.total.suspended.ns);
        rr_json_end_object(json);
    }
    rr_json_end_array(json);
}

void rr_report_json(const rr_report *report, rr_buffer *out) {
    rr_json *json = &(rr_json){.out = out};
    rr_json_object(json, NULL);
    if (report->inputs->several) {
        rr_json_int(json, "files", (int64_t)report->inputs->opened);
        rr_json_int(json, "skipped_files", (int64_t)report->inputs->skipped);
    }
    rr_json_int(json, "events", (int64_t)report->reading->records);
    rr_json_int(json, "dropped", (int64_t)report->reading->dropped);
    rr_json_int(json, "duration_ns", report->trace->duration);
    rr_json_int(json, "stall_ns", report->stall_ns);
    rr_caveats_json(&report->profile.caveats, report->trace, json);
    write_list(report, "methods", &report->methods, method, json);
    if (report->by_gem) write_list(report, "gems", &report->gems, sums, json);
    write_sampled("sampled", &report->samples.methods, true, json);
    if (report->by_gem) write_sampled("sampled_gems", &report->samples.gems, false, json);
    rr_hotspots_json(json, "sampled_lines", report->trace, report->samples.lines.rows.items,
                     report->samples.lines.shown);
    rr_hotspots_json(json, "sampled_waits", report->trace, report->samples.waits.rows.items,
                     report->samples.waits.shown);
    write_list(report, "loads", &report->loads, sums, json);
    write_list(report, "spans", &report->spans, timings, json);
    write_list(report, "locks", &report->locks, timings, json);
    write_list(report, "syscalls", &report->syscalls, timings, json);
    write_list(report, "gc", &report->gc, timings, json);
    write_list(report, "slowest", &report->slowest, slowest_call, json);
    rr_json_end_object(json);
    rr_json_end_line(json);
}
