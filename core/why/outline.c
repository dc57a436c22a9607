#include "why/outline.h"

#include "analysis/describe.h"
#include "analysis/origin.h"
#include "analysis/sample.h"
#include "base/text.h"
#include "why/scene.h"

enum { ROWS_SHOWN = 40, MOST_ROWS = 1 << 12, MOST_BOXES = 1 << 16, DEEPEST = 40 };

typedef struct {
    const rr_trace *trace;
    rr_vocabulary *words;
    rr_own_code *own;
    rr_unit_outline *outlines;
    size_t count;
    RR_ARRAY(uint32_t) frames;
} outlining;

/* What a span's `user` holds. */
typedef union {
    struct {
        uint32_t box;
        uint16_t box_depth, row_depth;
    };
    uint64_t bits;
} span_place;

static rr_unit_outline *outline_at(const outlining *job, uint32_t track, int64_t time) {
    for (rr_unit_outline *outline = job->outlines; outline < job->outlines + job->count; outline++) {
        const rr_why_unit *unit = outline->unit;
        if (time >= unit->start && time < unit->end &&
            (unit->track == track ||
             (strcmp(unit->kind, "run") == 0 &&
              rr_trace_thread_of(job->trace, track) == rr_trace_thread_of(job->trace, unit->track))))
            return outline;
    }
    return NULL;
}

static uint32_t box_under(rr_unit_outline *outline, uint32_t parent, uint32_t label, bool own) {
    uint64_t key = (uint64_t)parent << 32 | label;
    uint32_t box = (uint32_t)rr_map_get(&outline->boxes_by_key, key);
    if (box) return box;
    if (outline->boxes.count >= MOST_BOXES || outline->boxes.items[parent].label == label) return parent;
    box = (uint32_t)outline->boxes.count;
    *RR_PUSH(outline->boxes) = (rr_flame_box){label, parent, .own = own};
    rr_map_set(&outline->boxes_by_key, key, box);
    return box;
}

static span_place call(outlining *job, rr_unit_outline *outline, span_place place, uint32_t name) {
    bool own = rr_own_code_has_name(job->own, name);
    if (place.box_depth >= DEEPEST || (!own && place.box && !outline->boxes.items[place.box].own))
        return place;
    const char *text = job->trace->names.items[name].text, *method = rr_method_around(text);
    uint32_t label = method == text ? rr_vocabulary_name(job->words, name + 1)
                                    : rr_vocabulary_text(job->words, rr_bytes_of(method));
    uint32_t box = box_under(outline, place.box, label, own);
    place.box_depth += box != place.box;
    place.box = box;
    return place;
}

/* Above the user's innermost frame, it adds the gem that the time went into, and the innermost method. */
static void add_sample(outlining *job, rr_unit_outline *outline, const rr_sample *sample) {
    const rr_name *names = job->trace->names.items;
    const rr_stack_entry *entry;
    job->frames.count = 0;
    for (uint32_t stack = sample->stack; (entry = rr_trace_stack(job->trace, stack)); stack = entry->caller)
        *RR_PUSH(job->frames) = entry->name;
    span_place place = {0};
    rr_origin library = {.kind = RR_ORIGIN_CORE};
    const char *path = NULL;
    for (size_t at = job->frames.count; at--;) {
        uint32_t name = job->frames.items[at];
        bool own = rr_own_code_has_name(job->own, name);
        if (own || place.box) place = call(job, outline, place, name);
        if (rr_path_is_absolute(names[name].path) || own) path = own ? NULL : names[name].path;
    }
    if (path) library = rr_origin_of(path);
    if (library.kind == RR_ORIGIN_GEM)
        place.box = box_under(outline, place.box, rr_vocabulary_text(job->words, library.name), false);
    uint32_t top = job->frames.items[0];
    if (!rr_own_code_has_name(job->own, top))
        place.box = box_under(outline, place.box, rr_vocabulary_name(job->words, top + 1), false);
    int64_t start = RR_MAX(sample->start, RR_MAX(outline->sampled_until, outline->unit->start));
    outline->boxes.items[place.box].ns += RR_MAX(sample->end - start, 0);
    outline->sampled_until = RR_MAX(sample->end, start);
}

static void on_instant(void *context, rr_span *span) {
    outlining *job = context;
    rr_sample sample;
    rr_unit_outline *outline =
        rr_sample_read(job->trace, span, &sample) ? outline_at(job, span->track, span->start - 1) : NULL;
    if (outline) add_sample(job, outline, &sample);
}

static bool has_row(const rr_name *name) {
    return name->kind == RR_KIND_SPAN || name->kind == RR_KIND_GC || name->kind == RR_KIND_LOCK ||
           name->kind == RR_KIND_LOAD;
}

static bool is_unit(const rr_unit_outline *outline, const rr_span *span, const rr_name *name) {
    return span->start == outline->unit->start && rr_why_unit_kind(name, span->details);
}

static void on_enter(void *context, rr_span *span) {
    outlining *job = context;
    const rr_name *name = &job->trace->names.items[span->name];
    rr_unit_outline *outline = outline_at(job, span->track, span->start);
    if (!outline || is_unit(outline, span, name)) return;
    span_place place = {.bits = span->depth && span[-1].start >= outline->unit->start ? span[-1].user : 0};
    if (place.box >= outline->boxes.count) place.bits = 0;
    if (rr_kind_is_call(name->kind) && !outline->sampled) place = call(job, outline, place, span->name);
    if (has_row(name) && place.row_depth < UINT16_MAX) place.row_depth++;
    span->user = place.bits;
}

