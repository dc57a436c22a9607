/* One frame from start to finish, and the life of the UI. */
#include <stdarg.h>
#include <stdio.h>

#include "platform/clock.h"
#include "ui/state.h"

static const int64_t LIVE_SPAN = 2000 * RR_MS;
static const int64_t LIVE_DELAY = 120 * RR_MS; /* the edge stays behind what the recorder has yet to write */
static const int64_t READING_SLICE = 10 * RR_MS;

rr_ui *rr_ui_new(rr_trace *trace, rr_font *font, const rr_ui_options *options) {
    rr_ui *ui = rr_alloc(sizeof *ui);
    ui->trace = trace;
    ui->timeline = rr_timeline_new(trace, options->wake);
    ui->font = font;
    ui->theme = options->light ? &rr_theme_light : &rr_theme_dark;
    ui->wake = options->wake;
    ui->name = rr_copy(options->title, strlen(options->title));
    ui->save_folder = rr_copy(options->save_folder, strlen(options->save_folder));
    ui->span = (double)LIVE_SPAN;
    ui->following = trace->recording;
    ui->edge = trace->duration;
    ui->x = ui->y = -1;
    ui->panel_height = 260;
    ui->order = RR_BY_SELF;
    if (trace->warnings.count) rr_ui_say(ui, "%s", trace->warnings.items[0]);
    return ui;
}

void rr_ui_free(rr_ui *ui) {
    while (rr_ui_saving(ui)) rr_clock_sleep(RR_MS);
    void *tasks[] = {ui->search, ui->inspection, ui->totals, ui->profile, ui->reasons, ui->save};
    for (size_t i = 0; i < RR_COUNT(tasks); i++) rr_task_free(tasks[i]);
    rr_timeline_free(ui->timeline);
    rr_trace_close(ui->trace);
    rr_interner_free(&ui->libraries);
    rr_buffer *buffers[] = {&ui->text, &ui->title, &ui->labels, &ui->tip, &ui->find.text, &ui->source};
    for (size_t i = 0; i < RR_COUNT(buffers); i++) rr_buffer_free(buffers[i]);
    for (int type = 0; type < RR_LANE_TYPES; type++) free(ui->modes[type].items);
    void *blocks[] = {ui->name,
                      ui->save_folder,
                      ui->list.quads.items,
                      ui->lanes.items,
                      ui->lane_of.items,
                      ui->styles.items,
                      ui->library_pixels.items,
                      ui->library_colors.items,
                      ui->tiles.items,
                      ui->pieces.items,
                      ui->bars.items,
                      ui->peaks.items,
                      ui->targets.items,
                      ui};
    for (size_t i = 0; i < RR_COUNT(blocks); i++) free(blocks[i]);
}

static void follow(rr_ui *ui) {
    const rr_trace *trace = ui->trace;
    /* The clock moves the edge while the program is silent. */
    int64_t now =
        trace->recording && trace->wall_origin ? rr_clock_wall_ns() - trace->wall_origin - LIVE_DELAY : 0;
    ui->edge = trace->recording ? RR_MAX(ui->edge, RR_MAX(RR_MIN(now, RR_MAX_TIME), trace->duration))
                                : trace->duration;
    double begin = (double)ui->timeline->begin;
    ui->following &= trace->recording;
    if (ui->following) {
        /* A close view stays on what has been written, where the clock would run ahead of it. */
        int64_t edge = ui->span < (double)(4 * LIVE_DELAY) ? trace->duration : ui->edge;
        ui->from = fmax((double)edge - ui->span * 0.98, begin - ui->span * 0.01);
    } else if (!ui->moved) {
        ui->span = fmax((double)ui->edge - begin, 100) * 1.02;
        ui->from = begin - ui->span * 0.01;
    }
}

