/* The selected span in four columns: its facts, its callers, its source, and how its method's calls spread.
 */
#include <stdio.h>

#include "ui/facts.h"
#include "ui/parts.h"
#include "ui/style.h"
#include "ui/widgets.h"

enum { BINS = 32 };

/* Starts a column under a heading, narrows the clip to the rest of it, and returns its first line. */
static rr_rect begin_column(rr_ui *ui, rr_rect *column, rr_column_id id, const char *heading) {
    int height = rr_line_height(ui);
    rr_print_fitted(ui, (rr_rect){column->x, column->y, column->w, height}, RR_FONT_BOLD, ui->theme->muted,
                    rr_bytes_of(heading), false);
    column->y += height;
    column->h -= height;
    rr_clip(ui, *column);
    return (rr_rect){column->x, rr_scrolling(ui, id, *column), column->w - rr_px(ui, 6), height};
}

static void draw_facts(rr_ui *ui, rr_rect column) {
    rr_rect line = begin_column(ui, &column, RR_IN_FACTS, "Details");
    rr_buffer facts = {0};
    rr_describe_bar(ui, &facts, &ui->selected);
    if (rr_task_done(ui->inspection) && ui->inspection->found) rr_describe_inspection(ui, &facts);
    int indent = rr_px(ui, 72);
    for (rr_bytes rest = rr_buffer_bytes(&facts); rest.size;) {
        rr_bytes text = rr_next_line(&rest);
        size_t size = (size_t)((const uint8_t *)memchr(text.data, '\t', text.size) - text.data);
        rr_bytes value = {text.data + size + 1, text.size - size - 1};
        rr_print_fitted(ui, (rr_rect){line.x, line.y, indent, line.h}, RR_FONT_PLAIN, ui->theme->muted,
                        (rr_bytes){text.data, size}, false);
        rr_rect right = {line.x + indent, line.y, line.w - indent, line.h};
        if (size == 6 && memcmp(text.data, "Source", size) == 0) {
            rr_print_fitted(ui, right, RR_FONT_PLAIN, ui->theme->text, value, true);
            right.y += right.h;
        } else {
            rr_print_wrapped(ui, &right, ui->theme->text, value);
        }
        line.y = right.y;
    }
    if (!rr_task_done(ui->inspection))
        rr_draw_progress(ui, line, ui->inspection->task.doing, atomic_load(&ui->inspection->task.progress));
    rr_scrolled(ui, RR_IN_FACTS, column, line.y);
    rr_buffer_free(&facts);
}

static void draw_callers(rr_ui *ui, rr_rect column) {
    rr_rect line = begin_column(ui, &column, RR_IN_CALLERS, "Called from");
    if (!rr_task_done(ui->inspection)) return;
    size_t count = ui->inspection->callers.count;
    if (count == 0) rr_print(ui, line.x, line.y + line.h / 2, ui->theme->muted, "Nothing that was traced");
    int64_t end = line.y + (int64_t)count * line.h;
    for (size_t i = 0; i < count && line.y < column.y + column.h; i++, line.y += line.h)
        if (line.y + line.h > column.y) rr_draw_named_line(ui, line, ui->inspection->callers.items[i]);
    rr_scrolled(ui, RR_IN_CALLERS, column, end);
}

static void draw_source(rr_ui *ui, rr_rect column) {
    const rr_name *name = &ui->trace->names.items[ui->selected.bar.name];
    rr_rect line = begin_column(ui, &column, RR_IN_SOURCE, "Source");
    if (ui->source.size == 0)
        rr_print(ui, line.x, line.y + line.h / 2, ui->theme->muted,
                 *name->path ? "The file cannot be read here" : "It has none");
    uint32_t number = ui->source_line;
    line.h = rr_px(ui, 17);
    for (rr_bytes rest = rr_buffer_bytes(&ui->source); rest.size; line.y += line.h, number++) {
        rr_bytes text = rr_next_line(&rest);
        int gutter = rr_px(ui, 40);
        if (number == name->line) rr_fill(ui, line, rr_color_alpha(ui->theme->accent, 40));
        char digits[16];
        snprintf(digits, sizeof digits, "%u", number);
        rr_print_right(ui, line.x + gutter - rr_px(ui, 10), line.y + line.h / 2, ui->theme->muted, digits);
        rr_print_fitted(ui, (rr_rect){line.x + gutter, line.y, line.w - gutter, line.h}, RR_FONT_CODE,
                        ui->theme->text, text, false);
    }
    rr_scrolled(ui, RR_IN_SOURCE, column, line.y);
}

