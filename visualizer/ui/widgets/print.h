/* The ways to set text. */
#ifndef RR_UI_WIDGETS_PRINT_H
#define RR_UI_WIDGETS_PRINT_H

#include "base/text.h"
#include "ui/widgets/screen.h"

/* Any bytes as one safe line, valid until the next call. */
rr_bytes rr_safe(rr_screen *screen, rr_bytes text);
/* Formats the project's own words. Returns where they end. */
int rr_print(rr_screen *screen, int x, int middle, rr_color color, const char *format, ...) RR_PRINTF(5, 6);
void rr_print_right(rr_screen *screen, int right, int middle, rr_color color, const char *text);
/* Cuts safe text to `rect` with an ellipsis, at its start if `keep_end`. Returns where it ends. */
int rr_print_fitted(rr_screen *screen, rr_rect rect, rr_font_style style, rr_color color, rr_bytes text,
                    bool keep_end);
/* Breaks safe text into lines as wide as `line`, which is moved past them. */
void rr_print_wrapped(rr_screen *screen, rr_rect *line, rr_color color, rr_bytes text);
/* Takes the first line off `text`. */
rr_bytes rr_next_line(rr_bytes *text);

#endif
