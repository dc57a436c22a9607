#include "cli/diff_units.h"

#include <math.h>
#include <stdio.h>

#include "analysis/changes.h"
#include "analysis/describe.h"
#include "analysis/describe_json.h"
#include "base/text.h"
#include "cli/list.h"
#include "cli/table.h"

/* A cause is listed if it moved by this part of the group's median. */
enum { NOTABLE_PART = 10, MOST_CAUSES = 3, SUBJECT_WIDTH = 70 };

static void write_key(rr_buffer *key, const rr_finding *finding) {
    bool query = finding->reason == RR_REASON_REPEATED_QUERY || finding->reason == RR_REASON_SLOW_QUERY ||
                 (finding->reason == RR_REASON_QUERIES && !finding->rest);
    const char *line = strrchr(finding->place, ':');
    rr_buffer_byte(key, query ? RR_REASON_QUERIES : (uint8_t)finding->reason);
    rr_buffer_sized(key,
                    (rr_bytes){(const uint8_t *)finding->place, line ? (size_t)(line - finding->place) : 0});
    rr_buffer_string(key, finding->subject);
}

static void add_finding(rr_group_change *group, int side, const rr_finding *finding) {
    rr_buffer key = {0};
    write_key(&key, finding);
    uint32_t id = rr_intern(&group->keys, rr_buffer_bytes(&key));
    rr_buffer_free(&key);
    rr_cause_change *cause = RR_AT(group->causes, id);
    cause->ns[side] += (double)finding->ns;
    cause->count[side] += (double)finding->count;
    if (cause->examples[side].subject && cause->examples[side].ns >= finding->ns) return;
    rr_finding_free(&cause->examples[side]);
    cause->examples[side] = rr_finding_copy(finding);
}

void rr_unit_changes_add(rr_unit_changes *changes, int side, const rr_why *why) {
    for (size_t at = 0; at < why->units.count; at++) {
        const rr_why_unit *unit = &why->units.items[at];
        uint32_t id = rr_intern(&changes->keys, rr_bytes_of(unit->group));
        rr_group_change *group = RR_AT(changes->groups, id);
        if (!group->name) group->name = rr_copy(unit->group, strlen(unit->group));
        rr_histogram_add(&group->durations[side], rr_why_duration(unit));
        for (size_t next = 0; next < unit->findings.count; next++)
            add_finding(group, side, &unit->findings.items[next]);
        changes->units[side]++;
    }
}

static int64_t median_of(const rr_group_change *group, int side) {
    return rr_histogram_percentile(&group->durations[side], 50);
}

static bool on_both_sides(const rr_group_change *group) {
    return group->durations[RR_OLD].count && group->durations[RR_NEW].count;
}

static double growth_of(const rr_cause_change *cause) {
    return cause->ns[RR_NEW] - cause->ns[RR_OLD];
}

static const rr_finding *example_of(const rr_cause_change *cause, int *side) {
    *side = cause->examples[RR_NEW].subject && (growth_of(cause) >= 0 || !cause->examples[RR_OLD].subject)
                ? RR_NEW
                : RR_OLD;
    return &cause->examples[*side];
}

static int compare_causes(const void *left, const void *right) {
    double a = fabs(growth_of(left)), b = fabs(growth_of(right));
    int side;
    return a != b ? (a < b) - (a > b)
                  : strcmp(example_of(left, &side)->place, example_of(right, &side)->place);
}

static int compare_groups(const void *left, const void *right) {
    const rr_group_change *a = left, *b = right;
    int64_t first = llabs(median_of(a, RR_NEW) - median_of(a, RR_OLD));
    int64_t second = llabs(median_of(b, RR_NEW) - median_of(b, RR_OLD));
    return first != second ? (first < second) - (first > second) : strcmp(a->name, b->name);
}

void rr_unit_changes_rank(rr_unit_changes *changes) {
    for (size_t at = 0; at < changes->groups.count; at++) {
        rr_group_change *group = &changes->groups.items[at];
        for (size_t next = 0; next < group->causes.count; next++) {
            for (int side = RR_OLD; side <= RR_NEW; side++) {
                double units = (double)RR_MAX(group->durations[side].count, 1);
                group->causes.items[next].ns[side] /= units;
                group->causes.items[next].count[side] /= units;
            }
        }
        if (group->causes.count)
            qsort(group->causes.items, group->causes.count, sizeof(rr_cause_change), compare_causes);
    }
    if (changes->groups.count)
        qsort(changes->groups.items, changes->groups.count, sizeof(rr_group_change), compare_groups);
}

static size_t notable_causes(const rr_group_change *group) {
    int64_t least = RR_MAX(median_of(group, RR_OLD), median_of(group, RR_NEW)) / NOTABLE_PART;
    size_t count = 0;
    while (on_both_sides(group) && count < RR_MIN(group->causes.count, MOST_CAUSES) &&
           fabs(growth_of(&group->causes.items[count])) > (double)least)
        count++;
    return count;
}

static size_t shown_of(const rr_unit_changes *changes, size_t limit) {
    return limit ? RR_MIN(changes->groups.count, limit) : changes->groups.count;
}

