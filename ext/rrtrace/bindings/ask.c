/* Reads a trace into Hashes for Rrtrace.ask. Going through `dump` would load the json gem into the user's
 * process, perhaps before Bundler has chosen its version. */
#include "analysis/describe.h"
#include "base/memory.h"
#include "bindings/bindings.h"
#include "trace/read/open.h"
#include "trace/read/reading.h"

typedef struct {
    const rr_trace *trace;
    VALUE rows;
    VALUE places; /* "path:line" by name, shared between the rows */
} collection;

static VALUE text_of(rr_bytes bytes) {
    return rb_utf8_str_new((const char *)bytes.data, (long)bytes.size);
}

static VALUE place_of(const collection *collection, uint32_t name) {
    VALUE place = rb_ary_entry(collection->places, name);
    if (!NIL_P(place)) return place;
    rr_buffer text = {0};
    rr_describe_place(&text, &collection->trace->names.items[name]);
    place = rb_obj_freeze(text_of(rr_buffer_bytes(&text)));
    rr_buffer_free(&text);
    rb_ary_store(collection->places, name, place);
    return place;
}

static VALUE value_of(const collection *collection, const rr_detail *detail) {
    if (detail->type == RR_DETAIL_INT) return LL2NUM(detail->number);
    if (detail->type == RR_DETAIL_TEXT) return text_of(detail->bytes);
    if (detail->type == RR_DETAIL_NAME)
        return rb_utf8_str_new_cstr(collection->trace->names.items[detail->number].text);
    if (detail->type != RR_DETAIL_FRAMES) return Qnil;
    VALUE places = rb_ary_new();
    for (rr_cursor cursor = rr_cursor_over(detail->bytes); rr_cursor_more(&cursor);)
        rb_ary_push(places, place_of(collection, rr_cursor_below(&cursor, collection->trace->names.count)));
    return places;
}

static void set(VALUE row, const char *key, VALUE value) {
    rb_hash_aset(row, ID2SYM(rb_intern(key)), value);
}

static void add_row(void *context, rr_span *span) {
    const collection *collection = context;
    const rr_name *name = &collection->trace->names.items[span->name];
    if (!rr_kind_has(name->kind, RR_TRAIT_ASKED)) return;
    VALUE row = rb_hash_new();
    set(row, "kind", ID2SYM(rb_intern(rr_kind_label(name->kind))));
    set(row, "name", rb_utf8_str_new_cstr(name->text));
    set(row, "path", name->path[0] ? rb_utf8_str_new_cstr(name->path) : Qnil);
    set(row, "line", name->line ? UINT2NUM(name->line) : Qnil);
    set(row, "pid", UINT2NUM(rr_trace_process_of(collection->trace, span->track)->pid));
    set(row, "start_ns", LL2NUM(span->start));
    set(row, "duration_ns", LL2NUM(span->end - span->start));
    rr_detail detail;
    for (rr_cursor cursor = rr_cursor_over(span->details); rr_details_next(&cursor, &detail);)
        rb_hash_aset(row, rb_to_symbol(text_of(detail.label)), value_of(collection, &detail));
    rb_ary_push(collection->rows, row);
}

typedef struct {
    const char *path;
    rr_trace *trace;
    rr_reading reading;
    collection collection;
    rr_error error;
} asking;

static void walk(void *data) {
    asking *job = data;
    job->collection.trace = job->trace = rr_trace_open(job->path, &job->error);
    if (!job->trace) return;
    job->reading = rr_reading_begin(job->trace);
    rr_reading_walk(&job->reading, &(rr_visitor){.leave = add_row, .instant = add_row}, &job->collection);
}

/* The block has run, so its value must not be lost for want of memory. */
static VALUE read_rows(VALUE data) {
    asking *job = (asking *)data;
    if (!rr_survive_no_memory(walk, job))
        rr_say("out of memory: some answers are missing");
    else if (!job->trace)
        return rb_utf8_str_new_cstr(job->error.message);
    return rb_assoc_new(job->collection.rows, ULL2NUM(job->reading.dropped));
}

static VALUE release(VALUE data) {
    asking *job = (asking *)data;
    rr_survival_left();
    rr_reading_end(&job->reading);
    if (job->trace) rr_trace_close(job->trace);
    return Qnil;
}

/* Native.read_events(path): [rows, dropped], or the error's message. */
static VALUE read_events(VALUE self, VALUE path) {
    (void)self;
    asking job = {.collection = {NULL, rb_ary_new(), rb_ary_new()}};
    job.path = StringValueCStr(path);
    return rb_ensure(read_rows, (VALUE)&job, release, (VALUE)&job);
}

void rr_define_ask(VALUE native) {
    rb_define_singleton_method(native, "read_events", read_events, 1);
}
