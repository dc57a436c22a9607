#include "ui/style.h"

#include "analysis/origin.h"
#include "ui/widgets.h"

enum { LONGEST_NAME = 512 }; /* bytes */
enum { MOST_RANKED = 256 };  /* libraries; the rest take their colours in turn */

/* The standard library is too large for one colour, so each of its parts, such as "net", counts as a gem. */
static uint32_t library_of(rr_ui *ui, const char *path) {
    rr_origin origin = rr_origin_of(path);
    if (origin.kind == RR_ORIGIN_APPLICATION) return RR_OWN_CODE;
    if (origin.kind == RR_ORIGIN_CORE) return RR_NO_LIBRARY;
    if (origin.kind == RR_ORIGIN_STANDARD_LIBRARY)
        origin.name = (rr_bytes){(const uint8_t *)origin.within, strcspn(origin.within, "/.")};
    return RR_FIRST_LIBRARY + rr_intern(&ui->libraries, origin.name);
}

/* There are more libraries than colours. New ones choose, the largest first, the colour that is least used.
 * So a file always gets the same colours, and a live trace keeps them. */
static void choose_colors(rr_ui *ui, uint64_t *new_names) {
    size_t known = ui->library_colors.count, count = ui->libraries.ends.count;
    for (size_t i = 0; i < known; i++) ui->color_loads[ui->library_colors.items[i]] += new_names[i];
    for (size_t round = known; round < count; round++) {
        size_t largest = round;
        uint8_t color = 0;
        for (size_t i = known; i < count && round < known + MOST_RANKED; i++)
            if (new_names[i] > new_names[largest]) largest = i;
        for (int i = 1; i < RR_LIBRARY_COLORS; i++)
            if (ui->color_loads[i] < ui->color_loads[color]) color = (uint8_t)i;
        if (new_names[largest]) *RR_AT(ui->library_colors, largest) = color;
        ui->color_loads[color] += new_names[largest];
        new_names[largest] = 0;
    }
    RR_RESERVE(ui->library_colors, count);
    ui->library_colors.count = count;
}

static void clear_pixels(rr_ui *ui) {
    ui->library_pixels.count = RR_FIRST_LIBRARY + ui->libraries.ends.count;
    RR_RESERVE(ui->library_pixels, ui->library_pixels.count);
    memset(ui->library_pixels.items, 0, ui->library_pixels.count * sizeof(uint64_t));
}

void rr_styles_update(rr_ui *ui) {
    size_t first = ui->styles.count;
    for (size_t id = first; id < ui->trace->names.count; id++) {
        const rr_name *name = &ui->trace->names.items[id];
        bool ruby = name->kind == RR_KIND_CALL || name->kind == RR_KIND_BLOCK;
        uint32_t library = ruby ? library_of(ui, name->path) : RR_NO_LIBRARY;
        *RR_PUSH(ui->styles) = (rr_style){.library = library, .kind = (uint8_t)name->kind};
    }
    clear_pixels(ui);
    if (first == ui->styles.count) return;
    uint64_t *new_names = rr_alloc(ui->library_pixels.count * sizeof *new_names);
    for (size_t id = first; id < ui->styles.count; id++) new_names[ui->styles.items[id].library]++;
    choose_colors(ui, new_names + RR_FIRST_LIBRARY);
    free(new_names);
}

void rr_styles_reset(rr_ui *ui) {
    for (size_t id = 0; id < ui->styles.count; id++) ui->styles.items[id].ready = false;
    ui->labels.size = 0;
}

rr_color rr_library_color(const rr_ui *ui, uint32_t library) {
    if (library < RR_FIRST_LIBRARY) return library == RR_OWN_CODE ? ui->theme->own : ui->theme->native;
    return ui->theme->libraries[ui->library_colors.items[library - RR_FIRST_LIBRARY]];
}

static rr_color base_color(const rr_ui *ui, const rr_style *style, const char *text) {
    const rr_theme *theme = ui->theme;
    switch (style->kind) {
    case RR_KIND_CALL:
    case RR_KIND_BLOCK: return rr_library_color(ui, style->library);
    case RR_KIND_SYSCALL: return theme->syscall;
    case RR_KIND_SPAN: return theme->user_span;
    case RR_KIND_GC: return theme->gc;
    case RR_KIND_STALL:
    case RR_KIND_GAP:
    case RR_KIND_RAISE: return theme->alarm;
    case RR_KIND_MARK: return theme->mark;
    case RR_KIND_STATE:
        return strcmp(text, "running") == 0 ? theme->running
               : strcmp(text, "ready") == 0 ? theme->ready
                                            : theme->line;
    case RR_KIND_C_CALL:
    case RR_KIND_UNKNOWN: return theme->native;
    default: return theme->accent;
    }
}

static void find_forms(rr_style *style, rr_bytes label) {
    memset(style->form_at, 0, sizeof style->form_at);
    if (!rr_kind_is_call(style->kind) && style->kind != RR_KIND_RAISE) return;
    /* Anything can follow the separator, and an anonymous class, "#<Class:0x...>", has a # of its own. */
    for (uint32_t i = 1, nesting = 0; i + 1 < label.size; i++) {
        uint8_t byte = label.data[i];
        if (byte == '<' || (byte == '>' && nesting)) nesting += byte == '<' ? 1 : -1U;
        if (nesting) continue;
        if (byte == ':' && label.data[i - 1] == ':') style->form_at[1] = style->form_at[2] = i + 1;
        if (byte != '.' && (byte != '#' || label.data[i - 1] == ':' || label.data[i - 1] == ' ')) continue;
        style->form_at[2] = i + 1;
        return;
    }
}