static const char *describe(const outlining *job, const rr_span *span, rr_buffer *label) {
    const rr_name *name = &job->trace->names.items[span->name];
    rr_bytes sql = rr_why_argument(span->details, "sql"), host = rr_why_argument(span->details, "host");
    rr_bytes template = rr_why_argument(span->details, "identifier"),
             about = rr_why_argument(span->details, "name");
    if (sql.size) {
        rr_buffer_append(label, sql.data, sql.size);
        return "query";
    }
    if (template.size || name->kind == RR_KIND_LOAD) {
        char *path =
            template.size ? rr_copy(template.data, template.size) : rr_copy(name->text, strlen(name->text));
        rr_buffer_string(label, template.size ? "render " : "load ");
        const char *view = template.size ? strstr(path, "/views/") : NULL;
        if (view)
            rr_buffer_string(label, view + strlen("/views/"));
        else
            rr_origin_short_path(label, path, rr_describe_directory(job->trace));
        free(path);
        return template.size ? "render" : "span";
    }
    const char *prefix = rr_kinds[name->kind].export_prefix;
    rr_buffer_printf(label, "%s%s%s", prefix ? prefix : "", name->text, host.size || about.size ? " " : "");
    rr_buffer_append(label, host.size ? host.data : about.data, host.size ? host.size : about.size);
    if (name->kind == RR_KIND_GC) return "gc";
    return host.size || name->kind == RR_KIND_LOCK || strcmp(name->text, "wait.connection_pool") == 0
               ? "wait"
               : "span";
}

static size_t column_at(const rr_why_unit *unit, int64_t time) {
    double share = (double)(time - unit->start) / (double)rr_why_duration(unit);
    return (size_t)RR_MIN(share * RR_WATERFALL_COLUMNS, RR_WATERFALL_COLUMNS - 1);
}

static void add_to_row(outlining *job, rr_unit_outline *outline, const rr_span *span) {
    rr_buffer text = {0};
    const char *sort = describe(job, span, &text);
    uint32_t label = rr_vocabulary_text(job->words, rr_buffer_bytes(&text));
    rr_buffer_free(&text);
    size_t number = rr_map_get(&outline->rows_by_label, label);
    if (!number && outline->rows.count >= MOST_ROWS) {
        outline->rows_left_out++;
        return;
    }
    if (!number) {
        uint32_t depth = (span_place){.bits = span->user}.row_depth;
        *RR_PUSH(outline->rows) =
            (rr_waterfall_row){label, sort, depth ? depth - 1 : 0, .start = span->start};
        rr_map_set(&outline->rows_by_label, label, number = outline->rows.count);
    }
    rr_waterfall_row *row = &outline->rows.items[number - 1];
    row->count++;
    row->ns = RR_MIN(row->ns + span->end - span->start, rr_why_duration(outline->unit));
    for (size_t at = column_at(outline->unit, span->start); at <= column_at(outline->unit, span->end); at++)
        row->covered[at / 8] |= 1 << at % 8;
}

static void on_leave(void *context, rr_span *span) {
    outlining *job = context;
    const rr_name *name = &job->trace->names.items[span->name];
    rr_unit_outline *outline = span->user ? outline_at(job, span->track, span->start) : NULL;
    if (!outline) return;
    if (has_row(name)) add_to_row(job, outline, span);
    if (rr_kind_is_call(name->kind) && !outline->sampled)
        outline->boxes.items[(span_place){.bits = span->user}.box].ns += rr_span_self_ns(span);
}

static int longest_first(const void *left, const void *right) {
    const rr_waterfall_row *a = left, *b = right;
    return (a->ns < b->ns) - (a->ns > b->ns);
}

static int earliest_first(const void *left, const void *right) {
    const rr_waterfall_row *a = left, *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start) : longest_first(a, b);
}

static void finish(rr_unit_outline *outline) {
    rr_flame_box *boxes = outline->boxes.items;
    for (uint32_t at = (uint32_t)outline->boxes.count; --at;) {
        rr_flame_box *parent = &boxes[boxes[at].parent];
        parent->ns += boxes[at].ns;
        boxes[at].next = parent->first_child;
        parent->first_child = at;
    }
    boxes[0].ns = RR_MAX(boxes[0].ns, rr_why_duration(outline->unit));
    if (!outline->rows.count) return;
    qsort(outline->rows.items, outline->rows.count, sizeof *outline->rows.items, longest_first);
    outline->rows_left_out += outline->rows.count - RR_MIN(outline->rows.count, ROWS_SHOWN);
    outline->rows.count = RR_MIN(outline->rows.count, ROWS_SHOWN);
    qsort(outline->rows.items, outline->rows.count, sizeof *outline->rows.items, earliest_first);
}

void rr_outlines_collect(rr_unit_outline *outlines, size_t count, rr_reading *reading, const char *own_glob,
                         rr_vocabulary *words) {
    outlining job = {reading->trace, words, rr_own_code_new(reading->trace, own_glob), outlines,
                     .count = count};
    for (size_t at = 0; at < count; at++) {
        *RR_PUSH(outlines[at].boxes) = (rr_flame_box){0};
        outlines[at].sampled = rr_is_sampled_throughout(job.trace);
    }
    rr_reading_walk(reading, &(rr_visitor){.enter = on_enter, .leave = on_leave, .instant = on_instant},
                    &job);
    for (size_t at = 0; at < count; at++) finish(&outlines[at]);
    rr_own_code_free(job.own);
    free(job.frames.items);
}

void rr_unit_outline_free(rr_unit_outline *outline) {
    free(outline->rows.items);
    free(outline->boxes.items);
    rr_map_free(&outline->rows_by_label);
    rr_map_free(&outline->boxes_by_key);
}
