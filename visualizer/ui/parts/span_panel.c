#include "ui/parts/span_panel.h"

#include <stdio.h>

#include "ui/widgets/controls.h"
#include "ui/widgets/print.h"

enum { BINS = 32 };

/* Starts a column under a heading, narrows the clip to the rest of it, and returns its first line. */
static rr_rect begin_column(rr_screen *screen, rr_rect *column, int *scroll, const char *heading) {
    int height = rr_line_height(screen);
    rr_print_fitted(screen, (rr_rect){column->x, column->y, column->w, height}, RR_FONT_BOLD,
                    screen->theme->muted, rr_bytes_of(heading), true);
    column->y += height;
    column->h -= height;
    rr_clip(screen, *column);
    return (rr_rect){column->x, rr_scrolling(screen, scroll, *column), column->w - rr_px(screen, 6), height};
}

static void draw_facts(rr_screen *screen, rr_span_panel *panel, rr_rect column) {
    const rr_selection *selection = panel->selection;
    rr_rect line = begin_column(screen, &column, &panel->facts_scroll, "Details");
    rr_buffer facts = {0};
    rr_describe_bar(panel->facts, &facts, &selection->place);
    if (rr_task_done(selection->inspection))
        rr_describe_inspection(&facts, panel->trace, selection->inspection);
    int indent = rr_px(screen, 72);
    for (rr_bytes rest = rr_buffer_bytes(&facts); rest.size;) {
        rr_bytes text = rr_next_line(&rest);
        size_t size = (size_t)((const uint8_t *)memchr(text.data, '\t', text.size) - text.data);
        rr_bytes value = {text.data + size + 1, text.size - size - 1};
        rr_print_fitted(screen, (rr_rect){line.x, line.y, indent, line.h}, RR_FONT_PLAIN,
                        screen->theme->muted, (rr_bytes){text.data, size}, false);
        rr_rect right = {line.x + indent, line.y, line.w - indent, line.h};
        if (size == 6 && memcmp(text.data, "Source", size) == 0) {
            rr_print_fitted(screen, right, RR_FONT_PLAIN, screen->theme->text, value, true);
            right.y += right.h;
        } else {
            rr_print_wrapped(screen, &right, screen->theme->text, value);
        }
        line.y = right.y;
    }
    if (!rr_task_done(selection->inspection))
        rr_draw_progress(screen, line, selection->inspection->task.doing,
                         atomic_load(&selection->inspection->task.progress));
    rr_scrolled(screen, &panel->facts_scroll, column, line.y);
    rr_buffer_free(&facts);
}

static void draw_caller(rr_screen *screen, rr_span_panel *panel, rr_rect line, size_t index) {
    uint32_t name = panel->selection->inspection->callers.items[index];
    bool pointed = rr_add_target(screen, line, RR_DO_SHOW_CALLER, (int64_t)index);
    if (pointed || (name == panel->selection->source.name && name != panel->selection->place.bar.name))
        rr_fill(screen, line, screen->theme->raised);
    rr_draw_named_line(screen, panel->styles, line, name);
    if (!pointed) return;
    rr_describe_name(&screen->tip, panel->trace, name);
    rr_buffer_byte(&screen->tip, '\n');
    rr_describe_source(&screen->tip, panel->trace, panel->selection->place.process, name);
}

static void draw_callers(rr_screen *screen, rr_span_panel *panel, rr_rect column) {
    rr_rect line = begin_column(screen, &column, &panel->callers_scroll, "Called from");
    if (!rr_task_done(panel->selection->inspection)) return;
    size_t count = panel->selection->inspection->callers.count;
    if (count == 0)
        rr_print(screen, line.x, line.y + line.h / 2, screen->theme->muted, "Nothing that was traced");
    int64_t end = line.y + (int64_t)count * line.h;
    for (size_t i = 0; i < count && line.y < column.y + column.h; i++, line.y += line.h)
        if (line.y + line.h > column.y) draw_caller(screen, panel, line, i);
    rr_scrolled(screen, &panel->callers_scroll, column, end);
}

