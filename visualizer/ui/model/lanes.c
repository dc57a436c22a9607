#include "ui/model/lanes.h"

#include "analysis/describe.h"
#include "timeline/cover.h"
#include "ui/model/facts.h"

enum {
    FEWEST_ROWS = 4,          /* that an open lane is cut to, so that the others fit on the screen */
    ROWS_WHEN_SCROLLING = 16, /* if they do not fit even so */
    MANY_FIBERS = 6,          /* a thread with more starts with them closed */
    MANY_COUNTERS = 8,        /* more are shown only when they are asked for */
    MOST_FITTED = 256,        /* lanes; more need scrolling whatever their depth */
};

static const char DIGITS[] = "0123456789";

typedef struct {
    uint32_t process, thread, track;
    const rr_thread *owner; /* NULL for a counter, whose name is in `track` */
    uint32_t fiber;         /* 0 if it is not known */
    bool process_first, thread_first;
} listed_track;

static int compare(uint64_t left, uint64_t right) {
    return (left > right) - (left < right);
}

/* "worker 9" comes before "worker 10". */
static int compare_names(const char *left, const char *right) {
    for (; *left || *right; left++, right++) {
        int digits = compare(strspn(left, DIGITS), strspn(right, DIGITS));
        if (digits && *left && *right && strchr(DIGITS, *left) && strchr(DIGITS, *right)) return digits;
        if (*left != *right) return compare((uint8_t)*left, (uint8_t)*right);
    }
    return 0;
}

/* The main thread, then those with no name by their numbers, and then the rest by their names. */
static int compare_threads(const rr_thread *left, const rr_thread *right) {
    int main = compare(strcmp(left->name, "main") != 0, strcmp(right->name, "main") != 0);
    int names = main ? main : compare_names(left->name, right->name);
    return names ? names : compare(left->number, right->number);
}

static int in_order(const void *a, const void *b) {
    const listed_track *left = a, *right = b;
    if (left->process_first != right->process_first) return left->process_first ? -1 : 1;
    if (left->process != right->process) return compare(left->process, right->process);
    if (!left->owner != !right->owner) return left->owner ? 1 : -1;
    if (left->thread_first != right->thread_first) return left->thread_first ? -1 : 1;
    if (left->owner && left->thread != right->thread) {
        int threads = compare_threads(left->owner, right->owner);
        return threads ? threads : compare(left->thread, right->thread);
    }
    if (left->fiber != right->fiber) return compare(left->fiber - 1U, right->fiber - 1U);
    return compare(left->track, right->track);
}

static size_t add_lane(rr_lanes *lanes, rr_lane_type type, uint32_t id, uint32_t process) {
    *RR_PUSH(lanes->all) =
        (rr_lane){.type = type, .id = id, .process = process, .calls = RR_NO_TRACK, .states = RR_NO_TRACK};
    return lanes->all.count - 1;
}

static void add_counter(rr_lanes *lanes, uint32_t process, uint32_t name) {
    if (lanes->all.items[lanes->all.count - 1].type != RR_LANE_COUNTERS)
        add_lane(lanes, RR_LANE_COUNTERS, process, process);
    rr_lane *lane = &lanes->all.items[lanes->all.count - 1];
    if (lane->counters++ == 0) lane->first_counter = (uint32_t)lanes->counters.count;
    *RR_PUSH(lanes->counters) = name;
}

