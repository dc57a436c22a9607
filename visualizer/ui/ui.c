/* One frame from start to finish, and the life of the UI. */
#include <stdarg.h>
#include <stdio.h>

#include "platform/clock.h"
#include "ui/find.h"
#include "ui/lanes.h"
#include "ui/measure.h"
#include "ui/parts.h"
#include "ui/selection.h"
#include "ui/style.h"
#include "ui/viewport.h"

static const int64_t LIVE_SPAN = 2000 * RR_MS;
static const int64_t READING_SLICE = 10 * RR_MS;

typedef struct {
    rr_task *all[6]; /* NULL where there is none */
} tasks;

static tasks tasks_of(const rr_ui *ui) {
    return (tasks){{(rr_task *)ui->search, (rr_task *)ui->inspection, (rr_task *)ui->totals,
                    (rr_task *)ui->profile, (rr_task *)ui->reasons, (rr_task *)ui->save}};
}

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
    tasks t = tasks_of(ui);
    for (size_t i = 0; i < RR_COUNT(t.all); i++) rr_task_free(t.all[i]);
    rr_timeline_free(ui->timeline);
    rr_trace_close(ui->trace);
    rr_interner_free(&ui->libraries);
    rr_interner_free(&ui->notes);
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

static bool working(const rr_ui *ui) {
    tasks t = tasks_of(ui);
    for (size_t i = 0; i < RR_COUNT(t.all); i++)
        if (t.all[i] && !rr_task_done(t.all[i])) return true;
    return false;
}

/* Damage is found only when a chunk is read. */
static void report_damage(rr_ui *ui, rr_error *problem) {
    bool known = !problem->message[0];
    for (size_t i = 0; i < ui->trace->warnings.count; i++)
        known |= strcmp(ui->trace->warnings.items[i], problem->message) == 0;
    if (!known) {
        rr_timeline_warn(ui->timeline, problem->message);
        rr_ui_say(ui, "%s", problem->message);
    }
    problem->message[0] = '\0';
}

static void take_results(rr_ui *ui) {
    tasks t = tasks_of(ui);
    report_damage(ui, &ui->timeline->problem);
    /* What has been forgotten since a task began may be gone from the disk, which is no damage. */
    for (size_t i = 0; i < RR_COUNT(t.all); i++)
        if (rr_task_done(t.all[i]) && t.all[i]->trace.forgotten == ui->trace->forgotten)
            report_damage(ui, &t.all[i]->problem);
    rr_take_save(ui);
    rr_take_steps(ui);
    rr_update_selection(ui);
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
    while (ui->notes_taken < ui->trace->notes.count)
        rr_intern(&ui->notes, rr_bytes_of(ui->trace->notes.items[ui->notes_taken++].text));
    rr_styles_update(ui);
    rr_follow(ui);
}

const rr_draw_list *rr_ui_frame(rr_ui *ui, int width, int height, double scale) {
    begin_frame(ui, width, height, scale);
    width = ui->list.width;
    rr_rect toolbar = {0, 0, width, rr_px(ui, 38)};
    rr_rect status = {0, ui->list.height - rr_px(ui, 28), width, rr_px(ui, 28)};
    ui->overview_area = (rr_rect){0, toolbar.h, width, rr_px(ui, 40)};
    ui->ruler_area = (rr_rect){0, toolbar.h + ui->overview_area.h, width, rr_px(ui, 24)};
    ui->lanes_area = (rr_rect){0, ui->ruler_area.y + ui->ruler_area.h, width, 0};
    take_results(ui);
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
    if (ui->panel) rr_draw_panel(ui, (rr_rect){0, status.y - panel, width, panel});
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
    rr_timeline_reach(ui->timeline, INT64_MAX);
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
    rr_step(ui, 1);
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
        rr_describe_name(ui, &ui->title, ui->selected.bar.name);
    }
    return rr_buffer_terminated(&ui->title);
}

rr_timeline *rr_ui_timeline(const rr_ui *ui) {
    return ui->timeline;
}

bool rr_ui_saving(const rr_ui *ui) {
    return ui->save && !rr_task_done(ui->save);
}

bool rr_ui_closed(rr_ui *ui) {
    if (ui->closing) rr_take_save(ui);
    return ui->closing && !ui->save;
}
