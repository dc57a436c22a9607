#include "why/notes.h"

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
    return strncmp(finding->aside, "held", strlen("held")) != 0;
}

static bool names_a_line(const rr_why_unit *unit) {
    for (size_t at = 0; at < unit->findings.count; at++)
        if (unit->findings.items[at].path[0]) return true;
    return false;
}

static void add_missing_events(rr_why_unit *unit, const rr_scene *scene) {
    static const char *const basics[][2] = {
        {"gc", "GC counts as running"},
        {"threads", "waits for the GVL and for other threads may count as running"},
        {"syscalls", "I/O may count as running or go unnamed"},
    };
    if (!scene->sampled && !rr_scene_recorded(scene, "samples"))
        rr_warn(&unit->notes, "The trace has no samples, so causes are placed by method and not by line. "
                              "Add `samples` to --events.");
    else if (scene->sampled && !names_a_line(unit) && rr_why_duration(unit) > 20000000)
        rr_warn(&unit->notes,
                "None of this time was in your own code. If that lies elsewhere, name it with --own.");
    for (size_t at = 0; at < RR_COUNT(basics); at++)
        if (!rr_scene_recorded(scene, basics[at][0]))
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
    add_missing_events(unit, scene);
    if (has(unit, RR_REASON_GVL_INFERRED, NULL))
        rr_warn(&unit->notes, "%s Ruby 3.2 and later report them.", RR_GVL_INFERRED);
    if (has(unit, RR_REASON_DATABASE, NULL))
        rr_warn(&unit->notes, "Queries are named once Rrtrace::Notifications.subscribe has been called.");
    if (has(unit, RR_REASON_LOCK, lacks_holder) && !rr_scene_recorded(scene, "locks"))
        rr_warn(&unit->notes, "To know who held the lock, add `locks` to --events.");
    if (has(unit, RR_REASON_LOAD, NULL) && !rr_scene_recorded(scene, "loads"))
        rr_warn(&unit->notes, "To time each file that was loaded, add `loads` to --events.");
    if (has(unit, RR_REASON_GC, NULL) && !rr_scene_recorded(scene, "allocations"))
        rr_warn(&unit->notes, "To know whose allocations brought on the GC, add `allocations` to --events.");
    if (has(unit, RR_REASON_UNSEEN, NULL) && !scene->sampled)
        rr_warn(&unit->notes, "To see which method waited, add `samples` or `c_calls` to --events.");
}
