#include "ui/lanes.h"

#include "analysis/describe.h"

enum {
    FEWEST_ROWS = 4,          /* that an open lane is cut to, so that the others fit on the screen */
    ROWS_WHEN_SCROLLING = 16, /* if they do not fit even so */
    MANY_FIBERS = 6,          /* a thread with more starts with them closed */
};

typedef struct {
    uint32_t process, thread, track;
    bool known_fiber;
} entry;

static int in_order(const void *a, const void *b) {
    const entry *left = a, *right = b;
    if (left->process != right->process) return left->process < right->process ? -1 : 1;
    if (left->thread != right->thread) return left->thread < right->thread ? -1 : 1;
    if (left->known_fiber != right->known_fiber) return left->known_fiber ? -1 : 1;
    return left->track < right->track ? -1 : 1;
}

static size_t add_lane(rr_ui *ui, rr_lane_type type, uint32_t id, uint32_t process) {
    *RR_PUSH(ui->lanes) =
        (rr_lane){.type = type, .id = id, .process = process, .calls = RR_NO_TRACK, .states = RR_NO_TRACK};
    return ui->lanes.count - 1;
}

static void list_lanes(rr_ui *ui) {
    const rr_trace *trace = ui->trace;
    entry *entries = rr_alloc((ui->timeline->rows.count + 1) * sizeof *entries);
    size_t count = 0, thread = 0;
    for (uint32_t track = 0; track < ui->timeline->rows.count; track++)
        if (ui->timeline->rows.items[track] > 0)
            entries[count++] =
                (entry){rr_trace_thread_of(trace, track)->process, trace->tracks.items[track].thread, track,
                        trace->tracks.items[track].fiber != 0};
    qsort(entries, count, sizeof *entries, in_order);
    ui->lanes.count = 0;
    for (size_t track = 0; track < ui->lane_of.count; track++) ui->lane_of.items[track] = 0;
    for (const entry *e = entries; e < entries + count; e++) {
        if (e == entries || e[-1].process != e->process)
            add_lane(ui, RR_LANE_PROCESS, e->process, e->process);
        if (e == entries || e[-1].thread != e->thread)
            thread = add_lane(ui, RR_LANE_THREAD, e->thread, e->process);
        size_t lane = thread;
        bool states = trace->tracks.items[e->track].states;
        if (!states && ui->lanes.items[thread].calls != RR_NO_TRACK) {
            lane = add_lane(ui, RR_LANE_FIBER, e->track, e->process);
            ui->lanes.items[thread].more_fibers++;
        }
        *(states ? &ui->lanes.items[lane].states : &ui->lanes.items[lane].calls) = e->track;
        *RR_AT(ui->lane_of, e->track) = (uint32_t)lane + 1;
    }
    for (size_t i = 1; i < ui->lanes.count; i++)
        if (ui->lanes.items[i].type == RR_LANE_FIBER)
            ui->lanes.items[i].more_fibers = ui->lanes.items[i - 1].more_fibers;
    free(entries);
}

static rr_lane_mode mode_of(const rr_ui *ui, const rr_lane *lane) {
    return lane->id < ui->modes[lane->type].count ? ui->modes[lane->type].items[lane->id] : RR_LANE_AUTO;
}

/* Lays the lanes out with at most `most` rows each, and returns their height. */
static int64_t stack_lanes(rr_ui *ui, uint32_t most) {
    int64_t y = 0;
    int header = rr_header_height(ui), row = rr_row_height(ui), footer = rr_px(ui, 16), gap = rr_px(ui, 4);
    rr_lane_type hidden_below = RR_LANE_TYPES;
    for (rr_lane *lane = ui->lanes.items; lane < ui->lanes.items + ui->lanes.count; lane++) {
        rr_lane_mode mode = mode_of(ui, lane);
        bool lone_process = lane->type == RR_LANE_PROCESS && ui->trace->processes.count == 1;
        uint32_t rows = lane->calls == RR_NO_TRACK ? 0 : ui->timeline->rows.items[lane->calls];
        lane->y = y;
        lane->height = lane->shown = 0;
        lane->depth = rows > RR_ROW_CALLS ? rows - RR_ROW_CALLS : 0;
        lane->closed = mode == RR_LANE_CLOSED || (mode == RR_LANE_AUTO && lane->type == RR_LANE_FIBER &&
                                                  lane->more_fibers > MANY_FIBERS);
        if (lane->type > hidden_below || lone_process) continue;
        hidden_below = lane->closed ? lane->type : RR_LANE_TYPES;
        if (!lane->closed) lane->shown = mode == RR_LANE_FULL || lane->depth <= most + 1 ? lane->depth : most;
        lane->height = header + (int64_t)lane->shown * row;
        if (lane->shown) lane->height += lane->shown < lane->depth ? footer : gap;
        y += lane->height;
    }
    return y;
}