/* Returns where the tabs end. */
static int draw_tabs(rr_ui *ui, int x, int middle) {
    if (!ui->selecting || !ui->profile) return x;
    x = rr_button(ui, x, middle, "Span", ui->panel == RR_PANEL_SPAN, RR_DO_PANEL, RR_PANEL_SPAN);
    return rr_button(ui, x, middle, "Methods", ui->panel == RR_PANEL_RANGE, RR_DO_PANEL, RR_PANEL_RANGE) +
           rr_px(ui, 8);
}

static void draw_panel(rr_ui *ui, rr_rect rect) {
    int margin = rr_px(ui, 12), head = rr_px(ui, 34), middle = rect.y + head / 2 + 1;
    rr_rect before = rr_clip(ui, rect);
    rr_fill(ui, rect, ui->theme->chrome);
    bool pointed = rr_add_target(ui, (rr_rect){0, rect.y, rect.w, rr_px(ui, 6)}, RR_AT_PANEL_EDGE, 0);
    rr_fill(ui, (rr_rect){0, rect.y, rect.w, rr_px(ui, 2)}, pointed ? ui->theme->accent : ui->theme->line);
    int x = draw_tabs(ui, margin, middle), right = rect.w - rr_px(ui, 4) - rr_button_width(ui, "Close");
    rr_button(ui, right, middle, "Close", false, RR_DO_PANEL, RR_PANEL_NONE);
    ui->text.size = 0;
    if (ui->panel == RR_PANEL_SPAN) {
        rr_text_terminal(&ui->text, rr_bytes_of(ui->trace->names.items[ui->selected.bar.name].text));
    } else {
        const rr_range *range = &ui->profile->range;
        int64_t length = range->to - range->from;
        rr_buffer_printf(&ui->text, "%s", rr_text_duration(length).text);
        if (range->from == 0 && range->to >= ui->profile->task.trace.duration)
            rr_buffer_string(&ui->text, ", the whole trace");
        else
            rr_buffer_printf(&ui->text, " from %s", rr_text_time(range->from, length / 100 + 1).text);
    }
    rr_print_fitted(ui, (rr_rect){x, rect.y + 1, right - x - margin, head}, RR_FONT_BOLD, ui->theme->text,
                    rr_buffer_bytes(&ui->text), false);
    rr_rect body = {margin, rect.y + head, rect.w - 2 * margin, rect.h - head - margin / 2};
    (ui->panel == RR_PANEL_SPAN ? rr_draw_span_panel : rr_draw_range_panel)(ui, body);
    ui->list.clip = before;
}

static bool working(const rr_ui *ui) {
    const void *tasks[] = {ui->search, ui->inspection, ui->totals, ui->profile, ui->reasons, ui->save};
    for (size_t i = 0; i < RR_COUNT(tasks); i++)
        if (tasks[i] && !rr_task_done(tasks[i])) return true;
    return false;
}

static void begin_frame(rr_ui *ui, int width, int height, double scale) {
    scale = fmax(0.5, fmin(scale, 4));
    if (scale != ui->scale) rr_styles_reset(ui);
    ui->scale = scale;
    rr_draw_list *list = &ui->list;
    list->width = RR_MAX(RR_MIN(width, RR_MAX_SIDE), 1);
    list->height = RR_MAX(RR_MIN(height, RR_MAX_SIDE), 1);
    list->clip = (rr_rect){0, 0, list->width, list->height};
    list->quads.count = 0;
    list->atlas = rr_font_begin(ui->font, rr_px(ui, 12));
    ui->targets.count = ui->tip.size = 0;
    ui->hovering = ui->stale = ui->unsettled = false;
    /* Asked before the results are taken, so that a task that ends during this frame gets another. */
    ui->was_working = working(ui);
    rr_timeline_update(ui->timeline, rr_clock_monotonic_ns() + READING_SLICE);
    rr_styles_update(ui);
    follow(ui);
}

