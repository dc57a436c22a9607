#include "methods/probed_method.h"

#include <ruby/ractor.h>

#include "base/memory.h"
#include "capture/context.h"
#include "capture/names.h"
#include "methods/filter.h"
#include "state.h"
#include "vm/labels.h"
#include "vm/layout.h"

VALUE rr_calling_method(void) {
    VALUE frames[2];
    int lines[2];
    return rb_profile_frames(0, 2, frames, lines) == 2 ? frames[1] : Qnil;
}

/* The API gives a frame's module only as text, in which one without a name shows its address. */
static bool label_is_final(VALUE entry) {
    if (RR_VM_LAYOUT_KNOWN) return rr_label_is_final(rr_vm_entry_module(entry));
    VALUE module = rb_profile_frame_classpath(entry);
    return RSTRING_LEN(module) && RSTRING_PTR(module)[0] != '#';
}

static bool add_label(rr_buffer *label, VALUE entry) {
    if (RR_VM_LAYOUT_KNOWN)
        return rr_label_method(label, rr_vm_entry_module(entry),
                               rb_intern_str(rb_profile_frame_base_label(entry)));
    bool named = label_is_final(entry);
    if (named)
        rr_label_string(label, rb_profile_frame_classpath(entry));
    else
        rr_buffer_string(label, "(anonymous)");
    rr_buffer_byte(label, RTEST(rb_profile_frame_singleton_method_p(entry)) ? '.' : '#');
    rr_label_string(label, rb_profile_frame_base_label(entry));
    return named;
}

static rr_method describe(VALUE entry) {
    rr_method method = {.flags = RR_METHOD_SKIPPED};
    if (NIL_P(entry) || NIL_P(rb_profile_frame_classpath(entry))) return method; /* not a method's frame */
    rr_buffer label = {0}, path = {0};
    rr_label_string(&path, rb_profile_frame_path(entry));
    if (rr_filter_keeps(rr_buffer_terminated(&path))) {
        method.flags = add_label(&label, entry) ? 0 : RR_METHOD_UNNAMED;
        method.name = rr_name_intern(RR_KIND_CALL, rr_buffer_bytes(&label), rr_buffer_bytes(&path),
                                     (uint32_t)NUM2INT(rb_profile_frame_first_lineno(entry)));
    }
    rr_buffer_free(&label);
    rr_buffer_free(&path);
    return method;
}

static bool holds(const rr_method *cached, VALUE entry) {
    return cached && !(cached->flags & RR_METHOD_UNNAMED && label_is_final(entry));
}

static rr_method in_main_ractor(VALUE entry) {
    const rr_method *cached = rr_method_cache_find(entry, RR_PROBED);
    if (holds(cached, entry)) return *cached;
    rr_method method = describe(entry);
    if (!NIL_P(entry)) rr_method_cache_add(entry, RR_PROBED, entry, method);
    return method;
}

/* Each other Ractor has a small cache of its own, which lasts until the next GC or session. */
enum { RACTOR_SLOTS = 251 };

typedef struct {
    VALUE entry;
    size_t gc_count;
    uint32_t epoch;
    rr_method method;
} ractor_slot;

static rb_ractor_local_key_t ractor_slots;

static rr_method in_other_ractor(VALUE entry) {
    ractor_slot *slots = rb_ractor_local_storage_ptr(ractor_slots);
    if (!slots) {
        slots = rr_alloc(RACTOR_SLOTS * sizeof *slots);
        rb_ractor_local_storage_ptr_set(ractor_slots, slots);
    }
    ractor_slot *slot = &slots[entry % RACTOR_SLOTS];
    if (slot->entry != entry || slot->gc_count != rb_gc_count() || slot->epoch != rr_epoch ||
        !holds(&slot->method, entry)) {
        rr_method method = describe(entry);
        *slot = (ractor_slot){entry, rb_gc_count(), rr_epoch, method};
    }
    return slot->method;
}

rr_method rr_probed_method(VALUE entry) {
    if (!rr_is_recording()) return (rr_method){.flags = RR_METHOD_SKIPPED};
    return rr_in_main_ractor() ? in_main_ractor(entry) : in_other_ractor(entry);
}

void rr_probed_methods_init(void) {
    static const struct rb_ractor_local_storage_type type = {.free = free};
    ractor_slots = rb_ractor_local_storage_ptr_newkey(&type);
}
