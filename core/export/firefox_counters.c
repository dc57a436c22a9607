#include "export/firefox_counters.h"

#include <math.h>
#include <stdio.h>

enum { TIME, CHANGE, COLUMNS };

static void add_change(rr_firefox_counters *counters, size_t place, int64_t time, double change) {
    enum { MILLISECOND_DIGITS = 6 };
    rr_json_scaled(rr_spool_item(&counters->spool, place * COLUMNS + TIME), NULL, time, MILLISECOND_DIGITS);
    rr_json_float(rr_spool_item(&counters->spool, place * COLUMNS + CHANGE), NULL, change);
}

/* The viewer adds changes up, leaves out the first, and measures from the lowest sum. So each starts at 0. */
void rr_firefox_counters_add(rr_firefox_counters *counters, rr_job *job, const rr_slice *slice,
                             const rr_detail *value, size_t row) {
    counters->spool.out = &job->out;
    uint64_t key = (uint64_t)rr_trace_thread_of(job->trace, slice->track)->process << 32 | slice->name;
    size_t place = rr_map_get(&counters->places, key);
    if (!place) {
        *RR_PUSH(counters->all) = (rr_firefox_counter){slice->name, slice->track, row, 0};
        rr_map_set(&counters->places, key, place = counters->all.count);
        rr_job_frame(job, slice->name);
        add_change(counters, place - 1, slice->start, 0);
    }
    rr_firefox_counter *counter = &counters->all.items[--place];
    double now = value->type == RR_DETAIL_INT ? (double)value->number : value->real;
    if (!isfinite(now - counter->last)) return;
    add_change(counters, place, slice->start, now - counter->last);
    counter->last = now;
}

static void write_display(rr_json *json, const char *name) {
    const char *ending = strrchr(name, '_');
    bool bytes = ending && strcmp(ending, "_bytes") == 0;
    rr_json_object(json, "display");
    rr_json_word(json, "graphType", "line-accumulated");
    rr_json_word(json, "unit", bytes ? "bytes" : "");
    rr_json_word(json, "color", bytes ? "orange" : "blue");
    rr_json_null(json, "markerSchemaLocation");
    rr_json_int(json, "sortWeight", 20);
    rr_json_string(json, "label", name);
    rr_json_array(json, "tooltipRows");
    rr_json_object(json, NULL);
    rr_json_word(json, "type", "value");
    rr_json_word(json, "source", "accumulated");
    rr_json_string(json, "label", name);
    rr_json_object(json, "format");
    rr_json_word(json, "unit", bytes ? "bytes" : "number");
    rr_json_end_object(json);
    rr_json_end_object(json);
    rr_json_end_array(json);
    rr_json_end_object(json);
}

static void write_counter(rr_firefox_counters *counters, rr_job *job, size_t place) {
    const rr_firefox_counter *counter = &counters->all.items[place];
    const char *name = rr_job_name(job, counter->name)->text;
    rr_json *json = &job->out.json;
    char pid[16];
    snprintf(pid, sizeof pid, "%u", rr_trace_process_of(job->trace, counter->track)->pid);
    rr_json_new_line(json);
    rr_json_object(json, NULL);
    rr_json_string(json, "name", name);
    rr_json_word(json, "category", "Ruby");
    rr_json_string(json, "description", name);
    rr_json_word(json, "pid", pid);
    rr_json_int(json, "mainThreadIndex", (int64_t)counter->row);
    write_display(json, name);
    rr_json_object(json, "samples");
    rr_json_int(json, "length", (int64_t)rr_spool_count(&counters->spool, place * COLUMNS + TIME));
    rr_spool_write(&counters->spool, "time", place * COLUMNS + TIME);
    rr_spool_write(&counters->spool, "count", place * COLUMNS + CHANGE);
    rr_json_end_object(json);
    rr_json_end_object(json);
}

void rr_firefox_counters_finish(rr_firefox_counters *counters, rr_job *job) {
    rr_json_array(&job->out.json, "counters");
    for (size_t at = 0; at < counters->all.count; at++) write_counter(counters, job, at);
    rr_json_end_array(&job->out.json);
    rr_spool_free(&counters->spool);
    free(counters->all.items);
    rr_map_free(&counters->places);
}
