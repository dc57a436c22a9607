#include "cli/diff_objects.h"

#include <math.h>
#include <stdio.h>

#include "analysis/allocation.h"
#include "analysis/changes.h"
#include "analysis/describe.h"
#include "analysis/describe_json.h"
#include "analysis/object_groups.h"
#include "base/text.h"
#include "cli/list.h"
#include "cli/table.h"

static void add_side(rr_object_changes *changes, rr_interner *keys, rr_reading *reading, int side,
                     const char *glob) {
    rr_objects objects = rr_objects_read(reading, 0, INT64_MAX);
    rr_object_groups lines = {reading->trace, rr_own_code_new(reading->trace, glob),
                              .by = RR_OBJECTS_BY_LINE};
    rr_object_groups_add(&lines, &objects.made);
    rr_object_groups_sort(&lines);
    changes->estimated |= objects.weight > 1;
    rr_buffer key = {0};
    for (size_t at = lines.groups.count; at--;) {
        const rr_object_group *group = &lines.groups.items[at];
        key.size = 0;
        rr_buffer_sized(&key, rr_bytes_of(group->class_name));
        rr_describe_steady_name(&key, group->line.text);
        uint32_t id = rr_intern(keys, rr_buffer_bytes(&key));
        rr_object_change *row = RR_AT(changes->rows, id);
        row->class_name = group->class_name;
        row->line = group->line;
        row->trace = reading->trace;
        row->objects[side] += (double)group->objects;
        row->bytes[side] += (double)group->bytes;
    }
    rr_buffer_free(&key);
    rr_own_code_free(lines.own);
    rr_object_groups_free(&lines);
    rr_objects_free(&objects);
}

static int most_changed_first(const void *left, const void *right) {
    const rr_object_change *a = left, *b = right;
    double one = fabs(a->bytes[RR_NEW] - a->bytes[RR_OLD]), other = fabs(b->bytes[RR_NEW] - b->bytes[RR_OLD]);
    if (one != other) return one > other ? -1 : 1;
    int by_method = strcmp(a->line.text, b->line.text);
    return by_method ? by_method : strcmp(a->class_name, b->class_name);
}

rr_object_changes rr_object_changes_of(rr_reading *const readings[2], const uint64_t units[2],
                                       const char *glob) {
    rr_object_changes changes = {.compared = rr_has_allocations(readings[RR_OLD]->trace) &&
                                             rr_has_allocations(readings[RR_NEW]->trace)};
    if (!changes.compared) return changes;
    rr_interner keys = {0};
    for (int side = RR_OLD; side <= RR_NEW; side++) add_side(&changes, &keys, readings[side], side, glob);
    rr_interner_free(&keys);
    size_t kept = 0;
    for (size_t at = 0; at < changes.rows.count; at++) {
        rr_object_change row = changes.rows.items[at];
        for (int side = RR_OLD; side <= RR_NEW; side++) {
            changes.sum.objects[side] += row.objects[side] /= (double)RR_MAX(units[side], 1);
            changes.sum.bytes[side] += row.bytes[side] /= (double)RR_MAX(units[side], 1);
        }
        if (row.objects[RR_OLD] != row.objects[RR_NEW] || row.bytes[RR_OLD] != row.bytes[RR_NEW])
            changes.rows.items[kept++] = row;
    }
    changes.rows.count = kept;
    if (kept) qsort(changes.rows.items, kept, sizeof *changes.rows.items, most_changed_first);
    return changes;
}

static uint64_t whole(double figure) {
    return (uint64_t)RR_MIN(round(fabs(figure)), 0x1p62);
}

static size_t shown(const rr_object_changes *changes, size_t limit) {
    return limit ? RR_MIN(changes->rows.count, limit) : changes->rows.count;
}

void rr_object_changes_text(const rr_object_changes *changes, size_t limit, rr_buffer *out) {
    if (!changes->compared) return;
    const rr_object_change *sum = &changes->sum;
    rr_buffer_printf(
        out, "\nAllocations went from %s objects of %s to %s of %s.%s\n",
        rr_text_count(whole(sum->objects[RR_OLD])).text, rr_text_bytes(whole(sum->bytes[RR_OLD])).text,
        rr_text_count(whole(sum->objects[RR_NEW])).text, rr_text_bytes(whole(sum->bytes[RR_NEW])).text,
        changes->estimated ? " These are estimates, so a small change may be chance." : "");
    if (changes->rows.count == 0) return;
    rr_table table = {0};
    rr_table_column(&table, "old objects", RR_TABLE_NUMBER);
    rr_table_column(&table, "new objects", RR_TABLE_NUMBER);
    rr_table_column(&table, "bytes", RR_TABLE_NUMBER);
    rr_table_column(&table, "class", RR_TABLE_TEXT);
    rr_table_column(&table, "made in", RR_TABLE_TEXT);
    rr_table_column(&table, "mostly at", RR_TABLE_PLACE);
    for (size_t at = 0; at < shown(changes, limit); at++) {
        const rr_object_change *row = &changes->rows.items[at];
        double growth = row->bytes[RR_NEW] - row->bytes[RR_OLD];
        char bytes[sizeof(rr_short_text) + 1];
        snprintf(bytes, sizeof bytes, "%c%s", growth < 0 ? '-' : '+', rr_text_bytes(whole(growth)).text);
        rr_table_count(&table, whole(row->objects[RR_OLD]));
        rr_table_count(&table, whole(row->objects[RR_NEW]));
        rr_table_cell(&table, bytes);
        rr_table_cell(&table, row->class_name);
        rr_table_cell(&table, row->line.text);
        rr_table_place(&table, row->trace, &row->line);
    }
    rr_buffer_byte(out, '\n');
    rr_table_finish(&table, out);
    rr_list_left_out(out, changes->rows.count - shown(changes, limit));
}

void rr_object_changes_json(const rr_object_changes *changes, size_t limit, rr_json *json) {
    if (!changes->compared) return;
    rr_json_bool(json, "allocations_estimated", changes->estimated);
    rr_json_array(json, "allocations");
    for (size_t at = 0; at < shown(changes, limit); at++) {
        const rr_object_change *row = &changes->rows.items[at];
        rr_json_object(json, NULL);
        rr_json_string(json, "class", row->class_name);
        rr_json_string(json, "method", row->line.text);
        rr_describe_place_json(json, &row->line);
        rr_json_int(json, "old_objects", (int64_t)whole(row->objects[RR_OLD]));
        rr_json_int(json, "new_objects", (int64_t)whole(row->objects[RR_NEW]));
        rr_json_int(json, "old_bytes", (int64_t)whole(row->bytes[RR_OLD]));
        rr_json_int(json, "new_bytes", (int64_t)whole(row->bytes[RR_NEW]));
        rr_json_end_object(json);
    }
    rr_json_end_array(json);
}
