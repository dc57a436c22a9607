/* Saves a unit that is still running long after it should have ended. The listener's thread does that, as for
 * any slow unit (lib/rrtrace/overdue.rb). If there is none, or it cannot get the GVL, the watchdog does. */
#include <inttypes.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "bindings/bindings.h"
#include "capture/names.h"
#include "capture/rings.h"
#include "platform/clock.h"
#include "save/background.h"
#include "sources/hangs/thread_stacks.h"
#include "sources/units.h"

static const int64_t LISTENERS_TURN = 1000 * RR_MS;

typedef struct {
    int64_t between_saves_ns;
    uint64_t max_bytes;
    char folder[];
} settings;

/* New settings get a new record, since the watchdog may be reading the old one. */
static const settings *_Atomic current;
static int64_t last_saved;

/* As Rrtrace::Unit#file_name spells it, without the group, which only Ruby can find. */
static char *path_for(const settings *saving, const rr_overdue_unit *unit) {
    bool known = strcmp(unit->kind, "request") == 0 || strcmp(unit->kind, "job") == 0;
    rr_buffer path = {0};
    rr_buffer_printf(&path, "%s/%s-%s-%d-%s%" PRId64 "ms.rrtrace", saving->folder, unit->kind,
                     rr_text_utc(rr_clock_wall_ns()).text, (int)getpid(), known ? "" : "capture-",
                     unit->running_ns / RR_MS);
    return (char *)rr_buffer_terminated(&path);
}

static void begin_save(const rr_region *region, const rr_overdue_unit *unit) {
    const settings *saving = current;
    rr_error error;
    rr_save_plan plan = {.path = path_for(saving, unit), .capped = true, .max_bytes = saving->max_bytes};
    rr_say("a %s is still running after %s: saving it to %s", unit->kind,
           rr_text_duration(unit->running_ns).text, plan.path);
    plan.flight =
        rr_flight_new(rr_rings_recorder, unit->start, rr_rings_moment(region, (rr_context){0}), &error);
    if (plan.flight && rr_save_in_background(&plan, &error)) return;
    rr_say("cannot save %s: %s", plan.path, error.message);
    if (plan.flight) rr_flight_free(plan.flight);
    free((void *)plan.path);
}

/* One file from the oldest unit's start holds all the others. */
static void save_overdue(rr_look look, void *unused) {
    (void)unused;
    const rr_region *region = rr_rings_acquire();
    if (!region) return;
    rr_overdue_unit oldest;
    if (rr_rings_recorder && rr_units_claim_overdue(&oldest)) {
        if (look == RR_LOOK_BLIND)
            rr_add_note(
                "stacks_unread",
                "No Ruby code ran when a unit was overdue, and the threads' stacks could not be read.");
        rr_sample_all_threads(look);
        begin_save(region, &oldest);
    }
    rr_rings_release();
}

static void keep_watch(void) {
    int64_t now = rr_clock_monotonic_ns();
    if (rr_units_next_due() > now - LISTENERS_TURN ||
        (last_saved && now - last_saved < current->between_saves_ns))
        return;
    last_saved = now;
    rr_watchdog_look(save_overdue, NULL);
}

static int64_t nanoseconds(double seconds) {
    return (int64_t)RR_MIN(seconds * 1e9, 0x1p61);
}

/* It lasts until the session stops. */
static VALUE watch_overdue(VALUE self, VALUE seconds, VALUE folder, VALUE per_minute, VALUE max_bytes) {
    settings wanted = {nanoseconds(60 / NUM2DBL(per_minute)), (uint64_t)RR_MIN(NUM2DBL(max_bytes), 0x1p63)};
    size_t size = strlen(StringValueCStr(folder));
    settings *saving = rr_alloc(sizeof wanted + size + 1);
    *saving = wanted;
    memcpy(saving->folder, RSTRING_PTR(folder), size);
    current = saving;
    rr_units_set_overdue(nanoseconds(NUM2DBL(seconds)), keep_watch);
    return self;
}

void rr_define_overdue(VALUE native) {
    rb_define_singleton_method(native, "watch_overdue", watch_overdue, 4);
}
