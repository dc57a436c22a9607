/* Turns keys, clicks, drags and the wheel into actions. */
#include "ui/state.h"

/* The help and docs/window.md list these. */
const rr_binding rr_bindings[] = {
    {"Wheel", "Zoom about the pointer; with Shift, scroll", 0, RR_DO_NOTHING, 0},
    {"Drag", "Pan and scroll; on the ruler, measure a range", 0, RR_DO_NOTHING, 0},
    {"Click", "Select a span, or open and close a lane", 0, RR_DO_NOTHING, 0},
    {"w  s", "Zoom in and out (also + and -)", 'w', RR_DO_ZOOM, 2},
    {NULL, NULL, '+', RR_DO_ZOOM, 2},
    {NULL, NULL, '=', RR_DO_ZOOM, 2},
    {NULL, NULL, 's', RR_DO_ZOOM, -2},
    {NULL, NULL, '-', RR_DO_ZOOM, -2},
    {"a  d", "Pan left and right", 'a', RR_DO_PAN, -1},
    {NULL, NULL, 'd', RR_DO_PAN, 1},
    {"Page Up  Down", "Scroll the lanes", RR_KEY_PAGE_UP, RR_DO_PAGE, -1},
    {NULL, NULL, RR_KEY_PAGE_DOWN, RR_DO_PAGE, 1},
    {"0  Home", "Show the whole trace", '0', RR_DO_SHOW_ALL, 0},
    {NULL, NULL, RR_KEY_HOME, RR_DO_SHOW_ALL, 0},
    {"z", "Zoom to the selection", 'z', RR_DO_ZOOM_TO_SELECTION, 0},
    {"Space", "Pause, or follow the program again", ' ', RR_DO_PAUSE, 0},
    {"l  End", "Return to live", 'l', RR_DO_GO_LIVE, 0},
    {NULL, NULL, RR_KEY_END, RR_DO_GO_LIVE, 0},
    {"/", "Find by method, class or path", '/', RR_DO_SEARCH, 0},
    {"Enter  n  N", "Go to the next match, or the one before", 'n', RR_DO_STEP, 1},
    {NULL, NULL, 'N', RR_DO_STEP, -1},
    {"Up  Down", "Select the caller, or the longest callee", RR_KEY_UP, RR_DO_MOVE, RR_TO_PARENT},
    {NULL, NULL, RR_KEY_DOWN, RR_DO_MOVE, RR_TO_LONGEST_CHILD},
    {"Left  Right", "Select the sibling before or after", RR_KEY_LEFT, RR_DO_MOVE, RR_TO_PREVIOUS},
    {NULL, NULL, RR_KEY_RIGHT, RR_DO_MOVE, RR_TO_NEXT},
    {"x", "Go to the selected method's slowest call", 'x', RR_DO_SLOWEST, 0},
    {"e", "Explain why that call was slow", 'e', RR_DO_EXPLAIN, 0},
    {"t", "Method table and flame graph", 't', RR_DO_TABLE, 0},
    {"g  c", "Fold gem frames, or C calls", 'g', RR_DO_FOLD, RR_FOLD_GEMS},
    {NULL, NULL, 'c', RR_DO_FOLD, RR_FOLD_C},
    {"[  ]", "Close or open all lanes", '[', RR_DO_ALL_LANES, RR_LANE_CLOSED},
    {NULL, NULL, ']', RR_DO_ALL_LANES, RR_LANE_FULL},
    {"r", "Thin rows, for deep stacks", 'r', RR_DO_THIN_ROWS, 0},
    {"m", "Dark or light", 'm', RR_DO_THEME, 0},
    {"i", "Notes, warnings and what was traced", 'i', RR_DO_OVERLAY, RR_OVERLAY_NOTES},
    {NULL, NULL, '?', RR_DO_OVERLAY, RR_OVERLAY_HELP},
    {"Esc", "Close or clear the last thing", RR_KEY_ESCAPE, RR_DO_BACK, 0},
    {"Ctrl+S", "Save the range, or the whole trace", 0, RR_DO_NOTHING, 0},
    {"Ctrl+Q", "Close the window", 0, RR_DO_NOTHING, 0},
    {0},
};

enum { LONGEST_SEARCH = 256 };

static void append_character(rr_buffer *text, uint32_t character) {
    int more = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    rr_buffer_byte(text, (uint8_t)((more ? 0xff80 >> more : 0) | character >> 6 * more));
    while (more-- > 0) rr_buffer_byte(text, (uint8_t)(0x80 | (character >> 6 * more & 0x3f)));
}

/* False if the key is not for the search box. */
static bool type(rr_ui *ui, uint32_t key) {
    rr_buffer *text = &ui->find.text;
    if (key == RR_KEY_BACKSPACE && text->size)
        text->size = rr_utf8_prefix(rr_buffer_bytes(text), text->size - 1).size;
    else if (key == RR_KEY_ESCAPE)
        text->size = 0;
    else if (key < ' ' || key >= RR_KEY_LEFT)
        return false;
    else if (text->size < LONGEST_SEARCH)
        append_character(text, key);
    ui->find.typing = key != RR_KEY_ESCAPE;
    rr_search_changed(ui);
    return true;
}

static void on_key(rr_ui *ui, const rr_input *input) {
    ui->message[0] = '\0';
    if (input->control) {
        rr_act(ui, input->key == 's' ? RR_DO_SAVE : input->key == 'f' ? RR_DO_SEARCH : RR_DO_NOTHING, 0);
        return;
    }
    if (input->key == RR_KEY_ENTER) rr_act(ui, RR_DO_STEP, input->shift ? -1 : 1);
    if (ui->find.typing && type(ui, input->key)) return;
    for (const rr_binding *binding = rr_bindings; binding->key || binding->help; binding++)
        if (binding->key == input->key) rr_act(ui, binding->action, binding->number);
}

