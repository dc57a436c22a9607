#include "trace/read/trace.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_WARNINGS = 20 };

void rr_warn(rr_warnings *warnings, const char *format, ...) {
    if (warnings->count > MAX_WARNINGS) return;
    char text[512] = "There is more damage than is listed here.";
    if (warnings->count < MAX_WARNINGS) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
    }
    *RR_PUSH(*warnings) = rr_copy(text, strlen(text));
}

void rr_warnings_free(rr_warnings *warnings) {
    for (size_t at = 0; at < warnings->count; at++) free(warnings->items[at]);
    free(warnings->items);
    *warnings = (rr_warnings){0};
}

void rr_trace_forget(rr_trace *trace, size_t count) {
    trace->forgotten += count;
    trace->chunks.count -= count;
    memmove(trace->chunks.items, trace->chunks.items + count, trace->chunks.count * sizeof(rr_chunk));
}

void rr_trace_close(rr_trace *trace) {
    for (size_t at = 0; at < trace->owned.count; at++) free(trace->owned.items[at]);
    rr_warnings_free(&trace->warnings);
    void *arrays[] = {trace->names.items,  trace->processes.items, trace->threads.items,
                      trace->tracks.items, trace->notes.items,     trace->chunks.items,
                      trace->stacks.items, trace->owned.items,     trace->path};
    for (size_t at = 0; at < RR_COUNT(arrays); at++) free(arrays[at]);
    close(trace->fd);
    free(trace);
}
