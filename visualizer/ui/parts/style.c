#include "ui/parts/style.h"

#include "analysis/origin.h"
#include "ui/model/facts.h"
#include "ui/widgets/print.h"
#include "work/search.h"

enum { MOST_RANKED = 256 }; /* libraries; the rest take their colours in turn */

/* The standard library is too large for one colour, so each of its parts, such as "net", counts as a gem. */
static uint32_t library_of(rr_styles *styles, uint32_t name) {
    if (rr_looks_own(&styles->own, styles->trace, name)) return RR_OWN_CODE;
    rr_origin origin = rr_origin_of(styles->trace->names.items[name].path);
    if (origin.kind == RR_ORIGIN_CORE) return RR_NO_LIBRARY;
    if (origin.kind == RR_ORIGIN_STANDARD_LIBRARY)
        origin.name = (rr_bytes){(const uint8_t *)origin.within, strcspn(origin.within, "/.")};
    return RR_FIRST_LIBRARY + rr_intern(&styles->libraries, origin.name);
}

/* There are more libraries than colours. New ones choose, the largest first, the colour that is least used.
 * So a file always gets the same colours, and a live trace keeps them. */
static void choose_colors(rr_styles *styles, uint64_t *new_names) {
    size_t known = styles->library_colors.count, count = styles->libraries.ends.count;
    for (size_t i = 0; i < known; i++) styles->color_loads[styles->library_colors.items[i]] += new_names[i];
    for (size_t round = known; round < count; round++) {
        size_t largest = round;
        uint8_t color = 0;
        for (size_t i = known; i < count && round < known + MOST_RANKED; i++)
            if (new_names[i] > new_names[largest]) largest = i;
        for (int i = 1; i < RR_LIBRARY_COLORS; i++)
            if (styles->color_loads[i] < styles->color_loads[color]) color = (uint8_t)i;
        if (new_names[largest]) *RR_AT(styles->library_colors, largest) = color;
        styles->color_loads[color] += new_names[largest];
        new_names[largest] = 0;
    }
    RR_RESERVE(styles->library_colors, count);
    styles->library_colors.count = count;
}

static void clear_pixels(rr_styles *styles) {
    styles->library_pixels.count = RR_FIRST_LIBRARY + styles->libraries.ends.count;
    RR_RESERVE(styles->library_pixels, styles->library_pixels.count);
    memset(styles->library_pixels.items, 0, styles->library_pixels.count * sizeof(uint64_t));
}

/* Styles are made again, as they are needed, if anything that they depend on has changed. */
static void follow(rr_styles *styles, const rr_screen *screen, const char *searched) {
    if (styles->theme == screen->theme && styles->scale == screen->scale &&
        strcmp(rr_buffer_terminated(&styles->searched), searched) == 0)
        return;
    styles->font = screen->font;
    styles->theme = screen->theme;
    styles->scale = screen->scale;
    styles->searched.size = styles->labels.size = 0;
    rr_buffer_string(&styles->searched, searched);
    for (size_t id = 0; id < styles->by_name.count; id++) styles->by_name.items[id].ready = false;
}

void rr_styles_update(rr_styles *styles, const rr_screen *screen, const char *searched) {
    follow(styles, screen, searched);
    size_t first = styles->by_name.count;
    for (size_t id = first; id < styles->trace->names.count; id++) {
        const rr_name *name = &styles->trace->names.items[id];
        bool ruby = rr_kinds[name->kind].color == RR_COLOR_LIBRARY;
        uint32_t library = ruby ? library_of(styles, (uint32_t)id) : RR_NO_LIBRARY;
        *RR_PUSH(styles->by_name) = (rr_style){.library = library, .kind = (uint8_t)name->kind};
    }
    clear_pixels(styles);
    if (first == styles->by_name.count) return;
    uint64_t *new_names = rr_alloc(styles->library_pixels.count * sizeof *new_names);
    for (size_t id = first; id < styles->by_name.count; id++) new_names[styles->by_name.items[id].library]++;
    choose_colors(styles, new_names + RR_FIRST_LIBRARY);
    free(new_names);
}

rr_color rr_library_color(const rr_styles *styles, uint32_t library) {
    if (library < RR_FIRST_LIBRARY)
        return library == RR_OWN_CODE ? styles->theme->own : styles->theme->native;
    return styles->theme->libraries[styles->library_colors.items[library - RR_FIRST_LIBRARY]];
}

