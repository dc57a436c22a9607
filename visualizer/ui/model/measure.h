/* The measured range, or else the whole trace, and where its time went. */
#ifndef RR_UI_MODEL_MEASURE_H
#define RR_UI_MODEL_MEASURE_H

#include "ui/model/messages.h"
#include "ui/model/panel_layout.h"
#include "ui/model/viewport.h"
#include "work/range_profile.h"

typedef struct {
    rr_timeline *timeline;
    const rr_viewport *view;
    rr_panel_layout *panel;
    rr_messages *messages;
    rr_wake wake;

    bool active; /* there is a range */
    int64_t from, to;
    rr_profile_options options;
    bool source_chosen;               /* by the user */
    bool sources[RR_PROFILE_SOURCES]; /* those that the trace had when the profile was started */
    rr_range_profile *profile;
    uint64_t changes;  /* how often a profile has been started */
    uint64_t restarts; /* the timeline's, when it was last followed */
} rr_measure;

/* The two times may come in either order, and are cut to the trace. */
void rr_measure_between(rr_measure *measure, int64_t one, int64_t other);

/* The range, or else the whole trace. False, and says so, if none of it is left. */
bool rr_measure_times(const rr_measure *measure, int64_t *from, int64_t *to);

/* Shows its table and flame graph. */
void rr_measure_show(rr_measure *measure);
void rr_measure_clear(rr_measure *measure);

/* Each of these shows the table, added up anew. */
void rr_measure_source(rr_measure *measure, rr_profile_source source);
void rr_measure_next_source(rr_measure *measure);
void rr_measure_toggle_thread(rr_measure *measure, uint32_t thread);
void rr_measure_toggle_running(rr_measure *measure);

/* For the table that is open, or else the next. */
void rr_measure_choose_thread(rr_measure *measure, uint32_t thread);

/* Each frame: adds up again after a change of folding. */
void rr_measure_update(rr_measure *measure);

void rr_measure_free(rr_measure *measure);

#endif
