/* Tables of text for stdout. On a terminal they fit its width and have a little colour; into a pipe or a
 * file nothing is cut or coloured. Cells are escaped, so they may hold users' text.
 *
 *   rr_table table = {0};
 *   rr_table_column(&table, "calls", RR_TABLE_NUMBER);
 *   rr_table_column(&table, "method", RR_TABLE_TEXT);
 *   rr_table_cell(&table, rr_text_count(calls).text);   // row by row, left to right
 *   rr_table_cell(&table, name->text);
 *   rr_table_finish(&table, &out);
 */
#ifndef RR_CLI_TABLE_H
#define RR_CLI_TABLE_H

#include "trace/read/trace.h"

typedef enum {
    RR_TABLE_NUMBER, /* to the right, never cut */
    RR_TABLE_TEXT,   /* cut in the middle if it must be */
    RR_TABLE_PLACE,  /* dim; the first to be cut, from its start, and then left out */
} rr_table_type;

typedef struct {
    rr_table_type type;
    size_t width;
} rr_table_layout;

/* A zeroed one is empty. All of it is private. */
typedef struct {
    RR_ARRAY(rr_table_layout) columns;
    RR_ARRAY(size_t) ends;
    rr_buffer text;
} rr_table;

/* Add all columns before the first cell. */
void rr_table_column(rr_table *table, const char *title, rr_table_type type);
void rr_table_cell(rr_table *table, const char *text);

void rr_table_count(rr_table *table, uint64_t count);
void rr_table_duration(rr_table *table, int64_t ns);
/* "path:line", with the path shortened (analysis/origin.h). */
void rr_table_place(rr_table *table, const rr_trace *trace, const rr_name *name);

/* Appends the table to `out`, and frees it. */
void rr_table_finish(rr_table *table, rr_buffer *out);

#endif