static void list_lanes(rr_lanes *lanes) {
    const rr_trace *trace = lanes->timeline->trace;
    listed_track *entries =
        rr_alloc((lanes->timeline->rows.count + lanes->timeline->counters.count + 1) * sizeof *entries);
    size_t count = 0, thread = 0;
    for (uint32_t track = 0; track < lanes->timeline->rows.count; track++)
        if (lanes->timeline->rows.items[track] > 0)
            entries[count++] = (listed_track){
                rr_trace_thread_of(trace, track)->process, trace->tracks.items[track].thread, track,
                rr_trace_thread_of(trace, track), .fiber = trace->tracks.items[track].fiber};
    for (size_t i = 0; i < lanes->timeline->counters.count; i++) {
        rr_counter counter = lanes->timeline->counters.items[i];
        entries[count++] =
            (listed_track){.process = counter.process, .thread = UINT32_MAX, .track = counter.name};
    }
    for (listed_track *e = entries; lanes->focused && e < entries + count; e++) {
        e->process_first = e->process == rr_trace_thread_of(trace, lanes->focus)->process;
        e->thread_first = e->thread == trace->tracks.items[lanes->focus].thread;
    }
    qsort(entries, count, sizeof *entries, in_order);
    lanes->all.count = lanes->counters.count = 0;
    for (size_t track = 0; track < lanes->lane_of.count; track++) lanes->lane_of.items[track] = 0;
    for (const listed_track *e = entries; e < entries + count; e++) {
        if (e == entries || e[-1].process != e->process)
            add_lane(lanes, RR_LANE_PROCESS, e->process, e->process);
        if (!e->owner) {
            add_counter(lanes, e->process, e->track);
            continue;
        }
        if (e == entries || e[-1].thread != e->thread)
            thread = add_lane(lanes, RR_LANE_THREAD, e->thread, e->process);
        size_t lane = thread;
        bool states = trace->tracks.items[e->track].states;
        if (!states && lanes->all.items[thread].calls != RR_NO_TRACK) {
            lane = add_lane(lanes, RR_LANE_FIBER, e->track, e->process);
            lanes->all.items[thread].more_fibers++;
        }
        *(states ? &lanes->all.items[lane].states : &lanes->all.items[lane].calls) = e->track;
        *RR_AT(lanes->lane_of, e->track) = (uint32_t)lane + 1;
    }
    for (size_t i = 1; i < lanes->all.count; i++)
        if (lanes->all.items[i].type == RR_LANE_FIBER)
            lanes->all.items[i].more_fibers = lanes->all.items[i - 1].more_fibers;
    free(entries);
}

static rr_lane_mode mode_of(const rr_lanes *lanes, const rr_lane *lane) {
    return lane->id < lanes->modes[lane->type].count ? lanes->modes[lane->type].items[lane->id]
                                                     : RR_LANE_AUTO;
}

static bool starts_closed(const rr_lanes *lanes, const rr_lane *lane) {
    const rr_trace *trace = lanes->timeline->trace;
    if (!lanes->focused) return lane->type == RR_LANE_FIBER && lane->more_fibers > MANY_FIBERS;
    switch (lane->type) {
    case RR_LANE_PROCESS: return lane->id != rr_trace_thread_of(trace, lanes->focus)->process;
    case RR_LANE_THREAD: return lane->id != trace->tracks.items[lanes->focus].thread;
    case RR_LANE_FIBER: return lane->id != lanes->focus;
    default: return false;
    }
}

/* Lays the lanes out with at most `most` rows each, and one more for the first `spare` that this cuts.
 * Returns their height. */
static int64_t stack_lanes(rr_lanes *lanes, uint32_t most, int64_t spare) {
    int64_t y = 0;
    int header = rr_header_height(lanes), row = rr_row_height(lanes), footer = rr_px(lanes->screen, 16),
        gap = rr_px(lanes->screen, 4);
    rr_lane_type hidden_below = RR_LANE_TYPES;
    for (rr_lane *lane = lanes->all.items; lane < lanes->all.items + lanes->all.count; lane++) {
        rr_lane_mode mode = mode_of(lanes, lane);
        bool lone_process = lane->type == RR_LANE_PROCESS && lanes->timeline->trace->processes.count == 1;
        uint32_t rows = lane->calls == RR_NO_TRACK ? 0 : lanes->timeline->rows.items[lane->calls];
        lane->y = y;
        lane->height = lane->shown = 0;
        lane->depth = rows > RR_ROW_CALLS ? rows - RR_ROW_CALLS : 0;
        if (lane->fitted && mode != RR_LANE_FULL) lane->depth = RR_MIN(lane->depth, lane->wanted);
        if (lane->counters) lane->depth = lane->counters;
        lane->closed = mode == RR_LANE_CLOSED || (mode == RR_LANE_AUTO && starts_closed(lanes, lane));
        if (lane->type > hidden_below || lone_process) continue;
        hidden_below = lane->closed ? lane->type : RR_LANE_TYPES;
        uint32_t limit = lane->counters ? MANY_COUNTERS : most;
        if (!lane->closed)
            lane->shown = mode == RR_LANE_FULL || lane->depth <= limit + 1 ? lane->depth : limit;
        if (!lane->closed && !lane->counters && lane->shown < lane->depth && spare-- > 0) lane->shown++;
        lane->height = header + (int64_t)lane->shown * (lane->counters ? rr_graph_height(lanes) : row);
        if (lane->shown) lane->height += lane->shown < lane->depth ? footer : gap;
        y += lane->height;
    }
    return y;
}

