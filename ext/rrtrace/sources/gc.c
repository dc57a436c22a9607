#include "sources/gc.h"

#include "capture/emit.h"
#include "capture/names.h"
#include "sources/source.h"
#include "vm/heap.h"
#include "vm/threads.h"
#include "vm/vm.h"

static struct { VALUE state, major_by, gc_by, marking, sweeping; } symbols;

static uint32_t minor_name, major_name;
static bool installed;

static struct {
    uint32_t name; /* 0 outside a pause */
    bool marked, swept;
} pause_now;

static void add_symbol(rr_details *details, const char *label, VALUE key) {
    VALUE value = rb_gc_latest_gc_info(key);
    if (!RB_STATIC_SYM_P(value)) return;
    VALUE text = rb_sym2str(value);
    rr_details_text(details, label,
                    (rr_bytes){(const uint8_t *)RSTRING_PTR(text), (size_t)RSTRING_LEN(text)});
}

static void begin_pause(bool marking) {
    uint8_t room[128];
    rr_details details = RR_DETAILS_IN(room);
    add_symbol(&details, "reason", symbols.gc_by);
    add_symbol(&details, "major_by", symbols.major_by);
    pause_now.name = NIL_P(rb_gc_latest_gc_info(symbols.major_by)) ? minor_name : major_name;
    pause_now.marked = marking;
    pause_now.swept = !marking;
    rr_emit_native(RR_RECORD_ENTER, pause_now.name, &details);
}

static void end_pause(void) {
    if (!pause_now.name) return;
    uint8_t room[64];
    rr_details details = RR_DETAILS_IN(room);
    rr_details_text(&details, "phase",
                    rr_bytes_of(!pause_now.swept   ? "mark"
                                : pause_now.marked ? "mark+sweep"
                                                   : "sweep"));
    rr_emit_native(RR_RECORD_LEAVE, pause_now.name, &details);
    pause_now.name = 0;
}

/* On entering a new collection, the VM still describes the last one, so that pause begins at GC_START. */
static void on_event(VALUE data, rb_trace_arg_t *event) {
    (void)data;
    rb_event_flag_t flag = rb_tracearg_event_flag(event);
    if (flag == RUBY_INTERNAL_EVENT_GC_ENTER) {
        VALUE state = rb_gc_latest_gc_info(symbols.state);
        if (state == symbols.marking || state == symbols.sweeping) begin_pause(state == symbols.marking);
    } else if (flag == RUBY_INTERNAL_EVENT_GC_END_MARK) {
        pause_now.swept = true;
    } else {
        end_pause();
        if (flag == RUBY_INTERNAL_EVENT_GC_START) begin_pause(true);
    }
}

static VALUE symbol(const char *name) {
    return ID2SYM(rb_intern(name));
}

static void note_ractor(void) {
    rr_add_note("gc_ended",
                "GC is not recorded once there is a second Ractor, since this Ruby's hook on it can "
                "then crash. Ruby 3.1.4 and 3.2.3 mend that.");
}

static void start(VALUE options) {
    if (!rr_setting_has(options, "events", "gc")) return;
    if (rr_vm_ractor_count() > 1 && !rr_vm_gc_hooks_bear_ractors()) {
        note_ractor();
        return;
    }
    installed = true;
    symbols.state = symbol("state");
    symbols.major_by = symbol("major_by");
    symbols.gc_by = symbol("gc_by");
    symbols.marking = symbol("marking");
    symbols.sweeping = symbol("sweeping");
    rb_gc_latest_gc_info(symbols.state); /* its first call allocates */
    minor_name = rr_name_intern(RR_KIND_GC, rr_bytes_of("minor"), (rr_bytes){0}, 0);
    major_name = rr_name_intern(RR_KIND_GC, rr_bytes_of("major"), (rr_bytes){0}, 0);
    rr_vm_add_hook(on_event, RUBY_INTERNAL_EVENT_GC_ENTER | RUBY_INTERNAL_EVENT_GC_START |
                                 RUBY_INTERNAL_EVENT_GC_END_MARK | RUBY_INTERNAL_EVENT_GC_EXIT);
}

static void stop(void) {
    if (installed) rr_vm_remove_hook(on_event);
    installed = false;
}

void rr_gc_before_ractor(void) {
    if (!installed || rr_vm_gc_hooks_bear_ractors()) return;
    stop();
    note_ractor();
}

const rr_source rr_source_gc = {.start = start, .stop = stop};