static void draw_reasons(rr_ui *ui, rr_rect column) {
    rr_rect line = begin_column(ui, &column, RR_IN_SOURCE, "Why the slowest call was slow");
    if (!rr_task_done(ui->reasons)) {
        rr_draw_progress(ui, line, ui->reasons->task.doing, atomic_load(&ui->reasons->task.progress));
        return;
    }
    /* The text lines its figures up, which takes a fixed width. A long line goes on under its indent. */
    line.h = rr_px(ui, 17);
    int letter = RR_MAX(rr_font_width(ui->font, RR_FONT_CODE, rr_bytes_of("0123456789")), 1);
    size_t most = (size_t)RR_MAX(line.w * 10 / letter - 4, 8);
    for (rr_bytes rest = rr_buffer_bytes(&ui->reasons->text); rest.size;) {
        rr_bytes text = rr_next_line(&rest);
        int x = line.x;
        do {
            rr_bytes part = rr_utf8_prefix(text, most);
            size_t word_end = part.size;
            while (part.size < text.size && word_end > most / 2 && part.data[word_end - 1] != ' ') word_end--;
            if (word_end > most / 2) part.size = word_end;
            rr_font_draw(ui->font, &ui->list, RR_FONT_CODE, x, line.y + line.h / 2, part, ui->theme->text);
            text = (rr_bytes){text.data + part.size, text.size - part.size};
            line.y += text.size || part.size ? line.h : line.h / 2;
            x = line.x + letter * 4 / 10;
        } while (text.size);
    }
    rr_scrolled(ui, RR_IN_SOURCE, column, line.y);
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

static void draw_bins(rr_ui *ui, rr_rect area, const rr_histogram *durations) {
    bins b = {.low = log((double)durations->min + 1)};
    b.width = fmax(log((double)durations->max + 1) - b.low, 1e-9);
    rr_histogram_each(durations, add_to_bin, &b);
    int64_t away = rr_task_done(ui->inspection) ? ui->inspection->span.away_ns : 0;
    int own = bin_of(&b, RR_MAX(ui->selected.bar.end - ui->selected.bar.start - away, 0));
    for (int i = 0; i < BINS && area.h > 0; i++) {
        /* The root keeps a lone slow call visible beside a million quick ones. */
        int height = b.counts[i]
                         ? RR_MAX((int)(sqrt((double)b.counts[i] / (double)b.most) * area.h), rr_px(ui, 3))
                         : 0;
        int left = area.x + area.w * i / BINS, width = area.x + area.w * (i + 1) / BINS - left;
        rr_fill(ui, (rr_rect){left, area.y + area.h - height, width - 1, height},
                i == own ? ui->theme->text : rr_color_mix(ui->theme->accent, ui->theme->chrome, 80));
        if (b.counts[i] && rr_pointing(ui, (rr_rect){left, area.y, width, area.h}))
            rr_buffer_printf(&ui->tip, "%s of about %s", rr_text_count(b.counts[i]).text,
                             rr_text_duration((int64_t)exp(b.low + (i + 0.5) * b.width / BINS)).text);
    }
    rr_fill(ui, (rr_rect){area.x, area.y + area.h, area.w, 1}, ui->theme->line);
}

static void draw_spread(rr_ui *ui, rr_rect column) {
    uint32_t name = ui->selected.bar.name;
    int height = rr_line_height(ui), bottom = column.y + column.h;
    rr_rect line = {column.x, column.y, column.w, height};
    if (!ui->totals) return;
    if (!rr_task_done(ui->totals)) {
        rr_draw_progress(ui, line, ui->totals->task.doing, atomic_load(&ui->totals->task.progress));
        return;
    }
    if (name >= ui->totals->stats.names.count || !ui->totals->stats.names.items[name].durations.count) return;
    const rr_histogram *durations = &ui->totals->stats.names.items[name].durations;
    if (durations->count == 1) {
        rr_print(ui, line.x, line.y + height / 2, ui->theme->muted, "The only one in the trace");
        return;
    }
    char heading[64];
    snprintf(heading, sizeof heading, "%s in the trace", rr_text_count(durations->count).text);
    rr_print_fitted(ui, line, RR_FONT_BOLD, ui->theme->muted, rr_bytes_of(heading), false);
    rr_print(ui, line.x, line.y + height * 3 / 2, ui->theme->text, "median %s  ·  p99 %s",
             rr_text_duration(rr_histogram_percentile(durations, 50)).text,
             rr_text_duration(rr_histogram_percentile(durations, 99)).text);
    int top = line.y + height * 9 / 4, axis = bottom - height * 5 / 2;
    draw_bins(ui, (rr_rect){column.x, top, column.w, axis - top}, durations);
    rr_print(ui, column.x, axis + height / 2 + 1, ui->theme->muted, "%s",
             rr_text_duration(durations->min).text);
    rr_print_right(ui, column.x + column.w, axis + height / 2 + 1, ui->theme->muted,
                   rr_text_duration(durations->max).text);
    int middle = bottom - height * 2 / 3,
        x = rr_button(ui, column.x, middle, "Go to the slowest", false, RR_DO_SLOWEST, 0);
    rr_kind kind = ui->trace->names.items[name].kind;
    if (rr_kind_is_call(kind) || kind == RR_KIND_SPAN)
        rr_button(ui, x, middle, "Explain it", ui->reasons, RR_DO_EXPLAIN, 0);
}

/* `from` and `to` are percent of the panel. */
static void draw_column(rr_ui *ui, rr_rect rect, int from, int to, void (*draw)(rr_ui *, rr_rect)) {
    int gap = rr_px(ui, 16), left = (rect.w + gap) * from / 100, right = (rect.w + gap) * to / 100 - gap;
    rr_rect column = {rect.x + left, rect.y, right - left, rect.h}, before = rr_clip(ui, column);
    draw(ui, column);
    ui->list.clip = before;
}

void rr_draw_span_panel(rr_ui *ui, rr_rect rect) {
    draw_column(ui, rect, 0, 24, draw_facts);
    if (ui->reasons) {
        draw_column(ui, rect, 24, 79, draw_reasons);
    } else {
        draw_column(ui, rect, 24, 46, draw_callers);
        draw_column(ui, rect, 46, 79, draw_source);
    }
    draw_column(ui, rect, 79, 100, draw_spread);
}
