/* An explanation as one JSON object. */
#include "analysis/describe_json.h"
#include "analysis/explain.h"

/* Ruby's JSON.parse refuses more than 100 levels, and each cause takes two. */
enum { DEEPEST = 45 };

typedef struct {
    const rr_trace *trace;
    const rr_frames *frames;
    const rr_cause *all;
    int64_t least_ns; /* a callee with less extra time is not opened */
    rr_json *json;
} explanation_json;

static void write_identity(const explanation_json *writer, const rr_cause *cause) {
    static const char *const words[] = {
        [RR_CAUSE_SELF] = "self", [RR_CAUSE_LOCK] = "suspended", [RR_CAUSE_SUSPENDED] = "suspended",
        [RR_CAUSE_AWAY] = "away", [RR_CAUSE_GVL] = "ready",      [RR_CAUSE_STALL] = NULL};
    const char *word = words[cause->type];
    const rr_name *name = &writer->trace->names.items[word ? writer->all[cause->parent].name : cause->name];
    rr_json_object(writer->json, NULL);
    rr_json_string(writer->json, "name", word ? word : name->text);
    rr_json_string(writer->json, "kind",
                   rr_kind_label(word && cause->type != RR_CAUSE_SELF ? RR_KIND_STATE : name->kind));
    if (cause->type == RR_CAUSE_CALLEE) rr_describe_place_json(writer->json, name);
    if (cause->type == RR_CAUSE_LOCK) rr_json_bool(writer->json, "lock", true);
    if (word) return;
    rr_json_int(writer->json, "slowest_calls", (int64_t)cause->calls[RR_SLOWEST]);
    rr_json_int(writer->json, "median_calls", (int64_t)cause->calls[RR_MEDIAN]);
}

/* Frees the list. */
static void write_lines(const explanation_json *writer, const char *key, const char *counted,
                        rr_hotspots lines) {
    rr_json *json = writer->json;
    if (lines.count == 0) return;
    rr_json_array(json, key);
    for (const rr_hotspot *line = lines.items; line < lines.items + lines.count; line++) {
        rr_json_object(json, NULL);
        rr_hotspot_json(json, writer->trace, line);
        rr_json_int(json, counted, (int64_t)line->count);
        rr_json_int(json, "extra_ns", line->extra_ns);
        rr_json_int(json, "slowest_ns", line->ns);
        rr_json_int(json, "median_ns", line->usual_ns);
        rr_json_end_object(json);
    }
    rr_json_end_array(json);
    free(lines.items);
}

/* The last callee on the way down through the largest causes. */
static const rr_cause *bottom_of(const rr_cause *all, const rr_cause *callee) {
    while (callee->first_inside && all[callee->first_inside].type == RR_CAUSE_CALLEE)
        callee = &all[callee->first_inside];
    return callee;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST */
static void write_cause(const explanation_json *writer, const rr_cause *cause, uint32_t level) {
    rr_json *json = writer->json;
    const rr_cause *bottom =
        level == DEEPEST && cause->type == RR_CAUSE_CALLEE ? bottom_of(writer->all, cause) : cause;
    write_identity(writer, bottom);
    if (bottom != cause) rr_json_int(json, "skipped", bottom->depth - cause->depth);
    cause = bottom;
    rr_json_int(json, "extra_ns", rr_cause_extra_ns(cause));
    rr_json_int(json, "slowest_ns", cause->ns[RR_SLOWEST]);
    rr_json_int(json, "median_ns", cause->ns[RR_MEDIAN]);
    rr_describe_details_json(json, writer->trace, rr_buffer_bytes(&cause->details));
    if (cause->held_by || cause->type == RR_CAUSE_GVL) {
        rr_json_string(json, "held_by", cause->held_by ? cause->held_by : "no traced thread");
        rr_json_int(json, "held_ns", cause->held_ns);
    }
    if (cause->type != RR_CAUSE_CALLEE) {
        write_lines(writer, "sampled", "samples",
                    rr_hotspots_of(writer->frames, cause->stacks.items, cause->stacks.count));
    } else {
        write_lines(writer, "begun_at", "slowest_calls", rr_causes_begun_at(writer->frames, cause));
        rr_json_array(json, "inside");
        bool opened = level <= DEEPEST && rr_cause_extra_ns(cause) >= writer->least_ns;
        for (uint32_t id = cause->first_inside; opened && id; id = writer->all[id].next)
            write_cause(writer, &writer->all[id], level + 1);
        rr_json_end_array(json);
    }
    rr_json_end_object(json);
}

static void write_calls(const rr_explanation *explanation, rr_json *json) {
    const rr_trace *trace = explanation->trace;
    const rr_call *slowest = &explanation->slowest;
    rr_json_int(json, "outermost_calls", (int64_t)explanation->outermost);
    rr_json_int(json, "median_ns", explanation->median.duration);
    rr_json_int(json, "slowest_ns", slowest->duration);
    rr_json_int(json, "pid", rr_trace_process_of(trace, slowest->track)->pid);
    rr_json_int(json, "thread", rr_trace_thread_of(trace, slowest->track)->number);
    rr_json_int(json, "start_ns", slowest->start);
    rr_json_array(json, "causes");
    explanation_json writer = {trace, &explanation->frames, explanation->causes.all.items,
                               rr_causes_growth_ns(&explanation->causes) / 100, json};
    for (uint32_t id = writer.all[0].first_inside; id; id = writer.all[id].next)
        write_cause(&writer, &writer.all[id], 1);
    rr_json_end_array(json);
}

static void write_sampled(const rr_explanation *explanation, rr_json *json) {
    const rr_sampled_method *method = &explanation->sampled;
    rr_estimate total = rr_sampled_whole(&method->time.total);
    rr_json_object(json, "sampled");
    rr_json_int(json, "samples", (int64_t)total.samples);
    rr_json_int(json, "self_ns", rr_sampled_whole(&method->time.self).ns);
    rr_json_int(json, "total_ns", total.ns);
    rr_hotspots_json(json, "lines", explanation->trace, method->inside.items, method->inside.count);
    rr_hotspots_json(json, "callers", explanation->trace, method->callers.items, method->callers.count);
    rr_json_end_object(json);
}

void rr_explanation_json(const rr_explanation *explanation, rr_buffer *out) {
    rr_json *json = &(rr_json){.out = out};
    rr_json_object(json, NULL);
    rr_json_string(json, "method", explanation->method->text);
    rr_describe_place_json(json, explanation->method);
    rr_json_int(json, "calls", (int64_t)explanation->calls);
    rr_caveats_json(&explanation->caveats, explanation->trace, json);
    (explanation->calls ? write_calls : write_sampled)(explanation, json);
    rr_json_end_object(json);
    rr_json_end_line(json);
}