/* The topmost thing under the pointer, of the actions from `least` on. */
static rr_target target_at(rr_ui *ui, rr_action least) {
    /* Several inputs can come between frames, and each must find what the ones before it led to. */
    if (ui->stale && ui->list.width) rr_ui_frame(ui, ui->list.width, ui->list.height, ui->scale);
    for (size_t i = ui->targets.count; i-- > 0;)
        if (ui->targets.items[i].action >= least && rr_rect_holds(ui->targets.items[i].rect, ui->x, ui->y))
            return ui->targets.items[i];
    return (rr_target){0};
}

static void on_drag(rr_ui *ui) {
    int right = ui->x - ui->press.x, down = ui->y - ui->press.y;
    rr_rect lanes = ui->lanes_area;
    switch (ui->press.target.action) {
    case RR_AT_LANES:
        if (abs(right) > rr_px(ui, 8) || !ui->following)
            rr_set_view(ui, ui->press.from - right * ui->span / lanes.w, ui->span);
        ui->scroll = ui->press.scroll - down;
        break;
    case RR_AT_RULER: {
        rr_set_view(ui, ui->from, ui->span);
        int64_t anchor = (int64_t)(ui->press.from + ui->press.x * ui->span / lanes.w),
                time = rr_time_at(ui, ui->x);
        ui->range_from = RR_MIN(RR_MAX(RR_MIN(anchor, time), ui->timeline->begin), ui->edge);
        ui->range_to = RR_MAX(RR_MIN(RR_MAX(anchor, time), ui->edge), ui->range_from);
        ui->measuring = true;
        break;
    }
    case RR_AT_OVERVIEW: rr_set_view(ui, rr_overview_time(ui, ui->x) - ui->span / 2, ui->span); break;
    case RR_AT_SCROLLBAR:
        ui->scroll = (ui->y - lanes.y) * ui->lanes_height / RR_MAX(lanes.h, 1) - lanes.h / 2;
        break;
    case RR_AT_PANEL_EDGE:
        ui->panel_height = RR_MAX(ui->press.panel_height - (int)(down / ui->scale), 120);
        break;
    default: break;
    }
}

static void on_press(rr_ui *ui) {
    ui->message[0] = '\0';
    ui->find.typing = false;
    ui->press.target = target_at(ui, RR_DO_NOTHING);
    ui->press.held = true;
    ui->press.dragged = false;
    ui->press.x = ui->x;
    ui->press.y = ui->y;
    ui->press.from = ui->from;
    ui->press.scroll = ui->scroll;
    ui->press.panel_height = ui->panel_height;
    /* The span is taken now: in a live view it will have moved on by the release. */
    ui->press.on_span = ui->hovering;
    ui->press.span = ui->hovered;
    if (ui->press.target.action == RR_AT_OVERVIEW || ui->press.target.action == RR_AT_SCROLLBAR) on_drag(ui);
}

static void on_release(rr_ui *ui) {
    rr_target target = ui->press.target;
    if (!ui->press.held) return;
    ui->press.held = false;
    if (target.action == RR_AT_RULER && ui->press.dragged) {
        rr_measure(ui, ui->range_from, ui->range_to);
    } else if (target.action == RR_AT_RULER) {
        ui->measuring = false;
        if (ui->panel == RR_PANEL_RANGE) ui->panel = RR_PANEL_NONE;
    } else if (target.action == RR_AT_LANES && !ui->press.dragged) {
        rr_select(ui, ui->press.on_span ? &ui->press.span : NULL);
    } else if (rr_rect_holds(target.rect, ui->x, ui->y)) {
        rr_act(ui, target.action, target.number);
    }
}

static void on_wheel(rr_ui *ui, const rr_input *input) {
    bool stale = ui->stale;
    ui->stale = false; /* the wheel moves no target */
    rr_target target = target_at(ui, RR_AT_LANES);
    ui->stale = stale;
    int pixels = (int)(input->y * rr_px(ui, 54));
    if (target.action == RR_AT_COLUMN) {
        ui->column_scroll[target.number] = RR_MAX(ui->column_scroll[target.number] - pixels, 0);
    } else if (ui->overlay || target.action == RR_DO_NOTHING) {
        return;
    } else if (input->shift || target.action == RR_AT_SCROLLBAR) {
        ui->scroll -= pixels;
    } else {
        if (input->x != 0) rr_set_view(ui, ui->from + input->x * ui->span / 24, ui->span);
        if (input->y != 0)
            rr_zoom(ui, input->y, target.action == RR_AT_OVERVIEW ? ui->lanes_area.w / 2 : ui->x);
    }
}

void rr_ui_input(rr_ui *ui, const rr_input *input) {
    switch (input->type) {
    case RR_INPUT_MOVE:
        ui->x = (int)input->x;
        ui->y = (int)input->y;
        if (!ui->press.held) break;
        ui->press.dragged |= abs(ui->x - ui->press.x) + abs(ui->y - ui->press.y) > rr_px(ui, 3);
        if (ui->press.dragged) on_drag(ui);
        break;
    case RR_INPUT_PRESS: on_press(ui); break;
    case RR_INPUT_RELEASE: on_release(ui); break;
    case RR_INPUT_WHEEL: on_wheel(ui, input); break;
    case RR_INPUT_KEY: on_key(ui, input); break;
    default: break;
    }
    ui->stale = true;
}