static void draw_source(rr_screen *screen, rr_span_panel *panel, rr_rect column) {
    const rr_selection *selection = panel->selection;
    const rr_name *name = &panel->trace->names.items[selection->source.name];
    rr_buffer heading = {0};
    if (selection->source.name != selection->place.bar.name)
        rr_describe_source(&heading, panel->trace, selection->place.process, selection->source.name);
    if (heading.size) heading.size--;
    rr_rect line = begin_column(screen, &column, &panel->source_scroll,
                                heading.size ? strchr(rr_buffer_terminated(&heading), '\t') + 1 : "Source");
    rr_buffer_free(&heading);
    if (selection->source.text.size == 0)
        rr_print(screen, line.x, line.y + line.h / 2, screen->theme->muted,
                 *name->path ? "The file cannot be read here" : "It has none");
    uint32_t number = selection->source.first_line;
    line.h = rr_px(screen, 17);
    for (rr_bytes rest = rr_buffer_bytes(&selection->source.text); rest.size; line.y += line.h, number++) {
        rr_bytes text = rr_next_line(&rest);
        int gutter = rr_px(screen, 40);
        if (number == name->line) rr_fill(screen, line, rr_color_alpha(screen->theme->accent, 40));
        char digits[16];
        snprintf(digits, sizeof digits, "%u", number);
        rr_print_right(screen, line.x + gutter - rr_px(screen, 10), line.y + line.h / 2, screen->theme->muted,
                       digits);
        rr_print_fitted(screen, (rr_rect){line.x + gutter, line.y, line.w - gutter, line.h}, RR_FONT_CODE,
                        screen->theme->text, text, false);
    }
    rr_scrolled(screen, &panel->source_scroll, column, line.y);
}

static void draw_explanation(rr_screen *screen, rr_span_panel *panel, rr_rect column) {
    const rr_selection *selection = panel->selection;
    rr_rect line = begin_column(screen, &column, &panel->source_scroll, "Where its time went");
    if (!rr_task_done(selection->explain)) {
        rr_draw_progress(screen, line, selection->explain->task.doing,
                         atomic_load(&selection->explain->task.progress));
        return;
    }
    /* The text lines its figures up, which takes a fixed width. A long line goes on under its indent. */
    line.h = rr_px(screen, 17);
    int letter = RR_MAX(rr_font_width(screen->font, RR_FONT_CODE, rr_bytes_of("0123456789")), 1);
    size_t most = (size_t)RR_MAX(line.w * 10 / letter - 4, 8);
    for (rr_bytes rest = rr_buffer_bytes(&selection->explain->text); rest.size;) {
        rr_bytes text = rr_next_line(&rest);
        int x = line.x;
        do {
            rr_bytes part = rr_utf8_prefix(text, most);
            size_t word_end = part.size;
            while (part.size < text.size && word_end > most / 2 && part.data[word_end - 1] != ' ') word_end--;
            if (word_end > most / 2) part.size = word_end;
            rr_font_draw(screen->font, &screen->list, RR_FONT_CODE, x, line.y + line.h / 2, part,
                         screen->theme->text);
            text = (rr_bytes){text.data + part.size, text.size - part.size};
            line.y += text.size || part.size ? line.h : line.h / 2;
            x = line.x + letter * 4 / 10;
        } while (text.size);
    }
    rr_scrolled(screen, &panel->source_scroll, column, line.y);
}

/* Durations go on a logarithmic axis. */
typedef struct {
    double low, width;
    uint64_t counts[BINS], most;
} bins;

static int bin_of(const bins *b, int64_t ns) {
    return (int)fmax(0, fmin((log((double)ns + 1) - b->low) / b->width * BINS, BINS - 1));
}

static bool add_to_bin(void *context, int64_t ns, uint64_t count) {
    bins *b = context;
    uint64_t *bin = &b->counts[bin_of(b, ns)];
    *bin += count;
    b->most = RR_MAX(b->most, *bin);
    return true;
}