static void add_row(rr_table *table, const rr_group_change *group) {
    for (int side = RR_OLD; side <= RR_NEW; side++) rr_table_count(table, group->durations[side].count);
    for (int side = RR_OLD; side <= RR_NEW; side++)
        rr_table_cell(table,
                      group->durations[side].count ? rr_text_duration(median_of(group, side)).text : "-");
    char change[32];
    snprintf(change, sizeof change, "%+.0f%%",
             100 * ((double)median_of(group, RR_NEW) / (double)RR_MAX(median_of(group, RR_OLD), 1) - 1));
    rr_table_cell(table, on_both_sides(group) ? change : group->durations[RR_NEW].count ? "new" : "gone");
    rr_table_cell(table, group->name);
}

static void say_cause(const rr_cause_change *cause, rr_buffer *out) {
    int side;
    rr_finding usual = *example_of(cause, &side);
    uint64_t other = (uint64_t)(cause->count[!side] + 0.5);
    if (usual.count) usual.count = RR_MAX((uint64_t)(cause->count[side] + 0.5), 1);
    rr_buffer phrase = {0};
    rr_finding_phrase(&phrase, &usual, SUBJECT_WIDTH);
    rr_describe_duration(out, 10, growth_of(cause) > 0 ? "+" : "", (int64_t)growth_of(cause));
    rr_buffer_string(out, "  ");
    rr_text_terminal(out, rr_buffer_bytes(&phrase));
    if (usual.reason <= RR_REASON_HTTP && usual.count > 1 && other != usual.count)
        rr_buffer_printf(out, " (%s %s)", other ? rr_text_count(other).text : "none",
                         side == RR_NEW ? "before" : "now");
    rr_buffer_byte(out, '\n');
    rr_buffer_free(&phrase);
}

void rr_unit_changes_text(const rr_unit_changes *changes, size_t limit, rr_buffer *out) {
    static const char *const titles[] = {"old", "new", "old median", "new median", "change"};
    const rr_group_change *groups = changes->groups.items;
    size_t shown = shown_of(changes, limit);
    if (shown == 0) return;
    rr_table table = {0};
    for (size_t at = 0; at < RR_COUNT(titles); at++) rr_table_column(&table, titles[at], RR_TABLE_NUMBER);
    rr_table_column(&table, "group", RR_TABLE_TEXT);
    for (size_t at = 0; at < shown; at++) add_row(&table, &groups[at]);
    rr_buffer_byte(out, '\n');
    rr_table_finish(&table, out);
    rr_list_left_out(out, changes->groups.count - shown);
    for (const rr_group_change *group = groups; group < groups + shown; group++) {
        size_t causes = notable_causes(group);
        if (causes == 0) continue;
        rr_buffer_byte(out, '\n');
        rr_text_terminal(out, rr_bytes_of(group->name));
        rr_buffer_string(out, ", on average:\n");
        for (size_t at = 0; at < causes; at++) say_cause(&group->causes.items[at], out);
    }
}

static void write_cause(const rr_cause_change *cause, rr_json *json) {
    int side;
    const rr_finding *example = example_of(cause, &side);
    rr_buffer detail = {0};
    rr_finding_detail(&detail, example);
    rr_json_object(json, NULL);
    rr_json_word(json, "kind", rr_reason_kind(example->reason));
    rr_describe_place_json(json, &(rr_name){.path = example->path, .line = example->line});
    rr_json_text(json, "detail", rr_buffer_bytes(&detail));
    rr_json_int(json, "old_ns", (int64_t)cause->ns[RR_OLD]);
    rr_json_int(json, "new_ns", (int64_t)cause->ns[RR_NEW]);
    rr_json_float(json, "old_count", cause->count[RR_OLD]);
    rr_json_float(json, "new_count", cause->count[RR_NEW]);
    rr_json_end_object(json);
    rr_buffer_free(&detail);
}

void rr_unit_changes_json(const rr_unit_changes *changes, size_t limit, rr_json *json) {
    rr_json_array(json, "groups");
    for (size_t at = 0; at < shown_of(changes, limit); at++) {
        const rr_group_change *group = &changes->groups.items[at];
        rr_json_object(json, NULL);
        rr_json_string(json, "name", group->name);
        rr_json_int(json, "old_count", (int64_t)group->durations[RR_OLD].count);
        rr_json_int(json, "new_count", (int64_t)group->durations[RR_NEW].count);
        rr_json_int(json, "old_p50_ns", median_of(group, RR_OLD));
        rr_json_int(json, "new_p50_ns", median_of(group, RR_NEW));
        rr_json_array(json, "findings");
        for (size_t next = 0; next < notable_causes(group); next++)
            write_cause(&group->causes.items[next], json);
        rr_json_end_array(json);
        rr_json_end_object(json);
    }
    rr_json_end_array(json);
}

void rr_unit_changes_free(rr_unit_changes *changes) {
    for (size_t at = 0; at < changes->groups.count; at++) {
        rr_group_change *group = &changes->groups.items[at];
        for (int side = RR_OLD; side <= RR_NEW; side++) {
            rr_histogram_free(&group->durations[side]);
            for (size_t next = 0; next < group->causes.count; next++)
                rr_finding_free(&group->causes.items[next].examples[side]);
        }
        free(group->causes.items);
        free(group->name);
        rr_interner_free(&group->keys);
    }
    free(changes->groups.items);
    rr_interner_free(&changes->keys);
}