void rr_lanes_arrange(rr_lanes *lanes) {
    if (lanes->shape != lanes->timeline->shape) list_lanes(lanes);
    lanes->shape = lanes->timeline->shape;
    /* Deep lanes share the screen. One alone has no need to. */
    size_t deep = 0;
    stack_lanes(lanes, FEWEST_ROWS, 0);
    for (size_t i = 0; i < lanes->all.count; i++)
        deep += lanes->all.items[i].calls != RR_NO_TRACK && !lanes->all.items[i].closed &&
                lanes->all.items[i].height;
    bool fit = deep > 1 && stack_lanes(lanes, FEWEST_ROWS, 0) <= lanes->room;
    uint32_t low = fit ? FEWEST_ROWS : deep > 1 ? ROWS_WHEN_SCROLLING : UINT32_MAX / 2;
    uint32_t high = fit ? (uint32_t)lanes->screen->list.height : low;
    while (low < high) {
        uint32_t middle = (low + high + 1) / 2;
        if (stack_lanes(lanes, middle, 0) <= lanes->room)
            low = middle;
        else
            high = middle - 1;
    }
    lanes->height = stack_lanes(lanes, low, 0);
    if (fit) lanes->height = stack_lanes(lanes, low, (lanes->room - lanes->height) / rr_row_height(lanes));
    lanes->scroll = RR_MAX(0, RR_MIN(lanes->scroll, lanes->height - lanes->area.h));
}

static uint32_t depth_in_view(rr_lanes *lanes, const rr_lane *lane, const rr_query *query) {
    uint32_t rows = RR_ROW_CALLS;
    const uint32_t parts[] = {lane->calls, RR_SAMPLES_OF + lane->calls};
    for (size_t i = 0; i < RR_COUNT(parts); i++) {
        rr_tiles_pieces(&lanes->tiles, parts[i], &lanes->pieces);
        rows = rr_rows_in_view(&lanes->pieces, query, rows, &lanes->bars);
    }
    return rows - RR_ROW_CALLS;
}

/* Whether a lane is cut where it has something to show. */
static bool find_depths_in_view(rr_lanes *lanes, rr_query query) {
    bool cut = false;
    uint32_t process = UINT32_MAX;
    for (rr_lane *lane = lanes->all.items; lane < lanes->all.items + lanes->all.count; lane++) {
        if (lane->calls == RR_NO_TRACK || lane->closed || !lane->height) continue;
        if (lane->process != process)
            rr_timeline_cover_built(lanes->timeline, lane->process, &query, &lanes->tiles);
        process = lane->process;
        query.end = rr_still_running(lanes->timeline->trace, process)
                        ? query.to
                        : rr_timeline_process_end(lanes->timeline, process);
        lane->in_view = depth_in_view(lanes, lane, &query);
        cut |= lane->in_view > lane->shown;
    }
    return cut;
}

void rr_lanes_fit(rr_lanes *lanes, const rr_query *query, bool may_shrink) {
    rr_lanes_arrange(lanes);
    bool whole = true;
    for (rr_lane *lane = lanes->all.items; lane < lanes->all.items + lanes->all.count; lane++) {
        lane->in_view = lane->depth;
        whole &= !lane->fitted && (lane->closed || !lane->height || lane->shown == lane->depth);
    }
    if (whole || lanes->all.count > MOST_FITTED || !find_depths_in_view(lanes, *query)) return;
    for (rr_lane *lane = lanes->all.items; lane < lanes->all.items + lanes->all.count; lane++) {
        if (lane->closed || !lane->height) continue;
        lane->wanted = may_shrink ? lane->in_view : RR_MAX(lane->in_view, lane->shown);
        lane->fitted = true;
    }
    rr_lanes_arrange(lanes);
}

