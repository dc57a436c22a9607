#include "why/json.h"

static void string_or_null(rr_json *json, const char *key, const char *text) {
    if (text[0])
        rr_json_string(json, key, text);
    else
        rr_json_null(json, key);
}

static void add_finding(rr_json *json, const rr_finding *finding) {
    rr_json_word(json, "kind", rr_reason_kind(finding->reason));
    rr_json_int(json, "ns", finding->ns);
    rr_json_int(json, "count", (int64_t)finding->count);
    string_or_null(json, "path", finding->path);
    if (finding->line)
        rr_json_int(json, "line", finding->line);
    else
        rr_json_null(json, "line");
    rr_buffer text = {0};
    rr_finding_detail(&text, finding);
    rr_json_text(json, "detail", rr_buffer_bytes(&text));
    text.size = 0;
    rr_finding_action(&text, finding, SIZE_MAX);
    rr_json_text(json, "text", rr_buffer_bytes(&text));
    rr_buffer_free(&text);
    string_or_null(json, "place", finding->place);
    string_or_null(json, "method", finding->method);
    string_or_null(json, "source", finding->source);
    if (finding->defined) rr_json_bool(json, "definition", true);
}

void rr_why_unit_json(rr_json *json, const rr_why_unit *unit, const char *file) {
    rr_json_string(json, "file", file);
    rr_json_string(json, "name", unit->name);
    rr_json_string(json, "group", unit->group);
    rr_json_word(json, "unit", unit->kind);
    rr_json_int(json, "pid", unit->pid);
    rr_json_int(json, "thread", unit->thread);
    rr_json_int(json, "start_ns", unit->start);
    rr_json_int(json, "duration_ns", rr_why_duration(unit));
    rr_json_string(json, "sentence", unit->sentence);
    rr_json_array(json, "findings");
    for (size_t at = 0; at < unit->findings.count; at++) {
        rr_json_object(json, NULL);
        add_finding(json, &unit->findings.items[at]);
        rr_json_bool(json, "stands_out",
                     rr_finding_stands_out(&unit->findings.items[at], rr_why_duration(unit)));
        rr_json_end_object(json);
    }
    rr_json_end_array(json);
    rr_json_array(json, "notes");
    for (size_t at = 0; at < unit->notes.count; at++) rr_json_string(json, NULL, unit->notes.items[at]);
    rr_json_end_array(json);
}

static void add_common(rr_json *json, const char *key, const rr_common_findings *findings, size_t most,
                       bool judged) {
    rr_json_array(json, key);
    for (size_t at = 0; at < findings->all.count && (!most || at < most); at++) {
        const rr_common_finding *common = &findings->all.items[at];
        rr_json_object(json, NULL);
        add_finding(json, &common->sum);
        rr_json_int(json, "units", (int64_t)common->units);
        if (judged) rr_json_int(json, "stands_out_in", (int64_t)common->explains);
        rr_json_end_object(json);
    }
    rr_json_end_array(json);
}

void rr_why_overview_json(rr_json *json, const rr_why_overview *overview, size_t most) {
    rr_json_array(json, "groups");
    for (size_t at = 0; at < overview->groups.count && (!most || at < most); at++) {
        const rr_why_group *group = &overview->groups.items[at];
        rr_json_object(json, NULL);
        rr_json_string(json, "name", group->name);
        rr_json_int(json, "count", (int64_t)group->durations.count);
        rr_json_int(json, "p50_ns", rr_histogram_percentile(&group->durations, 50));
        rr_json_int(json, "max_ns", group->durations.max);
        rr_json_int(json, "total_ns", group->total_ns);
        rr_json_string(json, "file", group->file);
        rr_json_string(json, "sentence", group->sentence);
        add_common(json, "findings", &group->findings, most, true);
        rr_json_end_object(json);
    }
    rr_json_end_array(json);
    add_common(json, "lines", &overview->lines, most, false);
    rr_json_array(json, "notes");
    for (uint32_t at = 0; at < overview->notes.ends.count; at++)
        rr_json_text(json, NULL, rr_interned(&overview->notes, at));
    rr_json_end_array(json);
}
