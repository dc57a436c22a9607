#include "cli/table.h"

#include <locale.h>
#include <wchar.h>

#include "analysis/describe.h"
#include "base/text.h"
#include "cli/terminal.h"

enum {
    GUTTER = 2,
    NARROWEST = 16,
    ROOMY = 48,        /* a text column gives up what it has beyond this before a place is left out */
    MOST_PADDING = 72, /* one very long cell must not widen every line of a pipe */
};

static const char ELLIPSIS[] = "…";

/* Takes one character off escaped text, and gives the cells that it fills. */
static size_t take_character(rr_bytes *text) {
    uint32_t character;
    size_t size = rr_utf8_next(*text, &character);
    *text = (rr_bytes){text->data + size, text->size - size};
    if (character < 0x300) return 1;
    static bool localised;
    if (!localised && !setlocale(LC_CTYPE, "C.UTF-8")) setlocale(LC_CTYPE, "en_US.UTF-8");
    localised = true;
    int width = wcwidth((int)character);
    return width < 0 ? 1 : (size_t)width;
}

static size_t width_of(rr_bytes text) {
    size_t width = 0;
    while (text.size) width += take_character(&text);
    return width;
}

static rr_bytes cell_at(const rr_table *table, size_t index) {
    size_t start = index ? table->ends.items[index - 1] : 0;
    size_t size = table->ends.items[index] - start;
    return (rr_bytes){size ? table->text.data + start : NULL, size};
}

void rr_table_cell(rr_table *table, const char *text) {
    rr_text_terminal(&table->text, rr_bytes_of(text));
    size_t index = table->ends.count;
    *RR_PUSH(table->ends) = table->text.size;
    rr_table_layout *column = &table->columns.items[index % table->columns.count];
    size_t width = width_of(cell_at(table, index));
    column->width = RR_MAX(column->width, width);
}

void rr_table_count(rr_table *table, uint64_t count) {
    rr_table_cell(table, rr_text_count(count).text);
}

void rr_table_duration(rr_table *table, int64_t ns) {
    rr_table_cell(table, rr_text_duration(ns).text);
}

void rr_table_place(rr_table *table, const rr_trace *trace, const rr_name *name) {
    rr_buffer place = {0};
    rr_describe_short_place(&place, trace, name);
    rr_table_cell(table, rr_buffer_terminated(&place));
    rr_buffer_free(&place);
}

void rr_table_column(rr_table *table, const char *title, rr_table_type type) {
    *RR_PUSH(table->columns) = (rr_table_layout){.type = type};
    rr_table_cell(table, title);
}

/* Narrows the columns of one type, the widest first and to no less than `least`, until the table fits. */
static bool narrow(rr_table *table, size_t room, rr_table_type type, size_t least) {
    for (;;) {
        size_t total = 0;
        rr_table_layout *widest = NULL;
        for (size_t at = 0; at < table->columns.count; at++) {
            rr_table_layout *column = &table->columns.items[at];
            if (column->width) total += column->width + GUTTER;
            if (column->type == type && column->width > (widest ? widest->width : least)) widest = column;
        }
        if (total <= room + GUTTER) return true;
        if (!widest) return false;
        widest->width = least ? RR_MIN(widest->width - 1, room) : 0;
    }
}

static void fit(rr_table *table, size_t room) {
    static const rr_table_layout concessions[] = {{RR_TABLE_PLACE, ROOMY},     {RR_TABLE_TEXT, MOST_PADDING},
                                                  {RR_TABLE_PLACE, NARROWEST}, {RR_TABLE_TEXT, ROOMY},
                                                  {RR_TABLE_PLACE, 0},         {RR_TABLE_TEXT, NARROWEST}};
    for (size_t at = 0; at < RR_COUNT(concessions); at++)
        if (narrow(table, room, concessions[at].type, concessions[at].width)) return;
}

/* Returns the width that it wrote, which a wide character can leave below the column's. */
static size_t write_cut(rr_buffer *out, rr_bytes text, size_t width, const rr_table_layout *column) {
    size_t head = column->type == RR_TABLE_PLACE ? 0 : (column->width - 1) / 3;
    size_t written = 0;
    for (rr_bytes rest = text;; text = rest) {
        size_t next = take_character(&rest);
        if (written + next > head) break;
        rr_buffer_append(out, text.data, text.size - rest.size);
        written += next;
        width -= next;
    }
    rr_buffer_string(out, ELLIPSIS);
    while (written + 1 + width > column->width) width -= take_character(&text);
    rr_buffer_append(out, text.data, text.size);
    return written + 1 + width;
}

static void write_row(const rr_table *table, size_t first, bool cutting, rr_buffer *out) {
    size_t owed = 0; /* spaces are written only when text follows them */
    for (size_t at = 0; at < table->columns.count; at++) {
        const rr_table_layout *column = &table->columns.items[at];
        if (column->width == 0) continue;
        rr_bytes text = cell_at(table, first + at);
        size_t width = width_of(text);
        size_t room = cutting ? column->width : RR_MIN(column->width, MOST_PADDING);
        if (column->type == RR_TABLE_NUMBER && width < room) owed += room - width;
        if (text.size) {
            rr_text_style style = first == 0                       ? RR_STYLE_BOLD
                                  : column->type == RR_TABLE_PLACE ? RR_STYLE_DIM
                                                                   : RR_STYLE_PLAIN;
            rr_buffer_printf(out, "%*s", (int)owed, "");
            owed = 0;
            rr_style_begin(out, style);
            if (cutting && width > room)
                width = write_cut(out, text, width, column);
            else
                rr_buffer_append(out, text.data, text.size);
            rr_style_end(out, style);
        }
        owed += GUTTER + (column->type != RR_TABLE_NUMBER && width < room ? room - width : 0);
    }
    rr_buffer_byte(out, '\n');
}

void rr_table_finish(rr_table *table, rr_buffer *out) {
    size_t room = rr_terminal_width();
    if (room) fit(table, RR_MAX(room, NARROWEST));
    for (size_t first = 0; first + table->columns.count <= table->ends.count; first += table->columns.count)
        write_row(table, first, room != 0, out);
    free(table->columns.items);
    free(table->ends.items);
    rr_buffer_free(&table->text);
    *table = (rr_table){0};
}
