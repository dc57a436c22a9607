#include "ui/whole.h"

#include "ui/bindings.h"

static void connect_model(struct rr_ui *ui) {
    rr_timeline *timeline = ui->timeline;
    rr_wake wake = ui->lasting.wake;
    ui->view = rr_viewport_of(timeline);
    ui->lanes = (rr_lanes){.timeline = timeline, .screen = &ui->screen};
    ui->panel_layout = (rr_panel_layout){.height = 260};
    ui->selection =
        (rr_selection){.timeline = timeline, .view = &ui->view, .panel = &ui->panel_layout, .wake = wake};
    ui->measure = (rr_measure){.timeline = timeline,
                               .view = &ui->view,
                               .panel = &ui->panel_layout,
                               .messages = &ui->messages,
                               .wake = wake};
    ui->find = (rr_find){.trace = ui->trace, .view = &ui->view, .wake = wake};
    ui->saving = (rr_saving){
        .timeline = timeline, .messages = &ui->messages, .wake = wake, .folder = ui->lasting.save_folder};
    ui->units = (rr_units){
        .trace = ui->trace, .view = &ui->view, .lanes = &ui->lanes, .measure = &ui->measure, .wake = wake};
    ui->facts = (rr_facts){.timeline = timeline};
    ui->mouse = (rr_mouse){.screen = &ui->screen,
                           .view = &ui->view,
                           .lanes = &ui->lanes,
                           .panel = &ui->panel_layout,
                           .measure = &ui->measure,
                           .selection = &ui->selection};
}

static void connect_parts(struct rr_ui *ui) {
    rr_timeline *timeline = ui->timeline;
    rr_styles *styles = &ui->styles;
    ui->styles = (rr_styles){.trace = ui->trace};
    ui->toolbar =
        (rr_toolbar){timeline, &ui->view, &ui->measure, &ui->find, &ui->panel_layout, &ui->units, ui->name};
    ui->overview = (rr_overview){.timeline = timeline,
                                 .view = &ui->view,
                                 .styles = styles,
                                 .measure = &ui->measure,
                                 .find = &ui->find};
    ui->canvas = (rr_canvas){.timeline = timeline,
                             .view = &ui->view,
                             .lanes = &ui->lanes,
                             .measure = &ui->measure,
                             .find = &ui->find,
                             .units = &ui->units,
                             .rows = {.view = &ui->view, .styles = styles}};
    ui->panel = (rr_panel){
        .layout = &ui->panel_layout,
        .span = {.trace = ui->trace, .selection = &ui->selection, .styles = styles, .facts = &ui->facts},
        .range = {.trace = ui->trace, .measure = &ui->measure, .styles = styles, .order = RR_BY_SELF},
        .matches = {.trace = ui->trace, .find = &ui->find, .styles = styles}};
    ui->findings = (rr_findings_bar){.units = &ui->units};
    ui->status = (rr_status_bar){timeline, &ui->messages, &ui->saving, &ui->find, styles};
    ui->overlay = (rr_overlay){.trace = ui->trace, .messages = &ui->messages, .bindings = rr_bindings};
}

void rr_whole_take_trace(struct rr_ui *ui, rr_trace *trace, const char *name) {
    *ui = (struct rr_ui){
        .lasting = ui->lasting, .screen = ui->screen, .trace = trace, .name = rr_copy(name, strlen(name))};
    ui->timeline = rr_timeline_new(trace, ui->lasting.wake);
    connect_model(ui);
    connect_parts(ui);
    if (trace->warnings.count) rr_messages_say(&ui->messages, "%s", trace->warnings.items[0]);
}

void rr_whole_release_trace(struct rr_ui *ui) {
    rr_units_free(&ui->units);
    rr_saving_free(&ui->saving);
    rr_find_free(&ui->find);
    rr_measure_free(&ui->measure);
    rr_selection_free(&ui->selection);
    rr_lanes_free(&ui->lanes);
    rr_messages_free(&ui->messages);
    rr_styles_free(&ui->styles);
    rr_overview_free(&ui->overview);
    rr_range_panel_free(&ui->panel.range);
    rr_canvas_free(&ui->canvas);
    rr_timeline_free(ui->timeline);
    rr_trace_close(ui->trace);
    free(ui->name);
}
