/* Puts the parts together: hands each what it needs, lays them out for a frame, and passes input to them. No
 * other file knows of them all. */
#include "ui/ui.h"

#include "platform/clock.h"
#include "trace/read/open.h"
#include "ui/bindings.h"
#include "ui/mouse.h"
#include "ui/parts/canvas.h"
#include "ui/parts/findings.h"
#include "ui/parts/overlay.h"
#include "ui/parts/overview.h"
#include "ui/parts/panel.h"
#include "ui/parts/ruler.h"
#include "ui/parts/status.h"
#include "ui/parts/toolbar.h"
#include "ui/parts/tooltip.h"
#include "ui/parts/unit_list.h"

static const int64_t READING_SLICE = 10 * RR_MS;

/* All but the first two start again with each trace. */
struct rr_ui {
    struct {
        rr_wake wake;
        char *name, *save_folder;
        rr_buffer title;
        rr_units_task *files; /* NULL if the list is that of the trace's own units */
        rr_unit_list list;
    } lasting;
    rr_screen screen;

    rr_trace *trace;
    rr_timeline *timeline;
    rr_mouse mouse;

    rr_viewport view;
    rr_lanes lanes;
    rr_panel_layout panel_layout;
    rr_selection selection;
    rr_measure measure;
    rr_find find;
    rr_saving saving;
    rr_messages messages;
    rr_facts facts;
    rr_units units;

    rr_styles styles;
    rr_toolbar toolbar;
    rr_overview overview;
    rr_canvas canvas;
    rr_panel panel;
    rr_status_bar status;
    rr_findings_bar findings;
    rr_overlay overlay;

    char *name;
    bool listing;      /* the list of units is shown in the place of the timeline */
    uint64_t revealed; /* the selection's `changes` when the lanes last scrolled to it */
    bool stale;        /* there has been input since the last frame */
    bool was_working;  /* a task was running during the last frame */
    bool closing;
};

