/* The typeface of the browser window, which needs no font and no library on this side. The page measures each
 * piece of text once. This side lays the pieces out in the atlas, and the page paints them into its copy.
 * A piece is an ASCII character, or a short run of others, which the browser shapes. */
#ifndef RR_BROWSER_PAGE_FONT_H
#define RR_BROWSER_PAGE_FONT_H

#include "base/json.h"
#include "browser/message.h"
#include "draw/font.h"

typedef struct rr_page_font rr_page_font;

/* It belongs to the font that it leaves in `font`. */
rr_page_font *rr_page_font_new(rr_font **font);

/* For a new page, which may have other fonts. It measures ASCII unasked. */
void rr_page_font_forget(rr_page_font *page_font);

/* The values are the style, then the advance and the reach to the left, right, top and bottom, in
 * thousandths of the text's height. */
void rr_page_font_learn(rr_page_font *page_font, const int32_t values[RR_PAGE_VALUES], rr_bytes text);

/* Writes what the page must do before it can draw the latest picture, and what it should measure for the
 * next. Returns whether its atlas must start afresh. */
bool rr_page_font_write_orders(rr_page_font *page_font, rr_json *json);

#endif
