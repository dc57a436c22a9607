#include "ui/model/measure.h"

void rr_measure_between(rr_measure *measure, int64_t one, int64_t other) {
    int64_t edge = measure->view->edge;
    measure->from = RR_MIN(RR_MAX(RR_MIN(one, other), measure->timeline->begin), edge);
    measure->to = RR_MAX(RR_MIN(RR_MAX(one, other), edge), measure->from);
    measure->active = true;
}

/* Until the user chooses, the first that the trace has is added up. */
static void find_sources(rr_measure *measure) {
    const rr_trace *trace = measure->timeline->trace;
    for (size_t i = 0; i < trace->names.count; i++) {
        rr_kind kind = trace->names.items[i].kind;
        measure->sources[RR_OF_CALLS] |= rr_kind_is_work(kind);
        measure->sources[RR_OF_SAMPLES] |= kind == RR_KIND_SAMPLE;
        measure->sources[RR_OF_ALLOCATIONS] |= kind == RR_KIND_ALLOCATION;
    }
    for (int source = RR_PROFILE_SOURCES - 1; !measure->source_chosen && source >= 0; source--)
        if (measure->sources[source]) measure->options.source = (rr_profile_source)source;
}

static void start_profile(rr_measure *measure, int64_t from, int64_t to) {
    find_sources(measure);
    measure->options.paths = true;
    rr_task_free(measure->profile);
    measure->profile = rr_range_profile_start(measure->timeline, from, to, measure->options, measure->wake);
    measure->changes++;
}

bool rr_measure_times(const rr_measure *measure, int64_t *from, int64_t *to) {
    int64_t first = measure->timeline->trace->forgotten ? measure->timeline->begin : 0;
    *from = measure->active ? RR_MAX(measure->from, first) : first;
    *to = measure->active ? measure->to : RR_MAX(measure->view->edge, measure->timeline->trace->duration);
    if (*from > *to) rr_messages_say(measure->messages, "That range is no longer kept.");
    return *from <= *to;
}

void rr_measure_show(rr_measure *measure) {
    int64_t from, to;
    if (!rr_measure_times(measure, &from, &to)) return;
    if (!measure->profile || measure->profile->range.from != from || measure->profile->range.to != to)
        start_profile(measure, from, to);
    rr_panel_show(measure->panel, RR_PANEL_RANGE);
}

void rr_measure_clear(rr_measure *measure) {
    rr_panel_hide(measure->panel, RR_PANEL_RANGE);
    if (!measure->active) return;
    measure->active = false;
    rr_task_free(measure->profile);
    measure->profile = NULL;
}

static void show_anew(rr_measure *measure) {
    int64_t from, to;
    if (!rr_measure_times(measure, &from, &to)) return;
    start_profile(measure, from, to);
    rr_panel_show(measure->panel, RR_PANEL_RANGE);
}

void rr_measure_source(rr_measure *measure, rr_profile_source source) {
    measure->options.source = source;
    measure->source_chosen = true;
    show_anew(measure);
}

void rr_measure_next_source(rr_measure *measure) {
    find_sources(measure);
    rr_profile_source source = measure->options.source;
    do source = (source + 1) % RR_PROFILE_SOURCES;
    while (source != RR_OF_CALLS && !measure->sources[source]);
    rr_measure_source(measure, source);
}

void rr_measure_toggle_thread(rr_measure *measure, uint32_t thread) {
    measure->options.one_thread = !measure->options.one_thread || measure->options.thread != thread;
    measure->options.thread = thread;
    show_anew(measure);
}

void rr_measure_toggle_running(rr_measure *measure) {
    measure->options.running_only = !measure->options.running_only;
    show_anew(measure);
}

void rr_measure_choose_thread(rr_measure *measure, uint32_t thread) {
    measure->options.one_thread = true;
    measure->options.thread = thread;
    if (measure->profile) start_profile(measure, measure->profile->range.from, measure->profile->range.to);
}

void rr_measure_update(rr_measure *measure) {
    if (measure->restarts == measure->timeline->restarts || rr_timeline_behind(measure->timeline)) return;
    measure->restarts = measure->timeline->restarts;
    if (measure->profile) start_profile(measure, measure->profile->range.from, measure->profile->range.to);
}

void rr_measure_free(rr_measure *measure) {
    rr_task_free(measure->profile);
}