static void connect_model(rr_ui *ui) {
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

static void connect_parts(rr_ui *ui) {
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

static char *copy_of(const char *text) {
    return rr_copy(text, strlen(text));
}

static void take_trace(rr_ui *ui, rr_trace *trace, const char *name) {
    *ui = (rr_ui){.lasting = ui->lasting, .screen = ui->screen, .trace = trace, .name = copy_of(name)};
    ui->timeline = rr_timeline_new(trace, ui->lasting.wake);
    connect_model(ui);
    connect_parts(ui);
    if (trace->warnings.count) rr_ui_say(ui, "%s", trace->warnings.items[0]);
}

static void release_trace(rr_ui *ui) {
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

rr_ui *rr_ui_new(rr_trace *trace, rr_font *font, const rr_ui_options *options) {
    rr_ui *ui = rr_alloc(sizeof *ui);
    ui->screen = (rr_screen){
        .font = font, .theme = options->light ? &rr_theme_light : &rr_theme_dark, .x = -1, .y = -1};
    ui->lasting.wake = options->wake;
    ui->lasting.save_folder = copy_of(options->save_folder);
    ui->lasting.name = copy_of(options->title);
    take_trace(ui, trace, options->title);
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
    release_trace(ui);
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
    rr_lanes_arrange(&ui->lanes);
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

/* A key can clear the selection between the press on a tab and its release. */
static void show_panel(rr_ui *ui, rr_panel_tab tab) {
    if (tab == RR_PANEL_RANGE)
        rr_measure_show(&ui->measure);
    else if (tab != RR_PANEL_SPAN || ui->selection.active)
        rr_panel_show(&ui->panel_layout, tab);
}

static void go_back(rr_ui *ui) {
    if (ui->overlay.page)
        rr_overlay_toggle(&ui->overlay, RR_OVERLAY_NONE);
    else if (ui->selection.active && ui->panel_layout.tab != RR_PANEL_RANGE)
        rr_select(&ui->selection, NULL);
    else if (ui->panel_layout.tab == RR_PANEL_RANGE || ui->measure.active)
        rr_measure_clear(&ui->measure);
    else if (ui->find.text.size)
        rr_find_set(&ui->find, "");
    else if (ui->units.lit)
        ui->units.lit = NULL;
    else if (ui->lasting.files)
        ui->listing = true;
}

static void toggle_findings(rr_ui *ui) {
    const rr_place *selected = &ui->selection.place;
    if (ui->units.beside) {
        rr_units_close(&ui->units);
        return;
    }
    rr_units_find(&ui->units);
    rr_units_open(&ui->units, ui->selection.active ? rr_track_under(selected->track) : RR_NO_TRACK,
                  selected->bar.start);
}

/* The trace that lies behind a list of files may be none that the user chose. */
static void toggle_list(rr_ui *ui) {
    ui->listing = !ui->listing || ui->lasting.files;
    if (!ui->listing || ui->lasting.files) return;
    rr_units_find(&ui->units);
    rr_unit_list_show(&ui->lasting.list, ui->units.found);
}

static void open_chosen_unit(rr_ui *ui) {
    const rr_found_unit *chosen = ui->lasting.list.chosen;
    if (!chosen) return;
    if (ui->lasting.files) {
        const char *path = ui->lasting.files->paths.items[chosen->file], *slash = strrchr(path, '/');
        rr_error error;
        rr_trace *trace = rr_trace_open(path, &error);
        if (!trace) {
            rr_ui_say(ui, "%s", error.message);
            return;
        }
        release_trace(ui);
        take_trace(ui, trace, slash ? slash + 1 : path);
    }
    ui->listing = false;
    rr_select(&ui->selection, NULL);
    rr_units_open(&ui->units, chosen->unit.track, chosen->unit.start + rr_why_duration(&chosen->unit) / 2);
}

static void zoom_to_selection(rr_ui *ui) {
    if (ui->measure.active && (ui->panel_layout.tab != RR_PANEL_SPAN || !ui->selection.active))
        rr_frame_times(&ui->view, ui->measure.from, ui->measure.to, 0.02);
    else if (ui->selection.active)
        rr_frame_times(&ui->view, ui->selection.place.bar.start, ui->selection.place.bar.end, 0.05);
}

static void zoom(rr_ui *ui, double notches) {
    bool on_lanes = rr_rect_holds(ui->lanes.area, ui->screen.x, ui->screen.y);
    rr_zoom(&ui->view, notches, on_lanes ? ui->screen.x : ui->view.width / 2);
}

/* With nothing selected, the arrows pan and scroll. */
static void move(rr_ui *ui, rr_move way) {
    if (ui->selection.active)
        rr_move_selection(&ui->selection, way);
    else if (way == RR_TO_PREVIOUS || way == RR_TO_NEXT)
        rr_pan(&ui->view, way == RR_TO_NEXT ? 0.125 : -0.125);
    else
        ui->lanes.scroll += (int64_t)(way == RR_TO_PARENT ? -1 : 1) * rr_px(&ui->screen, 54);
}

static void save(rr_ui *ui) {
    int64_t from, to;
    if (!ui->saving.save && rr_measure_times(&ui->measure, &from, &to))
        rr_saving_start(&ui->saving, from, to);
}

static void choose_this_thread(rr_ui *ui) {
    const rr_lanes *lanes = &ui->lanes;
    uint32_t track = ui->selection.active ? rr_track_under(ui->selection.place.track) : RR_NO_TRACK;
    size_t lane = 0;
    if (rr_rect_holds(lanes->area, ui->screen.x, ui->screen.y))
        lane = rr_lane_at(lanes, ui->screen.y - lanes->area.y + lanes->scroll);
    if (lane && lane < lanes->all.count) track = lanes->all.items[lane].calls;
    for (size_t i = 0; track >= RR_SAMPLES_OF && i < lanes->all.count; i++) track = lanes->all.items[i].calls;
    if (ui->measure.options.one_thread)
        rr_measure_toggle_thread(&ui->measure, ui->measure.options.thread);
    else if (track < RR_SAMPLES_OF)
        rr_measure_toggle_thread(&ui->measure, ui->trace->tracks.items[track].thread);
}

static void pick_method(rr_ui *ui, uint32_t name) {
    if (!rr_task_done(ui->measure.profile)) return;
    if (ui->measure.profile->estimates.rows)
        rr_find_set(&ui->find, ui->trace->names.items[name].text);
    else
        rr_select_slowest(&ui->selection, ui->measure.profile, name);
}

static void act(rr_ui *ui, rr_action action, int64_t number) {
    switch (action) {
    case RR_DO_PAUSE: rr_toggle_pause(&ui->view); break;
    case RR_DO_GO_LIVE: rr_go_live(&ui->view); break;
    case RR_DO_SHOW_ALL: rr_show_all(&ui->view); break;
    case RR_DO_ZOOM_TO_SELECTION: zoom_to_selection(ui); break;
    case RR_DO_ZOOM: zoom(ui, (double)number); break;
    case RR_DO_PAN: rr_pan(&ui->view, (double)number / 8); break;
    case RR_DO_PAGE: ui->lanes.scroll += number * ui->lanes.area.h * 7 / 8; break;
    case RR_DO_MOVE: move(ui, (rr_move)number); break;
    case RR_DO_SEARCH:
        ui->find.typing = true;
        ui->find.all_selected = false;
        rr_overlay_toggle(&ui->overlay, RR_OVERLAY_NONE);
        break;
    case RR_DO_STEP: rr_find_step(&ui->find, (int)number); break;
    case RR_DO_FOLD: rr_timeline_fold(ui->timeline, ui->timeline->fold ^ (unsigned)number); break;
    case RR_DO_THIN_ROWS: ui->lanes.thin_rows = !ui->lanes.thin_rows; break;
    case RR_DO_THEME:
        ui->screen.theme = ui->screen.theme == &rr_theme_dark ? &rr_theme_light : &rr_theme_dark;
        break;
    case RR_DO_SAVE: save(ui); break;
    case RR_DO_TABLE:
        show_panel(ui, ui->panel_layout.tab == RR_PANEL_RANGE ? RR_PANEL_NONE : RR_PANEL_RANGE);
        break;
    case RR_DO_SLOWEST: rr_select_slowest_of_method(&ui->selection); break;
    case RR_DO_EXPLAIN: rr_toggle_explanation(&ui->selection); break;
    case RR_DO_PANEL: show_panel(ui, (rr_panel_tab)number); break;
    case RR_DO_OVERLAY: rr_overlay_toggle(&ui->overlay, (rr_overlay_page)number); break;
    case RR_DO_BACK: go_back(ui); break;
    case RR_DO_TOGGLE_LANE: rr_lanes_toggle(&ui->lanes, (size_t)number); break;
    case RR_DO_DEEPEN_LANE: rr_lanes_deepen(&ui->lanes, (size_t)number); break;
    case RR_DO_ALL_LANES: rr_lanes_set_all(&ui->lanes, (rr_lane_mode)number); break;
    case RR_DO_SORT: rr_range_panel_sort(&ui->panel.range, (rr_order_by)number); break;
    case RR_DO_PICK_METHOD: pick_method(ui, (uint32_t)number); break;
    case RR_DO_PICK_MATCH:
        if (rr_find_pick(&ui->find, (size_t)number)) rr_select_listed_match(&ui->selection, ui->find.at);
        break;
    case RR_DO_SOURCE: rr_measure_source(&ui->measure, (rr_profile_source)number); break;
    case RR_DO_NEXT_SOURCE: rr_measure_next_source(&ui->measure); break;
    case RR_DO_RUNNING_ONLY: rr_measure_toggle_running(&ui->measure); break;
    case RR_DO_ONE_THREAD: rr_measure_toggle_thread(&ui->measure, (uint32_t)number); break;
    case RR_DO_THIS_THREAD: choose_this_thread(ui); break;
    case RR_DO_WHY: toggle_findings(ui); break;
    case RR_DO_LIGHT_FINDING: rr_units_light(&ui->units, (size_t)number); break;
    case RR_DO_LIST: toggle_list(ui); break;
    case RR_DO_SORT_UNITS: rr_unit_list_sort(&ui->lasting.list, (rr_unit_order)number); break;
    case RR_DO_OPEN_UNIT:
        if (ui->listing && rr_unit_list_choose(&ui->lasting.list, (size_t)number)) open_chosen_unit(ui);
        break;
    case RR_DO_SHOW_CALLER: rr_show_callers_source(&ui->selection, (size_t)number); break;
    case RR_DO_FOCUS_PATH: rr_range_panel_focus(&ui->panel.range, (size_t)number); break;
    default: break;
    }
}

/* False if the key is not for the search box. */
static bool type_into(rr_find *find, uint32_t key) {
    if (key == RR_KEY_BACKSPACE)
        rr_find_erase(find);
    else if (key == RR_KEY_ESCAPE)
        rr_find_set(find, "");
    else if (key >= ' ' && key < RR_KEY_LEFT)
        rr_find_type(find, key);
    else
        return false;
    find->typing = key != RR_KEY_ESCAPE;
    return true;
}

static void on_list_key(rr_ui *ui, uint32_t key) {
    enum { PAGE = 10 };
    rr_unit_list *list = &ui->lasting.list;
    switch (key) {
    case RR_KEY_UP: rr_unit_list_move(list, -1); break;
    case RR_KEY_DOWN: rr_unit_list_move(list, 1); break;
    case RR_KEY_PAGE_UP: rr_unit_list_move(list, -PAGE); break;
    case RR_KEY_PAGE_DOWN: rr_unit_list_move(list, PAGE); break;
    case RR_KEY_HOME: rr_unit_list_move(list, INT32_MIN); break;
    case RR_KEY_END: rr_unit_list_move(list, INT32_MAX); break;
    case RR_KEY_ENTER: open_chosen_unit(ui); break;
    case RR_KEY_ESCAPE: act(ui, ui->overlay.page ? RR_DO_BACK : RR_DO_LIST, 0); break;
    case 'u': act(ui, RR_DO_LIST, 0); break;
    case 'm': act(ui, RR_DO_THEME, 0); break;
    case '?': act(ui, RR_DO_OVERLAY, RR_OVERLAY_HELP); break;
    default: break;
    }
}

static void on_key(rr_ui *ui, const rr_input *input) {
    rr_messages_dismiss(&ui->messages);
    ui->closing |= input->control && (input->key == 'q' || input->key == 'w');
    if (ui->listing) {
        if (!input->control) on_list_key(ui, input->key);
        return;
    }
    if (input->control) {
        if (input->key == 's') act(ui, RR_DO_SAVE, 0);
        if (input->key == 'f') act(ui, RR_DO_SEARCH, 0);
        if (input->key == 'a') ui->find.all_selected = ui->find.typing && ui->find.text.size;
        return;
    }
    if (input->key == RR_KEY_ENTER) act(ui, RR_DO_STEP, input->shift ? -1 : 1);
    if (ui->find.typing && type_into(&ui->find, input->key)) {
        if (ui->panel_layout.tab != RR_PANEL_RANGE && ui->find.search) show_panel(ui, RR_PANEL_MATCHES);
        return;
    }
    if (input->key >= '1' && input->key <= '9') act(ui, RR_DO_LIGHT_FINDING, input->key - '1');
    for (const rr_binding *binding = rr_bindings; binding->key || binding->help; binding++)
        if (binding->key == input->key) act(ui, binding->action, binding->number);
}

static void on_press(rr_ui *ui, bool shift) {
    const rr_draw_list *list = &ui->screen.list;
    rr_messages_dismiss(&ui->messages);
    ui->find.typing = false;
    /* Several inputs can come between frames, and a press must find what the ones before it led to. */
    if (ui->stale && list->width) rr_ui_frame(ui, list->width, list->height, ui->screen.scale);
    rr_mouse_press(&ui->mouse, rr_canvas_hovered(&ui->canvas), shift);
}

void rr_ui_input(rr_ui *ui, const rr_input *input) {
    switch (input->type) {
    case RR_INPUT_MOVE: rr_mouse_move(&ui->mouse, (int)input->x, (int)input->y); break;
    case RR_INPUT_PRESS: on_press(ui, input->shift); break;
    case RR_INPUT_RELEASE: {
        rr_target clicked = rr_mouse_release(&ui->mouse);
        act(ui, clicked.action, clicked.number);
        break;
    }
    case RR_INPUT_WHEEL: rr_mouse_wheel(&ui->mouse, input, ui->overlay.page); break;
    case RR_INPUT_KEY: on_key(ui, input); break;
    case RR_INPUT_CLOSE: ui->closing = true; break;
    default: break;
    }
    ui->stale = true;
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
    ui->title.size = 0;
    if (ui->selection.active) {
        const rr_name *name = &ui->trace->names.items[ui->selection.place.bar.name];
        rr_describe_name(&ui->title, ui->trace, ui->selection.place.bar.name);
        if (*name->path) rr_buffer_byte(&ui->title, ' ');
        rr_text_terminal(&ui->title, rr_bytes_of(name->path));
        if (*name->path && name->line) rr_buffer_printf(&ui->title, ":%u", name->line);
    }
    return rr_buffer_terminated(&ui->title);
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

bool rr_ui_save_all(rr_ui *ui) {
    rr_saving_finish(&ui->saving);
    rr_timeline_refresh(ui->timeline);
    rr_measure_clear(&ui->measure);
    save(ui);
    return ui->saving.save && rr_saving_finish(&ui->saving);
}

bool rr_ui_closed(rr_ui *ui) {
    if (ui->closing) ui->closing = rr_saving_update(&ui->saving);
    return ui->closing && !ui->saving.save;
}