size_t rr_lane_at(const rr_lanes *lanes, int64_t y) {
    size_t low = 0, high = lanes->all.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (lanes->all.items[middle].y + lanes->all.items[middle].height <= y)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void set_mode(rr_lanes *lanes, const rr_lane *lane, rr_lane_mode mode) {
    *RR_AT(lanes->modes[lane->type], lane->id) = (uint8_t)mode;
}

void rr_lanes_toggle(rr_lanes *lanes, size_t lane) {
    if (lane >= lanes->all.count) return;
    const rr_lane *toggled = &lanes->all.items[lane];
    set_mode(lanes, toggled, toggled->closed ? RR_LANE_OPEN : RR_LANE_CLOSED);
    lanes->scroll = RR_MIN(lanes->scroll, toggled->y);
}

void rr_lanes_deepen(rr_lanes *lanes, size_t lane) {
    if (lane < lanes->all.count) set_mode(lanes, &lanes->all.items[lane], RR_LANE_FULL);
}

void rr_lanes_set_all(rr_lanes *lanes, rr_lane_mode mode) {
    for (const rr_lane *lane = lanes->all.items; lane < lanes->all.items + lanes->all.count; lane++)
        set_mode(lanes, lane, lane->type == RR_LANE_PROCESS ? RR_LANE_OPEN : mode);
}

void rr_lanes_focus(rr_lanes *lanes, uint32_t track) {
    lanes->focused = track != RR_NO_TRACK;
    lanes->focus = track;
    lanes->scroll = 0;
    list_lanes(lanes);
    for (const rr_lane *lane = lanes->all.items; lane < lanes->all.items + lanes->all.count; lane++)
        if (lane->type != RR_LANE_COUNTERS) set_mode(lanes, lane, RR_LANE_AUTO);
}

void rr_lanes_reveal(rr_lanes *lanes, const rr_place *place) {
    rr_lanes_arrange(lanes);
    uint32_t track = rr_track_under(place->track);
    if (track >= lanes->lane_of.count || !lanes->lane_of.items[track]) return;
    rr_lane *lane = &lanes->all.items[lanes->lane_of.items[track] - 1];
    rr_lane_type inner = RR_LANE_TYPES;
    for (const rr_lane *group = lane; inner != RR_LANE_PROCESS; group--) {
        if (group->type >= inner) continue;
        inner = group->type;
        if (group->closed) set_mode(lanes, group, RR_LANE_OPEN);
    }
    rr_lanes_arrange(lanes);
    int64_t depth = track == lane->calls ? (int64_t)place->row - RR_ROW_CALLS : -1;
    if (depth >= lane->shown) set_mode(lanes, lane, RR_LANE_FULL);
    rr_lanes_arrange(lanes);
    int64_t y = lane->y + rr_header_height(lanes) + RR_MAX(depth, 0) * rr_row_height(lanes);
    int margin = RR_MIN(rr_px(lanes->screen, 100), lanes->area.h / 2);
    if (y - rr_header_height(lanes) < lanes->scroll) lanes->scroll = y - margin;
    if (y + margin > lanes->scroll + lanes->area.h) lanes->scroll = y + margin - lanes->area.h;
    rr_lanes_arrange(lanes);
}

void rr_describe_lane(rr_buffer *out, const rr_trace *trace, const rr_lane *lane) {
    const rr_process *process = &trace->processes.items[lane->process];
    rr_detail command;
    if (lane->type == RR_LANE_THREAD) {
        rr_describe_thread(out, trace, lane->id);
    } else if (lane->type == RR_LANE_COUNTERS) {
        rr_buffer_string(out, "Counters");
    } else if (lane->type == RR_LANE_FIBER) {
        uint32_t fiber = trace->tracks.items[lane->id].fiber;
        fiber ? rr_buffer_printf(out, "Fiber %u", fiber) : rr_buffer_string(out, "Outside any fiber");
    } else {
        rr_buffer_printf(out, "Process %u  ", process->pid);
        if (rr_details_find(process->details, "command", RR_DETAIL_TEXT, &command))
            rr_describe_value(out, trace, &command);
    }
}

void rr_lanes_free(rr_lanes *lanes) {
    free((void *)lanes->tiles.items);
    free(lanes->counters.items);
    free(lanes->pieces.items);
    free(lanes->bars.items);
    free(lanes->all.items);
    free(lanes->lane_of.items);
    for (int type = 0; type < RR_LANE_TYPES; type++) free(lanes->modes[type].items);
}