static void draw_bins(rr_screen *screen, rr_span_panel *panel, rr_rect area, const rr_histogram *durations) {
    const rr_selection *selection = panel->selection;
    bins b = {.low = log((double)durations->min + 1)};
    b.width = fmax(log((double)durations->max + 1) - b.low, 1e-9);
    rr_histogram_each(durations, add_to_bin, &b);
    int64_t away = rr_task_done(selection->inspection) ? selection->inspection->span.away_ns : 0;
    int own = bin_of(&b, RR_MAX(selection->place.bar.end - selection->place.bar.start - away, 0));
    for (int i = 0; i < BINS && area.h > 0; i++) {
        /* The root keeps a lone slow call visible beside a million quick ones. */
        int height =
            b.counts[i] ? RR_MAX((int)(sqrt((double)b.counts[i] / (double)b.most) * area.h), rr_px(screen, 3))
                        : 0;
        int left = area.x + area.w * i / BINS, width = area.x + area.w * (i + 1) / BINS - left;
        rr_fill(screen, (rr_rect){left, area.y + area.h - height, width - 1, height},
                i == own ? screen->theme->text
                         : rr_color_mix(screen->theme->accent, screen->theme->chrome, 80));
        if (b.counts[i] && rr_pointing(screen, (rr_rect){left, area.y, width, area.h}))
            rr_buffer_printf(&screen->tip, "%s of about %s", rr_text_count(b.counts[i]).text,
                             rr_text_duration((int64_t)exp(b.low + (i + 0.5) * b.width / BINS)).text);
    }
    rr_fill(screen, (rr_rect){area.x, area.y + area.h, area.w, 1}, screen->theme->line);
}

static void draw_spread(rr_screen *screen, rr_span_panel *panel, rr_rect column) {
    const rr_selection *selection = panel->selection;
    uint32_t name = selection->place.bar.name;
    int height = rr_line_height(screen), bottom = column.y + column.h;
    rr_rect line = {column.x, column.y, column.w, height};
    if (!selection->totals) return;
    if (!rr_task_done(selection->totals)) {
        rr_draw_progress(screen, line, selection->totals->task.doing,
                         atomic_load(&selection->totals->task.progress));
        return;
    }
    if (name >= selection->totals->stats.names.count ||
        !selection->totals->stats.names.items[name].durations.count)
        return;
    const rr_histogram *durations = &selection->totals->stats.names.items[name].durations;
    if (durations->count == 1) {
        rr_print(screen, line.x, line.y + height / 2, screen->theme->muted, "The only one in the trace");
        return;
    }
    char heading[64];
    snprintf(heading, sizeof heading, "%s in the trace", rr_text_count(durations->count).text);
    rr_print_fitted(screen, line, RR_FONT_BOLD, screen->theme->muted, rr_bytes_of(heading), false);
    rr_print(screen, line.x, line.y + height * 3 / 2, screen->theme->text, "median %s  ·  p99 %s",
             rr_text_duration(rr_histogram_percentile(durations, 50)).text,
             rr_text_duration(rr_histogram_percentile(durations, 99)).text);
    int top = line.y + height * 9 / 4, axis = bottom - height * 5 / 2;
    draw_bins(screen, panel, (rr_rect){column.x, top, column.w, axis - top}, durations);
    rr_print(screen, column.x, axis + height / 2 + 1, screen->theme->muted, "%s",
             rr_text_duration(durations->min).text);
    rr_print_right(screen, column.x + column.w, axis + height / 2 + 1, screen->theme->muted,
                   rr_text_duration(durations->max).text);
    rr_button(screen, column.x, bottom - height * 2 / 3, "Go to the slowest", false, RR_DO_SLOWEST, 0);
}

/* `from` and `to` are percent of the panel. */
static void draw_column(rr_screen *screen, rr_span_panel *panel, rr_rect rect, int from, int to,
                        void (*draw)(rr_screen *, rr_span_panel *, rr_rect)) {
    int gap = rr_px(screen, 16), left = (rect.w + gap) * from / 100, right = (rect.w + gap) * to / 100 - gap;
    rr_rect column = {rect.x + left, rect.y, right - left, rect.h}, before = rr_clip(screen, column);
    draw(screen, panel, column);
    screen->list.clip = before;
}

void rr_draw_span_panel(rr_screen *screen, rr_span_panel *panel, rr_rect rect) {
    if (panel->shown != panel->selection->changes)
        panel->facts_scroll = panel->callers_scroll = panel->source_scroll = 0;
    panel->shown = panel->selection->changes;
    draw_column(screen, panel, rect, 0, 24, draw_facts);
    if (panel->selection->explain) {
        draw_column(screen, panel, rect, 24, 79, draw_explanation);
    } else {
        draw_column(screen, panel, rect, 24, 46, draw_callers);
        draw_column(screen, panel, rect, 46, 79, draw_source);
    }
    draw_column(screen, panel, rect, 79, 100, draw_spread);
}
