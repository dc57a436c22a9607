#include "cli/lookup.h"

#include "analysis/describe.h"
#include "analysis/near.h"
#include "analysis/origin.h"
#include "base/text.h"
#include "cli/terminal.h"

enum { SEARCHED_MOST = 512, FOLDED_MOST = 8, FOREIGN_MOST = 3 };

rr_lookup rr_lookup_open(const char *path, bool all_frames) {
    rr_reading *reading = rr_command_open(path);
    const rr_trace *trace = reading->trace;
    return (rr_lookup){.reading = reading,
                       .trace = trace,
                       .all_frames = all_frames,
                       .origins = rr_alloc(trace->names.count)};
}

/* Forked workers tend to say the same thing. */
static void say_notes(const rr_trace *trace, const char *const *codes) {
    rr_interner said = {0};
    for (size_t at = 0; at < trace->notes.count; at++) {
        const rr_note *note = &trace->notes.items[at];
        size_t known = said.ends.count;
        for (const char *const *code = codes; *code; code++)
            if (strcmp(note->code, *code) == 0 && rr_intern(&said, rr_bytes_of(note->text)) == known)
                rr_say("note: %s", note->text);
    }
    rr_interner_free(&said);
}

void rr_lookup_close(rr_lookup *lookup, const char *const *codes) {
    rr_command_print(&lookup->out);
    say_notes(lookup->trace, codes);
    if (lookup->reading->dropped)
        rr_say("warning: %s records were dropped, so this may not be all",
               rr_text_count(lookup->reading->dropped).text);
    rr_buffer_free(&lookup->out);
    rr_buffer_free(&lookup->chain);
    rr_count_tree_free(&lookup->counts);
    free(lookup->wanted);
    free(lookup->origins);
    rr_command_close(lookup->reading);
}

bool rr_lookup_recorded(const rr_lookup *lookup, const char *event) {
    for (size_t at = 0; at < lookup->trace->processes.count; at++) {
        rr_detail events;
        if (!rr_details_find(lookup->trace->processes.items[at].details, "events", RR_DETAIL_TEXT, &events) ||
            memmem(events.bytes.data, events.bytes.size, event, strlen(event)))
            return true;
    }
    return false;
}

rr_bytes rr_lookup_text(const rr_lookup *lookup, const rr_span *span, const char *label) {
    rr_detail detail;
    if (rr_details_find(span->details, label, RR_DETAIL_TEXT, &detail)) return detail.bytes;
    bool named = rr_details_find(span->details, label, RR_DETAIL_NAME, &detail);
    return rr_bytes_of(named ? rr_lookup_name(lookup, (uint32_t)detail.number)->text : "");
}

static bool is_applications(rr_lookup *lookup, uint32_t name) {
    uint8_t *origin = &lookup->origins[name];
    if (!*origin) *origin = (uint8_t)(1 + rr_origin_of(rr_lookup_name(lookup, name)->path).kind);
    return *origin == 1 + RR_ORIGIN_APPLICATION;
}

static size_t list_callers(const rr_lookup *lookup, const rr_span *span, uint32_t *frames) {
    size_t count = 0;
    rr_detail callers;
    if (rr_details_find(span->details, "callers", RR_DETAIL_FRAMES, &callers)) {
        for (rr_cursor cursor = rr_cursor_over(callers.bytes);
             rr_cursor_more(&cursor) && count < SEARCHED_MOST;)
            frames[count++] = rr_cursor_below(&cursor, lookup->trace->names.count);
        return count;
    }
    for (uint32_t up = 1; up <= RR_MIN(span->depth, (uint32_t)SEARCHED_MOST); up++)
        if (rr_kind_is_call(rr_lookup_name(lookup, (span - up)->name)->kind))
            frames[count++] = (span - up)->name;
    return count;
}

