#include "analysis/object_groups.h"

#include "analysis/origin.h"

/* Ruby's own methods have no path, or one like "<internal:array>". */
static rr_bytes gem_of(const rr_trace *trace, uint32_t stack) {
    for (const rr_stack_entry *top; (top = rr_trace_stack(trace, stack)); stack = top->caller) {
        rr_origin origin = rr_origin_of(trace->names.items[top->name].path);
        if (origin.kind != RR_ORIGIN_CORE) return origin.name;
    }
    return rr_origin_of("").name;
}

static rr_name line_of(const rr_object_groups *groups, const rr_object_site *site) {
    const rr_trace *trace = groups->trace;
    uint32_t own = groups->own ? rr_own_code_in_stack(groups->own, site->stack) : 0;
    const rr_stack_entry *top = rr_trace_stack(trace, own ? own : site->stack);
    while (top && !trace->names.items[top->name].path[0]) top = rr_trace_stack(trace, top->caller);
    if (top) return trace->names.items[top->name];
    const rr_name *name = &trace->names.items[site->name];
    return (rr_name){RR_KIND_FRAME, name->line, "", name->path};
}

rr_object_group *rr_object_group_of(rr_object_groups *groups, const rr_object_site *site) {
    rr_object_group group = {groups->trace->names.items[site->name].text, .line = line_of(groups, site),
                             .id = (uint32_t)groups->groups.count};
    rr_buffer *key = &groups->key;
    key->size = 0;
    if (groups->by == RR_OBJECTS_BY_GEM) {
        group.gem = gem_of(groups->trace, site->stack);
        rr_buffer_sized(key, group.gem);
    } else {
        rr_buffer_sized(key,
                        rr_bytes_of(groups->by == RR_OBJECTS_BY_METHOD ? group.line.text : group.class_name));
        if (groups->by != RR_OBJECTS_BY_CLASS) rr_buffer_sized(key, rr_bytes_of(group.line.path));
        if (groups->by == RR_OBJECTS_BY_LINE) rr_buffer_varint(key, group.line.line);
    }
    if (groups->by == RR_OBJECTS_BY_METHOD) group.line.line = 0;
    uint32_t id = rr_intern(&groups->keys, rr_buffer_bytes(key));
    if (id == group.id) *RR_PUSH(groups->groups) = group;
    return &groups->groups.items[id];
}

void rr_object_groups_add(rr_object_groups *groups, const rr_object_sites *sites) {
    for (size_t at = 0; at < sites->count; at++) {
        rr_object_group *group = rr_object_group_of(groups, &sites->items[at]);
        group->objects += sites->items[at].objects;
        group->bytes += sites->items[at].bytes;
        group->recorded += sites->items[at].recorded;
    }
}

static int most_bytes_first(const void *left, const void *right) {
    const rr_object_group *a = left, *b = right;
    if (a->bytes != b->bytes) return a->bytes > b->bytes ? -1 : 1;
    if (a->objects != b->objects) return a->objects > b->objects ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

void rr_object_groups_sort(rr_object_groups *groups) {
    rr_object_group *all = groups->groups.items;
    size_t count = groups->groups.count;
    if (count) qsort(all, count, sizeof *all, most_bytes_first);
    while (count && !all[count - 1].bytes && !all[count - 1].objects) count--;
    groups->groups.count = count;
}

void rr_object_groups_free(rr_object_groups *groups) {
    free(groups->groups.items);
    rr_interner_free(&groups->keys);
    rr_buffer_free(&groups->key);
}
