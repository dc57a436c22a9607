/* The whole trace in a strip, with the present view marked. Its height is how deep the busy stacks were: a
 * thread that only waits adds nothing, so a stall shows as a valley. */
#include "ui/parts.h"
#include "ui/style.h"
#include "ui/viewport.h"
#include "ui/widgets.h"

static int x_of(const rr_ui *ui, double time) {
    return (int)fmax(0, fmin((time - (double)ui->timeline->begin) / rr_overview_extent(ui), 1) *
                            ui->overview_area.w);
}

static void add_part(rr_ui *ui, const rr_tile *tile, const rr_part *part, int grain) {
    enum { LONGEST = 8 }; /* columns; a longer span may just be waiting */
    double columns_per_ns = (double)ui->peaks.count / rr_overview_extent(ui);
    const uint32_t *starts = &tile->row_starts[part->first_row];
    for (uint32_t row = RR_ROW_CALLS; row < part->rows; row++) {
        for (uint32_t i = starts[row]; i < starts[row + 1]; i++) {
            if (tile->ranks[i] < grain) continue;
            const rr_bar *bar = &tile->bars[i];
            int64_t first = (int64_t)((double)(bar->start - ui->timeline->begin) * columns_per_ns);
            int64_t last = (int64_t)((double)(bar->end - ui->timeline->begin) * columns_per_ns);
            if (first < 0 || last - first > LONGEST || bar->flags & RR_BAR_GOES_ON) continue;
            const rr_style *style = &ui->styles.items[bar->name];
            for (int64_t column = first; column <= last && column < (int64_t)ui->peaks.count; column++) {
                rr_peak *peak = &ui->peaks.items[column];
                if (peak->depth > row - RR_ROW_CALLS) continue;
                peak->depth = row - RR_ROW_CALLS + 1;
                if (style->library != RR_NO_LIBRARY) peak->color = rr_library_color(ui, style->library);
            }
        }
    }
}

/* Whether the strip shows all that there is. While recording, that may be out by a column. */
static bool is_current(const rr_ui *ui, size_t columns) {
    if (!ui->peaks_taken || ui->peaks.count != columns) return false;
    if (ui->trace->recording)
        return (double)(ui->edge - ui->peaks_edge) < rr_overview_extent(ui) / (double)columns;
    return ui->peaks_taken == ui->timeline->taken && ui->peaks_edge == ui->edge;
}

/* Asks for the tiles that the strip needs, and adds them to it if `draw`. */
static void visit_tiles(rr_ui *ui, size_t columns, bool draw) {
    rr_query all = {ui->timeline->begin, ui->edge,
                    rr_grain_of((int64_t)(rr_overview_extent(ui) / (double)columns)), 0};
    for (uint32_t process = 0; process < ui->trace->processes.count; process++) {
        rr_timeline_cover(ui->timeline, process, &all, false, &ui->tiles);
        for (size_t i = 0; draw && i < ui->tiles.count; i++) {
            const rr_tile *tile = ui->tiles.items[i];
            for (const rr_part *part = tile->parts; part < tile->parts + tile->part_count; part++)
                if (part->track != RR_WHOLE_PROCESS && !ui->trace->tracks.items[part->track].states)
                    add_part(ui, tile, part, all.grain);
        }
    }
}

/* The strip is the first thing in a frame, so the timeline's `blurred` speaks of it alone. */
static void find_peaks(rr_ui *ui, size_t columns) {
    if (is_current(ui, columns)) {
        if (!ui->peaks_blurred) return;
        visit_tiles(ui, columns, false);
        if (ui->timeline->blurred) return;
    }
    RR_RESERVE(ui->peaks, columns);
    ui->peaks.count = columns;
    for (size_t i = 0; i < columns; i++) ui->peaks.items[i] = (rr_peak){0, ui->theme->native};
    visit_tiles(ui, columns, true);
    ui->peaks_blurred = ui->timeline->blurred;
    ui->peaks_taken = ui->timeline->taken;
    ui->peaks_edge = ui->edge;
}

static void draw_peaks(rr_ui *ui, rr_rect area) {
    size_t columns = (size_t)RR_MAX(area.w / rr_px(ui, 2), 1);
    find_peaks(ui, columns);
    uint32_t deepest = 1;
    for (size_t i = 0; i < columns; i++) deepest = RR_MAX(deepest, ui->peaks.items[i].depth);
    for (size_t i = 0; i < columns; i++) {
        rr_peak peak = ui->peaks.items[i];
        int height = (int)(((int64_t)(area.h - rr_px(ui, 6)) * peak.depth + deepest - 1) / deepest);
        int left = (int)(i * (size_t)area.w / columns), right = (int)((i + 1) * (size_t)area.w / columns);
        rr_fill(ui, (rr_rect){left, area.y + area.h - height, right - left, height}, peak.color);
    }
}

static void draw_matches(rr_ui *ui, rr_rect area) {
    if (!rr_task_done(ui->search)) return;
    for (size_t i = 0, count = ui->search->sample.count, drawn = SIZE_MAX; i < count;
         i += count / 16384 + 1) {
        int x = x_of(ui, (double)ui->search->sample.items[i].start);
        if ((size_t)x != drawn)
            rr_fill(ui, (rr_rect){x, area.y, rr_px(ui, 2), rr_px(ui, 6)}, ui->theme->accent);
        drawn = (size_t)x;
    }
}

void rr_draw_overview(rr_ui *ui) {
    const rr_theme *theme = ui->theme;
    rr_rect area = ui->overview_area, before = rr_clip(ui, area);
    rr_fill(ui, area, theme->canvas);
    rr_add_target(ui, area, RR_AT_OVERVIEW, 0);
    draw_peaks(ui, area);
    int left = RR_MIN(x_of(ui, ui->from), area.w - 3),
        right = RR_MAX(x_of(ui, ui->from + ui->span), left + 3);
    rr_fill(ui, (rr_rect){0, area.y, left, area.h}, rr_color_alpha(theme->canvas, 100));
    rr_fill(ui, (rr_rect){right, area.y, area.w - right, area.h}, rr_color_alpha(theme->canvas, 100));
    draw_matches(ui, area);
    if (ui->measuring) {
        int from = x_of(ui, (double)ui->range_from);
        rr_fill(ui, (rr_rect){from, area.y, x_of(ui, (double)ui->range_to) - from + 1, area.h},
                rr_color_alpha(theme->accent, 70));
    }
    if (right - left < area.w)
        rr_outline(ui, (rr_rect){left, area.y, right - left, area.h}, rr_px(ui, 1), theme->text);
    ui->list.clip = before;
}
