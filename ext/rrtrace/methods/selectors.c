#include "methods/selectors.h"

#include <sys/mman.h>

#include "analysis/near.h"
#include "base/memory.h"
#include "state.h"
#include "vm/vm.h"

void rr_selectors_set(rr_selectors *selectors, VALUE list) {
    rr_selectors_finish(selectors);
    Check_Type(list, T_ARRAY);
    size_t count = (size_t)RARRAY_LEN(list);
    if (count == 0) return;
    void *matched =
        mmap(NULL, count * sizeof(atomic_bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (matched == MAP_FAILED) rb_sys_fail("mmap");
    *selectors = (rr_selectors){rr_alloc(count * sizeof(rr_selector)), count, matched};
    for (size_t at = 0; at < count; at++) {
        VALUE selector = rb_Array(rb_ary_entry(list, (long)at));
        VALUE owner = rb_ary_entry(selector, 0);
        rr_selector *item = &selectors->items[at];
        if (RB_TYPE_P(owner, T_STRING)) item->owner = rr_copy(RSTRING_PTR(owner), (size_t)RSTRING_LEN(owner));
        item->name = rb_sym2id(rb_ary_entry(selector, 1));
        item->singleton = RTEST(rb_ary_entry(selector, 2));
    }
}

VALUE rr_selectors_finish(rr_selectors *selectors) {
    VALUE matched = rb_ary_new();
    for (size_t at = 0; at < selectors->count; at++) {
        /* A recording that ended early cannot say that something never happened. */
        rb_ary_push(matched, selectors->matched[at] || !rr_is_recording() ? Qtrue : Qfalse);
        free(selectors->items[at].owner);
    }
    if (selectors->count) munmap((void *)selectors->matched, selectors->count * sizeof(atomic_bool));
    free(selectors->items);
    *selectors = (rr_selectors){0};
    return matched;
}

bool rr_descends_from(VALUE module, const char *name) {
    for (VALUE link = module; RTEST(link); link = rb_class_get_superclass(link)) {
        VALUE ancestor = RB_TYPE_P(link, T_ICLASS) ? RBASIC_CLASS(link) : link;
        VALUE path = rr_is_module(ancestor) ? rb_class_path_cached(ancestor) : Qnil;
        if (RB_TYPE_P(path, T_STRING) &&
            rr_bytes_equal(rr_bytes_of(name),
                           (rr_bytes){(const uint8_t *)RSTRING_PTR(path), (size_t)RSTRING_LEN(path)}))
            return true;
    }
    return false;
}

/* Native.suggest(wanted, names): "; did you mean ...?", or "". */
static VALUE suggest(VALUE self, VALUE wanted, VALUE names) {
    (void)self;
    Check_Type(names, T_ARRAY);
    rr_near near = {.wanted = StringValueCStr(wanted)};
    /* The best names are borrowed until the end, so nothing here may allocate a Ruby object. */
    for (long at = 0; at < RARRAY_LEN(names); at++) {
        VALUE name = rb_ary_entry(names, at);
        if (RB_TYPE_P(name, T_STRING) && RSTRING_PTR(name)[RSTRING_LEN(name)] == '\0')
            rr_near_offer(&near, RSTRING_PTR(name));
    }
    rr_buffer out = {0};
    rr_near_suggest(&near, &out);
    VALUE text = rb_utf8_str_new((const char *)out.data, (long)out.size);
    rr_buffer_free(&out);
    RB_GC_GUARD(wanted);
    return text;
}

void rr_selectors_define(VALUE native) {
    rb_define_singleton_method(native, "suggest", suggest, 2);
}
