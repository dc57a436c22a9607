#include "analysis/json.h"

#include <inttypes.h>

#include "base/text.h"

void rr_json_number(rr_buffer *out, const char *label, int64_t value) {
    rr_buffer_printf(out, ",\"%s\":%" PRId64, label, value);
}

void rr_json_text(rr_buffer *out, const char *label, const char *text) {
    rr_buffer_printf(out, ",\"%s\":", label);
    rr_text_json(out, rr_bytes_of(text));
}

void rr_json_item(rr_buffer *out, rr_bytes name) {
    bool first = out->size && out->data[out->size - 1] == '[';
    rr_buffer_string(out, first ? "{\"name\":" : ",{\"name\":");
    rr_text_json(out, name);
}

void rr_json_place(rr_buffer *out, const rr_name *name) {
    if (name->path[0])
        rr_json_text(out, "path", name->path);
    else
        rr_buffer_string(out, ",\"path\":null");
    if (name->line)
        rr_json_number(out, "line", name->line);
    else
        rr_buffer_string(out, ",\"line\":null");
}
