#include "ui/parts/overview.h"

#include "timeline/cover.h"

static int x_of(const rr_overview *overview, double time) {
    return (int)fmax(
        0, fmin((time - (double)overview->timeline->begin) / rr_overview_extent(overview->view), 1) *
               overview->view->width);
}

static void add_part(rr_overview *overview, const rr_tile *tile, const rr_part *part, int grain) {
    enum { LONGEST = 8 }; /* columns; a longer span may just be waiting */
    double columns_per_ns = (double)overview->peaks.count / rr_overview_extent(overview->view);
    const uint32_t *starts = &tile->row_starts[part->first_row];
    for (uint32_t row = RR_ROW_CALLS; row < part->rows; row++) {
        for (uint32_t i = starts[row]; i < starts[row + 1]; i++) {
            if (tile->ranks[i] < grain) continue;
            const rr_bar *bar = &tile->bars[i];
            int64_t first = (int64_t)((double)(bar->start - overview->timeline->begin) * columns_per_ns);
            int64_t last = (int64_t)((double)(bar->end - overview->timeline->begin) * columns_per_ns);
            if (first < 0 || last - first > LONGEST || bar->flags & RR_BAR_GOES_ON) continue;
            const rr_style *style = &overview->styles->by_name.items[bar->name];
            for (int64_t column = first; column <= last && column < (int64_t)overview->peaks.count;
                 column++) {
                rr_peak *peak = &overview->peaks.items[column];
                if (peak->depth > row - RR_ROW_CALLS) continue;
                peak->depth = row - RR_ROW_CALLS + 1;
                if (style->library != RR_NO_LIBRARY)
                    peak->color = rr_library_color(overview->styles, style->library);
            }
        }
    }
}

/* Whether the strip shows all that there is. While recording, that may be out by a column. */
static bool is_current(const rr_screen *screen, const rr_overview *overview, size_t columns) {
    if (!overview->made_from.taken || overview->peaks.count != columns ||
        overview->made_from.theme != screen->theme ||
        overview->made_from.restarts != overview->timeline->restarts)
        return false;
    if (overview->timeline->trace->recording)
        return (double)(overview->view->edge - overview->made_from.edge) <
               rr_overview_extent(overview->view) / (double)columns;
    return overview->made_from.taken == overview->timeline->taken &&
           overview->made_from.edge == overview->view->edge;
}

/* Asks for the tiles that the strip needs, and adds them to it if `draw`. */
static void gather_tiles(rr_overview *overview, size_t columns, bool draw) {
    rr_query all = {overview->timeline->begin, overview->view->edge,
                    rr_grain_of((int64_t)(rr_overview_extent(overview->view) / (double)columns)), 0};
    for (uint32_t process = 0; process < overview->timeline->trace->processes.count; process++) {
        rr_timeline_cover(overview->timeline, process, &all, false, &overview->tiles);
        for (size_t i = 0; draw && i < overview->tiles.count; i++) {
            const rr_tile *tile = overview->tiles.items[i];
            for (const rr_part *part = tile->parts; part < tile->parts + tile->part_count; part++)
                if (part->track < RR_COUNTER_NAMED &&
                    !overview->timeline->trace->tracks.items[rr_track_under(part->track)].states)
                    add_part(overview, tile, part, all.grain);
        }
    }
}

/* The strip is the first thing in a frame, so the timeline's `blurred` speaks of it alone. */
static void find_peaks(rr_screen *screen, rr_overview *overview, size_t columns) {
    if (is_current(screen, overview, columns)) {
        if (!overview->made_from.blurred) return;
        gather_tiles(overview, columns, false);
        if (overview->timeline->blurred) return;
    }
    RR_RESERVE(overview->peaks, columns);
    overview->peaks.count = columns;
    for (size_t i = 0; i < columns; i++) overview->peaks.items[i] = (rr_peak){0, screen->theme->native};
    gather_tiles(overview, columns, true);
    overview->made_from.blurred = overview->timeline->blurred;
    overview->made_from.taken = overview->timeline->taken;
    overview->made_from.restarts = overview->timeline->restarts;
    overview->made_from.theme = screen->theme;
    overview->made_from.edge = overview->view->edge;
}

static void draw_peaks(rr_screen *screen, rr_overview *overview, rr_rect area) {
    size_t columns = (size_t)RR_MAX(area.w / rr_px(screen, 2), 1);
    find_peaks(screen, overview, columns);
    uint32_t deepest = 1;
    for (size_t i = 0; i < columns; i++) deepest = RR_MAX(deepest, overview->peaks.items[i].depth);
    for (size_t i = 0; i < columns; i++) {
        rr_peak peak = overview->peaks.items[i];
        int height = (int)(((int64_t)(area.h - rr_px(screen, 6)) * peak.depth + deepest - 1) / deepest);
        int left = (int)(i * (size_t)area.w / columns), right = (int)((i + 1) * (size_t)area.w / columns);
        rr_fill(screen, (rr_rect){left, area.y + area.h - height, right - left, height}, peak.color);
    }
}

static void draw_matches(rr_screen *screen, rr_overview *overview, rr_rect area) {
    if (!rr_task_done(overview->find->search)) return;
    for (size_t i = 0, count = overview->find->search->sample.count, drawn = SIZE_MAX; i < count;
         i += count / 16384 + 1) {
        int x = x_of(overview, (double)overview->find->search->sample.items[i].start);
        if ((size_t)x != drawn)
            rr_fill(screen, (rr_rect){x, area.y, rr_px(screen, 2), rr_px(screen, 6)}, screen->theme->accent);
        drawn = (size_t)x;
    }
}

void rr_draw_overview(rr_screen *screen, rr_overview *overview, rr_rect area) {
    const rr_theme *theme = screen->theme;
    rr_rect before = rr_clip(screen, area);
    rr_fill(screen, area, theme->canvas);
    rr_add_target(screen, area, RR_AT_OVERVIEW, 0);
    draw_peaks(screen, overview, area);
    int left = RR_MIN(x_of(overview, overview->view->from), area.w - 3),
        right = RR_MAX(x_of(overview, overview->view->from + overview->view->span), left + 3);
    rr_fill(screen, (rr_rect){0, area.y, left, area.h}, rr_color_alpha(theme->canvas, 100));
    rr_fill(screen, (rr_rect){right, area.y, area.w - right, area.h}, rr_color_alpha(theme->canvas, 100));
    draw_matches(screen, overview, area);
    if (overview->measure->active) {
        int from = x_of(overview, (double)overview->measure->from);
        rr_fill(screen,
                (rr_rect){from, area.y, x_of(overview, (double)overview->measure->to) - from + 1, area.h},
                rr_color_alpha(theme->accent, 70));
    }
    if (right - left < area.w)
        rr_outline(screen, (rr_rect){left, area.y, right - left, area.h}, rr_px(screen, 1), theme->text);
    screen->list.clip = before;
}

void rr_overview_free(rr_overview *overview) {
    free(overview->peaks.items);
    free(overview->tiles.items);
}
