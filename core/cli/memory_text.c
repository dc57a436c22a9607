/* `rrtrace memory` as tables. What may make the figures wrong comes first. */
#include <stdio.h>

#include "analysis/describe.h"
#include "base/text.h"
#include "cli/list.h"
#include "cli/memory.h"
#include "cli/table.h"

static const char *about(const rr_memory_report *report) {
    return report->objects.weight > 1 ? "~" : "";
}

static rr_object_group sum_of(const rr_object_groups *groups) {
    rr_object_group sum = {0};
    for (size_t at = 0; at < groups->groups.count; at++) {
        sum.objects += groups->groups.items[at].objects;
        sum.bytes += groups->groups.items[at].bytes;
    }
    return sum;
}

static void say_sum(const rr_memory_report *report, const char *title, const rr_object_groups *groups,
                    rr_buffer *out) {
    rr_object_group sum = sum_of(groups);
    rr_buffer_printf(out, "%s: %s%s object%s of %s%s", title, about(report), rr_text_count(sum.objects).text,
                     sum.objects == 1 ? "" : "s", about(report), rr_text_bytes(sum.bytes).text);
}

static void add_figure(const rr_memory_report *report, rr_table *table, rr_short_text figure) {
    char text[sizeof figure + 1];
    snprintf(text, sizeof text, "%s%s", about(report), figure.text);
    rr_table_cell(table, text);
}

static void add_subject(rr_table *table, const rr_object_groups *groups, const rr_object_group *group) {
    if (groups->by == RR_OBJECTS_BY_GEM) {
        char *name = rr_copy(group->gem.data, group->gem.size);
        rr_table_cell(table, name);
        free(name);
        return;
    }
    if (groups->by != RR_OBJECTS_BY_METHOD) rr_table_cell(table, group->class_name);
    if (groups->by == RR_OBJECTS_BY_CLASS) return;
    rr_table_cell(table, group->line.text[0] ? group->line.text : "-");
    rr_table_place(table, groups->trace, &group->line);
}

static void describe_line(rr_buffer *line, const rr_trace *trace, const rr_object_group *group) {
    rr_buffer_printf(line, "%s from ", group->class_name);
    rr_describe_short_place(line, trace, &group->line);
}

/* One large object that happened to be recorded stands for hundreds, and can top the table. */
static void say_guesses(const rr_object_groups *groups, size_t shown, rr_buffer *out) {
    uint64_t total = sum_of(groups).bytes;
    for (const rr_object_group *group = groups->groups.items; group < groups->groups.items + shown; group++) {
        if (group->bytes < total / 10) return;
        if (group->recorded >= RR_MIN(group->objects, RR_ENOUGH_RECORDED)) continue;
        rr_buffer line = {0};
        describe_line(&line, groups->trace, group);
        rr_buffer_string(out, "Note: ");
        rr_text_terminal(out, rr_buffer_bytes(&line));
        rr_buffer_printf(out, " rests on %s recorded object%s, and may be far off.\n",
                         rr_text_count(group->recorded).text, group->recorded == 1 ? "" : "s");
        rr_buffer_free(&line);
    }
}

static void write_table(const rr_memory_report *report, const rr_object_groups *groups, size_t limit,
                        const rr_trend *trends, rr_buffer *out) {
    static const char *const verdicts[] = {"", "steady", "growing"};
    static const char *const subjects[RR_OBJECT_GROUPINGS] = {"class", "class", "method", "gem"};
    size_t shown = rr_memory_shown(groups, limit);
    if (shown == 0) return;
    rr_table table = {0};
    rr_table_column(&table, "objects", RR_TABLE_NUMBER);
    rr_table_column(&table, "bytes", RR_TABLE_NUMBER);
    if (trends) rr_table_column(&table, "trend", RR_TABLE_NUMBER);
    rr_table_column(&table, subjects[groups->by], RR_TABLE_TEXT);
    if (groups->by == RR_OBJECTS_BY_LINE) rr_table_column(&table, "made in", RR_TABLE_TEXT);
    if (groups->by == RR_OBJECTS_BY_LINE || groups->by == RR_OBJECTS_BY_METHOD)
        rr_table_column(&table, "at", RR_TABLE_PLACE);
    for (const rr_object_group *group = groups->groups.items; group < groups->groups.items + shown; group++) {
        add_figure(report, &table, rr_text_count(group->objects));
        add_figure(report, &table, rr_text_bytes(group->bytes));
        if (trends) rr_table_cell(&table, verdicts[trends[group->id].verdict]);
        add_subject(&table, groups, group);
    }
    rr_buffer_byte(out, '\n');
    rr_table_finish(&table, out);
    rr_list_left_out(out, groups->groups.count - shown);
    if (groups->by == RR_OBJECTS_BY_LINE) say_guesses(groups, shown, out);
}