const rr_draw_list *rr_ui_frame(rr_ui *ui, int width, int height, double scale) {
    begin_frame(ui, width, height, scale);
    width = ui->list.width;
    rr_rect toolbar = {0, 0, width, rr_px(ui, 38)};
    rr_rect status = {0, ui->list.height - rr_px(ui, 28), width, rr_px(ui, 28)};
    ui->overview_area = (rr_rect){0, toolbar.h, width, rr_px(ui, 40)};
    ui->ruler_area = (rr_rect){0, toolbar.h + ui->overview_area.h, width, rr_px(ui, 24)};
    ui->lanes_area = (rr_rect){0, ui->ruler_area.y + ui->ruler_area.h, width, 0};
    rr_take_results(ui);
    ui->was_working |= working(ui);
    int room = RR_MAX(status.y - ui->lanes_area.y, 0);
    int panel = ui->panel ? RR_MIN(rr_px(ui, ui->panel_height), room * 3 / 4) : 0;
    ui->lanes_area.h = room - panel;
    ui->lanes_room = room;
    if (ui->owes_reveal && ui->selecting) rr_lanes_reveal(ui, &ui->selected);
    ui->owes_reveal = false;
    rr_lanes_arrange(ui);

    rr_draw_overview(ui);
    rr_draw_canvas(ui);
    rr_draw_ruler(ui);
    if (ui->panel) draw_panel(ui, (rr_rect){0, status.y - panel, width, panel});
    rr_draw_status(ui, status);
    rr_draw_toolbar(ui, toolbar);
    rr_draw_tooltip(ui);
    rr_draw_overlay(ui);
    rr_timeline_order(ui->timeline);
    ui->unsettled |= ui->lanes_shape != ui->timeline->shape || ui->timeline->problem.message[0];
    return &ui->list;
}

static int64_t patience_for_work(const rr_ui *ui) {
    if (rr_timeline_behind(ui->timeline) || ui->unsettled || ui->stale) return 0;
    if (ui->timeline->blurred) return 16 * RR_MS;
    return ui->was_working ? 100 * RR_MS : -1;
}

int64_t rr_ui_patience(const rr_ui *ui) {
    int64_t patience = patience_for_work(ui);
    return ui->following && (patience < 0 || patience > 33 * RR_MS) ? 33 * RR_MS : patience;
}

const rr_draw_list *rr_ui_settle(rr_ui *ui, int width, int height, double scale) {
    rr_timeline_update(ui->timeline, INT64_MAX);
    for (;;) {
        const rr_draw_list *list = rr_ui_frame(ui, width, height, scale);
        int64_t patience = patience_for_work(ui);
        if (patience < 0) return list;
        rr_clock_sleep(patience / 8);
    }
}

void rr_ui_show_times(rr_ui *ui, int64_t from, int64_t to) {
    ui->span = (double)(to - from);
    rr_set_view(ui, (double)from, ui->span);
}

void rr_ui_find(rr_ui *ui, const char *text) {
    ui->find.text.size = 0;
    rr_buffer_string(&ui->find.text, text);
    rr_search_changed(ui);
    rr_act(ui, RR_DO_STEP, 1);
}

void rr_ui_say(rr_ui *ui, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(ui->message, sizeof ui->message, format, arguments);
    va_end(arguments);
}

const char *rr_ui_title(rr_ui *ui) {
    ui->title.size = 0;
    rr_buffer_string(&ui->title, *ui->name ? "rrtrace - " : "rrtrace");
    rr_text_terminal(&ui->title, rr_utf8_prefix(rr_bytes_of(ui->name), 200));
    if (ui->trace->recording) rr_buffer_string(&ui->title, ui->following ? " (live)" : " (paused)");
    if (ui->selecting) {
        rr_buffer_string(&ui->title, " - ");
        rr_text_terminal(
            &ui->title, rr_utf8_prefix(rr_bytes_of(ui->trace->names.items[ui->selected.bar.name].text), 200));
    }
    return rr_buffer_terminated(&ui->title);
}

rr_timeline *rr_ui_timeline(const rr_ui *ui) {
    return ui->timeline;
}

bool rr_ui_saving(const rr_ui *ui) {
    return ui->save && !rr_task_done(ui->save);
}
