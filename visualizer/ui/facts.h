/* What there is to say about a span, as text for the tooltip and the panel. */
#ifndef RR_UI_FACTS_H
#define RR_UI_FACTS_H

#include "ui/state.h"

/* These two append lines, with a tab between a label and its value. */
void rr_describe_bar(rr_ui *ui, rr_buffer *out, const rr_place *place);
void rr_describe_inspection(rr_ui *ui, rr_buffer *out);

/* Fills `source` for the selection. */
void rr_read_source(rr_ui *ui);

#endif