static void say_growth(const rr_memory_report *report, const rr_object_group *group, rr_buffer *out) {
    const rr_trace *trace = report->objects.trace;
    const rr_trend *trend = &report->leaks.trends.items[group->id];
    rr_buffer line = {0};
    describe_line(&line, trace, group);
    if (trace->processes.count > 1)
        rr_buffer_printf(&line, " in process %u", trace->processes.items[trend->process].pid);
    for (size_t at = 0; at < trend->count; at++)
        rr_buffer_printf(&line, "%s%s%s", at ? " → " : ": ", trend->bytes[at] ? about(report) : "",
                         rr_text_bytes(trend->bytes[at]).text);
    rr_buffer_string(out, "  ");
    rr_text_terminal(out, rr_buffer_bytes(&line));
    rr_buffer_byte(out, '\n');
    rr_buffer_free(&line);
}

static void write_growing(const rr_memory_report *report, rr_buffer *out) {
    const rr_object_groups *alive = &report->leaks.alive;
    size_t found = 0, limit = report->side_limit ? report->side_limit : SIZE_MAX;
    for (size_t at = 0; at < alive->groups.count; at++) {
        const rr_object_group *group = &alive->groups.items[at];
        if (report->leaks.trends.items[group->id].verdict != RR_TREND_GROWING) continue;
        if (found == 0) rr_buffer_string(out, "\nThese were still growing, from one major GC to the next:\n");
        if (found++ < limit) say_growth(report, group, out);
    }
    rr_list_left_out(out, found - RR_MIN(found, limit));
}

static void write_alive(const rr_memory_report *report, rr_buffer *out) {
    const rr_object_census *latest = NULL;
    bool exact = true;
    for (size_t process = 0; process < report->objects.trace->processes.count; process++) {
        const rr_object_census *census = rr_last_census(&report->objects, process);
        if (!census) continue;
        exact &= census->after_major_gc;
        if (!latest || census->time > latest->time) latest = census;
    }
    if (!latest) {
        rr_buffer_string(out,
                         "\nWhat is still alive is not known: the trace holds no major GC, save or stop.\n");
        return;
    }
    rr_buffer_byte(out, '\n');
    say_sum(report, "Still alive", &report->leaks.alive, out);
    rr_buffer_printf(out, ", at %s.\n", rr_text_duration(latest->time).text);
    if (!exact)
        rr_buffer_string(out, "Note: no GC was run for this count, so it lacks the newest objects and may "
                              "include old garbage.\n");
    write_table(report, &report->leaks.alive, report->limit, report->leaks.trends.items, out);
    write_growing(report, out);
}

void rr_memory_text(const rr_memory_report *report, rr_buffer *out) {
    const rr_objects *objects = &report->objects;
    say_sum(report, "Allocated", &report->made[RR_OBJECTS_BY_CLASS], out);
    rr_buffer_printf(out, ", in %s.\n", rr_text_duration(objects->trace->duration).text);
    if (objects->weight > 1)
        rr_buffer_printf(out, "Figures with ~ are estimates, from one allocation in %s.\n",
                         rr_text_count(objects->weight).text);
    rr_caveats_text(&objects->caveats, objects->trace, "Note: ", out);
    for (rr_object_grouping by = 0; by < RR_OBJECT_GROUPINGS; by++)
        write_table(report, &report->made[by], by ? report->side_limit : report->limit, NULL, out);
    write_alive(report, out);
}