void rr_lanes_arrange(rr_ui *ui) {
    if (ui->lanes_shape != ui->timeline->shape) list_lanes(ui);
    ui->lanes_shape = ui->timeline->shape;
    /* Deep lanes share the screen. One alone has no need to. */
    size_t deep = 0;
    for (size_t i = 0; i < ui->lanes.count; i++) deep += ui->lanes.items[i].calls != RR_NO_TRACK;
    bool fit = deep > 1 && stack_lanes(ui, FEWEST_ROWS) <= ui->lanes_room;
    uint32_t low = fit ? FEWEST_ROWS : deep > 1 ? ROWS_WHEN_SCROLLING : UINT32_MAX / 2;
    uint32_t high = fit ? (uint32_t)ui->list.height : low;
    while (low < high) {
        uint32_t middle = (low + high + 1) / 2;
        if (stack_lanes(ui, middle) <= ui->lanes_room)
            low = middle;
        else
            high = middle - 1;
    }
    ui->lanes_height = stack_lanes(ui, low);
    ui->scroll = RR_MAX(0, RR_MIN(ui->scroll, ui->lanes_height - ui->lanes_area.h));
}

size_t rr_lane_at(const rr_ui *ui, int64_t y) {
    size_t low = 0, high = ui->lanes.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ui->lanes.items[middle].y + ui->lanes.items[middle].height <= y)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void rr_lanes_set(rr_ui *ui, const rr_lane *lane, rr_lane_mode mode) {
    *RR_AT(ui->modes[lane->type], lane->id) = (uint8_t)mode;
}

void rr_lanes_toggle(rr_ui *ui, size_t lane) {
    const rr_lane *toggled = &ui->lanes.items[lane];
    rr_lanes_set(ui, toggled, toggled->closed ? RR_LANE_OPEN : RR_LANE_CLOSED);
    ui->scroll = RR_MIN(ui->scroll, toggled->y);
}

void rr_lanes_reveal(rr_ui *ui, const rr_place *place) {
    rr_lanes_arrange(ui);
    if (place->track >= ui->lane_of.count || !ui->lane_of.items[place->track]) return;
    rr_lane *lane = &ui->lanes.items[ui->lane_of.items[place->track] - 1];
    rr_lane_type inner = RR_LANE_TYPES;
    for (const rr_lane *group = lane; inner != RR_LANE_PROCESS; group--) {
        if (group->type >= inner) continue;
        inner = group->type;
        if (group->closed) rr_lanes_set(ui, group, RR_LANE_OPEN);
    }
    rr_lanes_arrange(ui);
    int64_t depth = place->track == lane->calls ? (int64_t)place->row - RR_ROW_CALLS : -1;
    if (depth >= lane->shown) rr_lanes_set(ui, lane, RR_LANE_FULL);
    rr_lanes_arrange(ui);
    int64_t y = lane->y + rr_header_height(ui) + RR_MAX(depth, 0) * rr_row_height(ui);
    int margin = RR_MIN(rr_px(ui, 100), ui->lanes_area.h / 2);
    if (y - rr_header_height(ui) < ui->scroll) ui->scroll = y - margin;
    if (y + margin > ui->scroll + ui->lanes_area.h) ui->scroll = y + margin - ui->lanes_area.h;
}

void rr_describe_thread(rr_buffer *out, const rr_trace *trace, uint32_t thread) {
    const rr_thread *described = &trace->threads.items[thread];
    if (*described->name)
        rr_text_terminal(out, rr_bytes_of(described->name));
    else
        rr_buffer_printf(out, "Thread %u", described->number);
}

void rr_describe_lane(rr_buffer *out, const rr_ui *ui, const rr_lane *lane) {
    const rr_process *process = &ui->trace->processes.items[lane->process];
    rr_detail command;
    if (lane->type == RR_LANE_THREAD) {
        rr_describe_thread(out, ui->trace, lane->id);
    } else if (lane->type == RR_LANE_FIBER) {
        uint32_t fiber = ui->trace->tracks.items[lane->id].fiber;
        fiber ? rr_buffer_printf(out, "Fiber %u", fiber) : rr_buffer_string(out, "Outside any fiber");
    } else {
        rr_buffer_printf(out, "Process %u  ", process->pid);
        if (rr_details_find(process->details, "command", RR_DETAIL_TEXT, &command))
            rr_describe_value(out, ui->trace, &command);
    }
}
