/* The report as one JSON object. */
#include "analysis/json.h"
#include "cli/report.h"

typedef void members(const rr_report *report, const rr_report_row *row, rr_buffer *out);

static void sums(const rr_report *report, const rr_report_row *row, rr_buffer *out) {
    (void)report;
    rr_json_number(out, "calls", (int64_t)row->stats->durations.count);
    rr_json_number(out, "total_ns", row->stats->total_ns);
    rr_json_number(out, "self_ns", row->stats->self_ns);
}

static void timings(const rr_report *report, const rr_report_row *row, rr_buffer *out) {
    sums(report, row, out);
    rr_json_number(out, "p50_ns", rr_histogram_percentile(&row->stats->durations, 50));
    rr_json_number(out, "p99_ns", rr_histogram_percentile(&row->stats->durations, 99));
    rr_json_number(out, "max_ns", row->stats->durations.max);
}

static void method(const rr_report *report, const rr_report_row *row, rr_buffer *out) {
    rr_json_text(out, "kind", rr_kind_label(row->name->kind));
    rr_json_place(out, row->name);
    timings(report, row, out);
}

static void slowest_call(const rr_report *report, const rr_report_row *row, rr_buffer *out) {
    static const char *const labels[RR_ACTIVITIES] = {"running_ns", "gvl_wait_ns", "blocked_ns", "gc_ns",
                                                      "stall_ns"};
    const rr_split *split = rr_report_split(report, row);
    rr_json_text(out, "kind", rr_kind_label(row->name->kind));
    rr_json_place(out, row->name);
    rr_json_number(out, "pid", rr_trace_process_of(report->trace, row->stats->slowest_track)->pid);
    rr_json_number(out, "thread", rr_trace_thread_of(report->trace, row->stats->slowest_track)->number);
    rr_json_number(out, "start_ns", row->stats->slowest_start);
    rr_json_number(out, "duration_ns", row->stats->durations.max);
    for (size_t at = 0; at < RR_ACTIVITIES; at++) rr_json_number(out, labels[at], split->ns[at]);
    rr_json_number(out, "away_ns", split->away_ns);
}

static void write_list(const rr_report *report, const char *label, const rr_report_list *list, members *write,
                       rr_buffer *out) {
    rr_buffer_printf(out, ",\"%s\":[", label);
    for (const rr_report_row *row = list->rows.items; row && row < list->rows.items + list->shown; row++) {
        rr_json_item(out, rr_bytes_of(row->name->text));
        write(report, row, out);
        rr_buffer_byte(out, '}');
    }
    rr_buffer_byte(out, ']');
}

void rr_report_json(const rr_report *report, rr_buffer *out) {
    rr_buffer_string(out, "{\"events\":");
    rr_buffer_decimal(out, (int64_t)report->reading->records);
    rr_json_number(out, "dropped", (int64_t)report->reading->dropped);
    rr_json_number(out, "duration_ns", report->trace->duration);
    rr_json_number(out, "stall_ns", report->stall_ns);
    rr_caveats_json(&report->profile.caveats, report->trace, out);
    write_list(report, "methods", &report->methods, method, out);
    if (report->by_gem) write_list(report, "gems", &report->gems, sums, out);
    write_list(report, "spans", &report->spans, timings, out);
    write_list(report, "syscalls", &report->syscalls, timings, out);
    write_list(report, "gc", &report->gc, timings, out);
    write_list(report, "slowest", &report->slowest, slowest_call, out);
    rr_buffer_string(out, "}\n");
}
