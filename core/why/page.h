/* One HTML page of many units. It has no script and fetches nothing. All of these append. */
#ifndef RR_WHY_PAGE_H
#define RR_WHY_PAGE_H

#include "why/outline.h"
#include "why/overview.h"

/* Gives the number of the unit that a group's row links to, or 0 if the page has none of its units. */
typedef uint64_t rr_page_link(void *context, const rr_why_group *group);

/* The page's start, and the tables if there are several units. `shown` of them follow. */
void rr_why_page_begin(rr_buffer *out, const rr_why_overview *overview, size_t shown, rr_page_link *link,
                       void *context);

/* What a unit's section holds. */
void rr_why_page_describe(rr_buffer *out, const rr_unit_outline *outline, const rr_vocabulary *words,
                          const char *file);

/* Puts that into the page, under its number. */
void rr_why_page_add(rr_buffer *out, rr_bytes described, uint64_t number, bool open);

void rr_why_page_end(rr_buffer *out);

#endif
