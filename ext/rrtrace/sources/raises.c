/* Records every raise, and from Ruby 3.3 on every rescue clause that is entered. Neither hook slows code that
 * raises nothing. */
#include "capture/emit.h"
#include "methods/site.h"
#include "sources/source.h"
#include "vm/hooks.h"
#include "vm/labels.h"
#include "vm/values.h"

static void record(VALUE unused, rb_trace_arg_t *event) {
    (void)unused;
    if (!rr_is_recording()) return;
    bool raised = rb_tracearg_event_flag(event) == RUBY_EVENT_RAISE;
    VALUE exception = rb_tracearg_raised_exception(event);
    if (!RB_TYPE_P(exception, T_OBJECT)) return;
    rr_site site;
    rr_site_capture(&site, rr_vm_stack_of(event), NULL, raised ? 1 + RR_CALLERS_MOST : 1);
    if (site.own) return;

    uint8_t room[RR_MESSAGE_MOST + 2048];
    rr_details details = RR_DETAILS_IN(room);
    /* Pairs a rescue with its raise. Unlike object_id, the address leaves no mark on the program. It serves
     * again after a GC, but not between the two: an exception on its way is neither freed nor moved. */
    rr_details_int(&details, "exception", (int64_t)(exception / sizeof(VALUE)));
    if (raised) {
        rr_details_message(&details, "message", exception);
        rr_site_add_callers(&site, &details);
    }
    VALUE owner = rb_tracearg_defined_class(event);
    VALUE method = rb_tracearg_method_id(event);
    rr_site_add_method(&site, &details, site.indirect ? Qnil : owner, method);
    if (site.indirect && RTEST(owner) && RTEST(method))
        rr_details_method(&details, "via", owner, rb_sym2id(method));

    rr_buffer class_name = {0};
    rr_label_module(&class_name, rb_obj_class(exception));
    uint32_t name = rr_site_name(&site, raised ? RR_KIND_RAISE : RR_KIND_RESCUE, &class_name);
    rr_buffer_free(&class_name);
    rr_emit(RR_RECORD_INSTANT, name, &details);
}

static void start(VALUE options) {
    if (rr_setting_has(options, "events", "raises"))
        rr_hooks_want(record, RUBY_EVENT_RAISE | RR_VM_EVENT_RESCUE);
}

const rr_source rr_source_raises = {.start = start};
