#include "why/notes.h"

#include "base/text.h"

/* Whether such a finding that is large enough to matter passes the test, which may be NULL. */
static bool has(const rr_why_unit *unit, rr_reason reason, bool (*test)(const rr_finding *finding)) {
    for (size_t at = 0; at < unit->findings.count; at++) {
        const rr_finding *finding = &unit->findings.items[at];
        if (finding->reason == reason && finding->ns > rr_why_duration(unit) / 5 && (!test || test(finding)))
            return true;
    }
    return false;
}

static bool lacks_holder(const rr_finding *finding) {
    return !rr_starts_with(finding->aside, "held");
}

static bool lacks_line(const rr_finding *finding) {
    return !finding->line || finding->defined;
}

/* 0 if it is too little to speak of. */
static int64_t in_libraries_ns(const rr_why_unit *unit) {
    enum { LEAST_NS = 50000000 };
    int64_t ns = 0;
    for (size_t at = 0; at < unit->findings.count; at++) {
        const rr_finding *finding = &unit->findings.items[at];
        if (finding->reason == RR_REASON_CPU && !finding->path[0] && !finding->rest) ns += finding->ns;
    }
    return ns < LEAST_NS ? 0 : ns;
}

static void add_missing_events(rr_why_unit *unit, const rr_scene *scene) {
    static const char *const basics[][2] = {
        {"gc", "GC counts as running"},
        {"threads", "waits for the GVL and for other threads may count as running"},
        {"syscalls", "I/O may count as running or go unnamed"},
    };
    if (!scene->sampled && !rr_was_recording(scene->trace, "samples"))
        rr_warn(&unit->notes, "The trace has no samples, so causes are placed by method and not by line. "
                              "Add `samples` to --events.");
    else if (scene->sampled && in_libraries_ns(unit) > rr_why_duration(unit) / 3 * 2)
        rr_warn(
            &unit->notes,
            "Little of the time was under your own code. To count a gem or an engine as yours, name its files with --own.");
    for (size_t at = 0; at < RR_COUNT(basics); at++)
        if (!rr_was_recording(scene->trace, basics[at][0]))
            rr_warn(&unit->notes, "The trace has no `%s` events, so %s. Add them to --events.", basics[at][0],
                    basics[at][1]);
}

void rr_why_add_notes(rr_why_unit *unit, const rr_scene *scene, bool gaps) {
    if (unit->flags & RR_SPAN_CLIPPED)
        rr_warn(&unit->notes, "It began before the trace did, so its start is missing.");
    if (unit->flags & RR_SPAN_CUT) rr_warn(&unit->notes, "Its end was lost, so it may have taken longer.");
    if (gaps)
        rr_warn(&unit->notes, "Records were lost, so some causes may be missing or misplaced. "
                              "If the buffer wrapped, give the flight recorder a larger `buffer:`.");
    if (rr_why_unit_was_starved(unit))
        rr_warn(
            &unit->notes,
            "The machine was busy, or the container was throttled: over a third of the time that counts as running was spent waiting for a processor.");
    add_missing_events(unit, scene);
    if (has(unit, RR_REASON_GVL_INFERRED, NULL))
        rr_warn(&unit->notes, "%s Ruby 3.2 and later report them.", RR_GVL_INFERRED);
    if (has(unit, RR_REASON_DATABASE, NULL))
        rr_warn(&unit->notes, "Queries are named once Rrtrace::Notifications.subscribe has been called.");
    if (has(unit, RR_REASON_LOCK, lacks_holder) && !rr_was_recording(scene->trace, "locks"))
        rr_warn(&unit->notes, "To know who held the lock, add `locks` to --events.");
    if (has(unit, RR_REASON_LOAD, NULL) && !rr_was_recording(scene->trace, "loads"))
        rr_warn(&unit->notes, "To time each file that was loaded, add `loads` to --events.");
    if (has(unit, RR_REASON_GC, NULL) && !rr_was_recording(scene->trace, "allocations"))
        rr_warn(&unit->notes, "To know whose allocations brought on the GC, add `allocations` to --events.");
    if (scene->sampled && scene->activities.processes[0].inferred &&
        (has(unit, RR_REASON_IO, lacks_line) || has(unit, RR_REASON_SLEEP, lacks_line) ||
         has(unit, RR_REASON_UNSEEN, NULL)))
        rr_warn(
            &unit->notes,
            "On Ruby 3.1, a wait has no line if another thread was busy as it ended. Ruby 3.2 and later give it one.");
    if (has(unit, RR_REASON_UNSEEN, NULL) && !scene->sampled)
        rr_warn(&unit->notes, "To see which method waited, add `samples` or `c_calls` to --events.");
}