rr_bytes rr_lookup_chain(rr_lookup *lookup, const rr_span *span) {
    uint32_t frames[SEARCHED_MOST];
    size_t count = list_callers(lookup, span, frames);
    bool folded = false;
    for (size_t at = 0; at < count && !folded && !lookup->all_frames; at++)
        folded = is_applications(lookup, frames[at]);
    size_t room = lookup->all_frames ? count : folded ? FOLDED_MOST : FOREIGN_MOST;
    rr_buffer *chain = &lookup->chain;
    chain->size = 0;
    /* Folding also shows a recursion once, and a block once with its method if they share a line. */
    const rr_name *previous = NULL;
    for (size_t at = 0; at < count && room; at++) {
        const rr_name *name = rr_lookup_name(lookup, frames[at]);
        if (folded && (!is_applications(lookup, frames[at]) || name == previous ||
                       (previous && name->kind == RR_KIND_FRAME && name->line == previous->line &&
                        strcmp(name->path, previous->path) == 0)))
            continue;
        rr_buffer_varint(chain, frames[at]);
        previous = name;
        room--;
    }
    return rr_buffer_bytes(chain);
}

void rr_lookup_add_place(rr_lookup *lookup, uint32_t name) {
    rr_buffer place = {0};
    rr_describe_short_place(&place, lookup->trace, rr_lookup_name(lookup, name));
    rr_text_terminal(&lookup->out, place.size ? rr_buffer_bytes(&place) : rr_bytes_of("(C)"));
    rr_buffer_free(&place);
}

void rr_lookup_add_site(rr_lookup *lookup, uint32_t name, rr_bytes method) {
    rr_lookup_add_place(lookup, name);
    if (method.size == 0) return;
    rr_styled(&lookup->out, RR_STYLE_DIM, " in ");
    rr_text_terminal(&lookup->out, method);
}

void rr_lookup_add_chain(rr_lookup *lookup, rr_bytes chain, const char *indent) {
    for (rr_cursor cursor = rr_cursor_over(chain); rr_cursor_more(&cursor);) {
        uint32_t name = rr_cursor_below(&cursor, lookup->trace->names.count);
        rr_buffer_string(&lookup->out, indent);
        rr_styled(&lookup->out, RR_STYLE_DIM, "from ");
        rr_lookup_add_site(lookup, name, rr_bytes_of(rr_lookup_name(lookup, name)->text));
        rr_buffer_byte(&lookup->out, '\n');
    }
}

/* "Post::GeneratedAssociationMethods#author" for "Post#author". */
static bool is_generated_for(const char *wanted, const char *name) {
    size_t owner_size = strcspn(wanted, "#.");
    if (!wanted[owner_size] || strncmp(name, wanted, owner_size) != 0) return false;
    const char *inner = name + owner_size;
    if (strncmp(inner, "::", 2) != 0) return false;
    return strcmp(inner + 2 + strcspn(inner + 2, ":#."), wanted + owner_size) == 0;
}

typedef enum { UNLIKE, CONTAINS, ABBREVIATED, GENERATED, EXACT } likeness;

static likeness compare(const char *wanted, const rr_name *name, rr_kind_filter *accepts) {
    if (!accepts(name->kind)) return UNLIKE;
    if (strcmp(wanted, name->text) == 0) return EXACT;
    if (is_generated_for(wanted, name->text)) return GENERATED;
    return rr_near_abbreviates(wanted, name->text) ? ABBREVIATED
           : strstr(name->text, wanted)            ? CONTAINS
                                                   : UNLIKE;
}

void rr_lookup_want(rr_lookup *lookup, const char *method, rr_kind_filter *accepts) {
    size_t count = lookup->trace->names.count;
    likeness best = CONTAINS;
    for (uint32_t at = 0; at < count; at++) {
        likeness found = compare(method, rr_lookup_name(lookup, at), accepts);
        best = RR_MAX(best, found);
    }
    lookup->wanted = rr_alloc(count);
    for (uint32_t at = 0; at < count; at++)
        lookup->wanted[at] = compare(method, rr_lookup_name(lookup, at), accepts) == best;
}

void rr_lookup_say_missing(const rr_lookup *lookup, const char *what, const char *wanted,
                           rr_kind_filter *accepts) {
    rr_near near = {.wanted = wanted};
    rr_near_offer_trace(&near, lookup->trace, accepts);
    rr_buffer suggestion = {0};
    rr_near_suggest(&near, &suggestion);
    rr_say("the trace has no %s %s%s", what, wanted, rr_buffer_terminated(&suggestion));
    rr_buffer_free(&suggestion);
}