static rr_color base_color(const rr_styles *styles, const rr_style *style, const char *text) {
    const rr_theme *theme = styles->theme;
    switch (rr_kinds[style->kind].color) {
    case RR_COLOR_LIBRARY: return rr_library_color(styles, style->library);
    case RR_COLOR_NATIVE: return theme->native;
    case RR_COLOR_SYSCALL: return theme->syscall;
    case RR_COLOR_USER_SPAN: return theme->user_span;
    case RR_COLOR_GC: return theme->gc;
    case RR_COLOR_ALARM: return theme->alarm;
    case RR_COLOR_MARK: return theme->mark;
    case RR_COLOR_STATE:
        return strcmp(text, "running") == 0 ? theme->running
               : strcmp(text, "ready") == 0 ? theme->ready
                                            : theme->line;
    case RR_COLOR_ACCENT: break;
    }
    return theme->accent;
}

static bool is_hollow(const rr_style *style) {
    return rr_kinds[style->kind].fill == RR_FILL_HOLLOW;
}

static bool is_sampled(const rr_style *style) {
    return rr_kinds[style->kind].fill == RR_FILL_FAINT;
}

static void find_forms(rr_style *style, rr_bytes label, bool template) {
    memset(style->form_at, 0, sizeof style->form_at);
    for (uint32_t i = 0; template && i + 1 < label.size; i++)
        if (label.data[i] == '/') style->form_at[1] = style->form_at[2] = i + 1;
    if (template || (!rr_kind_is_call(style->kind) && style->kind != RR_KIND_RAISE && !is_sampled(style)))
        return;
    /* Anything can follow the separator, and an anonymous class, "#<Class:0x...>", has a # of its own. */
    for (uint32_t i = 1, nesting = 0; i + 1 < label.size; i++) {
        uint8_t byte = label.data[i];
        if (byte == '<' || (byte == '>' && nesting)) nesting += byte == '<' ? 1 : -1U;
        if (nesting) continue;
        if (byte == ':' && label.data[i - 1] == ':') style->form_at[1] = style->form_at[2] = i + 1;
        if (byte != '.' && (byte != '#' || label.data[i - 1] == ':' || label.data[i - 1] == ' ')) continue;
        /* A stack of middleware would be a column of "call". */
        if (label.size - i != 5 || memcmp(label.data + i + 1, "call", 4) != 0) style->form_at[2] = i + 1;
        return;
    }
}

static rr_bytes form_of(const rr_styles *styles, const rr_style *style, int form) {
    if (style->short_size && form == RR_LABEL_FORMS - 1)
        return (rr_bytes){styles->labels.data + style->label_at + style->form_at[form], style->short_size};
    return (rr_bytes){styles->labels.data + style->label_at + style->form_at[form],
                      style->label_size - style->form_at[form]};
}

/* The line says more than the endings do. */
static void add_short_form(rr_styles *styles, rr_style *style, const rr_name *template) {
    const char *file = strrchr(template->text, '/') + 1;
    rr_text_terminal(&styles->labels, (rr_bytes){(const uint8_t *)file, strcspn(file, ".")});
    rr_buffer_printf(&styles->labels, ":%u", template->line);
    style->form_at[RR_LABEL_FORMS - 1] = style->label_size;
    style->short_size = (uint32_t)styles->labels.size - style->label_at - style->label_size;
}

void rr_style_prepare(rr_styles *styles, uint32_t name) {
    const rr_name *named = &styles->trace->names.items[name];
    const rr_theme *theme = styles->theme;
    rr_style *style = &styles->by_name.items[name];
    rr_bytes text = rr_bytes_of(named->text);
    style->ready = true;
    style->label_at = (uint32_t)styles->labels.size;
    rr_buffer_reserve(&styles->labels, 1);
    rr_describe_name(&styles->labels, styles->trace, name);
    if (is_sampled(style) && named->line && rr_is_known_by_line(&styles->own, styles->trace, name))
        rr_buffer_printf(&styles->labels, ":%u", named->line);
    style->label_size = (uint32_t)styles->labels.size - style->label_at;
    find_forms(style, (rr_bytes){styles->labels.data + style->label_at, style->label_size},
               rr_is_template(named));
    if (rr_is_template(named)) add_short_form(styles, style, named);
    for (int form = 0; form < RR_LABEL_FORMS; form++)
        style->widths[form] = rr_font_width(styles->font, RR_FONT_PLAIN, form_of(styles, style, form));

    rr_color base = base_color(styles, style, named->text);
    /* A slight shade for each method tells neighbours apart. */
    style->fill =
        rr_kind_is_call(style->kind) ? rr_color_mix(base, theme->canvas, rr_bytes_hash(text) % 4 * 11) : base;
    bool state = rr_kinds[style->kind].color == RR_COLOR_STATE;
    unsigned fade = state ? 0 : is_hollow(style) ? 140 : 56;
    style->cluster = rr_color_mix(base, theme->canvas, fade);
    style->ink = rr_theme_ink(theme, base);
    style->dashes = style->library == RR_NO_LIBRARY ? theme->muted : base;
    if (is_sampled(style)) {
        style->fill = rr_color_mix(base, theme->canvas, 164 + rr_bytes_hash(text) % 3 * 10);
        style->cluster = rr_color_mix(base, theme->canvas, 176);
        style->ink = rr_color_mix(theme->text, base, style->library == RR_OWN_CODE ? 90 : 50);
    }
    style->matches =
        styles->searched.size && rr_search_matches(rr_buffer_terminated(&styles->searched), named);
    if (style->matches) {
        style->fill = style->cluster = style->library == RR_OWN_CODE ? base : theme->accent;
        style->ink = rr_theme_ink(theme, style->fill);
        style->dashes = theme->canvas;
        if (is_sampled(style)) style->fill = style->cluster = rr_color_mix(style->fill, theme->canvas, 56);
    } else if (styles->searched.size && !state) {
        style->fill = style->cluster = rr_color_mix(base, theme->canvas,
                                                    is_sampled(style)               ? 226
                                                    : style->ink == theme->dark_ink ? 200
                                                                                    : 175);
        style->dashes = rr_color_mix(base, theme->canvas, 150);
        style->ink = rr_color_mix(theme->muted, style->fill, 50);
    }
    if (!is_sampled(style)) style->dashes = 0;
}