static rr_bytes form_of(const rr_ui *ui, const rr_style *style, int form) {
    return (rr_bytes){ui->labels.data + style->label_at + style->form_at[form],
                      style->label_size - style->form_at[form]};
}

void rr_describe_name(const rr_ui *ui, rr_buffer *out, uint32_t name) {
    const rr_name *named = &ui->trace->names.items[name];
    if (named->kind == RR_KIND_GC) rr_buffer_string(out, RR_GC_LABEL);
    rr_text_terminal(out, rr_utf8_prefix(rr_bytes_of(named->text), LONGEST_NAME));
}

void rr_style_prepare(rr_ui *ui, uint32_t name) {
    const rr_name *named = &ui->trace->names.items[name];
    const rr_theme *theme = ui->theme;
    rr_style *style = &ui->styles.items[name];
    rr_bytes text = rr_bytes_of(named->text);
    style->ready = true;
    style->label_at = (uint32_t)ui->labels.size;
    rr_buffer_reserve(&ui->labels, 1);
    rr_describe_name(ui, &ui->labels, name);
    style->label_size = (uint32_t)ui->labels.size - style->label_at;
    find_forms(style, (rr_bytes){ui->labels.data + style->label_at, style->label_size});
    for (int form = 0; form < RR_LABEL_FORMS; form++)
        style->widths[form] = rr_font_width(ui->font, RR_FONT_PLAIN, form_of(ui, style, form));

    rr_color base = base_color(ui, style, named->text);
    /* A slight shade for each method tells neighbours apart. */
    style->fill =
        rr_kind_is_call(style->kind) ? rr_color_mix(base, theme->canvas, rr_bytes_hash(text) % 4 * 11) : base;
    unsigned fade = style->kind == RR_KIND_STATE ? 0 : style->kind == RR_KIND_SYSCALL ? 140 : 56;
    style->crowd = rr_color_mix(base, theme->canvas, fade);
    style->ink = rr_theme_ink(theme, base);
    style->matches = ui->find.text.size && rr_search_matches(rr_buffer_terminated(&ui->find.text), named);
    if (style->matches) {
        style->fill = style->crowd = style->library == RR_OWN_CODE ? base : theme->accent;
        style->ink = rr_theme_ink(theme, style->fill);
    } else if (ui->find.text.size && style->kind != RR_KIND_STATE) {
        style->fill = style->crowd =
            rr_color_mix(base, theme->canvas, style->ink == theme->dark_ink ? 200 : 175);
        style->ink = rr_color_mix(theme->muted, style->fill, 50);
    }
}

void rr_draw_label(rr_ui *ui, rr_rect rect, uint32_t name, rr_color color) {
    const rr_style *style = rr_style_of(ui, name);
    for (int form = 0; form < RR_LABEL_FORMS; form++) {
        if (style->widths[form] > rect.w) continue;
        rr_font_draw(ui->font, &ui->list, RR_FONT_PLAIN, rect.x, rect.y + rect.h / 2,
                     form_of(ui, style, form), color);
        return;
    }
    /* Two letters and an ellipsis are only noise. */
    if (rect.w >= rr_px(ui, 34))
        rr_print_fitted(ui, rect, RR_FONT_PLAIN, color, form_of(ui, style, RR_LABEL_FORMS - 1), false);
}

void rr_draw_bar(rr_ui *ui, rr_rect rect, uint32_t name) {
    const rr_style *style = rr_style_of(ui, name);
    rr_color ink = style->ink;
    rr_draw_rect(&ui->list, rect, style->fill);
    if (style->kind == RR_KIND_STALL)
        rr_font_hatch(ui->font, &ui->list, rect, rr_color_alpha(ui->theme->canvas, 110));
    if (style->kind == RR_KIND_SYSCALL && rect.w > 4 && rect.h > 6 && !style->matches) {
        /* Hollow: the time is the kernel's. */
        int rim = rr_px(ui, 1);
        rr_fill(ui, (rr_rect){rect.x + rim, rect.y + rim, rect.w - 2 * rim, rect.h - 2 * rim},
                rr_color_mix(style->fill, ui->theme->canvas, 216));
        if (!ui->find.text.size) ink = style->fill;
    }
    int margin = rr_px(ui, 4), left = RR_MAX(rect.x, ui->list.clip.x) + margin;
    int right = RR_MIN(rect.x + rect.w, ui->list.clip.x + ui->list.clip.w) - margin / 2;
    if (right - left >= 2 * margin && rect.h >= 3 * margin)
        rr_draw_label(ui, (rr_rect){left, rect.y, right - left, rect.h}, name, ink);
}

void rr_draw_named_line(rr_ui *ui, rr_rect line, uint32_t name) {
    int side = rr_px(ui, 8);
    const rr_style *style = rr_style_of(ui, name);
    rr_outline(ui, (rr_rect){line.x, line.y + (line.h - side) / 2, side, side},
               style->kind == RR_KIND_SYSCALL ? rr_px(ui, 1) : side,
               base_color(ui, style, ui->trace->names.items[name].text));
    rr_draw_label(ui, (rr_rect){line.x + 2 * side, line.y, line.w - 2 * side, line.h}, name, ui->theme->text);
}
