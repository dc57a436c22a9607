#include "vm/threads.h"

#include <ruby/ractor.h>

static rb_ractor_local_key_t main_ractor_key;

bool rr_in_main_ractor(void) {
    return rb_ractor_local_storage_ptr(main_ractor_key) != NULL;
}

long rr_vm_ractor_count(void) {
    return NUM2LONG(rb_funcall(rb_cRactor, rb_intern("count"), 0));
}

void rr_vm_main_ractor_memory(uintptr_t *start, uintptr_t *size) {
    VALUE ractor = rb_funcall(rb_cRactor, rb_intern("current"), 0);
    *start = (uintptr_t)RTYPEDDATA_DATA(ractor);
    *size = RTYPEDDATA_TYPE(ractor)->function.dsize(RTYPEDDATA_DATA(ractor));
}

static ID tag_key; /* without an "@", an instance variable cannot be seen from Ruby */

uint64_t rr_vm_thread_tag(VALUE thread) {
    VALUE tag = rb_attr_get(thread, tag_key);
    return NIL_P(tag) ? 0 : NUM2ULL(tag);
}

void rr_vm_set_thread_tag(VALUE thread, uint64_t tag) {
    if (!RB_OBJ_FROZEN(thread)) rb_ivar_set(thread, tag_key, ULL2NUM(tag));
}

#if RR_VM_THREAD_DATA
#define THREAD_OF(data) ((data)->thread)
#else
#define THREAD_OF(data) ((void)(data), Qnil)
#endif

void rr_vm_threads_init(void) {
    static const struct rb_ractor_local_storage_type unowned = {0};
    main_ractor_key = rb_ractor_local_storage_ptr_newkey(&unowned);
    rb_ractor_local_storage_ptr_set(main_ractor_key, &main_ractor_key);
    tag_key = rb_intern("rrtrace");
}

#if RR_VM_THREAD_EVENTS
static rb_internal_thread_event_hook_t *installed;
static bool in_forked_child;

static void on_event(rb_event_flag_t event, const rb_internal_thread_event_data_t *data, void *hook) {
    rr_thread_state state = event == RUBY_INTERNAL_THREAD_EVENT_STARTED     ? RR_STATE_STARTED
                            : event == RUBY_INTERNAL_THREAD_EVENT_READY     ? RR_STATE_READY
                            : event == RUBY_INTERNAL_THREAD_EVENT_RESUMED   ? RR_STATE_RUNNING
                            : event == RUBY_INTERNAL_THREAD_EVENT_SUSPENDED ? RR_STATE_SUSPENDED
                                                                            : RR_STATE_EXITED;
    ((rr_vm_state_hook)hook)(state, THREAD_OF(data));
}

void rr_vm_watch_states(rr_vm_state_hook hook) {
    if (!installed)
        installed =
            rb_internal_thread_add_event_hook(on_event, RUBY_INTERNAL_THREAD_EVENT_MASK, (void *)hook);
}

void rr_vm_unwatch_states(void) {
    if (!installed || in_forked_child) return;
    rb_internal_thread_remove_event_hook(installed);
    installed = NULL;
}

void rr_vm_states_forked(void) {
    in_forked_child = true;
}
#else
void rr_vm_watch_states(rr_vm_state_hook hook) {
    (void)hook;
}

void rr_vm_unwatch_states(void) {}

void rr_vm_states_forked(void) {}
#endif
