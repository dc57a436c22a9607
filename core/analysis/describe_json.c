#include "analysis/describe_json.h"

#include "analysis/describe.h"

void rr_describe_place_json(rr_json *json, const rr_name *name) {
    if (name->path[0])
        rr_json_string(json, "path", name->path);
    else
        rr_json_null(json, "path");
    if (name->line)
        rr_json_int(json, "line", name->line);
    else
        rr_json_null(json, "line");
}

static void write_scalar(rr_json *json, const rr_detail *detail) {
    switch (detail->type) {
    case RR_DETAIL_FALSE:
    case RR_DETAIL_TRUE: rr_json_bool(json, NULL, detail->type == RR_DETAIL_TRUE); break;
    case RR_DETAIL_INT: rr_json_int(json, NULL, detail->number); break;
    case RR_DETAIL_FLOAT: rr_json_float(json, NULL, detail->real); break;
    case RR_DETAIL_TEXT: rr_json_text(json, NULL, detail->bytes); break;
    default: rr_json_null(json, NULL);
    }
}

static void write_frames(rr_json *json, const rr_trace *trace, rr_bytes frames) {
    rr_buffer place = {0};
    rr_json_array(json, NULL);
    for (rr_cursor cursor = rr_cursor_over(frames); rr_cursor_more(&cursor);) {
        place.size = 0;
        rr_describe_place(&place, &trace->names.items[rr_cursor_below(&cursor, trace->names.count)]);
        rr_json_text(json, NULL, rr_buffer_bytes(&place));
    }
    rr_json_end_array(json);
    rr_buffer_free(&place);
}

static void write_stack(rr_json *json, const rr_trace *trace, uint32_t stack) {
    rr_json_array(json, NULL);
    for (const rr_stack_entry *top; (top = rr_trace_stack(trace, stack)); stack = top->caller) {
        const rr_name *frame = &trace->names.items[top->name];
        rr_json_object(json, NULL);
        rr_json_string(json, "name", frame->text);
        rr_describe_place_json(json, frame);
        rr_json_end_object(json);
    }
    rr_json_end_array(json);
}

static void write_group(rr_json *json, rr_bytes entries) {
    rr_json_object(json, NULL);
    rr_detail entry;
    for (rr_cursor cursor = rr_cursor_over(entries); rr_details_next(&cursor, &entry);) {
        rr_json_key(json, entry.label);
        write_scalar(json, &entry);
    }
    rr_json_end_object(json);
}

/* A unit may give its group at its start and a better one at its end. Some readers refuse a key twice. */
static bool is_outdated(const rr_detail *detail, rr_cursor rest) {
    return rr_bytes_equal(detail->label, rr_bytes_of("group")) &&
           rr_details_find((rr_bytes){rest.at, (size_t)(rest.end - rest.at)}, "group", detail->type,
                           &(rr_detail){0});
}

static void write_details(rr_json *json, const rr_trace *trace, rr_bytes details, bool stacks) {
    rr_detail detail;
    for (rr_cursor cursor = rr_cursor_over(details); rr_details_next(&cursor, &detail);) {
        if ((detail.type == RR_DETAIL_STACK && !stacks) || is_outdated(&detail, cursor)) continue;
        rr_json_key(json, detail.label);
        switch (detail.type) {
        case RR_DETAIL_NAME: rr_json_string(json, NULL, rr_describe_name_entry(trace, &detail)); break;
        case RR_DETAIL_FRAMES: write_frames(json, trace, detail.bytes); break;
        case RR_DETAIL_STACK: write_stack(json, trace, rr_detail_stack(&detail)); break;
        case RR_DETAIL_GROUP: write_group(json, detail.bytes); break;
        default: write_scalar(json, &detail);
        }
    }
}

void rr_describe_details_json(rr_json *json, const rr_trace *trace, rr_bytes details) {
    write_details(json, trace, details, true);
}

void rr_describe_short_details_json(rr_json *json, const rr_trace *trace, rr_bytes details) {
    write_details(json, trace, details, false);
}
