#include "methods/frame_names.h"

#include "capture/names.h"
#include "methods/filter.h"
#include "vm/labels.h"

typedef struct {
    rr_buffer label, path;
} spelling;

static spelling shared; /* the GVL guards it */

static const char *text_of(VALUE string) {
    return RB_TYPE_P(string, T_STRING) ? RSTRING_PTR(string) : "";
}

/* A template is known by its file. Rails and Tilt compile it into a method with a name such as
 * "_app_views_a_html_erb__123_456", and ERB evaluates it inside whatever method renders it. */
static bool in_template(spelling *out) {
    static const char *const endings[] = {".erb", ".haml", ".slim", ".jbuilder", ".builder", ".rhtml"};
    const char *ending = strrchr(rr_buffer_terminated(&out->path), '.');
    for (size_t at = 0; ending && at < RR_COUNT(endings); at++)
        if (strcmp(ending, endings[at]) == 0) return true;
    return false;
}

/* "posts/index.html.erb" */
static void label_template(spelling *out) {
    const char *file = rr_buffer_terminated(&out->path), *start = file + out->path.size;
    for (int slashes = 0; start > file && (start[-1] != '/' || ++slashes < 2);) start--;
    rr_buffer_string(&out->label, start);
}

/* The VM's own label for a frame that is no method's starts with its sort: "block (2 levels) in total". */
static void label_sort(spelling *out, VALUE code) {
    const char *whole = text_of(rb_profile_frame_label(code)), *end = strstr(whole, " in ");
    if (end) rr_buffer_append(&out->label, whole, (size_t)(end - whole) + strlen(" in "));
}

static rr_method finish(spelling *out, uint32_t line) {
    bool own = out->path.size ? rr_filter_is_own(rr_buffer_terminated(&out->path))
                              : rr_filter_is_own_method(rr_buffer_terminated(&out->label));
    bool untraced = own && strcmp(rr_buffer_terminated(&out->label), "Rrtrace::Native.untraced") == 0;
    if (own)
        return (rr_method){.flags = RR_METHOD_SKIPPED | RR_METHOD_OWN | (untraced ? RR_METHOD_UNTRACED : 0)};
    if (!out->label.size || (out->path.size && !line)) return (rr_method){.flags = RR_METHOD_SKIPPED};
    return (rr_method){.name = rr_name_intern(RR_KIND_FRAME, rr_buffer_bytes(&out->label),
                                              rr_buffer_bytes(&out->path), line)};
}

rr_frame_facts rr_frame_facts_of(rr_vm_place place, const rr_stack_frame *frame) {
    place.entry = rr_vm_entry_in(place.entry);
    bool inner = place.code && !place.entry;
    return (rr_frame_facts){place, inner ? rr_vm_enclosing_entry(frame) : place.entry,
                            inner && rr_stack_frame_is_eval(frame)};
}

static rr_method describe(spelling *out, rr_frame_facts facts) {
    rr_vm_place place = facts.place;
    VALUE entry = facts.method;
    if (!place.code && !entry) return (rr_method){.flags = RR_METHOD_SKIPPED};
    out->label.size = out->path.size = 0;
    if (place.code) rr_label_string(&out->path, rb_profile_frame_path((VALUE)place.code));
    if (!place.entry && !facts.in_eval && (entry || in_template(out))) label_sort(out, (VALUE)place.code);
    if (in_template(out))
        label_template(out);
    else if (entry)
        rr_label_method(&out->label, rr_vm_entry_module(entry), rr_vm_entry_name(entry));
    else
        rr_label_string(&out->label, rb_profile_frame_label((VALUE)place.code));
    return finish(out, place.code ? rr_vm_place_line(place) : 0);
}

static VALUE key_of(rr_vm_place place) {
    return place.code ? (VALUE)place.code : place.entry;
}

/* One `def` can serve many modules, so the entry is a part of the key. */
static VALUE qualifier_of(rr_vm_place place) {
    enum { ENTRY_SHIFT = 17 };
    return place.code ? place.entry << ENTRY_SHIFT ^ (VALUE)place.pc : 0;
}

static const rr_method *find(rr_vm_place place) {
    static const rr_method NOTHING = {.flags = RR_METHOD_SKIPPED};
    return key_of(place) ? rr_frame_cache_find(key_of(place), qualifier_of(place)) : &NOTHING;
}

void rr_frame_name_prefetch(const rr_vm_code *code, const VALUE *pc, VALUE entry) {
    rr_vm_place place = {code, pc, entry};
    rr_frame_cache_prefetch(key_of(place), qualifier_of(place));
}

/* Only true entries are cached. So the first look spares reading the object, which is seldom a holder. */
rr_method rr_frame_name(rr_vm_place place, const rr_stack_frame *frame) {
    const rr_method *cached = find(place);
    if (cached) return *cached;
    place.entry = rr_vm_entry_in(place.entry);
    if ((cached = find(place))) return *cached;
    rr_method name = describe(&shared, rr_frame_facts_of(place, frame));
    rr_frame_cache_add(key_of(place), qualifier_of(place), place.entry, name);
    return name;
}

rr_method rr_frame_name_uncached(rr_frame_facts facts) {
    spelling own = {0};
    rr_method name = describe(&own, facts);
    rr_buffer_free(&own.label);
    rr_buffer_free(&own.path);
    return name;
}

static rr_method describe_listed(spelling *out, VALUE listed, int line) {
    out->label.size = out->path.size = 0;
    rr_label_string(&out->path, rb_profile_frame_path(listed));
    if (in_template(out))
        label_template(out);
    else
        rr_label_listed_frame(&out->label, listed, listed);
    return finish(out, (uint32_t)RR_MAX(line, 0));
}

/* The qualifier is odd, which no other is. */
rr_method rr_listed_frame_name(VALUE listed, int line) {
    VALUE qualifier = (VALUE)line << 1 | 1;
    const rr_method *cached = rr_frame_cache_find(listed, qualifier);
    if (cached) return *cached;
    rr_method name = describe_listed(&shared, listed, line);
    rr_frame_cache_add(listed, qualifier, listed, name);
    return name;
}