void rr_draw_label(rr_screen *screen, rr_styles *styles, rr_rect rect, uint32_t name, rr_color color) {
    const rr_style *style = rr_style_of(styles, name);
    for (int form = 0; form < RR_LABEL_FORMS; form++) {
        if (style->widths[form] > rect.w) continue;
        rr_font_draw(screen->font, &screen->list, RR_FONT_PLAIN, rect.x, rect.y + rect.h / 2,
                     form_of(styles, style, form), color);
        return;
    }
    /* Two letters and an ellipsis are only noise. */
    if (rect.w >= rr_px(screen, 34))
        rr_print_fitted(screen, rect, RR_FONT_PLAIN, color, form_of(styles, style, RR_LABEL_FORMS - 1),
                        false);
}

void rr_draw_dashes(rr_screen *screen, rr_rect bar, rr_color color) {
    int foot = RR_MIN(rr_px(screen, 2), bar.h / 3);
    rr_font_hatch(screen->font, &screen->list, (rr_rect){bar.x, bar.y + bar.h - foot, bar.w, foot}, color);
}

void rr_draw_bar(rr_screen *screen, rr_styles *styles, rr_rect rect, uint32_t name) {
    const rr_style *style = rr_style_of(styles, name);
    rr_color ink = style->ink;
    rr_draw_rect(&screen->list, rect, style->fill);
    if (rr_kinds[style->kind].fill == RR_FILL_HATCHED)
        rr_font_hatch(screen->font, &screen->list, rect, rr_color_alpha(screen->theme->canvas, 110));
    if (style->dashes) rr_draw_dashes(screen, rect, style->dashes);
    if (is_hollow(style) && rect.w > 4 && rect.h > 6 && !style->matches) {
        int rim = rr_px(screen, 1);
        rr_fill(screen, (rr_rect){rect.x + rim, rect.y + rim, rect.w - 2 * rim, rect.h - 2 * rim},
                rr_color_mix(style->fill, screen->theme->canvas, 216));
        if (!styles->searched.size) ink = style->fill;
    }
    int margin = rr_px(screen, 4), left = RR_MAX(rect.x, screen->list.clip.x) + margin;
    int right = RR_MIN(rect.x + rect.w, screen->list.clip.x + screen->list.clip.w) - margin / 2;
    if (right - left >= 2 * margin && rect.h >= 3 * margin)
        rr_draw_label(screen, styles, (rr_rect){left, rect.y, right - left, rect.h}, name, ink);
}

void rr_draw_named_line(rr_screen *screen, rr_styles *styles, rr_rect line, uint32_t name) {
    int side = rr_px(screen, 8);
    const rr_style *style = rr_style_of(styles, name);
    rr_outline(screen, (rr_rect){line.x, line.y + (line.h - side) / 2, side, side},
               is_hollow(style) ? rr_px(screen, 1) : side,
               base_color(styles, style, styles->trace->names.items[name].text));
    rr_draw_label(screen, styles, (rr_rect){line.x + 2 * side, line.y, line.w - 2 * side, line.h}, name,
                  screen->theme->text);
}

void rr_styles_free(rr_styles *styles) {
    free(styles->by_name.items);
    free(styles->library_colors.items);
    free(styles->library_pixels.items);
    rr_buffer_free(&styles->searched);
    rr_buffer_free(&styles->labels);
    rr_own_code_free(styles->own);
    rr_interner_free(&styles->libraries);
}
