/* What `rrtrace why` prints for people. Both append. */
#ifndef RR_CLI_WHY_TEXT_H
#define RR_CLI_WHY_TEXT_H

#include "why/overview.h"

/* `file` is NULL if there is only one. */
void rr_why_unit_text(rr_buffer *out, const rr_why_unit *unit, const char *file);

/* A limit of 0 is none. */
void rr_why_overview_text(rr_buffer *out, const rr_why_overview *overview, size_t most_groups,
                          size_t most_lines);

#endif
