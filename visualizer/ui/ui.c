/* Makes frames: brings the model up to date, and lays the parts out. */
#include "ui/ui.h"

#include "platform/clock.h"
#include "ui/parts/ruler.h"
#include "ui/parts/tooltip.h"
#include "ui/whole.h"

static const int64_t READING_SLICE = 10 * RR_MS;

rr_ui *rr_ui_new(rr_trace *trace, rr_font *font, const rr_ui_options *options) {
    rr_ui *ui = rr_alloc(sizeof *ui);
    ui->screen = (rr_screen){
        .font = font, .theme = options->light ? &rr_theme_light : &rr_theme_dark, .x = -1, .y = -1};
    ui->lasting.wake = options->wake;
    ui->lasting.save_folder = rr_copy(options->save_folder, strlen(options->save_folder));
    ui->lasting.name = rr_copy(options->title, strlen(options->title));
    rr_whole_take_trace(ui, trace, options->title);
    rr_units_open_saved(&ui->units);
    return ui;
}

void rr_ui_list(rr_ui *ui, char *const *paths, size_t count) {
    rr_task_free(ui->lasting.files);
    ui->lasting.files = rr_units_of_files_start(paths, count, ui->lasting.wake);
    rr_unit_list_show(&ui->lasting.list, ui->lasting.files);
    ui->listing = true;
    rr_messages_dismiss(&ui->messages);
}

void rr_ui_free(rr_ui *ui) {
    rr_whole_release_trace(ui);
    rr_task_free(ui->lasting.files);
    rr_unit_list_free(&ui->lasting.list);
    rr_screen_free(&ui->screen);
    rr_buffer_free(&ui->lasting.title);
    free(ui->lasting.save_folder);
    free(ui->lasting.name);
    free(ui);
}

typedef struct {
    rr_task *all[8]; /* NULL where there is none */
} task_list;

static task_list tasks_of(const rr_ui *ui) {
    return (task_list){{(rr_task *)ui->find.search, (rr_task *)ui->selection.inspection,
                        (rr_task *)ui->selection.totals, (rr_task *)ui->measure.profile,
                        (rr_task *)ui->selection.explain, (rr_task *)ui->saving.save,
                        (rr_task *)ui->units.found, (rr_task *)ui->lasting.files}};
}

static bool working(const rr_ui *ui) {
    task_list t = tasks_of(ui);
    for (size_t i = 0; i < RR_COUNT(t.all); i++)
        if (t.all[i] && !rr_task_done(t.all[i])) return true;
    return false;
}

static void take_results(rr_ui *ui) {
    task_list t = tasks_of(ui);
    rr_messages_report_damage(&ui->messages, &ui->timeline->problem);
    /* What has been forgotten since a task began may be gone from the disk, which is no damage. */
    for (size_t i = 0; i < RR_COUNT(t.all); i++)
        if (rr_task_done(t.all[i]) && t.all[i]->trace.forgotten == ui->trace->forgotten)
            rr_messages_report_damage(&ui->messages, &t.all[i]->problem);
    ui->closing &= rr_saving_update(&ui->saving);
    if (rr_find_update(&ui->find)) rr_select_match(&ui->selection, ui->find.at, false);
    if (!ui->find.search) rr_panel_hide(&ui->panel_layout, RR_PANEL_MATCHES);
    rr_measure_update(&ui->measure);
    rr_update_selection(&ui->selection);
}

static void update(rr_ui *ui) {
    ui->stale = false;
    ui->screen.pointer_busy = ui->overlay.page || rr_mouse_dragging(&ui->mouse);
    /* Asked before the results are taken too, so that a task that ends during this frame gets another. */
    ui->was_working = working(ui);
    rr_timeline_update(ui->timeline, rr_clock_monotonic_ns() + READING_SLICE);
    rr_messages_update(&ui->messages, ui->trace);
    rr_styles_update(&ui->styles, &ui->screen, rr_buffer_terminated(&ui->find.text));
    rr_follow(&ui->view);
    rr_units_update(&ui->units);
    int width = ui->screen.list.width;
    ui->view.width = width - (ui->units.beside ? RR_MIN(rr_px(&ui->screen, 380), width * 2 / 5) : 0);
    take_results(ui);
    ui->was_working |= working(ui);
}

static size_t units_listed(const rr_ui *ui) {
    const rr_units_task *units = ui->lasting.files ? ui->lasting.files : ui->units.found;
    return rr_task_done(units) ? units->units.count : 0;
}

static void draw_list(rr_ui *ui) {
    rr_screen *screen = &ui->screen;
    rr_rect page = screen->list.clip;
    if (ui->messages.line[0]) page.h -= rr_px(screen, 28);
    rr_draw_unit_list(screen, &ui->lasting.list, ui->lasting.name, page);
    if (ui->messages.line[0])
        rr_draw_status(screen, &ui->status, (rr_rect){0, page.h, page.w, rr_px(screen, 28)});
    rr_draw_tooltip(screen, &ui->facts, NULL);
    rr_draw_overlay(screen, &ui->overlay);
}

