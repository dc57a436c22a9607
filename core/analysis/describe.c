#include "analysis/describe.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "analysis/origin.h"
#include "base/text.h"

void rr_describe_place(rr_buffer *out, const rr_name *name) {
    rr_buffer_string(out, name->path);
    if (name->line) rr_buffer_printf(out, ":%" PRIu32, name->line);
}

void rr_describe_short_place(rr_buffer *out, const rr_trace *trace, const rr_name *name) {
    rr_origin_short_path(out, name->path, rr_describe_directory(trace));
    if (name->path[0] && name->line) rr_buffer_printf(out, ":%" PRIu32, name->line);
}

void rr_describe_float(rr_buffer *out, double value) {
    if (!isfinite(value)) {
        rr_buffer_string(out, isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
        return;
    }
    char text[32];
    int digits = 15;
    do snprintf(text, sizeof text, "%.*g", digits, value);
    while (digits++ < 17 && strtod(text, NULL) != value);
    rr_buffer_printf(out, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

void rr_describe_duration(rr_buffer *out, int width, const char *sign, int64_t ns) {
    rr_short_text time = rr_text_duration(ns);
    /* "µ" takes two bytes and one column. */
    int columns = (int)(strlen(sign) + strlen(time.text)) - (strstr(time.text, "µ") != NULL);
    rr_buffer_printf(out, "%*s%s%s", RR_MAX(width - columns, 0), "", sign, time.text);
}

static void write_text(rr_buffer *out, rr_bytes text, bool json) {
    (json ? rr_text_json : rr_text_terminal)(out, text);
}

/* JSON has no number for NaN or infinity. */
static void write_float(rr_buffer *out, double value, bool json) {
    const char *quote = json && !isfinite(value) ? "\"" : "";
    rr_buffer_string(out, quote);
    rr_describe_float(out, value);
    rr_buffer_string(out, quote);
}

static void write_scalar(rr_buffer *out, const rr_detail *detail, bool json) {
    switch (detail->type) {
    case RR_DETAIL_FALSE: rr_buffer_string(out, "false"); break;
    case RR_DETAIL_TRUE: rr_buffer_string(out, "true"); break;
    case RR_DETAIL_INT: rr_buffer_decimal(out, detail->number); break;
    case RR_DETAIL_FLOAT: write_float(out, detail->real, json); break;
    case RR_DETAIL_TEXT: write_text(out, detail->bytes, json); break;
    default: rr_buffer_string(out, json ? "null" : "nil");
    }
}

static void write_frames(rr_buffer *out, const rr_trace *trace, rr_bytes frames, bool json) {
    rr_buffer place = {0};
    const char *separator = "";
    for (rr_cursor cursor = rr_cursor_over(frames); rr_cursor_more(&cursor); separator = json ? "," : " < ") {
        place.size = 0;
        rr_describe_place(&place, &trace->names.items[rr_cursor_below(&cursor, trace->names.count)]);
        rr_buffer_string(out, separator);
        write_text(out, rr_buffer_bytes(&place), json);
    }
    rr_buffer_free(&place);
}

static void write_stack(rr_buffer *out, const rr_trace *trace, uint32_t stack, bool json) {
    const char *separator = "";
    for (const rr_stack_entry *top; (top = rr_trace_stack(trace, stack));
         stack = top->caller, separator = json ? "," : " < ") {
        const rr_name *frame = &trace->names.items[top->name];
        rr_buffer_printf(out, "%s%s", separator, json ? "{\"name\":" : "");
        write_text(out, rr_bytes_of(frame->text), json);
        if (!json) continue;
        rr_buffer_string(out, ",\"path\":");
        if (frame->path[0])
            rr_text_json(out, rr_bytes_of(frame->path));
        else
            rr_buffer_string(out, "null");
        if (frame->line)
            rr_buffer_printf(out, ",\"line\":%" PRIu32 "}", frame->line);
        else
            rr_buffer_string(out, ",\"line\":null}");
    }
}

static void write_group(rr_buffer *out, rr_bytes entries, bool json) {
    const char *separator = "";
    rr_detail entry;
    for (rr_cursor cursor = rr_cursor_over(entries); rr_details_next(&cursor, &entry);
         separator = json ? "," : ", ") {
        rr_buffer_string(out, separator);
        write_text(out, entry.label, json);
        rr_buffer_string(out, json ? ":" : ": ");
        write_scalar(out, &entry, json);
    }
}

static void write_value(rr_buffer *out, const rr_trace *trace, const rr_detail *detail, bool json) {
    if (detail->type == RR_DETAIL_NAME) {
        bool known = (uint64_t)detail->number < trace->names.count;
        write_text(out, rr_bytes_of(known ? trace->names.items[detail->number].text : ""), json);
    } else if (detail->type == RR_DETAIL_FRAMES) {
        rr_buffer_string(out, json ? "[" : "");
        write_frames(out, trace, detail->bytes, json);
        rr_buffer_string(out, json ? "]" : "");
    } else if (detail->type == RR_DETAIL_STACK) {
        rr_buffer_string(out, json ? "[" : "");
        write_stack(out, trace, rr_detail_stack(detail), json);
        rr_buffer_string(out, json ? "]" : "");
    } else if (detail->type == RR_DETAIL_GROUP) {
        rr_buffer_string(out, json ? "{" : "");
        write_group(out, detail->bytes, json);
        rr_buffer_string(out, json ? "}" : "");
    } else {
        write_scalar(out, detail, json);
    }
}

void rr_describe_json(rr_buffer *out, const rr_trace *trace, rr_bytes details) {
    rr_detail detail;
    for (rr_cursor cursor = rr_cursor_over(details); rr_details_next(&cursor, &detail);) {
        rr_buffer_byte(out, ',');
        rr_text_json(out, detail.label);
        rr_buffer_byte(out, ':');
        write_value(out, trace, &detail, true);
    }
}

void rr_describe_value(rr_buffer *out, const rr_trace *trace, const rr_detail *detail) {
    write_value(out, trace, detail, false);
}

rr_bytes rr_describe_text(rr_bytes details, const char *label) {
    rr_detail detail;
    return rr_details_find(details, label, RR_DETAIL_TEXT, &detail) ? detail.bytes : (rr_bytes){0};
}

rr_bytes rr_describe_directory(const rr_trace *trace) {
    if (trace->processes.count == 0) return (rr_bytes){0};
    return rr_describe_text(trace->processes.items[0].details, "directory");
}

void rr_mention_thread(rr_buffer *out, const rr_thread *thread) {
    if (thread->name[0])
        rr_buffer_printf(out, "thread \"%s\"", thread->name);
    else
        rr_buffer_printf(out, "thread %" PRIu32, thread->number);
}
