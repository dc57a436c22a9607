/* A dot for each unit: when it began, and how long it took on a logarithmic axis. */
#ifndef RR_UI_PARTS_LATENCY_PLOT_H
#define RR_UI_PARTS_LATENCY_PLOT_H

#include "base/text.h"
#include "ui/widgets/screen.h"
#include "work/units.h"

/* The units of `chosen`'s group stand out. There must be at least one unit. */
void rr_draw_latency_plot(rr_screen *screen, const rr_units_task *units, const rr_found_unit *chosen,
                          rr_rect rect);

/* A time in ns since 1970, by the local clock: "Mar 04 09:15:02". */
rr_short_text rr_text_clock(int64_t ns);

#endif