static void draw_timeline(rr_ui *ui) {
    rr_screen *screen = &ui->screen;
    int width = screen->list.width, times = ui->view.width;
    rr_rect toolbar = {0, 0, width, rr_px(screen, 38)};
    rr_rect overview = {0, toolbar.h, times, rr_px(screen, 40)};
    rr_rect ruler = {0, overview.y + overview.h, times, rr_px(screen, 24)};
    rr_rect status = {0, screen->list.height - rr_px(screen, 28), width, rr_px(screen, 28)};
    int room = RR_MAX(status.y - ruler.y - ruler.h, 0);
    int panel = ui->panel_layout.tab ? RR_MIN(rr_px(screen, ui->panel_layout.height), room * 3 / 4) : 0;
    const rr_place *selected = ui->selection.active ? &ui->selection.place : NULL;
    ui->lanes.area = (rr_rect){0, ruler.y + ruler.h, times, room - panel};
    ui->lanes.room = room;
    rr_draw_overview(screen, &ui->overview, overview);
    rr_query in_view = rr_query_of(&ui->view);
    rr_lanes_fit(&ui->lanes, &in_view, !ui->view.following && !rr_mouse_dragging(&ui->mouse));
    if (selected && ui->revealed != ui->selection.changes) rr_lanes_reveal(&ui->lanes, selected);
    ui->revealed = ui->selection.changes;
    rr_draw_canvas(screen, &ui->canvas, selected);
    rr_draw_ruler(screen, &ui->view, &ui->measure, ruler);
    if (ui->units.beside)
        rr_draw_findings(screen, &ui->findings, units_listed(ui),
                         (rr_rect){times, overview.y, width - times, status.y - panel - overview.y});
    if (ui->panel_layout.tab) rr_draw_panel(screen, &ui->panel, (rr_rect){0, status.y - panel, width, panel});
    rr_draw_status(screen, &ui->status, status);
    rr_draw_toolbar(screen, &ui->toolbar, toolbar);
    rr_draw_tooltip(screen, &ui->facts, rr_canvas_hovered(&ui->canvas));
    rr_draw_overlay(screen, &ui->overlay);
}

const rr_draw_list *rr_ui_frame(rr_ui *ui, int width, int height, double scale) {
    rr_screen_begin(&ui->screen, width, height, scale);
    update(ui);
    ui->listing ? draw_list(ui) : draw_timeline(ui);
    rr_timeline_request_tiles(ui->timeline);
    ui->screen.unsettled |=
        (!ui->listing && ui->lanes.shape != ui->timeline->shape) || ui->timeline->problem.message[0];
    return &ui->screen.list;
}

static int64_t delay_for_work(const rr_ui *ui) {
    if (rr_timeline_behind(ui->timeline) || ui->screen.unsettled || ui->stale) return 0;
    if (ui->timeline->blurred) return 16 * RR_MS;
    return ui->was_working ? 100 * RR_MS : -1;
}

int64_t rr_ui_frame_delay(const rr_ui *ui) {
    int64_t delay = delay_for_work(ui);
    return ui->view.following && (delay < 0 || delay > 33 * RR_MS) ? 33 * RR_MS : delay;
}

const rr_draw_list *rr_ui_settle(rr_ui *ui, int width, int height, double scale) {
    rr_timeline_reach(ui->timeline, INT64_MAX);
    for (;;) {
        const rr_draw_list *list = rr_ui_frame(ui, width, height, scale);
        int64_t delay = delay_for_work(ui);
        if (delay < 0) return list;
        rr_clock_sleep(delay / 8);
    }
}

void rr_ui_show_times(rr_ui *ui, int64_t from, int64_t to) {
    ui->view.span = (double)(to - from);
    rr_set_view(&ui->view, (double)from, ui->view.span);
}

void rr_ui_find(rr_ui *ui, const char *text) {
    rr_find_set(&ui->find, text);
    rr_find_step(&ui->find, 1);
}

void rr_ui_say(rr_ui *ui, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    rr_messages_say_list(&ui->messages, format, arguments);
    va_end(arguments);
}

const char *rr_ui_title(rr_ui *ui) {
    ui->lasting.title.size = 0;
    const char *name = ui->listing ? ui->lasting.name : ui->name;
    rr_buffer_string(&ui->lasting.title, *name ? "rrtrace - " : "rrtrace");
    rr_text_terminal(&ui->lasting.title, rr_utf8_prefix(rr_bytes_of(name), 200));
    if (ui->trace->recording)
        rr_buffer_string(&ui->lasting.title, ui->view.following ? " (live)" : " (paused)");
    if (ui->selection.active && !ui->listing) {
        rr_buffer_string(&ui->lasting.title, " - ");
        rr_describe_name(&ui->lasting.title, ui->trace, ui->selection.place.bar.name);
    }
    return rr_buffer_terminated(&ui->lasting.title);
}

const char *rr_ui_selected_text(rr_ui *ui) {
    ui->lasting.title.size = 0;
    if (ui->selection.active) {
        const rr_name *name = &ui->trace->names.items[ui->selection.place.bar.name];
        rr_describe_name(&ui->lasting.title, ui->trace, ui->selection.place.bar.name);
        if (*name->path) rr_buffer_byte(&ui->lasting.title, ' ');
        rr_text_terminal(&ui->lasting.title, rr_bytes_of(name->path));
        if (*name->path && name->line) rr_buffer_printf(&ui->lasting.title, ":%u", name->line);
    }
    return rr_buffer_terminated(&ui->lasting.title);
}

rr_timeline *rr_ui_timeline(const rr_ui *ui) {
    return ui->timeline;
}

const rr_warnings *rr_ui_warnings(const rr_ui *ui) {
    return ui->listing && rr_task_done(ui->lasting.files) ? &ui->lasting.files->problems
                                                          : &ui->messages.warnings;
}

bool rr_ui_saving(const rr_ui *ui) {
    return rr_saving_busy(&ui->saving);
}

bool rr_ui_closed(rr_ui *ui) {
    if (ui->closing) ui->closing = rr_saving_update(&ui->saving);
    return ui->closing && !ui->saving.save;
}
