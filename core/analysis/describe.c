#include "analysis/describe.h"

#include <inttypes.h>

#include "analysis/origin.h"
#include "base/map.h"
#include "base/text.h"

void rr_describe_place(rr_buffer *out, const rr_name *name) {
    rr_buffer_string(out, name->path);
    if (name->line) rr_buffer_printf(out, ":%" PRIu32, name->line);
}

void rr_describe_short_place(rr_buffer *out, const rr_trace *trace, const rr_name *name) {
    rr_origin_short_path(out, name->path, rr_describe_directory(trace));
    if (name->path[0] && name->line) rr_buffer_printf(out, ":%" PRIu32, name->line);
}

void rr_describe_duration(rr_buffer *out, int width, const char *sign, int64_t ns) {
    rr_short_text time = rr_text_duration(ns);
    /* "µ" takes two bytes and one column. */
    int columns = (int)(strlen(sign) + strlen(time.text)) - (strstr(time.text, "µ") != NULL);
    rr_buffer_printf(out, "%*s%s%s", RR_MAX(width - columns, 0), "", sign, time.text);
}

const char *rr_describe_name_entry(const rr_trace *trace, const rr_detail *detail) {
    return (uint64_t)detail->number < trace->names.count ? trace->names.items[detail->number].text : "";
}

static void write_scalar(rr_buffer *out, const rr_detail *detail) {
    switch (detail->type) {
    case RR_DETAIL_FALSE: rr_buffer_string(out, "false"); break;
    case RR_DETAIL_TRUE: rr_buffer_string(out, "true"); break;
    case RR_DETAIL_INT: rr_buffer_decimal(out, detail->number); break;
    case RR_DETAIL_FLOAT: rr_buffer_string(out, rr_text_float(detail->real).text); break;
    case RR_DETAIL_TEXT: rr_text_terminal(out, detail->bytes); break;
    default: rr_buffer_string(out, "nil");
    }
}

static void write_frames(rr_buffer *out, const rr_trace *trace, rr_bytes frames) {
    rr_buffer place = {0};
    const char *separator = "";
    for (rr_cursor cursor = rr_cursor_over(frames); rr_cursor_more(&cursor); separator = " < ") {
        place.size = 0;
        rr_describe_place(&place, &trace->names.items[rr_cursor_below(&cursor, trace->names.count)]);
        rr_buffer_string(out, separator);
        rr_text_terminal(out, rr_buffer_bytes(&place));
    }
    rr_buffer_free(&place);
}

static void write_stack(rr_buffer *out, const rr_trace *trace, uint32_t stack) {
    const char *separator = "";
    for (const rr_stack_entry *top; (top = rr_trace_stack(trace, stack));
         stack = top->caller, separator = " < ") {
        rr_buffer_string(out, separator);
        rr_text_terminal(out, rr_bytes_of(trace->names.items[top->name].text));
    }
}

static void write_group(rr_buffer *out, rr_bytes entries) {
    const char *separator = "";
    rr_detail entry;
    for (rr_cursor cursor = rr_cursor_over(entries); rr_details_next(&cursor, &entry); separator = ", ") {
        rr_buffer_string(out, separator);
        rr_text_terminal(out, entry.label);
        rr_buffer_string(out, ": ");
        write_scalar(out, &entry);
    }
}

void rr_describe_value(rr_buffer *out, const rr_trace *trace, const rr_detail *detail) {
    switch (detail->type) {
    case RR_DETAIL_NAME: rr_text_terminal(out, rr_bytes_of(rr_describe_name_entry(trace, detail))); break;
    case RR_DETAIL_FRAMES: write_frames(out, trace, detail->bytes); break;
    case RR_DETAIL_STACK: write_stack(out, trace, rr_detail_stack(detail)); break;
    case RR_DETAIL_GROUP: write_group(out, detail->bytes); break;
    default: write_scalar(out, detail);
    }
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

rr_bytes rr_describe_file(const rr_process *process, int64_t *start) {
    rr_detail found;
    bool known = rr_details_find(process->details, "file_start_ns", RR_DETAIL_INT, &found);
    *start = known && found.number >= 0 && found.number < RR_MAX_TIME ? found.number : 0;
    return rr_describe_text(process->details, "file");
}

size_t rr_count_processes(const rr_trace *trace) {
    rr_map seen = {0};
    for (size_t at = 0; at < trace->processes.count; at++)
        rr_map_set(&seen, trace->processes.items[at].pid, true);
    size_t count = seen.count;
    rr_map_free(&seen);
    return count;
}

size_t rr_count_threads(const rr_trace *trace) {
    rr_map seen = {0};
    for (size_t at = 0; at < trace->threads.count; at++) {
        const rr_thread *thread = &trace->threads.items[at];
        rr_map_set(&seen, (uint64_t)trace->processes.items[thread->process].pid << 32 | thread->number, true);
    }
    size_t count = seen.count;
    rr_map_free(&seen);
    return count;
}

/* How many characters at `text` are an object's address, or the hashes that end the name of a compiled
 * template: ActionView's "_show_html_erb___1234567890123456789_8120" and Tilt's "__tilt_1240". */
static size_t unsteady_part(const char *text) {
    enum { SHORTEST_HASH = 12 };
    if (strncmp(text, ":0x", 3) == 0) {
        size_t size = 3 + strspn(text + 3, "0123456789abcdef");
        return size > SHORTEST_HASH ? size : 0;
    }
    bool tilt = strncmp(text, "__tilt_", 7) == 0;
    if (!tilt && strncmp(text, "__", 2) != 0) return 0;
    size_t start = tilt ? 7 : 2 + (text[2] == '_');
    size_t digits = strspn(text + start, "0123456789");
    return digits >= (tilt ? 1 : SHORTEST_HASH) ? start + strspn(text + start, "0123456789_") : 0;
}

void rr_describe_steady_name(rr_buffer *out, const char *text) {
    while (*text) {
        size_t size = unsteady_part(text);
        if (size)
            rr_buffer_string(out, "…");
        else
            rr_buffer_byte(out, (uint8_t)*text);
        text += RR_MAX(size, 1);
    }
}
