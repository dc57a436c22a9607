#include "why/unit.h"

#include <ctype.h>

#include "base/text.h"
#include "wire/details.h"

static rr_bytes last_text(rr_bytes entries, const char *label, rr_bytes found) {
    rr_detail entry;
    for (rr_cursor cursor = rr_cursor_over(entries); rr_details_next(&cursor, &entry);)
        if (entry.type == RR_DETAIL_TEXT && rr_bytes_equal(entry.label, rr_bytes_of(label)))
            found = entry.bytes;
    return found;
}

rr_bytes rr_why_argument(rr_bytes details, const char *label) {
    rr_bytes found = {0};
    rr_detail entry;
    for (rr_cursor cursor = rr_cursor_over(details); rr_details_next(&cursor, &entry);)
        if (entry.type == RR_DETAIL_GROUP) found = last_text(entry.bytes, label, found);
    return found;
}

/* Older files do not mark their units, and a span that began before a save has lost its details. */
const char *rr_why_unit_kind(const rr_name *name, rr_bytes details) {
    static const char *const kinds[] = {"request", "job", "test", "capture"};
    if (name->kind != RR_KIND_SPAN) return NULL;
    rr_bytes marked = last_text(details, "unit", (rr_bytes){0});
    for (size_t at = 0; at < RR_COUNT(kinds); at++)
        if (rr_bytes_equal(marked, rr_bytes_of(kinds[at]))) return kinds[at];
    if (marked.size) return "capture";
    if (strcmp(name->text, "perform.active_job") == 0) return "job";
    size_t method = strspn(name->text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (method >= 3 && strncmp(name->text + method, " /", 2) == 0) return "request";
    bool described = rr_why_argument(details, "method").size && rr_why_argument(details, "path").size;
    return described && !strchr(name->text, '.') ? "request" : NULL;
}

/* "/v2/orders/R107" becomes "/v2/orders/:id". */
static void add_route(rr_buffer *out, const char *name) {
    while (*name) {
        size_t size = strcspn(name, "/"), digits = 0;
        for (size_t at = 0; at < size; at++) digits += isdigit((unsigned char)name[at]) != 0;
        if (digits > 1 || (digits == 1 && size == 1))
            rr_buffer_string(out, ":id");
        else
            rr_buffer_append(out, name, size);
        name += size;
        if (*name) rr_buffer_byte(out, (uint8_t)*name++);
    }
}

static char *text_of(rr_bytes bytes) {
    rr_buffer text = {0};
    rr_text_utf8(&text, bytes);
    rr_buffer_terminated(&text);
    return (char *)text.data;
}

void rr_why_unit_name(rr_why_unit *unit, const char *name, rr_bytes details, rr_bytes action) {
    rr_bytes job = strcmp(name, "perform.active_job") == 0 ? rr_why_argument(details, "job") : (rr_bytes){0};
    unit->name = text_of(job.size ? job : rr_bytes_of(name));
    bool request = strcmp(unit->kind, "request") == 0;
    rr_bytes group = last_text(details, "group", request ? action : (rr_bytes){0});
    rr_buffer route = {0};
    if (request) add_route(&route, name);
    unit->group = text_of(group.size ? group : request ? rr_buffer_bytes(&route) : rr_bytes_of(unit->name));
    rr_buffer_free(&route);
}

bool rr_why_unit_was_starved(const rr_why_unit *unit) {
    enum { LEAST_NS = 30000000 };
    int64_t running_ns = 0;
    for (size_t at = 0; at < unit->findings.count; at++)
        if (unit->findings.items[at].reason == RR_REASON_CPU) running_ns += unit->findings.items[at].ns;
    return running_ns >= RR_MAX(LEAST_NS, rr_why_duration(unit) / 2) && unit->cpu_ns > 0 &&
           unit->cpu_ns < running_ns / 3 * 2;
}

void rr_why_unit_conclude(rr_why_unit *unit) {
    bool by_action = strcmp(unit->kind, "request") == 0 && strchr(unit->group, '#');
    const char *verb = unit->flags & RR_SPAN_OPEN ? "was still running after"
                       : unit->flags              ? "took at least"
                                                  : "took";
    rr_buffer out = {0};
    rr_buffer_printf(&out, "%s %s %s", by_action ? unit->group : unit->name, verb,
                     rr_text_duration(rr_why_duration(unit)).text);
    rr_findings_conclude(&out, &unit->findings, rr_why_duration(unit));
    rr_buffer_string(&out, rr_why_unit_was_starved(unit) ? ", on a busy machine." : ".");
    rr_buffer_terminated(&out);
    unit->sentence = (char *)out.data;
}

void rr_why_unit_free(rr_why_unit *unit) {
    free(unit->name);
    free(unit->group);
    free(unit->sentence);
    rr_findings_free(&unit->findings);
    rr_findings_free(&unit->lines);
    rr_warnings_free(&unit->notes);
}
