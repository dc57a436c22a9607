#include "analysis/hotspots.h"

#include "analysis/describe_json.h"
#include "analysis/origin.h"
#include "analysis/stats.h"
#include "base/map.h"

/* The calls below each line form a tree. A step is one way down from that line. */
typedef struct {
    uint32_t method, caller; /* the caller is a step, or 0 for the line itself */
    uint32_t hotspot;
    int64_t ns, self_ns; /* extra time */
} step;

typedef struct {
    const rr_frames *frames;
    rr_hotspots hotspots;
    RR_ARRAY(step) steps; /* numbered from 1 */
    rr_map hotspots_by_line, steps_by_key;
    RR_ARRAY(uint32_t) path;
} search;

static int64_t extra_of(const rr_stack_time *time) {
    return time->ns - time->usual_ns;
}

static const rr_stack_entry *line_of(const rr_frames *frames, uint32_t stack) {
    const rr_trace *trace = frames->trace;
    const rr_stack_entry *line = rr_trace_stack(trace, rr_frames_own_part(frames, stack));
    if (line) return line;
    line = rr_trace_stack(trace, stack);
    while (!trace->names.items[line->name].path[0] && rr_trace_stack(trace, line->caller))
        line = rr_trace_stack(trace, line->caller);
    return line;
}

/* The number, from 1, that `map` has for the key. A new key gets `count` + 1. */
static uint32_t number_of(rr_map *map, uint64_t key, size_t count) {
    uint64_t number = rr_map_get(map, key);
    if (!number) rr_map_set(map, key, number = count + 1);
    return (uint32_t)number;
}

static void add_stack(search *search, const rr_stack_time *time) {
    const rr_trace *trace = search->frames->trace;
    const rr_stack_entry *line = line_of(search->frames, time->stack);
    uint32_t index = number_of(&search->hotspots_by_line, line->name, search->hotspots.count) - 1;
    rr_hotspot *hotspot = RR_AT(search->hotspots, index);
    hotspot->line = line->name;
    hotspot->callee = hotspot->mostly = RR_NO_FRAME;
    hotspot->count += time->count;
    rr_stats_add(&hotspot->ns, time->ns);
    rr_stats_add(&hotspot->usual_ns, time->usual_ns);
    rr_stats_add(&hotspot->extra_ns, extra_of(time));

    for (const rr_stack_entry *top = rr_trace_stack(trace, time->stack); top != line;
         top = rr_trace_stack(trace, top->caller))
        *RR_PUSH(search->path) = search->frames->methods[top->name];
    for (uint32_t caller = 0; search->path.count;) {
        uint32_t method = search->path.items[--search->path.count];
        uint64_t parent = caller ? (uint64_t)caller << 1 : (uint64_t)index << 1 | 1;
        uint32_t number = number_of(&search->steps_by_key, parent << 31 | method, search->steps.count);
        step *next = RR_AT(search->steps, number - 1);
        *next = (step){method, caller, index, next->ns, next->self_ns};
        rr_stats_add(&next->ns, extra_of(time));
        if (search->path.count == 0) rr_stats_add(&next->self_ns, extra_of(time));
        caller = number;
    }
}

/* Follows each line down for as long as one callee has over half of its time. A step comes after its caller.
 */
static void follow_largest(search *search) {
    uint32_t *reached = rr_alloc(search->hotspots.count * sizeof *reached);
    for (uint32_t at = 0; at < search->steps.count; at++) {
        const step *next = &search->steps.items[at];
        rr_hotspot *hotspot = &search->hotspots.items[next->hotspot];
        int64_t half = RR_MAX(hotspot->extra_ns / 2, 0);
        if (next->caller != reached[next->hotspot] || next->ns <= half) continue;
        reached[next->hotspot] = at + 1;
        /* The likes of Array#each and Kernel#tap only pass the time on. */
        const char *path = search->frames->trace->names.items[next->method].path;
        if (!next->caller) {
            hotspot->callee = next->method;
        } else if (next->self_ns > half || rr_origin_of(path).kind != RR_ORIGIN_CORE) {
            hotspot->mostly = next->method;
            hotspot->skips = search->steps.items[next->caller - 1].caller != 0;
        }
    }
    free(reached);
}

static int largest_first(const void *left, const void *right) {
    const rr_hotspot *a = left, *b = right;
    if (a->extra_ns != b->extra_ns) return a->extra_ns > b->extra_ns ? -1 : 1;
    if (a->line != b->line) return a->line < b->line ? -1 : 1;
    return (a->callee > b->callee) - (a->callee < b->callee);
}

rr_hotspots rr_hotspots_of(const rr_frames *frames, const rr_stack_time *times, size_t count) {
    search search = {.frames = frames};
    for (size_t at = 0; at < count; at++) add_stack(&search, &times[at]);
    follow_largest(&search);
    if (count) qsort(search.hotspots.items, search.hotspots.count, sizeof(rr_hotspot), largest_first);
    free(search.steps.items);
    free(search.path.items);
    rr_map_free(&search.hotspots_by_line);
    rr_map_free(&search.steps_by_key);
    return search.hotspots;
}

void rr_hotspot_calls(rr_buffer *out, const rr_trace *trace, const rr_hotspot *hotspot) {
    const rr_name *names = trace->names.items;
    rr_buffer_string(out, names[hotspot->callee == RR_NO_FRAME ? hotspot->line : hotspot->callee].text);
    if (hotspot->mostly != RR_NO_FRAME)
        rr_buffer_printf(out, " > %s%s", hotspot->skips ? "… > " : "", names[hotspot->mostly].text);
}

static void write_method(rr_json *json, const char *key, const rr_trace *trace, uint32_t method) {
    if (method == RR_NO_FRAME)
        rr_json_null(json, key);
    else
        rr_json_string(json, key, trace->names.items[method].text);
}

void rr_hotspot_json(rr_json *json, const rr_trace *trace, const rr_hotspot *hotspot) {
    write_method(json, "name", trace, hotspot->line);
    rr_describe_place_json(json, &trace->names.items[hotspot->line]);
    write_method(json, "callee", trace, hotspot->callee);
    write_method(json, "mostly_in", trace, hotspot->mostly);
}

void rr_hotspots_json(rr_json *json, const char *key, const rr_trace *trace, const rr_hotspot *hotspots,
                      size_t count) {
    rr_json_array(json, key);
    for (size_t at = 0; at < count; at++) {
        rr_json_object(json, NULL);
        rr_hotspot_json(json, trace, &hotspots[at]);
        rr_json_int(json, "samples", (int64_t)hotspots[at].count);
        rr_json_int(json, "ns", hotspots[at].ns);
        rr_json_end_object(json);
    }
    rr_json_end_array(json);
}
