#include "analysis/describe_json.h"
#include "cli/memory.h"

static void write_members(rr_json *json, const rr_object_group *group, rr_object_grouping by) {
    if (by == RR_OBJECTS_BY_LINE || by == RR_OBJECTS_BY_CLASS)
        rr_json_string(json, "class", group->class_name);
    if (by == RR_OBJECTS_BY_LINE || by == RR_OBJECTS_BY_METHOD) {
        rr_json_string(json, "method", group->line.text);
        rr_describe_place_json(json, &group->line);
    }
    if (by == RR_OBJECTS_BY_GEM) rr_json_text(json, "gem", group->gem);
    rr_json_int(json, "objects", (int64_t)group->objects);
    rr_json_int(json, "bytes", (int64_t)group->bytes);
    if (by == RR_OBJECTS_BY_LINE) rr_json_int(json, "recorded", (int64_t)group->recorded);
}

static void write_trend(rr_json *json, const rr_trend *trend) {
    if (trend->verdict == RR_TREND_UNKNOWN)
        rr_json_null(json, "trend");
    else
        rr_json_word(json, "trend", trend->verdict == RR_TREND_GROWING ? "growing" : "steady");
    rr_json_array(json, "history");
    for (size_t at = 0; at < trend->count; at++) rr_json_int(json, NULL, (int64_t)trend->bytes[at]);
    rr_json_end_array(json);
}

static void write_groups(rr_json *json, const char *key, const rr_object_groups *groups, size_t limit,
                         const rr_trend *trends) {
    rr_json_array(json, key);
    for (size_t at = 0; at < rr_memory_shown(groups, limit); at++) {
        rr_json_object(json, NULL);
        write_members(json, &groups->groups.items[at], groups->by);
        if (trends) write_trend(json, &trends[groups->groups.items[at].id]);
        rr_json_end_object(json);
    }
    rr_json_end_array(json);
}

static void write_censuses(rr_json *json, const rr_objects *objects) {
    rr_json_array(json, "censuses");
    for (size_t process = 0; process < objects->trace->processes.count; process++) {
        const rr_object_census *census = rr_last_census(objects, process);
        if (!census) continue;
        rr_json_object(json, NULL);
        rr_json_int(json, "pid", objects->trace->processes.items[process].pid);
        rr_json_int(json, "start_ns", census->time);
        rr_json_bool(json, "after_major_gc", census->after_major_gc);
        rr_json_end_object(json);
    }
    rr_json_end_array(json);
}

void rr_memory_json(const rr_memory_report *report, rr_buffer *out) {
    static const char *const keys[RR_OBJECT_GROUPINGS] = {"allocated", "classes", "methods", "gems"};
    rr_json *json = &(rr_json){.out = out};
    rr_json_object(json, NULL);
    rr_json_bool(json, "estimated", report->objects.weight > 1);
    for (size_t at = 0; at < RR_OBJECT_GROUPINGS; at++)
        write_groups(json, keys[at], &report->made[at], report->limit, NULL);
    write_groups(json, "retained", &report->leaks.alive, report->limit, report->leaks.trends.items);
    write_censuses(json, &report->objects);
    rr_caveats_json(&report->objects.caveats, report->objects.trace, json);
    rr_json_end_object(json);
    rr_json_end_line(json);
}
