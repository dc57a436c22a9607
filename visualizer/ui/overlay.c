/* What floats above the rest: the help, the trace's notes, and the tooltip. */
#include "analysis/describe.h"
#include "ui/bindings.h"
#include "ui/facts.h"
#include "ui/legend.h"
#include "ui/parts.h"
#include "ui/style.h"
#include "ui/widgets.h"

static void heading(rr_ui *ui, rr_rect *line, const char *text) {
    rr_print_fitted(ui, *line, RR_FONT_BOLD, ui->theme->text, rr_bytes_of(text), false);
    line->y += line->h * 5 / 4;
}

/* These two return where they end. */
static int draw_help(rr_ui *ui, rr_rect line) {
    rr_rect legend = line;
    heading(ui, &line, "Keys");
    for (const rr_binding *binding = rr_bindings; binding->key || binding->help; binding++) {
        if (!binding->help) continue;
        rr_print(ui, line.x, line.y + line.h / 2, ui->theme->accent, "%s", binding->keys);
        rr_print(ui, line.x + rr_px(ui, 130), line.y + line.h / 2, ui->theme->text, "%s", binding->help);
        line.y += line.h;
    }
    if (line.w >= rr_px(ui, 800))
        legend.x += rr_px(ui, 470);
    else
        legend.y = line.y + line.h;
    heading(ui, &legend, "Legend");
    int bottom = rr_draw_full_legend(ui, legend);
    return RR_MAX(line.y, bottom);
}

static int draw_notes(rr_ui *ui, rr_rect line) {
    enum { MOST_LISTED = 100 };
    const rr_trace *trace = ui->trace;
    if (trace->warnings.count) heading(ui, &line, "What is wrong with the file");
    for (size_t i = 0; i < trace->warnings.count; i++, line.y += line.h / 2)
        rr_print_wrapped(ui, &line, ui->theme->alarm, rr_safe(ui, rr_bytes_of(trace->warnings.items[i])));
    if (trace->notes.count) heading(ui, &line, "What the tracer could not see or do");
    for (uint32_t i = 0; i < RR_MIN(ui->notes.ends.count, MOST_LISTED); i++, line.y += line.h / 2)
        rr_print_wrapped(ui, &line, ui->theme->text, rr_safe(ui, rr_interned(&ui->notes, i)));
    heading(ui, &line, "What was traced");
    for (size_t i = 0; i < RR_MIN(trace->processes.count, MOST_LISTED); i++, line.y += line.h / 2) {
        rr_cursor cursor = rr_cursor_over(trace->processes.items[i].details);
        ui->text.size = 0;
        rr_buffer_printf(&ui->text, "pid %u", trace->processes.items[i].pid);
        for (rr_detail detail; rr_details_next(&cursor, &detail);) {
            rr_buffer_string(&ui->text, "  ·  ");
            rr_text_terminal(&ui->text, detail.label);
            rr_buffer_byte(&ui->text, ' ');
            rr_describe_value(&ui->text, trace, &detail);
        }
        rr_print_wrapped(ui, &line, ui->theme->muted, rr_buffer_bytes(&ui->text));
    }
    return line.y;
}

static int draw_contents(rr_ui *ui, int x, int y, int width) {
    rr_rect line = {x, y, width, rr_line_height(ui)};
    return ui->overlay == RR_OVERLAY_HELP ? draw_help(ui, line) : draw_notes(ui, line);
}

void rr_draw_overlay(rr_ui *ui) {
    if (!ui->overlay) return;
    /* Drawing with nothing to draw on measures. */
    rr_rect all = rr_clip(ui, (rr_rect){0});
    int margin = rr_px(ui, 24), width = RR_MIN(all.w - margin, rr_px(ui, 900));
    int needed = draw_contents(ui, 0, 0, width - 2 * margin) + 2 * margin;
    int height = RR_MIN(all.h - margin, needed);
    ui->list.clip = all;
    rr_rect box = {(all.w - width) / 2, (all.h - height) / 2, width, height};
    rr_rect inner = {box.x + margin, box.y + margin, box.w - 2 * margin, box.h - 2 * margin};
    rr_add_target(ui, all, RR_DO_BACK, 0);
    rr_fill(ui, all, rr_color_alpha(ui->theme->canvas, 170));
    rr_fill(ui, box, ui->theme->chrome);
    rr_outline(ui, box, 1, ui->theme->line);
    rr_clip(ui, inner);
    int top = rr_scrolling(ui, RR_IN_OVERLAY, inner);
    rr_scrolled(ui, RR_IN_OVERLAY, inner, draw_contents(ui, inner.x, top, inner.w));
    ui->list.clip = all;
}

/* Draws the tip's lines from `line` down if `draw`, and returns the width of the widest. */
static int set_tip(rr_ui *ui, rr_rect line, bool draw) {
    int widest = 0, indent = rr_px(ui, 64);
    rr_bytes rest = rr_buffer_bytes(&ui->tip);
    for (bool first = true; rest.size; first = false, line.y += line.h) {
        rr_bytes text = rr_next_line(&rest);
        const uint8_t *tab = memchr(text.data, '\t', text.size);
        rr_rect value = line;
        if (tab) {
            size_t size = (size_t)(tab - text.data);
            if (draw)
                rr_print_fitted(ui, line, RR_FONT_PLAIN, ui->theme->muted, (rr_bytes){text.data, size},
                                false);
            text = (rr_bytes){tab + 1, text.size - size - 1};
            value = (rr_rect){line.x + indent, line.y, line.w - indent, line.h};
        }
        rr_font_style style = first && rest.size ? RR_FONT_BOLD : RR_FONT_PLAIN;
        widest = RR_MAX(widest, value.x - line.x + rr_font_width(ui->font, style, text));
        if (draw) rr_print_fitted(ui, value, style, ui->theme->text, text, true);
    }
    return widest;
}

void rr_draw_tooltip(rr_ui *ui) {
    if (ui->hovering && ui->tip.size == 0) {
        rr_describe_name(ui, &ui->tip, ui->hovered.bar.name);
        rr_buffer_byte(&ui->tip, '\n');
        rr_describe_bar(ui, &ui->tip, &ui->hovered);
    }
    if (ui->tip.size == 0) return;
    int margin = rr_px(ui, 8), lines = 0;
    for (rr_bytes rest = rr_buffer_bytes(&ui->tip); rest.size; lines++) rr_next_line(&rest);
    int width = RR_MIN(set_tip(ui, (rr_rect){0}, false), RR_MIN(rr_px(ui, 640), ui->list.width - 4 * margin));
    rr_rect box = {0, ui->y + 2 * margin, width + 2 * margin, lines * rr_line_height(ui) + margin};
    box.x = RR_MIN(ui->x + 2 * margin, ui->list.width - box.w - margin);
    if (box.y + box.h > ui->list.height) box.y = ui->y - margin - box.h;
    rr_fill(ui, box, ui->theme->chrome);
    rr_outline(ui, box, 1, rr_color_mix(ui->theme->line, ui->theme->muted, 90));
    set_tip(ui, (rr_rect){box.x + margin, box.y + margin / 2, width, rr_line_height(ui)}, true);
}
