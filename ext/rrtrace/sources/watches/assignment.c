#include "sources/watches/assignment.h"

#include "vm/labels.h"
#include "vm/values.h"

rr_selectors rr_watches;

static bool answers(const rr_selector *watch, rr_variable variable) {
    if (watch->name != variable.name) return false;
    return !watch->owner || rr_descends_from(CLASS_OF(variable.holder), watch->owner) ||
           (rr_is_module(variable.holder) && rr_descends_from(variable.holder, watch->owner));
}

static bool is_watched(rr_variable variable) {
    for (size_t at = 0; at < rr_watches.count; at++)
        if (answers(&rr_watches.items[at], variable)) return true;
    return false;
}

/* A module keeps its class variables among its instance variables, where reading them cannot raise. */
static VALUE class_variable_holder(VALUE module, ID name) {
    for (VALUE link = module; RTEST(link); link = rb_class_get_superclass(link)) {
        VALUE ancestor = RB_TYPE_P(link, T_ICLASS) ? RBASIC_CLASS(link) : link;
        if (rr_is_module(ancestor) && RTEST(rb_ivar_defined(ancestor, name))) return ancestor;
    }
    return module;
}

bool rr_variable_find(rr_variable *variable, VALUE receiver, ID name) {
    *variable = (rr_variable){receiver, name};
    if (RB_SPECIAL_CONST_P(receiver) || !is_watched(*variable)) return false;
    if (rb_is_class_id(name)) variable->holder = class_variable_holder(receiver, name);
    return true;
}

VALUE rr_variable_read(rr_variable variable) {
    VALUE value = rb_attr_get(variable.holder, variable.name);
    return !NIL_P(value) || RTEST(rb_ivar_defined(variable.holder, variable.name)) ? value : Qundef;
}

/* Gives a class that one of the watches names, or NULL. A class variable that was asked for through a
 * subclass is held by a module that no watch names. */
static const char *mark_matched(rr_variable variable) {
    bool inherited = !is_watched(variable);
    const char *owner = NULL;
    for (size_t at = 0; at < rr_watches.count; at++) {
        const rr_selector *watch = &rr_watches.items[at];
        if (inherited ? watch->name != variable.name : !answers(watch, variable)) continue;
        rr_watches.matched[at] = true;
        if (!owner) owner = watch->owner;
    }
    return owner;
}

void rr_assignment_record(const rr_assignment *assignment, const rr_site *site) {
    VALUE holder = assignment->variable.holder;
    const char *watched_class = mark_matched(assignment->variable);
    uint8_t room[RR_VALUE_MOST + 2048];
    rr_details details = RR_DETAILS_IN(room);
    if (assignment->value == Qundef)
        rr_details_text(&details, "value", rr_bytes_of("(overwritten at once)"));
    else
        rr_details_value(&details, "value", assignment->value);
    rr_site_add_callers(site, &details);

    rr_buffer text = {0};
    rr_label_module(&text, rr_is_module(holder) ? holder : rb_obj_class(holder));
    rr_details_text(&details, "class", rr_buffer_bytes(&text));
    if (watched_class) rr_details_text(&details, "watched_class", rr_bytes_of(watched_class));
    rr_site_add_method(site, &details, assignment->via ? Qnil : assignment->owner, assignment->method);
    if (assignment->via) rr_details_method(&details, "via", assignment->owner, rb_sym2id(assignment->method));

    text.size = 0;
    rr_label_id(&text, assignment->variable.name);
    rr_emit(RR_RECORD_INSTANT, rr_site_name(site, RR_KIND_ASSIGN, &text), &details);
    rr_buffer_free(&text);
}
